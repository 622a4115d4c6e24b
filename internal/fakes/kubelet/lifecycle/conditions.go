package lifecycle

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// verdict is a condition's value. It is true when it has no reason.
type verdict struct{ reason, message string }

// setConditions writes the conditions that a kubelet owns and leaves all others.
func setConditions(pod *corev1.Pod, status *corev1.PodStatus, hasSandbox bool, now metav1.Time) {
	var sandbox, initialized, containers verdict
	if !hasSandbox || Terminal(status.Phase) {
		sandbox.reason = "PodSandboxNotReady"
	}
	if names := unready(status.InitContainerStatuses); len(names) > 0 && !hasSandbox {
		initialized = verdict{"ContainersNotInitialized", fmt.Sprintf("containers with incomplete status: %s", names)}
	}
	switch names := unready(status.ContainerStatuses); {
	case status.Phase == corev1.PodSucceeded:
		containers.reason = "PodCompleted"
	case status.Phase == corev1.PodFailed:
		containers.reason = "PodFailed"
	case len(names) > 0:
		containers = verdict{"ContainersNotReady", fmt.Sprintf("containers with unready status: %s", names)}
	}
	ready := containers
	if ready.reason == "" {
		ready = gates(pod)
	}

	set := func(kind corev1.PodConditionType, v verdict) {
		next := corev1.PodCondition{
			Type: kind, Status: corev1.ConditionTrue, Reason: v.reason, Message: v.message,
			ObservedGeneration: pod.Generation, LastTransitionTime: now,
		}
		if v.reason != "" {
			next.Status = corev1.ConditionFalse
		}
		old := findCondition(status, kind)
		if old == nil {
			status.Conditions = append(status.Conditions, next)
			return
		}
		if old.Status == next.Status {
			next.LastTransitionTime = old.LastTransitionTime
		}
		*old = next
	}
	set(corev1.PodReadyToStartContainers, sandbox)
	set(corev1.PodInitialized, initialized)
	set(corev1.PodReady, ready)
	set(corev1.ContainersReady, containers)
	set(corev1.PodScheduled, verdict{})
}

func gates(pod *corev1.Pod) verdict {
	for _, gate := range pod.Spec.ReadinessGates {
		if c := findCondition(&pod.Status, gate.ConditionType); c == nil || c.Status != corev1.ConditionTrue {
			return verdict{"ReadinessGatesNotReady", fmt.Sprintf("the readiness gate %q is not True", gate.ConditionType)}
		}
	}
	return verdict{}
}

func unready(statuses []corev1.ContainerStatus) (names []string) {
	for _, status := range statuses {
		if !status.Ready {
			names = append(names, status.Name)
		}
	}
	return names
}

func findCondition(status *corev1.PodStatus, kind corev1.PodConditionType) *corev1.PodCondition {
	i := slices.IndexFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
	if i < 0 {
		return nil
	}
	return &status.Conditions[i]
}
