package estimator

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/fault"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/journal"
)

// caller stands for the scheduler and the descheduler, which share their credentials.
const caller = "karmada"

// serve makes a call: it meets its faults, reaches its member, and is recorded.
func (e *Estimator) serve(ctx context.Context, method v1alpha1.EstimatorMethod, name string, estimate func(*v1alpha1.FakeCluster) (int32, error)) (answer int32, err error) {
	call := journal.Call{Time: time.Now(), Layer: journal.Estimator, Caller: caller, Method: string(method), Resource: name}
	call.Namespace, call.Name = subjectOf(ctx)
	defer func() { e.record(call, answer, err) }()
	if call.Fault, err = e.meetFaults(ctx, method, name); err != nil {
		return 0, err
	}
	switch cluster, err := index.Peek[v1alpha1.FakeCluster](ctx, e.Cache, client.ObjectKey{Name: name}); {
	case err != nil:
		return 0, err
	case cluster == nil:
		return 0, status.Errorf(codes.NotFound, "there is no FakeCluster %q", name)
	case cluster.Spec.Unreachable:
		return 0, status.Errorf(codes.Unavailable, "the FakeCluster %s is unreachable", name)
	default:
		return estimate(cluster)
	}
}

// meetFaults lets the faults hit a call, by name, up to the first that fails it. It returns the last that did hit.
func (e *Estimator) meetFaults(ctx context.Context, method v1alpha1.EstimatorMethod, cluster string) (last string, err error) {
	for _, armed := range e.Faults.InForce(func(a *fault.Armed) bool {
		spec := a.Spec.Estimator
		return spec != nil && cmp.Or(spec.Cluster, cluster) == cluster && (len(spec.Methods) == 0 || slices.Contains(spec.Methods, method))
	}) {
		if !armed.Strikes() {
			continue
		}
		last = armed.Name
		if err := armed.Hold(ctx, armed.Spec.Estimator.Delay.Or(0)); err != nil {
			return last, status.FromContextError(err).Err()
		}
		if message := armed.Spec.Estimator.Error; message != "" {
			return last, status.Error(codes.Unavailable, message)
		}
	}
	return last, nil
}

// subjectOf returns the workload that a call is for. Karmada sends it as "kind=KIND, name=NAMESPACE/NAME".
func subjectOf(ctx context.Context) (namespace, name string) {
	_, key, _ := strings.Cut(cmp.Or(metadata.ValueFromIncomingContext(ctx, "object")...), ", name=")
	namespace, name, _ = strings.Cut(key, "/")
	return namespace, name
}

func (e *Estimator) record(call journal.Call, answer int32, err error) {
	if e.Journal == nil {
		return
	}
	if call.Duration = time.Since(call.Time); err != nil {
		call.Error = status.Convert(err).Message()
	} else {
		call.Arguments = fmt.Sprint("answer=", answer)
	}
	e.Journal.Record(call)
}
