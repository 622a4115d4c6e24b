package integration

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

func haveContainer(field string, value any) types.GomegaMatcher {
	// A state that is not the present one is nil, which is no match, and no error.
	has := Satisfy(func(status corev1.ContainerStatus) bool {
		matched, _ := HaveField(field, value).Match(status)
		return matched
	})
	return HaveField("Status.ContainerStatuses", ConsistOf(has))
}

func behaviorOf(name string, entry v1alpha1.ContainerBehavior) *testbed.BehaviorBuilder {
	return testbed.Behavior(name, fixture.App(name)).Containers(entry)
}

func shell(pod *corev1.Pod, script string) *corev1.Pod {
	pod.Spec.Containers[0].Command = []string{"sh", "-c", script}
	return pod
}

func TestPods(t *testing.T) {
	w := start(t)

	w.run("the example's behaviour crashes twice and then stays up", func(w world) {
		api, batch := fixture.Pod("api"), fixture.Pod("batch")
		w.apply(fixture.Root("examples", "pod-behavior.yaml"))
		w.Eventually(api).Should(w.Match(haveContainer("State.Waiting.Reason", "CrashLoopBackOff")))
		w.Expect(api).To(haveContainer("LastTerminationState.Terminated.Reason", "OOMKilled"))
		w.Eventually(api).Should(w.BeReady())
		w.Expect(api).To(haveContainer("RestartCount", int32(2)))
		w.Expect(w.logs("api", corev1.PodLogOptions{})).To(Equal("listening on :8080\n"))
		w.Expect(batch).To(w.Match(havePhase(corev1.PodFailed), haveContainer("State.Terminated.ExitCode", int32(2))))
		ran := batch.Status.ContainerStatuses[0].State.Terminated
		w.Expect(ran.FinishedAt.Sub(ran.StartedAt.Time)).To(Equal(3 * time.Second))
	})

	w.run("a Job that keeps failing gives up", func(w world) {
		job := fixture.Job("doomed")
		job.Spec.BackoffLimit = new(int32(2))
		job.Spec.Template.Annotations = map[string]string{v1alpha1.AnnotationRunFor: "10s", v1alpha1.AnnotationExitCode: "1"}
		w.apply(job)
		// The Job controller waits 10 and 20 seconds between the three.
		w.Eventually(job).WithTimeout(2 * testbed.Timeout).Should(w.HaveCondition("Failed", metav1.ConditionTrue, "BackoffLimitExceeded"))
		w.Expect(fixture.Pods(w.Client(), fixture.App(job.Name))()).To(And(HaveLen(3), HaveEach(havePhase(corev1.PodFailed))))
	})

	w.run("a plain pod costs one write", func(w world) {
		changes, err := w.Client().Watch(w.t.Context(), &corev1.PodList{}, fixture.App("plain"))
		w.Expect(err).NotTo(HaveOccurred())
		defer changes.Stop()
		pod := podOn("default-0", "plain")
		w.ready(pod)
		w.patch(pod, `{"metadata":{"labels":{"app":"done"}}}`)
		var seen []watch.EventType
		for change := range changes.ResultChan() {
			if seen = append(seen, change.Type); change.Type == watch.Deleted {
				break
			}
		}
		w.Expect(seen).To(Equal([]watch.EventType{watch.Added, watch.Modified, watch.Deleted}))
	})

	w.run("Ready follows a gate both ways, and others' conditions stay", func(w world) {
		pod := fixture.Pod("gated")
		pod.Spec.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: "example.com/gate"}}
		w.apply(pod)
		w.Eventually(pod).Should(w.HaveCondition("Ready", metav1.ConditionFalse, "ReadinessGatesNotReady"))
		w.Expect(pod.Status.Conditions).NotTo(ContainElement(HaveField("Type", BeEquivalentTo("example.com/gate"))))
		for _, status := range []metav1.ConditionStatus{metav1.ConditionTrue, metav1.ConditionFalse} {
			w.Expect(w.patchSubresource(pod, "status", `{"status":{"conditions":[{"type":"example.com/gate","status":"`+string(status)+`"}]}}`)).To(Succeed())
			w.Eventually(pod).Should(w.HaveCondition("Ready", status))
			w.Expect(pod).To(w.HaveCondition("example.com/gate", status))
		}
	})

	w.run("what the node controller takes from a silent node's pods is put back", func(w world) {
		node, pod := fixture.Node("quiet-0"), podOn("quiet-0", "quiet")
		w.ready(testbed.NodePool("quiet").Taint("own", "", corev1.TaintEffectNoSchedule), pod)
		before := pod.Status.DeepCopy()
		w.Expect(w.patchSubresource(node, "status", `{"status":{"conditions":[{"type":"Ready","status":"Unknown","reason":"NodeStatusUnknown"}]}}`)).To(Succeed())
		w.Expect(w.patchSubresource(pod, "status", `{"status":{"conditions":[{"type":"Ready","status":"False"}]}}`)).To(Succeed())
		w.Eventually(node).Should(w.HaveCondition("Ready", metav1.ConditionTrue, "KubeletReady"))
		w.Eventually(pod).Should(w.BeReady())
		w.Expect(pod.Status).To(And(HaveField("PodIPs", before.PodIPs), HaveField("ContainerStatuses", before.ContainerStatuses)))
	})

	w.run("a pod waits for its ConfigMaps and Secrets, and then reads them", func(w world) {
		pod := shell(fixture.Pod("configured"), `echo $(NAME) $GREETING $(cat /etc/secret/word) > /dev/termination-log`)
		main := &pod.Spec.Containers[0]
		pod.Spec.RestartPolicy = corev1.RestartPolicyNever
		mountSecret(pod, "late")
		main.Env = []corev1.EnvVar{{Name: "NAME", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.name"}}}}
		main.EnvFrom = []corev1.EnvFromSource{
			{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "late"}}},
			{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "never"}, Optional: new(true)}},
		}
		w.apply(pod)
		w.Eventually(pod).Should(w.HaveEvent("FailedMount", ContainSubstring(`secret "late" not found`)))
		w.Expect(pod).To(And(w.HaveCondition("PodReadyToStartContainers", metav1.ConditionFalse), haveContainer("State.Waiting.Reason", "ContainerCreating")))
		w.apply(&corev1.Secret{ObjectMeta: fixture.Meta("late"), StringData: map[string]string{"word": "world"}})
		w.Eventually(pod).Should(w.Match(haveContainer("State.Waiting.Reason", "CreateContainerConfigError")))
		w.apply(&corev1.ConfigMap{ObjectMeta: fixture.Meta("late"), Data: map[string]string{"GREETING": "hello"}})
		w.Eventually(pod).Should(w.Match(havePhase(corev1.PodSucceeded), haveContainer("State.Terminated.Message", "configured hello world\n")))
	})

	w.run("a Secret that cannot exist is reported as missing", func(w world) {
		pod := fixture.Pod("misnamed")
		mountSecret(pod, "other/secret")
		w.apply(pod)
		w.Eventually(pod).Should(w.HaveEvent("FailedMount", ContainSubstring(`secret "other/secret" not found`)))
	})

	w.run("a record that someone removes is put back", func(w world) {
		pod := shell(fixture.Pod("robbed"), "sleep 3600; exit 1")
		w.ready(pod)
		record := pod.Annotations[v1alpha1.AnnotationState]
		w.Expect(record).NotTo(BeEmpty())
		w.patch(pod, `{"metadata":{"annotations":null}}`)
		w.Eventually(pod).Should(w.Match(HaveField("Annotations", HaveKeyWithValue(v1alpha1.AnnotationState, record))))
	})

	w.run("an annotation outranks a behaviour, which outranks the command", func(w world) {
		w.apply(testbed.Behavior("ranks", map[string]string{"ranked": "yes"}).Containers(v1alpha1.ContainerBehavior{Runs: []v1alpha1.Run{{ExitCode: new(int32(2))}}}))
		for code, name := range map[int32]string{1: "by-command", 2: "by-behaviour", 3: "by-annotation"} {
			pod := shell(fixture.Pod(name), "exit 1")
			pod.Spec.RestartPolicy = corev1.RestartPolicyNever
			if code >= 2 {
				pod.Labels["ranked"] = "yes"
			}
			if code == 3 {
				pod.Annotations = map[string]string{v1alpha1.AnnotationExitCode: "3"}
			}
			w.apply(pod)
			w.Eventually(pod).Should(w.Match(haveContainer("State.Terminated.ExitCode", code)))
		}
		bad := fixture.Pod("bad-annotation")
		bad.Annotations = map[string]string{v1alpha1.AnnotationRunFor: "10"}
		w.apply(bad)
		w.Eventually(bad).Should(w.HaveEvent("Failed", ContainSubstring(`backlot.test/run-for is "10", not a duration`)))
	})

	w.run("the highest behaviour governs, and each counts its pods", func(w world) {
		low := testbed.Behavior("a-low", map[string]string{"team": "x"}).Containers(v1alpha1.ContainerBehavior{PullError: &v1alpha1.PullError{}})
		high := behaviorOf("special", v1alpha1.ContainerBehavior{Name: "mian"}).Priority(1)
		special, ordinary := fixture.Pod("special"), fixture.Pod("ordinary")
		special.Labels["team"], ordinary.Labels["team"] = "x", "x"
		w.apply(low, high, special, ordinary)
		w.Eventually(special).Should(w.BeReady())
		w.Eventually(ordinary).Should(w.Match(haveContainer("State.Waiting.Reason", "ImagePullBackOff")))
		w.Eventually(low).Should(w.Match(HaveField("Status.SelectedPods", int32(2)), HaveField("Status.GovernedPods", int32(1))))
		w.stall(high, v1alpha1.ReasonContainerNotFound, `"mian"`)
		w.Expect(w.applyText(`{apiVersion: backlot.test/v1alpha1, kind: PodBehavior, metadata: {name: bad}, spec: {selector: {}, containers: [{startAfter: 5 s}]}}`)).
			To(MatchError(ContainSubstring("must be a duration")))
	})

	w.run("a behaviour acts on a pod that is running", func(w world) {
		pod := podOn("", "live", "memory", "100Mi")
		pod.Spec.Containers[0].ReadinessProbe = &corev1.Probe{PeriodSeconds: 1, ProbeHandler: corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"check"}}}}
		w.ready(pod)
		declared := behaviorOf("live", v1alpha1.ContainerBehavior{FailingProbes: &v1alpha1.FailingProbes{Readiness: &v1alpha1.Period{}}})
		w.apply(declared)
		w.Eventually(pod).Should(w.HaveCondition("Ready", metav1.ConditionFalse, "ContainersNotReady"))
		w.apply(declared.Containers(v1alpha1.ContainerBehavior{Usage: v1alpha1.Usage{Memory: testbed.Quantity("101Mi")}}))
		w.Eventually(pod).Should(w.Match(haveContainer("LastTerminationState.Terminated.Reason", "OOMKilled")))
	})

	w.run("routine events are a setting of the pool", func(w world) {
		chatty, quiet := podOn("chatty-0", "chatty"), podOn("default-1", "silent")
		w.ready(testbed.NodePool("chatty").Taint("own", "", corev1.TaintEffectNoSchedule).Kubelet(v1alpha1.KubeletSettings{RoutineEvents: true}), quiet)
		w.ready(chatty)
		w.Eventually(chatty).Should(w.HaveEvent("Started"))
		w.Expect(quiet).NotTo(w.HaveEvent("Started"))
	})

	w.run("a pod on the host's network has the host's address", func(w world) {
		pod := fixture.Pod("host")
		pod.Spec.HostNetwork = true
		w.ready(pod)
		w.Expect(pod.Status).To(And(HaveField("PodIPs", ConsistOf(HaveField("IP", pod.Status.HostIP))), HaveField("HostIPs", ConsistOf(HaveField("IP", HavePrefix("244."))))))
	})
}

func mountSecret(pod *corev1.Pod, name string) {
	pod.Spec.Volumes = []corev1.Volume{{Name: "secret", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name}}}}
	pod.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "secret", MountPath: "/etc/secret"}}
}
