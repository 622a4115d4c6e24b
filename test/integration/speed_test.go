package integration

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

func TestFasterTime(t *testing.T) {
	w := start(t, testbed.WithSpeed(60))
	// A zone of its own keeps each test's Nodes out of the others' rates of eviction.
	poolOf := func(name string, nodes int32) *testbed.NodePoolBuilder {
		return testbed.NodePool(name).Zones(name).Replicas(nodes)
	}
	jobOf := func(name, runFor string, deadline int64) *batchv1.Job {
		job := fixture.Job(name)
		job.Spec.Template.Annotations, job.Spec.ActiveDeadlineSeconds = map[string]string{v1alpha1.AnnotationRunFor: runFor}, &deadline
		job.Spec.Template.Spec.NodeSelector = inPool("default")
		return job
	}

	w.run("Kubernetes moves a silent node's pods, in its usual order", func(w world) {
		app, pods := fixture.Deployment("moved", 1), fixture.Pods(w.Client(), fixture.App("moved"))
		app.Spec.Template.Spec.NodeSelector = inPool("moved")
		w.ready(poolOf("moved", 2), app)
		before, err := pods()
		w.Expect(err).NotTo(HaveOccurred())
		old, lost, calls := before[0].Name, before[0].Spec.NodeName, w.callsFromNow()
		began := time.Now()
		w.inject(testbed.Fault("moved").Nodes(v1alpha1.NodeSilence, nil).Named(lost))
		w.Eventually(pods).Should(ContainElement(And(HaveField("Spec.NodeName", Not(Equal(lost))), havePhase(corev1.PodRunning))))
		// That is the default toleration. The node's grace runs from its last sign of life, which came before the fault.
		w.Expect(time.Since(began)).To(BeNumerically(">=", 300*time.Second/60))
		const nodeController = "system:serviceaccount:kube-system:node-controller"
		w.Expect(calls).To(testbed.HaveCallsInOrder(
			testbed.CallQuery{Caller: nodeController, Resource: "nodes/status", Name: lost},
			testbed.CallQuery{Caller: nodeController, Resource: "pods/status", Name: old},
			testbed.CallQuery{Caller: nodeController, Method: "delete", Name: old},
			testbed.CallQuery{Resource: "pods/binding"}))
	})

	w.run("a toleration that a pod spells out runs as fast as a fault", func(w world) {
		tolerating := func(name string, seconds int64) *corev1.Pod {
			pod := podOn("tolerant-0", name)
			pod.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: &seconds}}
			return pod
		}
		hasty, patient, fault := tolerating("hasty", 60), tolerating("patient", 3600), testbed.Fault("tolerant").Nodes(v1alpha1.NodeSilence, nil).Named("tolerant-0").For(10*time.Minute)
		w.ready(poolOf("tolerant", 2))
		w.ready(hasty, patient)
		w.inject(fault)
		w.Eventually(fault).Should(w.Match(HaveField("Status.Phase", v1alpha1.FaultEnded)))
		w.Eventually(hasty).Should(w.BeGone())
		w.Eventually(patient).Should(w.BeReady())
	})

	w.run("deadlines run as fast as the work", func(w world) {
		late, prompt, pod := jobOf("late", "10m", 300), jobOf("prompt", "2m", 1800), podOn("default-0", "overdue")
		pod.Spec.ActiveDeadlineSeconds, pod.Spec.RestartPolicy, pod.Annotations = new(int64(300)), corev1.RestartPolicyNever, late.Spec.Template.Annotations
		w.apply(late, prompt, pod)
		w.Eventually(late).Should(w.HaveCondition("Failed", metav1.ConditionTrue, "DeadlineExceeded"))
		w.Expect(late.Spec.ActiveDeadlineSeconds).To(HaveValue(BeEquivalentTo(300)))
		w.Eventually(prompt).Should(w.BeReady())
		w.Eventually(pod).Should(w.Match(HaveField("Status.Reason", "DeadlineExceeded")))
	})

	w.run("back-offs, boots and logs follow", func(w world) {
		sky, crashing, talking := testbed.Cloud("slow"), podOn("default-1", "crashing"), podOn("default-1", "talking")
		sky.Object().Spec.Instances.BootTime = testbed.Duration(3 * time.Minute)
		crashing.Annotations = map[string]string{v1alpha1.AnnotationExitCode: "1"}
		talking.Spec.Containers[0].Command = []string{"sh", "-c", "sleep 150; echo late; sleep 1000000"}
		w.apply(crashing, talking)
		w.ready(sky, testbed.Instance("slow").Cloud("slow"))
		w.Eventually(crashing).Should(w.Match(HaveField("Status.ContainerStatuses", ConsistOf(HaveField("RestartCount", BeNumerically(">=", 5))))))
		w.Eventually(w.getRaw).WithArguments(w.clientset(w.Config()), "/api/v1/namespaces/default/pods/talking/log").Should(Equal("late\n"))
	})

	w.run("a node whose lease is merely late keeps its usual grace", func(w world) {
		node := fixture.Node("late")
		node.Spec.Unschedulable, node.Status.Conditions = true, []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
		w.Expect(w.Client().Create(w.t.Context(), node)).To(Succeed())
		w.Consistently(node, 3*time.Second).Should(w.BeReady())
	})

	w.run("a fault that is too short for the speed names one that works", func(w world) {
		w.Expect(w.Inject(w.t.Context(), testbed.Fault("brief").Nodes(v1alpha1.NodeSilence, nil).For(2*time.Second))).Error().To(
			MatchError(MatchRegexp("spec.duration .* speed 20 or less")))
		w.Expect(w.Inject(w.t.Context(), testbed.Fault("often").Pods(v1alpha1.PodCrash, nil).Every(time.Second))).Error().To(
			MatchError(MatchRegexp("spec.period .* speed 4 or less")))
	})

	w.run("a kubelet's failed calls are made again at speed", func(w world) {
		w.ready(poolOf("retried", 1).Taint("reserved", "", corev1.TaintEffectNoSchedule))
		w.inject(testbed.Fault("retried").Kubelet(v1alpha1.KubeletFault{
			NodeSelector: &metav1.LabelSelector{MatchLabels: inPool("retried")}, Methods: []v1alpha1.KubeletMethod{v1alpha1.MethodGetResources}, Error: "busy",
		}).Times(70))
		// At a second each they would outlast the test's patience.
		w.ready(podOn("retried-0", "retried"))
		w.Expect(w.Calls()).To(testbed.HaveCalls(testbed.CallQuery{Fault: "retried"}, 70))
	})

	w.run("a time that cannot follow is warned of", func(w world) {
		var warnings strings.Builder
		config, app := w.Config(), fixture.Deployment("cautious", 0)
		config.WarningHandler, app.Spec.MinReadySeconds = rest.NewWarningWriter(&warnings, rest.WarningWriterOptions{}), 30
		w.Expect(w.clientset(config).AppsV1().Deployments("default").Create(w.t.Context(), app, metav1.CreateOptions{})).NotTo(BeNil())
		w.Expect(warnings.String()).To(ContainSubstring("spec.minReadySeconds keeps wall time"))
	})
}
