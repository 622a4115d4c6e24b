package timeline

import (
	"slices"
	"time"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// Steps holds the runs of each of a status's steps, in the same order.
type Steps [][]Run

// Run is one run of a step.
type Run struct {
	Span
	Phase v1alpha1.ScenarioPhase
}

// SpanOf returns the times of a status, as exact as the API keeps them.
func SpanOf(span v1alpha1.Span) (plain Span) {
	if span.StartedAt != nil {
		plain.From = span.StartedAt.Truncate(time.Microsecond)
	}
	if span.FinishedAt != nil && !span.FinishedAt.Before(span.StartedAt) {
		plain.To = span.FinishedAt.Truncate(time.Microsecond)
	}
	return plain
}

// Clone returns a copy that shares nothing.
func (s Steps) Clone() Steps {
	clone := make(Steps, len(s))
	for i := range s {
		clone[i] = slices.Clone(s[i])
	}
	return clone
}

// Update takes in the latest run of each step.
func (s *Steps) Update(results []v1alpha1.StepResult) {
	*s = append(*s, make(Steps, max(0, len(results)-len(*s)))...)
	for i, result := range results {
		run, runs := Run{SpanOf(result.Span), result.Phase}, (*s)[i]
		if run.From.IsZero() {
			continue
		}
		if len(runs) > 0 {
			last := &runs[len(runs)-1]
			if run.From.Equal(last.From) {
				*last = run
			}
			if !run.From.After(last.From) {
				continue
			}
			// The version with its end was missed. It has passed, or it would not run again.
			if last.To.IsZero() {
				last.To, last.Phase = nextStart(results, last.From, run.From), v1alpha1.ScenarioPassed
			}
		}
		(*s)[i] = append(runs, run)
	}
}

func nextStart(results []v1alpha1.StepResult, after, latest time.Time) time.Time {
	for _, result := range results {
		if from := SpanOf(result.Span).From; from.After(after) && from.Before(latest) {
			latest = from
		}
	}
	return latest
}
