// Package lifecycle decides what a pod does next. It is a pure function of the
// pod, its surroundings and the time, so a restart of the kubelet changes nothing.
package lifecycle

import (
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Input is all that a step may depend on.
type Input struct {
	// Pod is not changed.
	Pod *corev1.Pod
	Now time.Time
	// HostIP is the Node's address.
	HostIP netip.Addr
	// PodIP is the address that the pod holds. Without one it has no sandbox, and waits.
	PodIP netip.Addr
	// HostDown says that the Node's machine is switched off.
	HostDown bool
}

// Output is the result of a step.
type Output struct {
	Status corev1.PodStatus
	// Wake is when the pod next changes by itself, or zero if it never does.
	Wake time.Time
	// Delete says that the pod is to be removed once Status is stored.
	Delete bool
}

// Step returns the pod's status at in.Now.
func Step(in Input) Output {
	pod := in.Pod
	out := Output{Status: *pod.Status.DeepCopy(), Delete: pod.DeletionTimestamp != nil}
	if Terminal(pod.Status.Phase) {
		return out
	}
	now := metav1.NewTime(in.Now.Truncate(time.Second))
	status := &out.Status
	if in.HostDown {
		// The node controller does this too, but only if it saw the Node ready before.
		if ready := findCondition(status, corev1.PodReady); ready != nil && ready.Status == corev1.ConditionTrue {
			ready.Status, ready.LastTransitionTime = corev1.ConditionFalse, now
		}
		return Output{Status: *status}
	}
	status.ObservedGeneration = pod.Generation
	if status.StartTime == nil {
		status.StartTime = &now
	}
	setAddresses(status, in)
	out.Wake = runContainers(pod, status, in.PodIP.IsValid(), now)
	status.Phase = phase(pod, status)
	setConditions(pod, status, in.PodIP.IsValid(), now)
	return out
}

// Terminal reports whether a pod in this phase has ended for good.
func Terminal(phase corev1.PodPhase) bool {
	return phase == corev1.PodSucceeded || phase == corev1.PodFailed
}

func setAddresses(status *corev1.PodStatus, in Input) {
	status.HostIP = in.HostIP.String()
	status.HostIPs = []corev1.HostIP{{IP: status.HostIP}}
	if in.PodIP.IsValid() {
		status.PodIP = in.PodIP.String()
		status.PodIPs = []corev1.PodIP{{IP: status.PodIP}}
	}
}

func phase(pod *corev1.Pod, status *corev1.PodStatus) corev1.PodPhase {
	result := corev1.PodSucceeded
	for _, container := range status.ContainerStatuses {
		switch {
		case container.State.Waiting != nil && pod.DeletionTimestamp != nil:
			return corev1.PodFailed
		case container.State.Waiting != nil:
			return corev1.PodPending
		case container.State.Running != nil:
			result = corev1.PodRunning
		}
	}
	return result
}
