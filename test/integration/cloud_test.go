package integration

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	cloudproviderapi "k8s.io/cloud-provider/api"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

func haveIngress(address any) types.GomegaMatcher {
	return HaveField("Status.LoadBalancer.Ingress", ConsistOf(HaveField("IP", address)))
}

func serviceIn(cloudName, name string) *corev1.Service {
	service := fixture.LoadBalancer(name)
	service.Annotations = map[string]string{v1alpha1.AnnotationCloud: cloudName}
	return service
}

func balancerOf(service *corev1.Service) *v1alpha1.FakeBalancer {
	return &v1alpha1.FakeBalancer{ObjectMeta: fixture.Meta(cloud.BalancerKey(service).Name)}
}

func TestInstances(t *testing.T) {
	w := start(t, testbed.Empty())
	w.ready(testbed.Cloud("default").Region("north").InstanceType("small", "1", "1Gi").InstanceType("big", "64", "1Ti"))

	w.run("Kubernetes' cloud node controller initializes the node", func(w world) {
		instance, node := testbed.Instance("fresh").Zone("northb").InstanceType("big"), fixture.Node("fresh")
		w.ready(instance)
		w.Eventually(node).Should(w.HaveEvent("Synced"))
		w.Expect(node.Labels).To(And(
			HaveKeyWithValue(corev1.LabelTopologyRegion, "north"),
			HaveKeyWithValue(corev1.LabelTopologyZone, "northb"),
			HaveKeyWithValue(corev1.LabelInstanceTypeStable, "big")))
		w.Expect(node.Spec.ProviderID).To(Equal(instance.Object().Status.ProviderID))
		w.Expect(node.Status.Addresses).To(Equal(instance.Object().Status.Addresses))
		w.Expect(node.Status.Capacity.Cpu().String()).To(Equal("64"))
		w.Expect(w.Apply(w.t.Context(), instance.Zone("northa"))).To(MatchError(ContainSubstring("cannot change")))
	})

	w.run("a stopped machine is tainted, and comes back with its pods", func(w world) {
		instance, node, pod := testbed.Instance("sleepy"), fixture.Node("sleepy"), fixture.Pod("sleepy")
		pod.Spec.NodeName = node.Name
		w.ready(instance, pod)
		address := pod.Status.PodIP

		w.apply(instance.Power(v1alpha1.PowerStopped))
		w.Eventually(node).Should(w.Match(haveTaint(cloudproviderapi.TaintNodeShutdown)))
		w.Eventually(pod).Should(w.HaveCondition("Ready", metav1.ConditionFalse))
		w.ready(instance.Power(v1alpha1.PowerRunning))
		w.Eventually(pod).Should(w.BeReady())
		w.Expect(pod.Status.PodIP).To(Equal(address))
	})

	w.run("the lifecycle controller removes a terminated machine's node", func(w world) {
		instance, node := testbed.Instance("doomed"), fixture.Node("doomed")
		w.ready(instance)
		w.Expect(node).To(w.BeReady())
		w.delete(instance.Object())
		w.Eventually(node).Should(w.BeGone())
	})

	w.run("a deleted node stays gone until the machine starts again", func(w world) {
		instance := testbed.Instance("orphan")
		w.ready(instance)
		w.delete(fixture.Node("orphan"))
		w.stall(instance, v1alpha1.ReasonNodeDeleted, "stop and start")
		w.apply(instance.Power(v1alpha1.PowerStopped))
		w.Eventually(instance).Should(w.HaveCondition("Ready", metav1.ConditionFalse, v1alpha1.ReasonStopped))
		w.ready(instance.Power(v1alpha1.PowerRunning))
	})
}

func TestBalancers(t *testing.T) {
	w := start(t)

	w.run("a Service's balancer follows its ports and goes with its type", func(w world) {
		service := fixture.LoadBalancer("web")
		w.ready(service)
		balancer := balancerOf(service)
		w.Eventually(balancer).Should(w.Match(HaveField("Status.HealthyBackends", BeEquivalentTo(3))))
		w.Expect(service).To(w.Match(haveIngress(balancer.Status.Address)))
		w.patch(service, `{"spec":{"ports":[{"port":53,"protocol":"UDP"}]}}`)
		w.Eventually(balancer).Should(w.Match(HaveField("Status.Ports", "53/UDP")))
		w.patch(service, `{"spec":{"type":"NodePort"}}`)
		w.Eventually(balancer).Should(w.BeGone())
		w.Eventually(service).Should(w.Match(HaveField("Finalizers", BeEmpty()), HaveField("Status.LoadBalancer.Ingress", BeEmpty())))
	})

	w.run("a full pool shows on the Service, and a freed address returns", func(w world) {
		first, second := serviceIn("tiny", "first"), serviceIn("tiny", "second")
		w.ready(testbed.Cloud("tiny").AddressPools("192.0.2.7/32"), first)
		w.apply(second)
		w.Eventually(second).Should(w.HaveEvent("SyncLoadBalancerFailed", ContainSubstring("no address is free")))
		w.delete(first)
		w.Eventually(second).Should(w.Match(haveIngress("192.0.2.7")))
		w.Eventually(first).Should(w.BeGone())
	})

	w.run("the examples' declared balancer holds its address", func(w world) {
		legacy, rival := testbed.Balancer("legacy"), fixture.LoadBalancer("rival")
		w.ready(testbed.Cloud("demo").AddressPools("203.0.113.0/24"), testbed.NodePool("mixed").Cloud("demo"),
			testbed.NodePool("workers").Cloud("demo").Replicas(2).Label("role", "worker"))
		w.apply(fixture.Root("examples", "balancer.yaml"))
		w.Eventually(legacy).Should(w.Match(HaveField("Status.Address", "203.0.113.10"), HaveField("Status.Backends", BeEquivalentTo(2))))
		rival.Spec.LoadBalancerIP = "203.0.113.10"
		w.apply(rival)
		w.Eventually(rival).Should(w.HaveEvent("SyncLoadBalancerFailed", ContainSubstring("default/legacy")))
		w.delete(legacy.Object())
		w.Eventually(rival).Should(w.Match(haveIngress("203.0.113.10")))
	})

	w.run("a cloud outlasts what it holds", func(w world) {
		sky, pool, service := testbed.Cloud("brief"), testbed.NodePool("brief").Cloud("brief"), serviceIn("brief", "brief")
		w.ready(sky, pool, service)
		w.delete(sky.Object())
		w.stall(sky, v1alpha1.ReasonInUse, "1 instances")
		w.delete(pool.Object())
		w.delete(service)
		for _, item := range []any{pool, service, sky} {
			w.Eventually(item).Should(w.BeGone())
		}
	})
}

func TestAServiceWaitsUntilItsCloudIsClear(t *testing.T) {
	w := start(t, testbed.Empty())
	early, late := fixture.LoadBalancer("early"), fixture.LoadBalancer("late")
	w.apply(early)
	w.Eventually(early).Should(w.HaveEvent(v1alpha1.ReasonCloudNotFound))
	w.ready(testbed.Cloud("one").AddressPools("192.0.2.0/24"), early)

	w.ready(testbed.Cloud("two").AddressPools("198.51.100.0/24"))
	w.apply(late)
	w.Eventually(late).Should(w.HaveEvent(v1alpha1.ReasonCloudAmbiguous, ContainSubstring("one, two")))
	w.patch(late, `{"metadata":{"annotations":{"backlot.test/cloud":"two"}}}`)
	w.Eventually(late).Should(w.Match(haveIngress("198.51.100.1")))
	w.Expect(early).To(w.Match(haveIngress("192.0.2.1")))
}
