package timeline

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/journal"
)

func at(milliseconds int) time.Time { return time.UnixMilli(1e12 + int64(milliseconds)) }

func TestALongSeriesKeepsABriefDip(t *testing.T) {
	g := NewWithT(t)
	var series Series
	for i := range 100_000 {
		series = series.Set(at(10*i), 100+i%7)
		if i == 1234 {
			series = series.Set(at(10*i+1), 3)
		}
	}
	g.Expect(len(series)).To(BeNumerically("<=", maxPoints))
	g.Expect(series.Thin(time.Minute)).To(ContainElement(Point{at(12341), 3}))
	g.Expect(series.At(at(1e6))).To(Equal(100 + 99_999%7))
}

func TestTheCallsThatTellMostAreKept(t *testing.T) {
	g := NewWithT(t)
	calls := make([]journal.Call, 1000)
	for i := range calls {
		calls[i] = journal.Call{Time: at(i), Layer: journal.API, Method: "update", Resource: "leases.coordination.k8s.io"}
		if i > 500 {
			calls[i].Method, calls[i].Resource = "delete", "pods"
		}
	}
	calls[1].Fault, calls[2].Code, calls[3].Resource = "storm", 409, "pods"
	g.Expect(ChooseCalls(calls, 10, at(500))).To(Equal(append(calls[1:4:4], calls[494:501]...)))
}

func TestEachRepeatOfAStepIsARun(t *testing.T) {
	g, recorder := NewWithT(t), &Recorder{}
	step := func(from, to int) v1alpha1.StepResult {
		result := v1alpha1.StepResult{Phase: v1alpha1.ScenarioRunning, Span: v1alpha1.Span{StartedAt: new(metav1.NewMicroTime(at(from)))}}
		if to > 0 {
			result.Phase, result.FinishedAt = v1alpha1.ScenarioPassed, new(metav1.NewMicroTime(at(to)))
		}
		return result
	}
	for _, steps := range [][]v1alpha1.StepResult{{step(0, 0), {}}, {step(0, 1), step(1, 0)}, {step(2, 3), step(3, 0)}, {step(2, 3), step(3, 4)}} {
		recorder.Scenario(&v1alpha1.Scenario{Status: v1alpha1.ScenarioStatus{Steps: steps}})
	}
	passed := func(from, to int) Run { return Run{Span{at(from), at(to)}, v1alpha1.ScenarioPassed} }
	g.Expect(recorder.timeline.Steps).To(Equal(Steps{{passed(0, 1), passed(2, 3)}, {passed(1, 2), passed(3, 4)}}))
}
