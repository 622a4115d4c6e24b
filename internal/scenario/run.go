package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
	"github.com/backlot-testbed/backlot/internal/journal"
	"github.com/backlot-testbed/backlot/internal/redact"
	"github.com/backlot-testbed/backlot/internal/scenario/feed"
	"github.com/backlot-testbed/backlot/internal/schema"
	"github.com/backlot-testbed/backlot/internal/shape"
	"github.com/backlot-testbed/backlot/internal/speed"
)

// Cluster is where scenarios run.
type Cluster struct {
	// Client reads past any cache, and no fault hits it. Evictions is a client of the core group.
	Client    client.WithWatch
	Evictions rest.Interface
	Boundary  ownership.Boundary
	Speed     speed.Factor
	// Calls, if set, asks the journal.
	Calls func(context.Context, journal.Query) (journal.Page, error)
	// AwaitStart, if set, returns once the cluster's start is over, and its faults act.
	AwaitStart func(context.Context) error
}

// Run takes one Scenario to its end, from wherever its status says that it is.
type Run struct {
	*Cluster
	scenario *v1alpha1.Scenario
	plan     *plan
	kinds    *schema.Catalog
	secrets  redact.Redactor
	// status belongs to the goroutine of Complete. creating guards it while a step creates objects side by side.
	status   *v1alpha1.ScenarioStatus
	creating sync.Mutex
	// resumed says that the present step was under way before a restart.
	resumed bool

	lifetime context.Context
	// steps ends with the first failure, which is its cause.
	steps      context.Context
	fail       context.CancelCauseFunc
	invariants []*invariant
	meter      *meter
	// ended has an entry for each step.
	ended []tally
	// orderDone holds the latest number that the commands' runner has given back.
	orderDone atomic.Int64
}

// NewRun prepares a run, which ends with ctx and then leaves its status for another to resume from.
func NewRun(ctx context.Context, cluster *Cluster, scenario *v1alpha1.Scenario) *Run {
	r := &Run{Cluster: cluster, scenario: scenario, plan: newPlan(&scenario.Spec), status: &scenario.Status, lifetime: ctx}
	r.kinds, r.ended = &schema.Catalog{Find: r.findCRD}, make([]tally, len(r.plan.steps))
	r.steps, r.fail = context.WithCancelCause(ctx)
	r.Notice(scenario.Annotations)
	return r
}

// Notice takes the Scenario's latest annotations, by which `backlot run` speaks to it. Any goroutine may call it.
func (r *Run) Notice(annotations map[string]string) {
	if done, err := strconv.ParseInt(annotations[v1alpha1.AnnotationOrderDone], 10, 32); err == nil {
		r.orderDone.Store(done)
	}
	if phase, cause, ok := strings.Cut(annotations[v1alpha1.AnnotationAbort], ": "); ok && phase == string(v1alpha1.ScenarioFailed) {
		r.fail(failed("%s", cause))
	} else if ok {
		r.fail(errors.New(cause))
	}
}

// Complete returns once the Scenario is Finished. After an error, a new Run must take over.
func (r *Run) Complete() error {
	ctx := r.lifetime
	defer r.fail(nil)
	if r.AwaitStart != nil {
		if err := r.AwaitStart(ctx); err != nil {
			return err
		}
	}
	if r.status.Phase == "" || r.status.Phase == v1alpha1.ScenarioRunning {
		outcome := r.perform(r.steps)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := r.conclude(ctx, outcome); err != nil {
			return err
		}
	}
	return r.finish(ctx)
}

// perform returns nil only if every step has passed, and every invariant has held at every change.
func (r *Run) perform(ctx context.Context) (err error) {
	defer func() {
		// A stored Scenario that caused a panic would otherwise bring the cluster down at every start.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a bug in Backlot: %v\n%s", cause, debug.Stack())
		}
		// A broken invariant ends the step under way, whose own error is only that.
		r.fail(err)
		if cause := context.Cause(ctx); err != nil || !errors.Is(cause, context.Canceled) {
			err = cause
		}
		r.abandonInvariants()
	}()
	restarted := r.status.Phase != ""
	if err := r.begin(ctx, restarted); err != nil {
		return err
	}
	if limit := r.scenario.Spec.Timeout; limit != nil {
		defer time.AfterFunc(time.Until(r.status.StartedAt.Add(limit.Or(0))), func() {
			r.fail(failed("the scenario did not end within its timeout of %s", limit.Or(0)).excused(restarted))
		}).Stop()
	}
	for done, t := range r.plan.turns {
		if int(r.status.Steps[t.index].Passes) > t.run {
			continue
		}
		if err := r.tendInvariants(ctx, done); err != nil {
			return err
		}
		if err := r.take(ctx, t, done); err != nil {
			return err
		}
	}
	if err := r.requireHits(ctx); err != nil {
		return err
	}
	return r.tendInvariants(ctx, len(r.plan.turns))
}

func (r *Run) begin(ctx context.Context, restarted bool) error {
	spec, status := &r.scenario.Spec, r.status
	if !restarted {
		r.initStatus()
	}
	commands := strings.Split(r.scenario.Annotations[v1alpha1.AnnotationCommands], ",")
	if err := invalid(append(Validate(ctx, spec, r.kinds), ValidateCommands(spec, commands)...)); err != nil {
		return err
	}
	if !r.Boundary.Dedicated {
		return errors.New("a scenario would act with the manager's rights, so it runs only in a cluster that is dedicated to Backlot")
	}
	if i := slices.IndexFunc(r.plan.steps, func(s *step) bool { return s.Expect != nil && s.Expect.Calls != nil }); i >= 0 && r.Calls == nil {
		return invalid(field.ErrorList{shape.Problem(r.plan.steps[i].path.Child("expect", "calls"), "this cluster keeps no journal; only Backlot's own does")})
	}
	if restarted {
		return r.checkResumable()
	}
	var err error
	if status.Mark, err = strconv.ParseInt(r.scenario.Annotations[v1alpha1.AnnotationMark], 10, 64); err != nil {
		status.Mark, err = r.mark(ctx)
	}
	if err != nil || !r.plan.measures(spec) {
		return err
	}
	return r.startMeter(ctx)
}

// take stores that a step has begun, and with that how the last one ended, and runs it.
func (r *Run) take(ctx context.Context, t turn, done int) (err error) {
	result := &r.status.Steps[t.index]
	if r.resumed = result.Phase == v1alpha1.ScenarioRunning; !r.resumed {
		result.Phase, result.Span = v1alpha1.ScenarioRunning, v1alpha1.Span{StartedAt: now()}
		if result.Mark, err = r.mark(ctx); err != nil {
			return err
		}
	}
	r.setReady(metav1.ConditionFalse, t.Name)
	if name := cmp.Or(t.Kill, t.Restart); name != "" {
		r.status.Order = &v1alpha1.Order{Number: int32(done + 1), Command: name, Restart: t.Restart != ""}
	}
	if err := r.save(); err != nil {
		return err
	}
	if err := r.do(ctx, t); err != nil {
		return cmp.Or(context.Cause(ctx), blameStep(t.step, err))
	}
	end(result, v1alpha1.ScenarioPassed)
	result.Passes++
	r.status.Done = fmt.Sprint(done+1, "/", len(r.plan.turns))
	return nil
}

func (r *Run) do(ctx context.Context, t turn) error {
	switch {
	case t.Apply != nil:
		return r.apply(ctx, t)
	case t.Generate != nil:
		return r.generate(ctx, t)
	case t.Patch != nil:
		return r.patch(ctx, t)
	case t.Scale != nil:
		return r.scale(ctx, t)
	case t.Delete != nil:
		return r.delete(ctx, t)
	case t.Drain != nil:
		return r.drain(ctx, t.Drain)
	case t.Fault != nil:
		return r.beginFault(ctx, t)
	case t.EndFault != "":
		return r.endFaults(ctx, r.plan.named[t.EndFault])
	case t.Sleep != nil:
		return feed.Pause(ctx, time.Until(r.began(t).Add(t.Sleep.Or(0))))
	case t.Expect != nil:
		return r.expect(ctx, t)
	default:
		return r.awaitOrder(ctx)
	}
}

func (r *Run) began(t turn) time.Time { return r.status.Steps[t.index].StartedAt.Time }

// orderTimeout leaves a command time to be compiled.
const orderTimeout = 15 * time.Minute

func (r *Run) awaitOrder(ctx context.Context) error {
	err := wait.PollUntilContextTimeout(ctx, pollPeriod, orderTimeout, true, func(context.Context) (bool, error) {
		return r.orderDone.Load() >= int64(r.status.Order.Number), nil
	})
	if err != nil {
		return fmt.Errorf("the `backlot run` that runs the command does not answer: %w", err)
	}
	return nil
}

func blameStep(s *step, err error) error {
	f := *failureOf(err)
	f.Step, f.Field = s.Name, cmp.Or(f.Field, s.path.Child(s.action).String())
	return &f
}

func (r *Run) mark(ctx context.Context) (int64, error) {
	if r.Calls == nil {
		return 0, nil
	}
	page, err := r.Calls(ctx, journal.Query{Since: math.MaxUint64})
	return int64(page.Mark), err
}
