package integration

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

// podOn returns a pod that bypasses the scheduler. resources are pairs of name and amount, as requests and limits.
func podOn(node, name string, resources ...string) *corev1.Pod {
	pod := fixture.Pod(name)
	pod.Spec.NodeName = node
	amounts := corev1.ResourceList{}
	for i := 0; i < len(resources); i += 2 {
		amounts[corev1.ResourceName(resources[i])] = resource.MustParse(resources[i+1])
	}
	pod.Spec.Containers[0].Resources.Limits = amounts
	return pod
}

func (w world) rejected(pod *corev1.Pod, reason string) {
	w.t.Helper()
	w.apply(pod)
	w.Eventually(pod).Should(w.Match(havePhase(corev1.PodFailed)))
	w.Expect(pod.Status).To(And(HaveField("Reason", reason), HaveField("Message", HavePrefix("Pod was rejected: ")), HaveField("ContainerStatuses", BeEmpty())))
	w.Eventually(pod).Should(w.HaveEvent(reason))
}

func (w world) patchSubresource(object client.Object, subresource, patch string) error {
	return w.Client().SubResource(subresource).Patch(w.t.Context(), object, client.RawPatch(types.StrategicMergePatchType, []byte(patch)))
}

func TestAdmission(t *testing.T) {
	w := start(t, testbed.Empty(), testbed.WithControllers("*", "-taint-eviction-controller"))

	w.run("each check has its reason, and the first failure wins", func(w world) {
		w.ready(testbed.NodePool("strict").Capacity("cpu", "2").Taint("idle", "", corev1.TaintEffectNoSchedule))
		holder := podOn("strict-0", "holder", "cpu", "1", "example.com/elsewhere", "1")
		holder.Spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: 80, HostPort: 80}}
		w.ready(holder)

		flaws := []struct {
			reason string
			add    func(*corev1.Pod)
		}{
			{"NodePorts", func(p *corev1.Pod) { p.Spec.Containers[0].Ports = holder.Spec.Containers[0].Ports }},
			{"NodeAffinity", func(p *corev1.Pod) { p.Spec.NodeSelector = map[string]string{"disk": "ssd"} }},
			{"OutOfmemory", func(p *corev1.Pod) { p.Spec.Containers[0].Resources.Limits["memory"] = resource.MustParse("32Gi") }},
			{"OutOfcpu", func(p *corev1.Pod) { p.Spec.Containers[0].Resources.Limits["cpu"] = resource.MustParse("1001m") }},
			{"PodOSSelectorNodeLabelDoesNotMatch", func(p *corev1.Pod) { p.Labels[corev1.LabelOSStable] = "windows" }},
			{"SysctlForbidden", func(p *corev1.Pod) {
				p.Spec.SecurityContext = &corev1.PodSecurityContext{Sysctls: []corev1.Sysctl{{Name: "kernel.msgmax", Value: "1"}}}
			}},
		}
		for i, worst := range flaws {
			pod := podOn("strict-0", fmt.Sprint("flawed-", i))
			for _, flaw := range flaws[:i+1] {
				flaw.add(pod)
			}
			w.rejected(pod, worst.reason)
		}
		windows := podOn("strict-0", "windows")
		windows.Spec.OS = &corev1.PodOS{Name: corev1.Windows}
		w.rejected(windows, "PodOSNotSupported")

		w.patch(fixture.Node("strict-0"), `{"spec":{"taints":[{"key":"leave","effect":"NoExecute"}]}}`)
		w.rejected(podOn("strict-0", "intolerant"), "TaintToleration")
	})

	w.run("pods that wait for a node are admitted oldest first", func(w world) {
		var pods []*corev1.Pod
		for _, name := range []string{"q", "p", "o", "n", "m", "l"} {
			pods = append(pods, podOn("late-0", name))
			w.apply(pods[len(pods)-1])
		}
		w.ready(testbed.NodePool("late").Capacity("pods", "3"))
		for i, pod := range pods {
			w.Eventually(pod).Should(w.Match(HaveField("Status.StartTime", Not(BeNil()))))
			w.Expect(pod.Status.Reason).To(Equal([]string{"", "OutOfpods"}[i/3]), pod.Name)
		}
	})

	w.run("a full node that the scheduler keeps filling rejects nothing", func(w world) {
		job := fixture.Job("churn")
		job.Spec.Completions, job.Spec.Parallelism, job.Spec.BackoffLimit = new(int32(30)), new(int32(30)), new(int32(0))
		job.Spec.Template.Spec.NodeSelector, job.Spec.Template.Annotations = inPool("tight"), map[string]string{v1alpha1.AnnotationRunFor: "0s"}
		w.ready(testbed.NodePool("tight").Capacity("pods", "2"), job)
	})

	w.run("a critical pod displaces another", func(w world) {
		victim, critical := podOn("crowded-0", "victim", "cpu", "8"), podOn("crowded-0", "critical", "cpu", "1")
		critical.Spec.PriorityClassName = "system-node-critical"
		w.ready(testbed.NodePool("crowded"), victim)
		w.ready(critical)
		w.Expect(victim).To(w.Match(havePhase(corev1.PodFailed), HaveField("Status.Reason", "Preempting")))
	})

	w.run("a pod needs the features that it uses, and they work", func(w world) {
		restarting := func(node, name string) *corev1.Pod {
			pod := podOn(node, name)
			main := &pod.Spec.Containers[0]
			pod.Spec.RestartPolicy, pod.Spec.InitContainers = corev1.RestartPolicyNever, []corev1.Container{{Name: "setup", Image: "app", Command: []string{"sleep", "0.1"}}}
			main.Command, main.RestartPolicy = []string{"sh", "-c", "sleep 0.1; exit 42"}, new(corev1.ContainerRestartPolicyNever)
			main.RestartPolicyRules = []corev1.ContainerRestartRule{{
				Action: "RestartAllContainers", ExitCodes: &corev1.ContainerRestartRuleOnExitCodes{Operator: "In", Values: []int32{42}},
			}}
			return pod
		}
		old, able := fixture.Node("old"), restarting("new-0", "able")
		old.Annotations, old.Status.DeclaredFeatures = map[string]string{v1alpha1.AnnotationFake: "true"}, []string{"ExtendWebSocketsToKubelet"}
		old.Spec.Unschedulable = true
		w.ready(old, testbed.NodePool("new"))
		w.rejected(restarting("old", "unable"), "PodFeatureUnsupported")
		w.apply(able)
		w.Eventually(able).Should(w.Match(HaveField("Status.InitContainerStatuses", ConsistOf(HaveField("RestartCount", BeNumerically(">=", 2))))))
	})

	w.run("a resize waits for room, and is refused where CPUs are pinned", func(w world) {
		resize := func(pod *corev1.Pod, cpu string) error {
			return w.patchSubresource(pod, "resize", fmt.Sprintf(`{"spec":{"containers":[{"name":"main","resources":{"requests":{"cpu":%[1]q},"limits":{"cpu":%[1]q}}}]}}`, cpu))
		}
		growing, other := podOn("elastic-0", "growing", "cpu", "1"), podOn("elastic-0", "other", "cpu", "6")
		pinned := podOn("pinned-0", "pinned", "cpu", "1", "memory", "1Gi")
		w.ready(testbed.NodePool("elastic"), testbed.NodePool("pinned").Kubelet(staticCPUs), growing, other, pinned)

		w.Expect(resize(growing, "9")).To(MatchError(ContainSubstring("forbidden")))
		w.Expect(resize(growing, "4")).To(Succeed())
		w.Eventually(growing).Should(w.HaveCondition("PodResizePending", metav1.ConditionTrue, "Deferred"))
		w.delete(other)
		w.Eventually(growing).Should(w.Match(HaveField("Status.ContainerStatuses", ConsistOf(HaveField("Resources.Limits", haveAmount("cpu", "4"))))))
		w.Expect(growing.Status.Conditions).To(HaveLen(5))
		w.rejected(podOn("elastic-0", "squeezed", "cpu", "5"), "OutOfcpu")

		w.Expect(resize(pinned, "2")).To(Succeed())
		w.Eventually(pinned).Should(w.HaveCondition("PodResizePending", metav1.ConditionTrue, "Infeasible"))
	})
}

var staticCPUs = v1alpha1.KubeletSettings{ResourcePolicy: v1alpha1.ResourcePolicy{
	KubeReserved: v1alpha1.Resources{"cpu": *testbed.Quantity("1")}, CPUManagerPolicy: v1alpha1.CPUManagerStatic,
}}
