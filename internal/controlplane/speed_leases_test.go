package controlplane

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

func TestARenewalThatLandsAfterASilenceIsShownOnce(t *testing.T) {
	g, factory := NewWithT(t), informers.NewSharedInformerFactory(&kubernetes.Clientset{}, 0)
	view, renewed := newSteadyLeases(factory, 60), metav1.NewMicroTime(time.Now().Add(-time.Second))
	show := func(version string, annotations map[string]string) *coordinationv1.Lease {
		g.Expect(factory.Core().V1().Nodes().Informer().GetStore().Update(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "a", Annotations: annotations}})).To(Succeed())
		g.Expect(factory.Coordination().V1().Leases().Informer().GetStore().Update(&coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Namespace: corev1.NamespaceNodeLease, Name: "a", ResourceVersion: version}, Spec: coordinationv1.LeaseSpec{RenewTime: &renewed},
		})).To(Succeed())
		lease, err := view.Get("a")
		g.Expect(err).NotTo(HaveOccurred())
		return lease
	}
	silent, alive := map[string]string{v1alpha1.AnnotationSilent: "true"}, show("1", nil)
	g.Expect(show("1", silent)).To(Equal(alive))
	late := show("2", silent)
	g.Expect(late).To(And(HaveField("ResourceVersion", "2"), HaveField("Spec.RenewTime.Time", BeTemporally(">", alive.Spec.RenewTime.Time))))
	g.Expect(show("2", silent)).To(Equal(late))
}
