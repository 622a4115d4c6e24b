package integration

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	cloudproviderapi "k8s.io/cloud-provider/api"
	nodeutil "k8s.io/component-helpers/node/util"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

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

func TestWhatACloudGivesItsMachines(t *testing.T) {
	w := start(t, testbed.Empty())

	w.run("a machine boots before it registers, and again after a stop", func(w world) {
		sky, instance, node := testbed.Cloud("slow"), testbed.Instance("slow").Cloud("slow"), fixture.Node("slow")
		sky.Object().Spec.Instances.BootTime = testbed.Duration(2 * time.Second)
		w.ready(sky)
		for range 2 {
			began := time.Now()
			w.ready(instance.Power(v1alpha1.PowerRunning))
			w.Expect(time.Since(began)).To(BeNumerically(">=", 2*time.Second))
			w.Expect(node).To(w.BeReady())
			_, ready := nodeutil.GetNodeCondition(&node.Status, corev1.NodeReady)
			w.Expect(ready.LastTransitionTime.Time).To(BeTemporally(">=", began.Add(time.Second)))
			w.apply(instance.Power(v1alpha1.PowerStopped))
			w.Eventually(node).Should(w.HaveCondition("Ready", metav1.ConditionFalse))
			w.Eventually(instance).Should(w.Match(HaveField("Status.State", v1alpha1.MachineStopped)))
		}
	})

	w.run("labels, topology and an external address", func(w world) {
		sky, pool := testbed.Cloud("rich").Region("r", "z").InstanceType("gpu", "4", "8Gi"), testbed.NodePool("rich").Cloud("rich").Replicas(6)
		sky.Object().Spec.InstanceTypes[0].Labels = map[string]string{"example.com/tier": "gpu"}
		sky.Object().Spec.Instances = v1alpha1.Instances{
			Labels:   map[string]string{"example.com/tier": "plain", "example.com/owner": "sky"},
			Topology: []v1alpha1.TopologyLevel{{Label: "example.com/block", Instances: 4}, {Label: "example.com/rack", Instances: 2}},
		}
		pool.Object().Spec.ExternalAddress = true
		w.ready(sky, pool)
		nodes := fixture.Nodes(w.Client(), inPool("rich"))
		places := func(nodes []corev1.Node) map[string]int {
			counts := map[string]int{}
			for _, node := range nodes {
				counts[node.Labels["example.com/block"]+" "+node.Labels["example.com/rack"]]++
			}
			return counts
		}
		full := WithTransform(places, Equal(map[string]int{"z-0 z-0": 2, "z-0 z-1": 2, "z-1 z-2": 2}))
		w.Expect(nodes()).To(And(full, HaveEach(And(
			HaveField("Labels", And(HaveKeyWithValue("example.com/tier", "gpu"), HaveKeyWithValue("example.com/owner", "sky"))),
			HaveField("Status.Addresses", ContainElement(And(HaveField("Type", corev1.NodeExternalIP), HaveField("Address", HavePrefix("244.16.")))))))))

		w.delete(testbed.Instance("rich-0").Object())
		w.Eventually(fixture.Node("rich-0")).Should(w.BeGone())
		w.Eventually(pool).Should(w.BeReady())
		w.Expect(nodes()).To(HaveLen(6))
		w.Expect(nodes()).To(WithTransform(places, HaveEach(BeNumerically("<=", 2))))
	})

	w.run("a spot machine has notice, and its pool waits for capacity", func(w world) {
		sky, pool := testbed.Cloud("cheap").Region("r", "z"), testbed.NodePool("cheap").Cloud("cheap").Spot().Replicas(2)
		sky.Object().Spec.Instances.SpotNotice = testbed.Duration(3 * time.Second)
		w.ready(sky, pool)
		kept, taken := fixture.Node("cheap-0"), fixture.Node("cheap-1")
		began := time.Now()
		w.apply(sky.Capacity(v1alpha1.Stock{Spot: true, Instances: 1}))
		w.Eventually(taken).Should(w.HaveEvent(v1alpha1.ReasonReclaiming))
		w.Expect(taken).To(w.Match(haveTaint(v1alpha1.TaintSpotReclaim), HaveField("Labels", HaveKeyWithValue(v1alpha1.LabelSpot, "true"))))
		w.Eventually(testbed.Instance("cheap-1")).Should(w.BeGone())
		w.Expect(time.Since(began)).To(BeNumerically(">=", 3*time.Second))
		w.stall(pool, v1alpha1.ReasonNoCapacity, "it has 1 spot machines")
		w.ready(testbed.Instance("cheap-on-demand").Cloud("cheap"))
		w.apply(sky.Capacity(v1alpha1.Stock{Spot: true, Instances: 2}))
		w.Eventually(pool).Should(w.BeReady())
		w.Expect(kept).To(w.Match(Not(haveTaint(v1alpha1.TaintSpotReclaim))))
	})

	w.run("a full quota shows on the pool, and clears when another pool shrinks", func(w world) {
		first, second := testbed.NodePool("first").Cloud("tight").Replicas(2), testbed.NodePool("second").Cloud("tight").Replicas(3)
		w.ready(testbed.Cloud("tight").Quotas(v1alpha1.Quotas{Instances: new(int32(3))}), first)
		w.apply(second)
		w.stall(second, v1alpha1.ReasonQuotaExceeded, "quota of 3 instances")
		w.Eventually(second).Should(w.Match(HaveField("Status.ReadyReplicas", BeEquivalentTo(1))))
		w.Expect(first).To(w.BeReady())
		w.ready(first.Replicas(0))
		w.Eventually(second).Should(w.BeReady())

		w.ready(second.Kubelet(v1alpha1.KubeletSettings{Version: "v1.36.4"}))
		w.Expect(fixture.Nodes(w.Client(), inPool("second"))()).To(And(HaveLen(3), HaveEach(HaveField("Status.NodeInfo.KubeletVersion", "v1.36.4"))))
	})

	w.run("a pool replaces its nodes with no capacity to spare, and when it is short of quota", func(w world) {
		sky, pool := testbed.Cloud("full").Capacity(v1alpha1.Stock{Instances: 2}), testbed.NodePool("full").Cloud("full").Replicas(2)
		nodes := fixture.Nodes(w.Client(), inPool("full"))
		haveCPUs := func(count string) types.GomegaMatcher {
			return And(HaveLen(2), HaveEach(HaveField("Status.Capacity", haveAmount(corev1.ResourceCPU, count))))
		}
		w.ready(sky, pool)
		w.ready(pool.Capacity(corev1.ResourceCPU, "2"))
		w.Expect(nodes()).To(haveCPUs("2"))
		w.ready(sky.Capacity().Quotas(v1alpha1.Quotas{Instances: new(int32(2))}))
		w.apply(pool.Replicas(3).Capacity(corev1.ResourceCPU, "3"))
		w.Eventually(nodes).Should(And(haveCPUs("3"), HaveEach(HaveField("Spec.Taints", BeEmpty()))))

		// Giving one up would not help now.
		w.ready(sky.Quotas(v1alpha1.Quotas{Instances: new(int32(1))}))
		w.apply(pool.Capacity(corev1.ResourceCPU, "4"))
		w.stall(pool, v1alpha1.ReasonQuotaExceeded, "2 nodes cannot be replaced")
		w.Expect(nodes()).To(haveCPUs("3"))
	})

	w.run("a new machine does not take the name under which a lost one's pod still goes", func(w world) {
		pool, pod := testbed.NodePool("heir").Cloud("heir"), fixture.Pod("heir")
		pod.Spec.NodeName = "heir-0"
		w.ready(testbed.Cloud("heir"), pool, pod)
		w.delete(testbed.Instance("heir-0").Object())
		w.Eventually(fixture.Node("heir-0")).Should(w.BeGone())
		w.ready(pool.Replicas(2))
		w.Expect(fixture.Nodes(w.Client(), inPool("heir"))()).To(ConsistOf(HaveField("Name", "heir-1"), HaveField("Name", "heir-2")))
	})

	w.run("capacity is by zone and type", func(w world) {
		sky := testbed.Cloud("scarce").Region("r", "a", "b").InstanceType("small", "1", "1Gi").InstanceType("big", "8", "8Gi")
		big := testbed.NodePool("big").Cloud("scarce").InstanceType("big").Replicas(2)
		w.ready(sky.Capacity(v1alpha1.Stock{Zone: "b", InstanceType: "big"}), testbed.NodePool("small").Cloud("scarce").Replicas(2))
		w.apply(big)
		w.stall(big, v1alpha1.ReasonNoCapacity, "1 of 2 nodes are ready; zone b of cloud scarce is out of capacity")
		w.ready(big.InstanceType("small"))
		w.Expect(fixture.Nodes(w.Client(), inPool("big"))()).To(HaveEach(HaveField("Labels", HaveKeyWithValue(corev1.LabelInstanceTypeStable, "small"))))

		w.apply(sky.Capacity(v1alpha1.Stock{Zone: "c"}))
		w.stall(sky, v1alpha1.ReasonInvalidCloud, `no zone "c"`)
	})

	w.run("a label that a cloud cannot give is refused", func(w world) {
		sky, pool := testbed.Cloud("vain"), testbed.NodePool("vain").Cloud("vain")
		sky.Object().Spec.Instances.Labels = map[string]string{"node.kubernetes.io/x": "y"}
		w.apply(sky, pool)
		w.stall(sky, v1alpha1.ReasonInvalidCloud, "node.kubernetes.io/x")
		w.stall(pool, v1alpha1.ReasonInvalidCloud, "node.kubernetes.io/x")
	})

	w.run("the older interfaces initialize a node too", func(w world) {
		w.ready(testbed.Cloud("old").Region("r", "z").Disable(v1alpha1.PartInstancesV2), testbed.Instance("old").Cloud("old"))
		w.Expect(fixture.Node("old")).To(w.Match(HaveField("Labels", And(
			HaveKeyWithValue(corev1.LabelTopologyZone, "z"), HaveKeyWithValue(corev1.LabelInstanceTypeStable, "standard")))))
		w.delete(testbed.Instance("old").Object())
		w.Eventually(fixture.Node("old")).Should(w.BeGone())
	})

	w.run("a controller that is off leaves its work undone", func(w world) {
		sky, node := testbed.Cloud("idle").DisableControllers(v1alpha1.ControllerNode), fixture.Node("idle-0")
		pool := testbed.NodePool("idle").Cloud("idle")
		w.ready(sky)
		w.apply(pool)
		w.Eventually(fixture.Nodes(w.Client(), inPool("idle"))).Should(HaveLen(1))
		w.Eventually(node).Should(w.HaveCondition("NetworkUnavailable", metav1.ConditionFalse))
		w.Expect(node).To(w.Match(haveTaint(cloudproviderapi.TaintExternalCloudProvider)))
		w.apply(sky.DisableControllers())
		w.Eventually(pool).Should(w.BeReady())
	})
}
