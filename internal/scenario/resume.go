package scenario

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// checkResumable refuses to go on after a restart where that could change the verdict, or repeat what was done.
func (r *Run) checkResumable() error {
	const gap = "changes may have been missed during a restart"
	for i, result := range r.status.Invariants {
		if result.Phase == v1alpha1.ScenarioRunning {
			return r.blameInvariant(i, errors.New(gap))
		}
	}
	if limit := r.scenario.Spec.Timeout; limit != nil && time.Since(r.status.StartedAt.Time) > limit.Or(0) {
		return errors.New("the timeout ran out during a restart")
	}
	// scheduled holds the steps of the faults that come and go by the clock, and have not been ended.
	scheduled := map[string]*step{}
	for _, t := range r.plan.turns {
		result := r.status.Steps[t.index]
		over, underWay := int(result.Passes) > t.run, int(result.Passes) == t.run && result.Phase == v1alpha1.ScenarioRunning
		switch {
		case underWay && t.Expect != nil && t.Expect.HoldFor != nil, !over && aboutFigures(t.Expect):
			return blameStep(t.step, errors.New(gap))
		case underWay && (t.Delete != nil || t.Generate != nil):
			// What it had deleted may have successors by now, and what it had created may be gone.
			return blameStep(t.step, errors.New("a restart came in the middle of it"))
		case (over || underWay) && t.Fault != nil && cmp.Or(t.Fault.Delay, t.Fault.Duration, t.Fault.Period) != nil:
			scheduled[t.Name] = t.step
		case over:
			delete(scheduled, t.EndFault)
		}
	}
	if len(scheduled) > 0 {
		return blameStep(scheduled[slices.Min(slices.Collect(maps.Keys(scheduled)))], errors.New("the fault's time ran on during a restart, so later steps might not meet it"))
	}
	return nil
}

func (r *Run) isDue(s *step) bool {
	return r.plan.turns[s.last-1].run >= int(r.status.Steps[s.index].Passes)
}

// excused turns a failure for lack of time into an error, if a restart took some of that time.
func (f *failure) excused(restarted bool) *failure {
	if restarted {
		f.phase, f.Message = v1alpha1.ScenarioError, f.Message+", of which a restart took part"
	}
	return f
}
