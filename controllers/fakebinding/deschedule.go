package fakebinding

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/member"
	"github.com/backlot-testbed/backlot/internal/speed"
)

const (
	defaultInterval  = 2 * time.Minute
	defaultThreshold = 5 * time.Minute
)

// rounds is a binding's timetable of descheduling. Its interval is wall time. A round leaves nothing
// for itself to do again, so no record is kept of those that have been held.
type rounds struct {
	enabled, reschedule bool
	origin              time.Time
	interval            time.Duration
	threshold           member.Threshold
}

func roundsOf(binding *v1alpha1.FakeBinding, pace speed.Factor) rounds {
	spec := binding.Spec.Descheduling
	if spec == nil {
		return rounds{}
	}
	return rounds{
		enabled: true, reschedule: spec.Reschedule, origin: binding.Status.Origin.Time.Time,
		interval:  max(pace.Wall(spec.Interval.Or(defaultInterval)), time.Millisecond),
		threshold: member.Threshold{Length: spec.UnschedulableThreshold.Or(defaultThreshold), Pace: pace},
	}
}

// latest returns the time of the last round up to t. Before the first, that is the origin.
func (r rounds) latest(t time.Time) time.Time {
	return r.origin.Add(max(t.Sub(r.origin), 0).Truncate(r.interval))
}

// deschedule holds the latest round, and lowers the shares in the status.
func (r rounds) deschedule(shares []*share, now time.Time) (moves []move) {
	if !r.enabled || !r.latest(now).After(r.origin) {
		return nil
	}
	for _, s := range shares {
		to := target(s.Replicas, ptr.Deref(s.ReadyReplicas, -1), r.ask(s, r.latest(now)))
		if taken := s.Replicas - to; taken > 0 {
			moves = append(moves, move{s.Name, s.Replicas, to})
			s.Replicas, s.DescheduledReplicas, s.UnschedulableReplicas = to, s.DescheduledReplicas+taken, max(s.UnschedulableReplicas-taken, 0)
		}
	}
	return moves
}

// target is what a member keeps. An answer counts only where fewer are ready than assigned, and if it can be true.
func target(assigned, ready, unschedulable int32) int32 {
	if ready >= assigned || unschedulable > assigned {
		return assigned
	}
	return max(assigned-unschedulable, ready)
}

// ask returns how many of a member's replicas had passed the threshold by a round. One that is unreachable gives no answer.
func (r rounds) ask(s *share, round time.Time) int32 {
	switch {
	case s.scripted():
		return s.UnschedulableReplicas
	case r.reschedule && s.MissingSince != nil && !r.givenUpAt(s).After(round):
		return s.Replicas
	default:
		return r.threshold.Count(s.pods, round)
	}
}

// givenUpAt returns when the share of a member that is missing may be rescheduled.
func (r rounds) givenUpAt(s *share) time.Time {
	return s.MissingSince.Add(r.threshold.Wall(true))
}

// next returns the first round after now that could find something new, unless none could.
func (r rounds) next(shares []*share, now time.Time) (at time.Time, due bool) {
	if !r.enabled {
		return time.Time{}, false
	}
	var ripe []time.Time
	for _, s := range shares {
		if s.scripted() && s.UnschedulableReplicas > 0 {
			ripe = append(ripe, r.origin.Add(r.interval))
		}
		if r.reschedule && s.MissingSince != nil && s.Replicas > 0 {
			ripe = append(ripe, r.givenUpAt(s))
		}
		for _, pod := range s.pods {
			if passed, unschedulable := r.threshold.PassedAt(pod); unschedulable {
				ripe = append(ripe, passed)
			}
		}
	}
	if held := r.latest(now); held.After(r.origin) {
		ripe = slices.DeleteFunc(ripe, func(t time.Time) bool { return !t.After(held) })
	}
	if len(ripe) == 0 {
		return time.Time{}, false
	}
	return r.latest(slices.MinFunc(ripe, time.Time.Compare).Add(-time.Nanosecond)).Add(r.interval), true
}
