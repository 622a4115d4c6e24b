package lifecycle

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// jobRunTime is how long the main containers of a Job's pod run.
const jobRunTime = time.Second

// runContainers fills in the containers' statuses and returns when they next change.
func runContainers(pod *corev1.Pod, status *corev1.PodStatus, hasSandbox bool, now metav1.Time) (wake time.Time) {
	started, hasStarted := startedAt(status)
	if !hasStarted && hasSandbox && pod.DeletionTimestamp == nil {
		started, hasStarted = now, true
	}
	ended := pod.DeletionTimestamp != nil
	if hasStarted && !ended && belongsToJob(pod) {
		if end := started.Add(jobRunTime); now.Time.Before(end) {
			wake = end
		} else {
			ended = true
		}
	}

	describe := func(container *corev1.Container, runsOnce bool) corev1.ContainerStatus {
		s := corev1.ContainerStatus{Name: container.Name, Image: container.Image, Started: new(false)}
		if !hasStarted {
			s.State.Waiting = &corev1.ContainerStateWaiting{Reason: waitingReason(pod)}
			return s
		}
		s.ContainerID = fmt.Sprintf("backlot://%x", sha256.Sum256([]byte(string(pod.UID)+container.Name)))
		s.ImageID = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(container.Image)))
		switch {
		case runsOnce:
			s.State.Terminated, s.Ready = completed(s.ContainerID, started, started), true
		case ended:
			s.State.Terminated = completed(s.ContainerID, started, now)
		default:
			s.State.Running = &corev1.ContainerStateRunning{StartedAt: started}
			s.Started, s.Ready = new(true), true
		}
		return s
	}
	status.InitContainerStatuses, status.ContainerStatuses = nil, nil
	for i := range pod.Spec.InitContainers {
		container := &pod.Spec.InitContainers[i]
		status.InitContainerStatuses = append(status.InitContainerStatuses, describe(container, !isSidecar(container)))
	}
	for i := range pod.Spec.Containers {
		status.ContainerStatuses = append(status.ContainerStatuses, describe(&pod.Spec.Containers[i], false))
	}
	slices.SortFunc(status.ContainerStatuses, func(a, b corev1.ContainerStatus) int { return strings.Compare(a.Name, b.Name) })
	return wake
}

func startedAt(status *corev1.PodStatus) (metav1.Time, bool) {
	for _, container := range status.ContainerStatuses {
		if running := container.State.Running; running != nil {
			return running.StartedAt, true
		}
	}
	return metav1.Time{}, false
}

func completed(containerID string, started, finished metav1.Time) *corev1.ContainerStateTerminated {
	return &corev1.ContainerStateTerminated{Reason: "Completed", StartedAt: started, FinishedAt: finished, ContainerID: containerID}
}

func waitingReason(pod *corev1.Pod) string {
	if len(pod.Spec.InitContainers) > 0 {
		return "PodInitializing"
	}
	return "ContainerCreating"
}

func isSidecar(container *corev1.Container) bool {
	return container.RestartPolicy != nil && *container.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

func belongsToJob(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOfNoCopy(pod)
	return owner != nil && owner.Kind == "Job" && owner.APIVersion == "batch/v1"
}
