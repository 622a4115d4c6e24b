package scenario

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/utils/ptr"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/journal"
)

func queryOf(calls *v1alpha1.Calls) journal.Query {
	return journal.Query{
		Layer: journal.Layer(calls.Layer), Caller: calls.Caller, Method: calls.Method, Resource: calls.Resource,
		Namespace: strings.TrimSuffix(calls.Namespace, allNamespaces), Name: calls.Name, Writes: calls.Writes, Failed: ptr.Deref(calls.Failed, false),
	}
}

// observeCalls reads the journal a piece at a time, so that its count outlasts what the journal keeps.
func (r *Run) observeCalls(t turn) observer {
	wanted, query := t.Expect.Calls, queryOf(t.Expect.Calls)
	limits, _ := boundsOf(nil, t.Expect.Assertion)
	subject, _ := json.Marshal(wanted)
	query.Since = uint64(r.status.Mark)
	if since := r.plan.named[wanted.Since]; since != nil {
		query.Since = uint64(r.status.Steps[since.index].Mark)
	}
	count, latest := 0, []string{}
	return poller(func(ctx context.Context) (breach, error) {
		page, err := r.Calls(ctx, query)
		if err != nil {
			return nil, err
		} else if page.Incomplete {
			return nil, fmt.Errorf("calls that may match are lost: the journal has none from before a restart, and keeps the latest %d; give since", journal.Capacity)
		}
		query.Since = page.Mark
		for _, call := range page.Calls {
			if r.counts(wanted, &call) {
				count, latest = count+1, append(latest[max(len(latest)-4, 0):], call.String())
			}
		}
		if limits.allow(count) {
			return nil, nil
		}
		return func() *failure {
			return mismatch(nil, "calls "+string(subject), limits.inWords(), strings.Join(append([]string{strconv.Itoa(count)}, latest...), "\n"))
		}, nil
	})
}

// counts applies what a query of the journal cannot say.
func (r *Run) counts(wanted *v1alpha1.Calls, call *journal.Call) bool {
	return !isBookkeeping(call) && ptr.Deref(wanted.Failed, call.Failed()) == call.Failed() &&
		(wanted.Fault == "" || strings.HasPrefix(call.Fault, r.faultPrefix(r.plan.named[wanted.Fault])))
}

// isBookkeeping picks the engine's calls that no step has asked for.
func isBookkeeping(call *journal.Call) bool {
	return call.Caller == control.UserScenario &&
		(!journal.Writes(call.Method) || strings.HasPrefix(call.Resource, "scenarios.") || strings.HasPrefix(call.Resource, "faults."))
}
