package integration

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	cloudproviderapi "k8s.io/cloud-provider/api"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

func haveRestarts(count int) types.GomegaMatcher {
	return HaveField("Status.ContainerStatuses", ConsistOf(HaveField("RestartCount", BeEquivalentTo(count))))
}

func haveHits(count int) types.GomegaMatcher { return HaveField("Status.Hits", BeEquivalentTo(count)) }

func TestNodeFaults(t *testing.T) {
	w := start(t, testbed.WithSpeed(20))
	// alone makes a pool of one node with a pod that stays, and a fault of that node.
	alone := func(w world, pool *testbed.NodePoolBuilder, action v1alpha1.NodeAction) (*corev1.Node, *corev1.Pod, *testbed.FaultBuilder) {
		name := pool.Object().Name
		pod := podOn(name+"-0", name)
		pod.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
		w.ready(pool)
		w.ready(pod)
		return fixture.Node(name + "-0"), pod, testbed.Fault(name).Nodes(action, inPool(name))
	}
	inCloud := func(name string) *testbed.NodePoolBuilder { return testbed.NodePool(name).Cloud("default") }

	w.run("Silence freezes a node and its pods, which come back as they were", func(w world) {
		node, pod, fault := alone(w, inCloud("silent"), v1alpha1.NodeSilence)
		w.Eventually(node).Should(w.HaveCondition("NetworkUnavailable", metav1.ConditionFalse))
		address, end := pod.Status.PodIP, w.inject(fault)
		w.Eventually(node).Should(w.HaveCondition("Ready", metav1.ConditionUnknown))
		w.Eventually(pod).Should(w.HaveCondition("Ready", metav1.ConditionFalse))
		calls, late := w.callsFromNow(), podOn(node.Name, "silent-late")
		w.apply(late)
		w.Consistently(calls, time.Second).Should(testbed.HaveCalls(testbed.CallQuery{Caller: "backlot:fakes", Name: node.Name, Writes: true}, 0))
		w.Expect(late).To(w.Match(HaveField("Status.StartTime", BeNil())))
		w.Eventually(node).Should(w.HaveEvent("FaultInjected", ContainSubstring("node/Silence")))
		w.Eventually(fault).Should(And(w.HaveEvent("FaultBegan"), w.Match(haveHits(1), HaveField("Status.Sample", ConsistOf(node.Name)))))
		end()
		w.Eventually(pod).Should(w.BeReady())
		w.Expect(pod).To(And(haveRestarts(0), HaveField("Status.PodIP", address)))
		w.Eventually(late).Should(w.BeReady())
	})

	w.run("NotReady keeps the lease going", func(w world) {
		node, pod, fault := alone(w, testbed.NodePool("unwell"), v1alpha1.NodeNotReady)
		end := w.inject(fault)
		w.Eventually(node).Should(w.Match(haveTaint(corev1.TaintNodeNotReady)))
		w.Eventually(w.callsFromNow()).Should(testbed.HaveCalls(testbed.CallQuery{Resource: "leases", Name: node.Name}, BeNumerically(">", 5)))
		w.Expect(node).To(w.HaveCondition("Ready", metav1.ConditionFalse, "KubeletNotReady"))
		end()
		w.Eventually(node).Should(w.BeReady())
		w.Eventually(pod).Should(w.BeReady())
	})

	for _, action := range []v1alpha1.NodeAction{v1alpha1.NodeMemoryPressure, v1alpha1.NodeDiskPressure, v1alpha1.NodePIDPressure} {
		w.run(string(action)+" turns pods away", func(w world) {
			name := strings.ToLower(string(action))
			node, pod, fault := alone(w, testbed.NodePool(name), action)
			end := w.inject(fault)
			w.rejected(podOn(node.Name, name+"-late"), "Evicted")
			w.Eventually(node).Should(And(w.HaveCondition(string(action), metav1.ConditionTrue), w.Match(HaveField("Spec.Taints", HaveLen(1)))))
			end()
			w.ready(podOn(node.Name, name+"-later"))
			w.Eventually(node).Should(w.Match(HaveField("Spec.Taints", BeEmpty())))
			w.Expect(pod).To(w.BeReady())
		})
	}

	w.run("UnhealthyDevices leave the allocatable, and show on the pod that has them", func(w world) {
		pool := testbed.NodePool("broken").Hardware(v1alpha1.Hardware{Devices: []v1alpha1.Device{{Resource: "example.com/gpu", Count: 4, Unhealthy: 1}}})
		node, _, fault := alone(w, pool, v1alpha1.NodeUnhealthyDevices)
		user := podOn(node.Name, "gpu-user", "example.com/gpu", "1")
		w.ready(user)
		haveHealth := func(health corev1.ResourceHealthStatus) types.GomegaMatcher {
			return w.Match(HaveField("Status.ContainerStatuses", ConsistOf(HaveField("AllocatedResourcesStatus", ConsistOf(HaveField("Resources", ConsistOf(HaveField("Health", health))))))))
		}
		fault.Object().Spec.Node.Devices = new(int32(2))
		end := w.inject(fault)
		w.Eventually(node).Should(w.Match(HaveField("Status.Allocatable", haveAmount("example.com/gpu", "1"))))
		w.Eventually(user).Should(haveHealth("Unhealthy"))
		end()
		w.Eventually(node).Should(w.Match(HaveField("Status.Allocatable", haveAmount("example.com/gpu", "3"))))
		w.Eventually(user).Should(haveHealth("Healthy"))
	})

	w.run("Stop switches the machine off, for the cloud too", func(w world) {
		node, pod, fault := alone(w, inCloud("stopped").Kubelet(v1alpha1.KubeletSettings{ShutdownGracePeriod: testbed.Duration(time.Minute)}), v1alpha1.NodeStop)
		end := w.inject(fault)
		w.Eventually(node).Should(w.Match(haveTaint(cloudproviderapi.TaintNodeShutdown)))
		w.Expect(testbed.Instance(node.Name)).To(w.Match(HaveField("Spec.PowerState", v1alpha1.PowerRunning), HaveField("Status.State", v1alpha1.MachineStopped)))
		end()
		w.Eventually(pod).Should(And(w.BeReady(), haveRestarts(1)))
		w.Eventually(testbed.NodePool("stopped")).Should(w.BeReady())
	})

	w.run("Shutdown ends the pods first", func(w world) {
		node, pod, fault := alone(w, testbed.NodePool("polite"), v1alpha1.NodeShutdown)
		end := w.inject(fault)
		w.Eventually(pod).Should(w.Match(havePhase(corev1.PodSucceeded), HaveField("Status.Reason", "Terminated")))
		w.Expect(node).NotTo(w.BeReady())
		end()
		w.Eventually(node).Should(w.BeReady())
	})

	w.run("Reboot restarts the pods, once", func(w world) {
		node, pod, fault := alone(w, inCloud("rebooted"), v1alpha1.NodeReboot)
		w.inject(fault)
		w.Expect(fault.Object()).To(And(HaveField("Status.Phase", v1alpha1.FaultEnded), haveHits(1)))
		w.Eventually(node).Should(w.HaveEvent("Rebooted"))
		w.Eventually(pod).Should(And(w.BeReady(), haveRestarts(1)))
		w.Consistently(pod, time.Second).Should(w.Match(haveRestarts(1)))
	})

	for kind, pool := range map[v1alpha1.NodeAction]*testbed.NodePoolBuilder{v1alpha1.NodeTerminate: inCloud("terminated"), v1alpha1.NodeReclaim: inCloud("reclaimed").Spot()} {
		w.run(string(kind)+" takes the machine, and spares its replacement", func(w world) {
			node, _, fault := alone(w, pool, kind)
			w.Expect(node).To(w.BeReady())
			w.inject(fault)
			w.Eventually(node).Should(w.BeGone())
			replacement := testbed.Instance(pool.Object().Name + "-1")
			w.Eventually(replacement).Should(w.BeReady())
			w.Consistently(replacement, time.Second).Should(w.BeReady())
		})
	}

	w.run("crashes that are ordered during a silence all happen after it", func(w world) {
		node, _, silence := alone(w, testbed.NodePool("queued"), v1alpha1.NodeSilence)
		pod := podOn(node.Name, "pair")
		pod.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
		pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: "second", Image: "example/app:1"})
		w.ready(pod)
		end := w.inject(silence)
		for _, container := range []string{"main", "second"} {
			crash := testbed.Fault("crash-"+container).Pods(v1alpha1.PodCrash, fixture.App("pair"))
			crash.Object().Spec.Pod.Container = container
			w.inject(crash)
		}
		end()
		w.Eventually(pod).Should(w.Match(HaveField("Status.ContainerStatuses", HaveEach(HaveField("RestartCount", BeEquivalentTo(1))))))
	})

	w.run("a bare selector covers newcomers, a count does not, and each fault holds until its own end", func(w world) {
		pool, first, second := testbed.NodePool("zone"), fixture.Node("zone-0"), fixture.Node("zone-1")
		w.ready(pool)
		everyone, one := testbed.Fault("everyone").Nodes(v1alpha1.NodeNotReady, inPool("zone")), testbed.Fault("one").Nodes(v1alpha1.NodeNotReady, inPool("zone")).Count(1)
		down := w.HaveCondition("Ready", metav1.ConditionFalse)
		endEveryone, endOne := w.inject(everyone), w.inject(one)
		w.apply(pool.Replicas(2))
		w.Eventually(second).Should(down)
		w.Eventually(everyone).Should(w.Match(HaveField("Status.Targets", BeEquivalentTo(2))))
		endEveryone()
		w.Eventually(second).Should(w.BeReady())
		w.Expect(first).To(down)

		endEveryone = w.inject(everyone)
		endOne()
		w.Consistently(first, time.Second).Should(down)
		endEveryone()
		w.Eventually(pool).Should(w.BeReady())
	})
}
