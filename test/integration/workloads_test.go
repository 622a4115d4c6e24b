package integration

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
)

func podIPs(pods []corev1.Pod) sets.Set[string] {
	addresses := sets.New[string]()
	for i := range pods {
		addresses.Insert(pods[i].Status.PodIP)
	}
	return addresses
}

func TestWorkloads(t *testing.T) {
	w := start(t)

	w.run("pods get addresses of their own", func(w world) {
		w.ready(fixture.Deployment("many", 60))
		w.Expect(fixture.Pods(w.Client(), fixture.App("many"))()).To(WithTransform(podIPs, HaveLen(60)))
	})

	w.run("a Job completes", func(w world) {
		w.ready(fixture.Job("batch"))
		w.Expect(fixture.Pods(w.Client(), fixture.App("batch"))()).To(ConsistOf(havePhase(corev1.PodSucceeded)))
	})

	w.run("a deleted pod ends, and then only finalizers hold it", func(w world) {
		pod := fixture.Pod("held")
		pod.Finalizers = []string{"example.com/hold"}
		w.ready(pod)
		w.delete(pod)
		w.Eventually(pod).Should(w.Match(havePhase(corev1.PodSucceeded), HaveField("DeletionGracePeriodSeconds", HaveValue(BeZero()))))
		w.patch(pod, `{"metadata":{"finalizers":null}}`)
		w.Eventually(pod).Should(w.BeGone())
	})

	w.run("annotated nodes are adopted, even if they share a pod range", func(w world) {
		var pods []corev1.Pod
		for name, annotations := range map[string]map[string]string{
			"ours": {v1alpha1.AnnotationFake: "true"}, "kwok": {"kwok.x-k8s.io/node": "fake"},
		} {
			node, pod := fixture.Node(name), fixture.Pod(name)
			node.Annotations, node.Spec.PodCIDR, node.Spec.Unschedulable, pod.Spec.NodeName = annotations, "192.0.2.0/24", true, name
			w.ready(node, pod)
			pods = append(pods, *pod)
		}
		w.Expect(podIPs(pods).UnsortedList()).To(ConsistOf("192.0.2.1", HavePrefix("240.")))
	})

	w.run("a node that is not fake is left alone until it is annotated", func(w world) {
		node, pod := fixture.Node("real"), fixture.Pod("real")
		node.Labels = map[string]string{v1alpha1.LabelPool: "default", v1alpha1.LabelCloud: "default"}
		node.Spec.Unschedulable, pod.Spec.NodeName = true, node.Name
		w.apply(node, pod)
		// A later pod has been through the same queue.
		w.ready(fixture.Pod("witness"))
		w.Expect(pod).To(w.Match(havePhase(corev1.PodPending), HaveField("Status.HostIP", BeEmpty())))
		w.Expect(node).To(w.Match(HaveField("Status.Conditions", BeEmpty())))

		w.patch(node, `{"metadata":{"annotations":{"backlot.test/fake":"true"}}}`)
		w.Eventually(pod).Should(w.BeReady())
	})
}
