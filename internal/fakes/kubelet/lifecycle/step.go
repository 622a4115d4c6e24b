package lifecycle

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// step is the working state of one call of Step.
type step struct {
	Input
	status *corev1.PodStatus
	record Record
	// containers are in the order of the spec: init, main, ephemeral.
	containers []*container
	events     []Event
	wake       time.Time
	// stopping says that nothing starts any more, and that what runs is to stop.
	stopping bool
}

// container is one container's spec, status and record.
type container struct {
	spec *corev1.Container
	role Role
	corev1.ContainerStatus
	record containerRecord
	// timed says that something depends on the precise start of the run.
	timed bool
}

func newStep(in Input) *step {
	// The record holds milliseconds, and a step must see the same time as it stores.
	in.Now = in.Now.Truncate(time.Millisecond).UTC()
	s := &step{Input: in, status: in.Pod.Status.DeepCopy(), record: in.Record}
	if s.record.Ending == nil {
		s.record.Ending = in.Ending
	}
	for spec, role := range Containers(in.Pod) {
		c := &container{spec: spec, role: role, record: in.Record.Containers[spec.Name]}
		if known := StatusOf(s.status, spec.Name); known != nil {
			c.ContainerStatus = *known
		}
		if c.State == (corev1.ContainerState{}) {
			c.Name, c.Image, c.Started = spec.Name, spec.Image, new(false)
			c.State.Waiting = s.plainWaiting()
		}
		s.containers = append(s.containers, c)
	}
	return s
}

// Containers yields a pod's containers with their roles: init, main, ephemeral.
func Containers(pod *corev1.Pod) iter.Seq2[*corev1.Container, Role] {
	return func(yield func(*corev1.Container, Role) bool) {
		for i := range pod.Spec.InitContainers {
			spec, role := &pod.Spec.InitContainers[i], Init
			if spec.RestartPolicy != nil && *spec.RestartPolicy == corev1.ContainerRestartPolicyAlways {
				role = Sidecar
			}
			if !yield(spec, role) {
				return
			}
		}
		for i := range pod.Spec.Containers {
			if !yield(&pod.Spec.Containers[i], Main) {
				return
			}
		}
		for i := range pod.Spec.EphemeralContainers {
			if !yield((*corev1.Container)(&pod.Spec.EphemeralContainers[i].EphemeralContainerCommon), Ephemeral) {
				return
			}
		}
	}
}

// StatusOf returns the status of a container of any kind, or nil.
func StatusOf(status *corev1.PodStatus, name string) *corev1.ContainerStatus {
	for _, list := range [][]corev1.ContainerStatus{status.ContainerStatuses, status.InitContainerStatuses, status.EphemeralContainerStatuses} {
		for i := range list {
			if list[i].Name == name {
				return &list[i]
			}
		}
	}
	return nil
}

func (s *step) begin() {
	s.status.ObservedGeneration = s.Pod.Generation
	if s.status.StartTime == nil {
		s.status.StartTime = new(stamp(s.Now))
		if s.Speed.Fast() && s.Pod.Spec.ActiveDeadlineSeconds != nil {
			s.record.StartedAt = s.Now
		}
	}
	s.status.HostIP, s.status.HostIPs = s.HostIPs[0].String(), nil
	for _, addr := range s.HostIPs {
		s.status.HostIPs = append(s.status.HostIPs, corev1.HostIP{IP: addr.String()})
	}
	if len(s.PodIPs) > 0 {
		s.status.PodIP, s.status.PodIPs = s.PodIPs[0].String(), nil
	}
	for _, addr := range s.PodIPs {
		s.status.PodIPs = append(s.status.PodIPs, corev1.PodIP{IP: addr.String()})
	}
}

// advance moves each container on by one state, and reports whether any moved.
func (s *step) advance() (moved bool) {
	s.wake = time.Time{}
	if !s.stopping && s.workIsOver() {
		s.beginStopping()
	}
	for i, c := range s.containers {
		switch {
		case c.State.Running != nil:
			moved = s.run(i, c) || moved
		case c.State.Waiting != nil && !s.stopping:
			moved = s.start(i, c) || moved
		}
	}
	return moved
}

func (s *step) finish() Output {
	s.status.Phase = s.phase()
	ended := Terminal(s.status.Phase) && !s.anyRunning()
	if ended {
		s.close()
	} else if s.NoSandbox != nil && !s.stopping {
		s.tell(Warning, nil, s.NoSandbox.Reason, "%s", s.NoSandbox.Message)
	}
	if deadline, ok := s.deadline(); ok && !s.stopping {
		s.wakeAt(deadline)
	}
	if s.Resize != nil && s.Resize.Reason == corev1.PodReasonDeferred {
		s.wakeAt(s.Now.Add(time.Second))
	}

	status := s.status
	status.InitContainerStatuses, status.ContainerStatuses, status.EphemeralContainerStatuses = nil, nil, nil
	s.record.Containers, s.record.BootID = nil, ""
	if !s.anyRunning() {
		s.record.BootID = s.BootID
	}
	for _, c := range s.containers {
		switch c.role {
		case Init, Sidecar:
			status.InitContainerStatuses = append(status.InitContainerStatuses, c.ContainerStatus)
		case Main:
			c.AllocatedResourcesStatus = s.World.Devices(c.Name)
			status.ContainerStatuses = append(status.ContainerStatuses, c.ContainerStatus)
		case Ephemeral:
			status.EphemeralContainerStatuses = append(status.EphemeralContainerStatuses, c.ContainerStatus)
		}
		s.keepRecord(c)
	}
	byName := func(a, b corev1.ContainerStatus) int { return strings.Compare(a.Name, b.Name) }
	slices.SortFunc(status.ContainerStatuses, byName)
	slices.SortFunc(status.EphemeralContainerStatuses, byName)
	s.setConditions()

	if ended {
		return Output{Status: *status, Events: s.events, Delete: s.Pod.DeletionTimestamp != nil}
	}
	return Output{Status: *status, Record: s.record, Events: s.events, Wake: s.wake}
}

// keepRecord stores a run's precise start only if something rests on it, so that a
// plain pod has no record. Once stored it stays, which saves a write to remove it.
func (s *step) keepRecord(c *container) {
	if stored := s.Input.Record.Containers[c.Name].RunningSince; !c.timed && c.record.Command == nil && !stored.Equal(c.record.RunningSince) {
		c.record.RunningSince = time.Time{}
	}
	if c.record == (containerRecord{}) {
		return
	}
	if s.record.Containers == nil {
		s.record.Containers = map[string]containerRecord{}
	}
	s.record.Containers[c.Name] = c.record
}

// due reports whether a time has come, and otherwise sets the alarm for it.
func (s *step) due(at time.Time) bool {
	if s.Now.Before(at) {
		s.wakeAt(at)
		return false
	}
	return true
}

func (s *step) wakeAt(at time.Time) {
	if at.Sub(s.Now) < Never/2 && (s.wake.IsZero() || at.Before(s.wake)) {
		s.wake = at
	}
}

func (s *step) tell(kind EventKind, c *container, reason, format string, args ...any) {
	event := Event{Kind: kind, Cause: Cause{reason, fmt.Sprintf(format, args...)}}
	if c != nil {
		list := [...]string{Main: "containers", Init: "initContainers", Sidecar: "initContainers", Ephemeral: "ephemeralContainers"}[c.role]
		event.FieldPath = "spec." + list + "{" + c.Name + "}"
	}
	if !slices.Contains(s.events, event) {
		s.events = append(s.events, event)
	}
}

func (s *step) anyRunning() bool {
	return slices.ContainsFunc(s.containers, func(c *container) bool { return c.State.Running != nil })
}

// stamp is a time as the API stores it.
func stamp(at time.Time) metav1.Time { return metav1.NewTime(at.Truncate(time.Second)) }
