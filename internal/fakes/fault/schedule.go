package fault

import (
	"slices"
	"time"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/speed"
)

// Moment is where a time lies in a fault's schedule.
type Moment struct {
	Phase v1alpha1.FaultPhase
	// Round counts the periods from 0.
	Round int64
	// Until is when the phase or the round changes, or zero for never.
	Until time.Time
}

// Once reports whether a fault's action happens once in each period, and its result stays.
func Once(spec *v1alpha1.FaultSpec) bool {
	switch {
	case spec.Node != nil:
		return spec.Node.Action == v1alpha1.NodeTerminate || spec.Node.Action == v1alpha1.NodeReboot || spec.Node.Action == v1alpha1.NodeReclaim
	case spec.Pod != nil:
		return slices.Contains([]v1alpha1.PodAction{v1alpha1.PodCrash, v1alpha1.PodOOMKill, v1alpha1.PodEvict, v1alpha1.PodDelete}, spec.Pod.Action)
	default:
		return false
	}
}

// At works a fault's schedule out from its stored beginning, so that a restart changes nothing. Periods that were missed are not made up for.
func At(fault *v1alpha1.Fault, pace speed.Factor, now time.Time) Moment {
	spec, begins := &fault.Spec, fault.Status.BeginsAt
	switch {
	case spec.Ended || fault.DeletionTimestamp != nil:
		return Moment{Phase: v1alpha1.FaultEnded}
	case begins == nil:
		return Moment{Phase: v1alpha1.FaultPending}
	case now.Before(begins.Time):
		return Moment{Phase: v1alpha1.FaultPending, Until: begins.Time}
	}
	moment, roundBegan := Moment{Phase: v1alpha1.FaultActive}, begins.Time
	if period := pace.Wall(spec.Period.Or(0)); period > 0 {
		moment.Round = int64(now.Sub(begins.Time) / period)
		roundBegan = roundBegan.Add(time.Duration(moment.Round) * period)
		moment.Until = roundBegan.Add(period)
	}
	over := false
	if round := fault.Status.Round; Once(spec) {
		over = round != nil && round.Number == moment.Round && round.Fired
	} else if spec.Duration != nil {
		ends := roundBegan.Add(pace.Wall(spec.Duration.Or(0)))
		if over = !now.Before(ends); !over {
			moment.Until = ends
		}
	}
	if over && spec.Period != nil {
		moment.Phase = v1alpha1.FaultResting
	} else if over {
		moment.Phase = v1alpha1.FaultEnded
	}
	return moment
}
