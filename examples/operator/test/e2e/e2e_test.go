// Package e2e runs the operator, with its webhook and just its own rights, in a cluster where pods run.
package e2e

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	webv1 "github.com/backlot-testbed/backlot/examples/operator/api/v1"
	"github.com/backlot-testbed/backlot/examples/operator/internal/controller"
	webhookv1 "github.com/backlot-testbed/backlot/examples/operator/internal/webhook/v1"
	"github.com/backlot-testbed/backlot/testbed"
)

func TestWebsites(t *testing.T) {
	tb := startOperator(t)
	tb.Run("../../scenarios/rollout.yaml", "../../scenarios/unreliable-api.yaml")

	t.Run("a site has its Service's address, and takes its children with it", func(t *testing.T) {
		g, site := testbed.Gomega(t), website("news", "nginx:1.29")
		deployment, service := &appsv1.Deployment{ObjectMeta: named("news")}, &corev1.Service{ObjectMeta: named("news")}
		g.Expect(tb.Apply(t.Context(), site)).To(Succeed())
		g.Eventually(site).Should(tb.BeReady())
		g.Expect(service).To(tb.Match(HaveField("Status.LoadBalancer.Ingress", ConsistOf(HaveField("IP", site.Status.Address)))))

		g.Expect(tb.Client().Delete(t.Context(), site)).To(Succeed())
		g.Eventually(deployment).Should(tb.BeGone())
		g.Eventually(service).Should(tb.BeGone())
	})

	t.Run("a Service that is someone else's is left alone", func(t *testing.T) {
		g, site := testbed.Gomega(t), website("taken", "nginx:1.29")
		other := &corev1.Service{ObjectMeta: named("taken"), Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 5432}}}}
		g.Expect(tb.Apply(t.Context(), other, site)).To(Succeed())
		g.Eventually(site).Should(tb.HaveCondition(webv1.ConditionReady, metav1.ConditionFalse, webv1.ReasonNameTaken))
		g.Expect(other).To(tb.Match(HaveField("OwnerReferences", BeEmpty()), HaveField("Spec.Type", corev1.ServiceTypeClusterIP)))

		g.Expect(tb.Client().Delete(t.Context(), other)).To(Succeed())
		g.Eventually(site).Should(tb.BeReady())
	})

	t.Run("an unpinned image or a name that no Service can have is refused", func(t *testing.T) {
		g, site := testbed.Gomega(t), website("pinned", "localhost:5000/nginx:1.29")
		for _, image := range []string{"nginx", "nginx:latest", "localhost:5000/nginx"} {
			g.Expect(tb.Apply(t.Context(), website("loose", image))).To(MatchError(ContainSubstring(image + " is not pinned")))
		}
		g.Expect(tb.Apply(t.Context(), website("a.b", "nginx:1.29"))).To(MatchError(ContainSubstring("must suit a Service")))

		g.Expect(tb.Apply(t.Context(), site)).To(Succeed())
		unpin := client.RawPatch(types.MergePatchType, []byte(`{"spec": {"image": "nginx"}}`))
		g.Expect(tb.Client().Patch(t.Context(), site, unpin)).To(MatchError(ContainSubstring("nginx is not pinned")))
	})
}

func startOperator(t *testing.T) *testbed.Testbed {
	g, scheme := testbed.Gomega(t), runtime.NewScheme()
	g.Expect(webv1.AddToScheme(scheme)).To(Succeed())
	tb := testbed.Start(t, testbed.WithScheme(scheme), testbed.WithSpeed(30),
		testbed.WithCRDs("../../config/crd/bases"), testbed.WithWebhooks("../../config/webhook"))

	g.Expect(tb.Apply(t.Context(), "../../config/rbac")).To(Succeed())
	config, err := tb.ConfigFor(t.Context(), testbed.ServiceAccount("website-system", "manager"))
	g.Expect(err).NotTo(HaveOccurred())
	mgr, err := ctrl.NewManager(config, tb.ManagerOptions())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect((&controller.WebsiteReconciler{Client: mgr.GetClient()}).SetupWithManager(mgr)).To(Succeed())
	g.Expect(webhookv1.SetupWebsiteWebhookWithManager(mgr)).To(Succeed())

	stopped := make(chan error)
	go func() { stopped <- mgr.Start(t.Context()) }()
	t.Cleanup(func() { g.Expect(<-stopped).To(Succeed()) })
	// No Website can be written until the webhook answers.
	g.Eventually(func() error {
		return tb.Client().Create(t.Context(), website("probe", "nginx:1.29"), client.DryRunAll)
	}).Should(Succeed())
	return tb
}

func named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}
}

func website(name, image string) *webv1.Website {
	return &webv1.Website{ObjectMeta: named(name), Spec: webv1.WebsiteSpec{Image: image}}
}
