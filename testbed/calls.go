package testbed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/onsi/gomega"
	"github.com/onsi/gomega/gcustom"
	"github.com/onsi/gomega/types"

	"github.com/backlot-testbed/backlot/internal/journal"
)

type (
	// Call is an entry of the journal: its Time, Layer, Caller, Method, Resource, Namespace,
	// Name, Arguments, Code or Error, Duration, and the Fault that hit it.
	Call = journal.Call
	// CallQuery chooses calls by Layer ("api", "cloud", "kubelet" or "estimator"), Caller, Method, Resource,
	// Namespace, Name and Fault, or those that Failed, or the API's Writes. What is left out matches all.
	CallQuery = journal.Query
	// CallSummary holds the exact Counters of each caller's calls, and the Bindings of pods.
	CallSummary = journal.Summary
)

// ErrIncomplete means that the journal no longer has all the calls that a query may match. Ask from a later mark.
var ErrIncomplete = errors.New("the journal has dropped calls that may match; start from a later mark, with FromNow")

// Calls is a view of the cluster's journal, which is read anew each time that it is asked.
type Calls struct {
	tb   *Testbed
	mark uint64
}

// Calls returns the journal from the start of the cluster. On stock binaries it has no API requests.
func (tb *Testbed) Calls() Calls { return Calls{tb: tb} }

// FromNow returns a view that leaves out the calls which have ended already.
func (c Calls) FromNow(ctx context.Context) (Calls, error) {
	page, err := c.find(ctx, CallQuery{Since: math.MaxUint64})
	return Calls{c.tb, page.Mark}, err
}

// List returns the calls that match, in the order of their beginnings. With ErrIncomplete, it returns those that are still kept.
func (c Calls) List(ctx context.Context, query CallQuery) ([]Call, error) {
	page, err := c.find(ctx, query)
	if err == nil && page.Incomplete {
		err = ErrIncomplete
	}
	return page.Calls, err
}

// Summary returns the counters since the start of the cluster, whatever the mark.
func (c Calls) Summary(ctx context.Context) (CallSummary, error) {
	if local, err := c.source(ctx); err != nil {
		return CallSummary{}, err
	} else if local != nil {
		return local.Summarize(CallQuery{}), nil
	}
	return c.tb.control.Summary(ctx, CallQuery{})
}

func (c Calls) find(ctx context.Context, query CallQuery) (journal.Page, error) {
	query.Since = max(query.Since, c.mark)
	if err := query.Check(); err != nil {
		return journal.Page{}, err
	}
	if local, err := c.source(ctx); err != nil {
		return journal.Page{}, err
	} else if local != nil && (query.Layer == journal.API || query.Writes) {
		return journal.Page{}, errors.New("stock binaries keep no journal of API requests")
	} else if local != nil {
		return local.Find(query), nil
	}
	return c.tb.control.Calls(ctx, query)
}

// source returns the journal if it is in this process, and otherwise brings the control plane's up to date.
func (c Calls) source(ctx context.Context) (*journal.Journal, error) {
	switch recorder := c.tb.surroundings.Journal.(type) {
	case *journal.Journal:
		return recorder, nil
	case *journal.Relay:
		return nil, recorder.Flush(ctx)
	}
	if c.tb.control == nil {
		return nil, errors.New("this cluster is not Backlot's own, and keeps no journal")
	}
	return nil, nil
}

// HaveCalls matches [Calls] of which the query chooses so many. count is a number, or a matcher of one.
func HaveCalls(query CallQuery, count any) types.GomegaMatcher {
	wanted, isMatcher := count.(types.GomegaMatcher)
	if !isMatcher {
		wanted = gomega.BeNumerically("==", count)
	}
	return callsMatcher(func(ctx context.Context, calls Calls) (bool, string, error) {
		found, err := calls.List(ctx, query)
		if err != nil {
			return false, "", err
		}
		matched, err := wanted.Match(len(found))
		if matched {
			return true, fmt.Sprintf("%d calls match %+v:%s", len(found), query, listCalls(found)), err
		}
		return false, fmt.Sprintf("The number of calls that match %+v is wrong.\n%s%s", query, wanted.FailureMessage(len(found)), listCalls(found)), err
	})
}

// HaveCallsInOrder matches [Calls] that hold a call for each query, each begun after the one before. Others may come between them.
func HaveCallsInOrder(first, second CallQuery, more ...CallQuery) types.GomegaMatcher {
	return callsMatcher(func(ctx context.Context, calls Calls) (bool, string, error) {
		var chain []Call
		for _, query := range append([]CallQuery{first, second}, more...) {
			found, err := calls.List(ctx, query)
			if err != nil {
				return false, "", err
			}
			i := slices.IndexFunc(found, func(call Call) bool { return len(chain) == 0 || call.Time.After(chain[len(chain)-1].Time) })
			if i < 0 {
				return false, fmt.Sprintf("No call matches %+v after:%s\nThose that match it are:%s", query, listCalls(chain), listCalls(found)), nil
			}
			chain = append(chain, found[i])
		}
		return true, "These came in that order:" + listCalls(chain), nil
	})
}

func callsMatcher(check func(context.Context, Calls) (matched bool, state string, err error)) types.GomegaMatcher {
	state := new(string)
	return gcustom.MakeMatcher(func(calls Calls) (matched bool, err error) {
		ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
		defer cancel()
		matched, *state, err = check(ctx, calls)
		return matched, err
	}, "{{.Data}}", state)
}

// listCalls shows the latest ten.
func listCalls(calls []Call) (text string) {
	for _, call := range calls[max(len(calls)-10, 0):] {
		text += "\n  " + call.String()
	}
	return cmp.Or(text, " (none)")
}
