package integration

import (
	"path"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

func haveWaiting(reason string) types.GomegaMatcher {
	return HaveField("Status.ContainerStatuses", ConsistOf(HaveField("State.Waiting", HaveValue(HaveField("Reason", reason)))))
}

func TestPodAndKubeletFaults(t *testing.T) {
	w := start(t, testbed.WithSpeed(20))
	faultOn := func(pod *corev1.Pod, action v1alpha1.PodAction) *testbed.FaultBuilder {
		return testbed.Fault(pod.Name).Pods(action, fixture.App(pod.Name))
	}
	lastEnded := func(code int, reason string) types.GomegaMatcher {
		return HaveField("Status.ContainerStatuses", ConsistOf(HaveField("LastTerminationState.Terminated",
			HaveValue(And(HaveField("ExitCode", BeEquivalentTo(code)), HaveField("Reason", reason))))))
	}

	w.run("Crash and OOMKill each end one run", func(w world) {
		pod := fixture.Pod("crashing")
		w.ready(pod)
		crash := faultOn(pod, v1alpha1.PodCrash)
		crash.Object().Spec.Pod.ExitCode = new(int32(7))
		w.inject(crash)()
		w.Eventually(pod).Should(And(w.BeReady(), haveRestarts(1), lastEnded(7, "Error")))
		w.inject(faultOn(pod, v1alpha1.PodOOMKill))
		w.Eventually(pod).Should(And(w.BeReady(), haveRestarts(2), lastEnded(137, "OOMKilled")))
		w.Consistently(pod, 1500*time.Millisecond).Should(w.Match(haveRestarts(2)))
	})

	w.run("a Crash with a period fires in each", func(w world) {
		pod := fixture.Pod("periodic")
		w.ready(pod)
		w.inject(faultOn(pod, v1alpha1.PodCrash).Every(20 * time.Second))
		w.Eventually(pod).Should(w.Match(HaveField("Status.ContainerStatuses", ConsistOf(HaveField("RestartCount", BeNumerically(">=", 3))))))
	})

	w.run("Unready needs no probe, and FailLiveness does", func(w world) {
		pod := fixture.Pod("unready")
		pod.Spec.Containers[0].LivenessProbe = &corev1.Probe{ProbeHandler: corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"true"}}}}
		w.ready(pod)
		end := w.inject(faultOn(pod, v1alpha1.PodUnready))
		w.Eventually(pod).Should(w.HaveCondition("Ready", metav1.ConditionFalse))
		end()
		w.Eventually(pod).Should(And(w.BeReady(), haveRestarts(0)))
		end = w.inject(faultOn(pod, v1alpha1.PodFailLiveness))
		w.Eventually(pod).Should(w.Match(lastEnded(137, "Error")))
		end()
		w.Eventually(pod).Should(w.BeReady())
		w.Consistently(pod, 2*time.Second).Should(w.BeReady())
	})

	w.run("PullError and SlowStart wait for pods that are yet to come", func(w world) {
		unpulled, slow := fixture.Pod("unpulled"), fixture.Pod("slow")
		pull, delay := faultOn(unpulled, v1alpha1.PodPullError), faultOn(slow, v1alpha1.PodSlowStart)
		pull.Object().Spec.Pod.Error, delay.Object().Spec.Pod.StartAfter = "no such tag", testbed.Duration(24*time.Hour)
		endPull, endDelay := w.inject(pull), w.inject(delay)
		w.apply(unpulled, slow)
		w.Eventually(unpulled).Should(And(w.HaveEvent("Failed", ContainSubstring("no such tag")), w.Match(haveWaiting("ImagePullBackOff"))))
		w.Eventually(delay).Should(w.Match(haveHits(1)))
		w.Eventually(slow).Should(w.Match(haveWaiting("ContainerCreating")))
		endPull()
		endDelay()
		w.Eventually(unpulled).Should(w.BeReady())
		w.Eventually(slow).Should(w.BeReady())
	})

	w.run("StuckTerminating outlasts the grace period", func(w world) {
		pod := fixture.Pod("stuck")
		w.ready(pod)
		end := w.inject(faultOn(pod, v1alpha1.PodStuckTerminating))
		w.delete(pod, client.GracePeriodSeconds(1))
		w.Consistently(pod, 1500*time.Millisecond).Should(w.Match(havePhase(corev1.PodRunning)))
		end()
		w.Eventually(pod).Should(w.BeGone())
	})

	w.run("Evict waits for a budget, and Delete does not", func(w world) {
		app, pods := fixture.Deployment("guarded", 2), fixture.Pods(w.Client(), fixture.App("guarded"))
		budget := &policyv1.PodDisruptionBudget{ObjectMeta: fixture.Meta("guarded"), Spec: policyv1.PodDisruptionBudgetSpec{
			MaxUnavailable: new(intstr.FromInt32(0)), Selector: app.Spec.Selector,
		}}
		w.apply(budget)
		replaced := func(fault *testbed.FaultBuilder) {
			w.Eventually(fault).Should(w.BeReady())
			w.Eventually(pods).Should(And(HaveLen(2), Not(ContainElement(HaveField("Name", path.Base(fault.Object().Status.Sample[0]))))))
			w.Eventually(app).Should(w.BeReady())
		}
		w.ready(app)
		remove, evict := testbed.Fault("remove").Pods(v1alpha1.PodDelete, fixture.App("guarded")).Count(1), testbed.Fault("evict").Pods(v1alpha1.PodEvict, fixture.App("guarded")).Count(1)
		w.apply(remove)
		replaced(remove)
		w.apply(evict)
		w.stall(evict, v1alpha1.ReasonDrainBlocked, "disruption budget")
		w.delete(budget)
		replaced(evict)
	})

	w.run("an eviction that is partly refused counts those that went", func(w world) {
		free, kept, both := fixture.Pod("partly-free"), fixture.Pod("partly-kept"), map[string]string{"partly": "yes"}
		free.Labels["partly"], kept.Labels["partly"] = "yes", "yes"
		w.apply(&policyv1.PodDisruptionBudget{ObjectMeta: fixture.Meta("partly"), Spec: policyv1.PodDisruptionBudgetSpec{
			MinAvailable: new(intstr.FromInt32(1)), Selector: &metav1.LabelSelector{MatchLabels: fixture.App(kept.Name)},
		}})
		w.ready(free, kept)
		evict := testbed.Fault("partly").Pods(v1alpha1.PodEvict, both)
		w.apply(evict)
		w.stall(evict, v1alpha1.ReasonDrainBlocked, kept.Name)
		w.Eventually(free).Should(w.BeGone())
		w.Expect(evict).To(w.Match(haveHits(1), HaveField("Status.Targets", BeEquivalentTo(2))))
	})

	kubeletFault := func(w world, name string, method v1alpha1.KubeletMethod) (*corev1.Pod, *testbed.FaultBuilder) {
		w.ready(testbed.NodePool(name).Taint("reserved", "", corev1.TaintEffectNoSchedule))
		return podOn(name+"-0", name), testbed.Fault(name).Kubelet(v1alpha1.KubeletFault{
			NodeSelector: &metav1.LabelSelector{MatchLabels: inPool(name)}, Methods: []v1alpha1.KubeletMethod{method}, Error: "it broke",
		})
	}
	for method, reason := range map[v1alpha1.KubeletMethod]string{
		v1alpha1.MethodGetResources: "CreateContainerConfigError", v1alpha1.MethodLifecycle: "PreCreateHookError", v1alpha1.MethodPreStart: "PreStartHookError",
	} {
		w.run(string(method)+" fails a container's creation", func(w world) {
			pod, fault := kubeletFault(w, strings.ToLower(string(method)), method)
			end := w.inject(fault)
			w.apply(pod)
			w.Eventually(pod).Should(And(w.HaveEvent("Failed", ContainSubstring("it broke")), w.Match(haveWaiting(reason))))
			end()
			w.Eventually(pod).Should(w.BeReady())
		})
	}
	for _, method := range []v1alpha1.KubeletMethod{v1alpha1.MethodAdmit, v1alpha1.MethodUpdatePluginResources} {
		w.run(string(method)+" fails an admission, after a skip and only so often", func(w world) {
			pod, fault := kubeletFault(w, strings.ToLower(string(method)), method)
			w.inject(fault.Skip(1).Times(1))
			w.ready(podOn(pod.Spec.NodeName, pod.Name+"-before"))
			w.rejected(pod, "UnexpectedAdmissionError")
			w.ready(podOn(pod.Spec.NodeName, pod.Name+"-after"))
			w.Expect(w.Calls()).To(testbed.HaveCalls(testbed.CallQuery{Layer: "kubelet", Fault: pod.Name, Name: pod.Name, Failed: true}, 1))
			w.Eventually(fault).Should(w.Match(HaveField("Status.Phase", v1alpha1.FaultEnded), haveHits(1)))
		})
	}

	w.run("the pod's cgroup, the manager's start and its status can fail", func(w world) {
		pod, fault := kubeletFault(w, "manager", v1alpha1.MethodPodContainer)
		node, end := fixture.Node("manager-0"), w.inject(fault)
		w.apply(pod)
		w.Eventually(pod).Should(w.HaveEvent("FailedCreatePodContainer", ContainSubstring("it broke")))
		end()
		w.Eventually(pod).Should(w.BeReady())
		for method, status := range map[v1alpha1.KubeletMethod]corev1.ConditionStatus{v1alpha1.MethodStart: "False", v1alpha1.MethodStatus: "True"} {
			fault.Object().Spec.Kubelet.Methods = []v1alpha1.KubeletMethod{method}
			broken := w.Match(HaveField("Status.Conditions", ContainElement(And(HaveField("Message", HaveSuffix("it broke")), HaveField("Status", status)))))
			end := w.inject(fault)
			w.Eventually(node).Should(broken)
			end()
			w.Eventually(node).Should(And(w.BeReady(), Not(broken)))
		}
	})

	w.run("slow calls hold a pod up, each in turn", func(w world) {
		pod, fault := kubeletFault(w, "sluggish", v1alpha1.MethodAdmit)
		spec := fault.Object().Spec.Kubelet
		spec.Methods, spec.Error, spec.Delay = append(spec.Methods, v1alpha1.MethodLifecycle), "", testbed.Duration(24*time.Second)
		w.inject(fault)
		began := time.Now()
		w.ready(pod)
		w.Expect(time.Since(began)).To(BeNumerically(">=", 3*1200*time.Millisecond))
	})
}
