package fault

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/speed"
)

func duration(length time.Duration) *v1alpha1.Duration {
	return &v1alpha1.Duration{Duration: metav1.Duration{Duration: length}}
}

// From one change to the next, a fault is in force for its duration in each period, and nothing changes in between.
func TestASchedulesPhasesHoldUntilTheyChange(t *testing.T) {
	g, began := NewWithT(t), time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		lasts, pace := time.Duration(1+random.IntN(600))*time.Second, speed.Factor(1+random.IntN(speed.Max))
		fault := &v1alpha1.Fault{Spec: v1alpha1.FaultSpec{Duration: duration(lasts), Period: duration(lasts + time.Duration(1+random.IntN(600))*time.Second)}}
		Anchor(fault, pace, began)
		now := began.Add(-time.Hour)
		for step := range 9 {
			moment := At(fault, now)
			g.Expect(At(fault, moment.Until.Add(-1))).To(Equal(moment), "seed %d", seed)
			switch {
			case step == 0:
				g.Expect(moment).To(Equal(Moment{Phase: v1alpha1.FaultPending, Until: began}))
			case step%2 == 1:
				g.Expect(moment).To(Equal(Moment{v1alpha1.FaultActive, int64(step / 2), now.Add(pace.Wall(lasts))}), "seed %d", seed)
			default:
				g.Expect(moment.Phase).To(Equal(v1alpha1.FaultResting), "seed %d", seed)
			}
			if midway := now.Add(moment.Until.Sub(now) / 2); step > 0 {
				resumed := fault.DeepCopy()
				Anchor(resumed, 1, midway)
				g.Expect(At(resumed, midway)).To(And(HaveField("Phase", moment.Phase), HaveField("Round", moment.Round)), "seed %d, at another speed", seed)
			}
			now = moment.Until
		}
	}
}

// However often the process dies, and even if a write fails, no more calls are hit than times allows, and none before the skips.
func TestTimesIsNeverExceeded(t *testing.T) {
	g := NewWithT(t)
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		choice := v1alpha1.CallChoice{Skip: random.Int64N(4), Times: new(1 + random.Int64N(5))}
		stored := v1alpha1.Fault{Spec: v1alpha1.FaultSpec{API: &v1alpha1.APIFault{CallChoice: choice}}}
		store := func(_ context.Context, _ *v1alpha1.Fault, calls, hits int64) error {
			if random.IntN(5) == 0 {
				return errors.New("refused")
			}
			stored.Status.Calls, stored.Status.Hits = calls, hits
			return nil
		}
		hits, tally := int64(0), newTally(stored.DeepCopy(), store)
		for call := range int64(100) {
			if random.IntN(4) == 0 {
				tally = newTally(stored.DeepCopy(), store)
			}
			if tally.Strikes() {
				hits++
				g.Expect(call).To(BeNumerically(">=", choice.Skip), "seed %d", seed)
			}
		}
		g.Expect(hits).To(Equal(*choice.Times), "seed %d", seed)
	}
}
