package fakegang

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

const (
	defaultTimeout = 15 * time.Minute
	// patience is the wall time that a scheduler gets to answer, which no speed shortens.
	patience = 10 * time.Second
	// secondThoughts is the wall time that it gets to try again a pod that it has refused.
	secondThoughts = 3 * time.Second
)

// verdict returns how reserving has ended, or nil while it has not.
func (p *pass) verdict() *metav1.Condition {
	return meta.FindStatusCondition(p.gang.Status.Conditions, v1alpha1.ConditionReserved)
}

func (p *pass) hasReserved() bool {
	return meta.IsStatusConditionTrue(p.gang.Status.Conditions, v1alpha1.ConditionReserved)
}

func (p *pass) gaveUp() bool {
	return meta.IsStatusConditionFalse(p.gang.Status.Conditions, v1alpha1.ConditionReserved)
}

func (p *pass) timeout() time.Duration { return p.gang.Spec.Timeout.Or(defaultTimeout) }

// deadline is when the gang runs out of time.
func (p *pass) deadline() time.Time {
	start, wall := p.gang.Status.StartTime.Time, p.Speed.Wall(p.timeout())
	if p.gang.Spec.Driver == v1alpha1.DriverYuniKorn && p.gang.Spec.Style == v1alpha1.GangHard {
		// Failing it is YuniKorn's job. But its timer starts with the first placeholder that fits, so perhaps never.
		return start.Add(wall + patience)
	}
	// No speed shortens the real work of making and binding pods, so the speed alone must not fail a gang that still advances.
	quiet := patience
	if p.find(index.Unschedulable) != nil {
		quiet = secondThoughts
	}
	return start.Add(max(wall, min(p.timeout(), p.lastAdvance().Sub(start)+quiet)))
}

// lastAdvance returns when the gang began, or one of its live pods was last made or bound.
func (p *pass) lastAdvance() time.Time {
	last := p.gang.Status.StartTime.Time
	for _, g := range p.groups {
		for _, pod := range slices.Concat(g.placeholders, g.members) {
			at := pod.CreationTimestamp.Time
			if i := slices.IndexFunc(pod.Status.Conditions, isScheduling); i >= 0 && bound(pod) {
				at = pod.Status.Conditions[i].LastTransitionTime.Time
			}
			if !ended(pod) && at.After(last) {
				last = at
			}
		}
	}
	return last
}

// untilDue returns how long it is until the deadline, or 0 if that no longer matters.
func (p *pass) untilDue() time.Duration {
	if p.gang.Status.StartTime == nil || p.hasReserved() || !p.now.Before(p.deadline()) {
		return 0
	}
	return max(p.deadline().Sub(p.Clock.Now()), time.Millisecond)
}

// concludeReserving reports whether reserving has ended just now.
func (p *pass) concludeReserving() bool {
	if p.verdict() != nil {
		return false
	}
	status := &p.gang.Status
	verdict := metav1.Condition{
		Type: v1alpha1.ConditionReserved, Status: metav1.ConditionFalse, Reason: v1alpha1.ReasonReservationTimedOut, ObservedGeneration: p.gang.Generation,
	}
	switch refused := p.find(refusedByYuniKorn); {
	case status.Reserved == status.Desired:
		status.TimeToReserve = &metav1.Duration{Duration: p.Speed.Simulated(p.now.Sub(status.StartTime.Time)).Round(time.Millisecond)}
		verdict.Status, verdict.Reason = metav1.ConditionTrue, v1alpha1.ReasonReserved
		verdict.Message = fmt.Sprintf("room for %d members after %s", status.Desired, status.TimeToReserve.Duration)
	case refused != nil && p.gang.Spec.Driver == v1alpha1.DriverYuniKorn:
		verdict.Message = fmt.Sprintf("the scheduler failed pod %s: %s: %.500s", refused.Name, refused.Status.Reason, refused.Status.Message)
		if refused.Status.Reason == podReasonRejected {
			verdict.Reason = v1alpha1.ReasonGangRejected
		}
	case !p.now.Before(p.deadline()):
		verdict.Message = fmt.Sprintf("not reserved within %s: %.700s", p.timeout(), p.holdUp())
	default:
		return false
	}
	return meta.SetStatusCondition(&status.Conditions, verdict)
}

// holdUp keeps the name of a pod that could not be made, which the pods that exist do not show.
func (p *pass) holdUp() string {
	if ready := p.gang.Status.ReadyAt(p.gang.Generation); ready != nil && ready.Reason == v1alpha1.ReasonPodCreateFailed {
		return ready.Message
	}
	return p.progress()
}

func refusedByYuniKorn(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodFailed && (pod.Status.Reason == podReasonTimedOut || pod.Status.Reason == podReasonRejected)
}
