package integration

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/go-logr/zapr"
	. "github.com/onsi/gomega"
	"go.uber.org/zap/zapcore"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers"
	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/logging"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

// installed is a cluster with Backlot's manifests in it, and no manager until a test runs one.
func installed(t *testing.T) (w world, manager *rest.Config) {
	return installedWith(t, control.Changes{})
}

func installedWith(t *testing.T, changes control.Changes) (w world, manager *rest.Config) {
	t.Parallel()
	g, scratch := NewWithT(t), t.TempDir()
	binary, err := testbed.Binary(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	dir := filepath.Join(scratch, "cluster")
	child, err := control.StartChild(t.Context(), binary, control.Request{Dir: dir, Scratch: scratch, Bare: true, NoKinds: true, Changes: changes}, func(string) {})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(child.Stop()).To(Succeed()) })

	for _, args := range [][]string{{"apply", "-k", fixture.Root("config", "default")}, {"wait", "--for=condition=Established", "crd", "--all"}} {
		out, err := exec.CommandContext(t.Context(), binary, append([]string{"kubectl", "--dir", dir}, args...)...).CombinedOutput()
		g.Expect(err).NotTo(HaveOccurred(), "%s", out)
		g.Expect(string(out)).NotTo(ContainSubstring("Warning"))
	}
	w = world{testbed.Attach(t, dir), testbed.Gomega(t), t}
	manager, err = w.ConfigFor(t.Context(), testbed.ServiceAccount("backlot-system", "backlot-manager"))
	g.Expect(err).NotTo(HaveOccurred())
	return w, manager
}

// runManager runs the controllers, with the rights of the generated role, until stop is called.
func (w world) runManager(config *rest.Config, options controllers.Options) (stop func()) {
	ctx, cancel := context.WithCancel(w.t.Context())
	managerOptions := w.ManagerOptions()
	managerOptions.Logger = zapr.NewLogger(logging.Without(logging.New(os.Stderr), func(e zapcore.Entry) bool { return e.Level < zapcore.ErrorLevel }))
	mgr, err := controllers.NewManager(ctx, config, managerOptions, options)
	w.Expect(err).NotTo(HaveOccurred())
	done := make(chan error, 1)
	go func() { done <- mgr.Start(ctx) }()
	return func() {
		cancel()
		w.Expect(<-done).To(Succeed())
	}
}

func TestARestartedOperatorChangesNothing(t *testing.T) {
	w, config := installed(t)
	dedicated := controllers.Options{Dedicated: true}
	stop := w.runManager(config, dedicated)
	pool, service, terminating := testbed.NodePool("workers").Cloud("sky").Replicas(2), fixture.LoadBalancer("web"), fixture.Pod("terminating")
	terminating.Finalizers = []string{"example.com/hold"}
	w.ready(testbed.Cloud("sky"), pool, service, fixture.Deployment("running", 10), fixture.Job("succeeded"), terminating)
	w.delete(terminating)
	w.Eventually(terminating).Should(w.Match(HaveField("DeletionGracePeriodSeconds", HaveValue(BeZero()))))
	pods := fixture.Pods(w.Client(), client.InNamespace("default"), client.HasLabels{"app"})
	before, err := pods()
	w.Expect(err).NotTo(HaveOccurred())
	w.Expect(before).To(HaveLen(12))

	stop()
	newcomer, second := fixture.Pod("newcomer"), fixture.LoadBalancer("second")
	newcomer.Labels = nil
	w.apply(newcomer, second, pool.Replicas(3))
	defer w.runManager(config, dedicated)()
	w.ready(pool)
	w.Eventually(newcomer).Should(w.BeReady())
	w.Eventually(second).Should(w.BeReady())

	// Even the resource versions are the same.
	w.Expect(pods()).To(Equal(before))
	w.Expect(before).NotTo(ContainElement(And(havePhase(corev1.PodRunning), HaveField("Status.PodIP", newcomer.Status.PodIP))))
	w.Expect(service).To(w.Match(haveIngress("246.0.0.1")))
	w.Expect(second).To(w.Match(haveIngress("246.0.0.2")))
	w.Expect(fixture.Nodes(w.Client())()).To(ConsistOf(
		HaveField("Spec.PodCIDR", "240.0.0.0/24"), HaveField("Spec.PodCIDR", "240.0.1.0/24"), HaveField("Spec.PodCIDR", "240.0.2.0/24")))
}

func TestInASharedClusterOnlyBacklotsOwnIsTouched(t *testing.T) {
	w, config := installed(t)
	foreignNode, foreignPod, foreignService := fixture.Node("real"), fixture.Pod("real"), fixture.LoadBalancer("real")
	foreignNode.Labels = map[string]string{v1alpha1.LabelPool: "fake", v1alpha1.LabelCloud: "sky"}
	foreignNode.Annotations = map[string]string{"kwok.x-k8s.io/node": "fake"}
	foreignNode.Spec.ProviderID, foreignPod.Spec.NodeName = "elsewhere://real", foreignNode.Name
	foreignService.Finalizers = []string{"service.kubernetes.io/load-balancer-cleanup"}
	w.apply(foreignNode, foreignPod, foreignService)
	w.delete(foreignService)
	defer w.runManager(config, controllers.Options{})()

	pool, service, pod := testbed.NodePool("fake").Cloud("sky").Replicas(2), fixture.LoadBalancer("fake"), fixture.Pod("fake")
	service.Spec.LoadBalancerClass = new(v1alpha1.LoadBalancerClass)
	pod.Spec.Tolerations = []corev1.Toleration{{Key: v1alpha1.TaintFake, Operator: corev1.TolerationOpExists}}
	w.ready(testbed.Cloud("sky"), pool, service, pod)
	w.Expect(fixture.Node("fake-0")).To(w.Match(haveTaint(v1alpha1.TaintFake), HaveField("Spec.PodCIDR", BeEmpty()),
		HaveField("Labels", HaveKey(corev1.LabelNodeExcludeBalancers))))
	w.Eventually(balancerOf(service)).Should(w.Match(HaveField("Status.Backends", HaveValue(BeEquivalentTo(2)))))

	claim, user, foreignClaim := fixture.Claim("fake", "backlot-sky"), fixture.PodWith("user", "fake"), fixture.Claim("real", "")
	user.Spec.Tolerations = pod.Spec.Tolerations
	w.apply(foreignClaim)
	w.ready(claim, user)
	w.patch(claim, `{"spec":{"resources":{"requests":{"storage":"2Gi"}}}}`)
	w.Eventually(claim).Should(w.Match(HaveField("Status.Capacity", haveAmount(corev1.ResourceStorage, "2Gi"))))
	volume := w.volumeOf(claim)
	w.delete(user)
	w.delete(claim)
	w.Eventually(volume).Should(w.BeGone())
	w.Expect(foreignClaim).To(w.Match(HaveField("Spec.StorageClassName", BeNil())))

	everyNode, everyPod := testbed.Fault("nodes").Nodes(v1alpha1.NodePIDPressure, nil), testbed.Fault("pods").Pods(v1alpha1.PodCrash, nil)
	endNodes, endPods := w.inject(everyNode), w.inject(everyPod)
	w.Eventually(everyNode).Should(w.Match(HaveField("Status.Sample", ConsistOf("fake-0", "fake-1")), haveHits(2)))
	w.Eventually(pod).Should(w.Match(haveRestarts(1)))
	endNodes()
	endPods()
	w.Expect(w.Inject(w.t.Context(), testbed.Fault("requests").API(v1alpha1.APIFault{Action: v1alpha1.APIError}))).Error().To(MatchError(ContainSubstring("backlot proxy")))

	// The lifecycle controller passes over all its nodes to delete this one.
	w.delete(testbed.Instance("fake-0").Object())
	w.Eventually(fixture.Node("fake-0")).Should(w.BeGone())
	w.ready(pool.Replicas(0))
	w.delete(service)
	w.Eventually(service).Should(w.BeGone())

	w.Expect(foreignNode).To(w.Match(HaveField("Status.Addresses", BeEmpty()), HaveField("Annotations", Not(HaveKey(v1alpha1.AnnotationPodRange)))))
	w.Expect(foreignPod).To(w.Match(HaveField("Status.StartTime", BeNil()), HaveField("Annotations", Not(HaveKey(v1alpha1.AnnotationCrashPrefix+"main")))))
	w.Expect(foreignService).To(w.Match(HaveField("Finalizers", HaveLen(1))))
}
