package timeline

import (
	"cmp"
	"context"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

type faultState struct {
	Fault
	uid    string
	active bool
	// fired counts the periods in which an action that happens once has been carried out.
	fired int64
}

func readFault(fault *v1alpha1.Fault) faultState {
	status := &fault.Status
	state := faultState{uid: string(fault.UID), active: status.Phase == v1alpha1.FaultActive, Fault: Fault{
		Name: fault.Name, Step: fault.Annotations[v1alpha1.AnnotationStep],
		Action: status.Action, Targets: int(status.Targets), Sample: status.Sample, Hits: status.Hits,
	}}
	if status.Round != nil && status.Round.Fired {
		state.fired = status.Round.Number + 1
	}
	return state
}

func (r *Recorder) followFaults(ctx context.Context) error {
	faults := ledger[Fault]{}
	return follow(ctx, r, &v1alpha1.FaultList{}, readFault, func(c change[faultState]) {
		before, state := cmp.Or(c.before, &faultState{}), cmp.Or(c.after, c.before)
		fault := faults.entry(&r.timeline.Faults, state.uid)
		spans := fault.InForce
		open := len(spans) > 0 && spans[len(spans)-1].To.IsZero()
		switch active := c.after != nil && state.active; {
		case active && !open:
			spans = append(spans, Span{From: c.at})
		case !active && open:
			spans[len(spans)-1].To = c.at
		case !active && !c.existed && (state.fired > before.fired || len(spans) == 0 && state.Hits > before.Hits):
			// It was over so soon that no status called it active.
			spans = append(spans, Span{c.at, c.at})
		}
		*fault = state.Fault
		fault.InForce = spans
	})
}
