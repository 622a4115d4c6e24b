// Package lifecycle decides what a pod does next. It is a pure function of the
// pod, its surroundings and the time, so a restart of the kubelet changes nothing.
package lifecycle

import (
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/backlot-testbed/backlot/internal/speed"
)

// Input is all that a step may depend on.
type Input struct {
	// Pod is not changed.
	Pod    *corev1.Pod
	Record Record
	Now    time.Time
	World  World
	// Speed divides every length of time that the pod or the World gives.
	Speed speed.Factor

	// HostIPs has the primary address first.
	HostIPs []netip.Addr
	// BootID tells the containers of the machine's present boot from those that vanished with an earlier one.
	BootID string
	// HostDown says that the machine is switched off.
	HostDown bool

	// Rejection is why the kubelet does not admit the pod, if so.
	Rejection *Cause
	// PodIPs are the addresses of the pod's sandbox. NoSandbox is why it has none, if so; it may give no reason.
	PodIPs    []netip.Addr
	NoSandbox *Cause
	// Resize is the verdict on a spec whose resources are not those allocated. Nil grants it.
	Resize *Cause
	// Ending is an order of the kubelet's to end the pod.
	Ending *Ending
}

// Cause is a reason and its message.
type Cause struct {
	Reason  string `json:"reason"`
	Message string `json:"message,omitempty"`
}

// Ending is why and how the kubelet ends a pod that no one has deleted.
type Ending struct {
	Cause
	// Disruption is the message of the DisruptionTarget condition, if the pod is to get one.
	Disruption string `json:"disruption,omitempty"`
	// Grace is the most time that the containers get, if that is less than the pod's own.
	Grace *time.Duration `json:"grace,omitempty"`
	// MaySucceed lets a pod whose containers all exit with 0 count as succeeded.
	MaySucceed bool `json:"maySucceed,omitempty"`
}

// Output is the result of a step. Status and Record are stored in one write.
type Output struct {
	Status corev1.PodStatus
	Record Record
	Events []Event
	// Wake is when the pod next changes by itself, or zero if it never does.
	Wake time.Time
	// Delete says that the pod is to be removed once Status is stored.
	Delete bool
}

// Event is something to tell the user.
type Event struct {
	Cause
	Kind EventKind
	// FieldPath names the container, if it is about one.
	FieldPath string
}

// EventKind says how much an event matters.
type EventKind int

// The kinds of event. Routine ones are recorded only where a pool asks for them.
const (
	Routine EventKind = iota
	Notice
	Warning
)

// Step returns the pod's state at in.Now. States that last no time are passed through.
func Step(in Input) Output {
	s := newStep(in)
	ended := Terminal(in.Pod.Status.Phase)
	switch {
	case in.HostDown && s.record.Ending == nil:
		return s.markUnready()
	case ended && !s.anyRunning():
		return Output{Status: *s.status, Delete: in.Pod.DeletionTimestamp != nil}
	case in.Rejection != nil && !ended:
		return s.reject()
	}
	s.begin()
	s.noticeReboot()
	s.noticeEnding()
	s.resize()
	for s.advance() {
	}
	return s.finish()
}

// Terminal reports whether a pod in this phase has ended for good.
func Terminal(phase corev1.PodPhase) bool {
	return phase == corev1.PodSucceeded || phase == corev1.PodFailed
}
