package kubelet

import (
	"cmp"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/fault"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
)

// Aims reports whether a fault of pods is on a container. With no name, that is every main one.
func Aims(name string, container *corev1.Container, role lifecycle.Role) bool {
	return name == container.Name || name == "" && role == lifecycle.Main
}

// stuck reports whether a fault keeps a deleted pod from ending.
func stuck(pod *corev1.Pod, faults []*fault.Armed) (held bool) {
	for _, armed := range faults {
		if armed.Spec.Pod.Action == v1alpha1.PodStuckTerminating && pod.DeletionTimestamp != nil {
			armed.Affects(pod)
			held = true
		}
	}
	return held
}

// afflict lays a pod's faults, and any order to crash, over what is declared of a run.
func (w *world) afflict(run lifecycle.Run, conduct lifecycle.Conduct) lifecycle.Conduct {
	pod := w.in.Pod
	if order, ordered := pod.Annotations[v1alpha1.AnnotationCrashPrefix+run.Container.Name]; ordered {
		var crash lifecycle.Crash
		if json.Unmarshal([]byte(order), &crash) == nil {
			conduct.Crash = &crash
		}
	}
	for _, armed := range w.faults {
		spec, status := armed.Spec.Pod, lifecycle.StatusOf(&pod.Status, run.Container.Name)
		starting := status == nil || status.ContainerID != run.ID
		switch {
		case !Aims(spec.Container, run.Container, run.Role):
			continue
		case spec.Action == v1alpha1.PodUnready:
			conduct.Unready = true
		case spec.Action == v1alpha1.PodFailLiveness && run.Container.LivenessProbe != nil:
			conduct.Failing[lifecycle.LivenessProbe] = &lifecycle.Window{Until: lifecycle.Never}
		case spec.Action == v1alpha1.PodPullError && starting:
			conduct.PullError = &lifecycle.PullError{Message: cmp.Or(spec.Error, "not found")}
		case spec.Action == v1alpha1.PodSlowStart && starting:
			conduct.StartAfter = max(conduct.StartAfter, spec.StartAfter.Or(0))
		default:
			continue
		}
		armed.Affects(pod)
	}
	return conduct
}
