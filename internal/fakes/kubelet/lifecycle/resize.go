package lifecycle

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	resourcehelper "k8s.io/component-helpers/resource"
)

// A pod's status is the record of its resources: allocatedResources is what the
// kubelet has granted, and resources is what the containers have.

// WantsResize reports whether a pod's spec asks for other requests or limits than it has.
func WantsResize(pod *corev1.Pod) bool {
	if pod.Generation <= 1 {
		return false
	}
	for spec, role := range Containers(pod) {
		if status := StatusOf(&pod.Status, spec.Name); role != Ephemeral && status != nil && differs(status.Resources, &spec.Resources) {
			return true
		}
	}
	return pod.Spec.Resources != nil && differs(pod.Status.Resources, pod.Spec.Resources)
}

func differs(has, wants *corev1.ResourceRequirements) bool {
	return has != nil && (!equality.Semantic.DeepEqual(has.Requests, wants.Requests) || !equality.Semantic.DeepEqual(has.Limits, wants.Limits))
}

// AsAllocated returns a shallow copy of a pod whose spec requests what the pod has been granted.
func AsAllocated(pod *corev1.Pod) *corev1.Pod {
	if !WantsResize(pod) {
		return pod
	}
	granted := *pod
	granted.Spec.InitContainers, granted.Spec.Containers = slices.Clone(pod.Spec.InitContainers), slices.Clone(pod.Spec.Containers)
	for spec, role := range Containers(&granted) {
		if status := StatusOf(&pod.Status, spec.Name); role != Ephemeral && status != nil && status.Resources != nil {
			spec.Resources = corev1.ResourceRequirements{Requests: status.AllocatedResources, Limits: status.Resources.Limits}
		}
	}
	if pod.Spec.Resources != nil && pod.Status.Resources != nil {
		granted.Spec.Resources = pod.Status.Resources
	}
	return &granted
}

// LimitsOf returns the limits that hold for a container: its own, else the pod's.
func LimitsOf(pod *corev1.Pod, spec *corev1.Container, status *corev1.ContainerStatus) corev1.ResourceList {
	own := spec.Resources.Limits
	if status != nil && status.Resources != nil {
		own = status.Resources.Limits
	}
	shared := cmp.Or(pod.Status.Resources, pod.Spec.Resources)
	if shared == nil || len(shared.Limits) == 0 {
		return own
	}
	limits := maps.Clone(shared.Limits)
	maps.Copy(limits, own)
	return limits
}

// resize takes two steps, as a kubelet does: it grants, and then the containers follow.
func (s *step) resize() {
	progress := findCondition(s.status, corev1.PodResizeInProgress)
	following := progress != nil && progress.ObservedGeneration == s.Pod.Generation
	s.removeCondition(corev1.PodResizeInProgress)
	switch {
	case !WantsResize(s.Pod) || s.stopping:
		s.removeCondition(corev1.PodResizePending)
		s.grant(false)
	case s.Resize != nil:
		if pending := findCondition(s.status, corev1.PodResizePending); pending == nil || pending.ObservedGeneration != s.Pod.Generation {
			s.tell(Warning, nil, "Resize"+s.Resize.Reason, "Pod resize %s: %s", strings.ToLower(s.Resize.Reason), s.Resize.Message)
		}
		s.setCondition(corev1.PodResizePending, true, *s.Resize)
	case !following:
		s.removeCondition(corev1.PodResizePending)
		s.setCondition(corev1.PodResizeInProgress, true, Cause{})
		for _, c := range s.containers {
			if c.role != Ephemeral {
				c.AllocatedResources = c.spec.Resources.Requests
			}
		}
		s.tell(Routine, nil, "ResizeStarted", "Pod resize started")
	default:
		s.grant(true)
		s.tell(Routine, nil, "ResizeCompleted", "Pod resize completed")
	}
}

// grant writes the spec's resources into the status: where it has none, or everywhere.
func (s *step) grant(everywhere bool) {
	for _, c := range s.containers {
		if c.role == Ephemeral || c.Resources != nil && !everywhere {
			continue
		}
		if c.State.Running != nil && c.Resources != nil && c.restartsToResize() {
			s.orderStop(c, stopForChange, "Container %s resize requires restart")
		}
		c.Resources, c.AllocatedResources = &c.spec.Resources, c.spec.Resources.Requests
	}
	if s.Pod.Spec.Resources != nil && (s.status.Resources == nil || everywhere) {
		s.status.Resources = s.Pod.Spec.Resources
		s.status.AllocatedResources = resourcehelper.PodRequests(s.Pod, resourcehelper.PodResourcesOptions{})
	}
}

func (c *container) restartsToResize() bool {
	return slices.ContainsFunc(c.spec.ResizePolicy, func(policy corev1.ContainerResizePolicy) bool {
		has, wants, name := c.Resources, c.spec.Resources, policy.ResourceName
		return policy.RestartPolicy == corev1.RestartContainer && (!has.Requests[name].Equal(wants.Requests[name]) || !has.Limits[name].Equal(wants.Limits[name]))
	})
}
