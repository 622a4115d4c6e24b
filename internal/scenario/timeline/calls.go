package timeline

import (
	"context"
	"slices"
	"time"

	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/journal"
)

const (
	// MaxCalls is how many calls a timeline keeps.
	MaxCalls = 5000
	// The journal is a ring, so it is read as the run goes on.
	callsInterval = 500 * time.Millisecond
)

// readCalls takes the calls since the last reading. One that fails is made up for by the next.
func (r *Recorder) readCalls(ctx context.Context) {
	page, err := r.calls(ctx, journal.Query{Since: r.mark})
	r.mu.Lock()
	defer r.mu.Unlock()
	kept := r.timeline.Journal
	if err != nil {
		kept.Error = err.Error()
		return
	}
	r.mark, kept.Lost, kept.Error = page.Mark, kept.Lost || page.Incomplete, ""
	for _, call := range page.Calls {
		if own := call.Caller == control.UserScenario || call.Caller == control.UserSetup; !own || journal.Writes(call.Method) {
			kept.Calls = append(kept.Calls, call)
			kept.Seen++
		}
	}
	slices.SortStableFunc(kept.Calls, func(a, b journal.Call) int { return a.Time.Compare(b.Time) })
	kept.Calls = ChooseCalls(kept.Calls, MaxCalls, r.verdictAt)
}

// ChooseCalls returns up to limit of calls that are in order of time: the latest of each sort that tells most.
// Those after the verdict, if there is one yet, get only the room that is left, so that a clean-up displaces nothing.
func ChooseCalls(calls []journal.Call, limit int, verdictAt time.Time) []journal.Call {
	if len(calls) <= limit {
		return calls
	}
	chosen, count := make([]bool, len(calls)), 0
	fillTo := func(total int, wanted func(*journal.Call) bool) {
		for i := len(calls) - 1; i >= 0 && count < total; i-- {
			if !chosen[i] && wanted(&calls[i]) {
				chosen[i] = true
				count++
			}
		}
	}
	during := func(c *journal.Call) bool { return verdictAt.IsZero() || !c.Time.After(verdictAt) }
	fillTo(limit*3/10, func(c *journal.Call) bool { return during(c) && c.Fault != "" })
	fillTo(limit*5/10, func(c *journal.Call) bool { return during(c) && c.Failed() })
	fillTo(limit*9/10, func(c *journal.Call) bool { return during(c) && isChange(c) })
	fillTo(limit, during)
	fillTo(limit, func(*journal.Call) bool { return true })

	kept := make([]journal.Call, 0, limit)
	for i, call := range calls {
		if chosen[i] {
			kept = append(kept, call)
		}
	}
	return kept
}

// isChange leaves out the renewals of Leases, which would crowd out all other writes.
func isChange(c *journal.Call) bool {
	return c.Layer == journal.API && journal.Writes(c.Method) && !journal.NamesResource("leases", c.Resource)
}
