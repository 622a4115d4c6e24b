package fault

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
func At(fault *v1alpha1.Fault, now time.Time) Moment {
	spec, begins, pace := &fault.Spec, fault.Status.BeginsAt, speed.Factor(fault.Status.Speed)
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

// Anchor gives a new fault its beginning. For one that began at another speed, it moves that so that as much simulated time has passed.
func Anchor(fault *v1alpha1.Fault, pace speed.Factor, now time.Time) {
	status, pace := &fault.Status, max(pace, 1)
	passed := -fault.Spec.Delay.Or(0)
	if status.BeginsAt != nil {
		if status.Speed == int32(pace) {
			return
		}
		passed = speed.Factor(status.Speed).Simulated(min(now.Sub(status.BeginsAt.Time), math.MaxInt64/speed.Max))
	}
	status.BeginsAt, status.Speed = new(metav1.NewMicroTime(now.Add(-pace.Wall(passed)).Truncate(time.Microsecond))), int32(pace)
}

// CheckSpeed returns an error if a fault would be over before it could be brought about.
func CheckSpeed(spec *v1alpha1.FaultSpec, pace speed.Factor) error {
	check := func(field string, length *v1alpha1.Duration, least time.Duration) error {
		switch {
		case length == nil || pace.Wall(length.Or(0)) >= least:
			return nil
		case length.Or(0) < least:
			return fmt.Errorf("%s is %s; it must be at least %s", field, length.Or(0), least)
		default:
			return fmt.Errorf("%s is %s, which at speed %d is under %s of wall time; it works at speed %d or less", field, length.Or(0), pace, least, length.Or(0)/least)
		}
	}
	return cmp.Or(check("spec.duration", spec.Duration, 100*time.Millisecond), check("spec.period", spec.Period, 250*time.Millisecond))
}
