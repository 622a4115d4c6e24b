package cloud_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/testbed"
)

func TestTheControllersCannotWriteToANodeThatHasTakenOverAName(t *testing.T) {
	tb, g, ctx := testbed.Start(t, testbed.Empty()), NewWithT(t), t.Context()
	direct := kubernetes.NewForConfigOrDie(tb.Config())
	create := func(name string) *corev1.Node {
		node, err := direct.CoreV1().Nodes().Create(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
		g.Expect(err).NotTo(HaveOccurred())
		return node
	}
	nodes := cloud.Guarded(direct, create("shared")).CoreV1().Nodes()
	write := func(name string) []error {
		_, patchErr := nodes.Patch(ctx, name, types.StrategicMergePatchType, []byte(`{"spec":{"unschedulable":true}}`), metav1.PatchOptions{})
		_, statusErr := nodes.PatchStatus(ctx, name, []byte(`{"status":{"nodeInfo":{"osImage":"changed"}}}`))
		return []error{patchErr, statusErr, nodes.Delete(ctx, name, metav1.DeleteOptions{})}
	}
	g.Expect(write("shared")).To(HaveEach(Succeed()))
	for _, name := range []string{"shared", "foreign"} {
		create(name)
		g.Expect(write(name)).To(HaveEach(HaveOccurred()), name)
	}
}
