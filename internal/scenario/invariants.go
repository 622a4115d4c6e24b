package scenario

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/scenario/feed"
)

// invariant is one that is in force.
type invariant struct {
	feed.Vigil
	index  int
	checks atomic.Int64
}

// insist returns a *failure unless the check holds, after a change if there is one.
func (j *judge) insist(ctx context.Context, change *feed.Change) error {
	if change != nil {
		if err := j.see(ctx, *change); err != nil {
			return err
		}
	}
	broken, err := j.verdict(ctx)
	if broken == nil {
		return err
	}
	f := broken()
	if change != nil && f.culprit == nil {
		f.culprit = change.Object
		f.Seen += "\nafter a change of " + nameOf(change.Object)
	}
	return f
}

// tendInvariants ends and begins those that are due when so many turns are over. After the last, it ends the figures too.
func (r *Run) tendInvariants(ctx context.Context, done int) error {
	var ending errgroup.Group
	for _, active := range r.invariants {
		if _, until := r.plan.span(&r.scenario.Spec.Always[active.index]); until == done {
			ending.Go(func() error { return r.endInvariant(ctx, active) })
		}
	}
	if done == len(r.plan.turns) && r.meter != nil {
		ending.Go(func() error { return r.meter.catchUp(ctx) })
	}
	if err := ending.Wait(); err != nil {
		return err
	}
	for i := range r.scenario.Spec.Always {
		if from, _ := r.plan.span(&r.scenario.Spec.Always[i]); from == done {
			if err := r.beginInvariant(ctx, i); err != nil {
				return r.blameInvariant(i, err)
			}
		}
	}
	return nil
}

func (r *Run) beginInvariant(ctx context.Context, index int) error {
	spec, result := &r.scenario.Spec.Always[index], &r.status.Invariants[index]
	result.Phase, result.StartedAt = v1alpha1.ScenarioRunning, now()
	w, err := r.watch(ctx, invariantPath(index), &spec.Resource, spec.Assertion, time.Time{})
	if err != nil {
		return err
	}
	active := &invariant{index: index}
	judge := func(change *feed.Change) error {
		active.checks.Add(1)
		err := w.insist(ctx, change)
		if f, ok := errors.AsType[*failure](err); ok && ctx.Err() == nil && change == nil {
			return f.because("the invariant did not hold when it began")
		} else if ok && ctx.Err() == nil {
			return f.because("the invariant was broken")
		}
		return err
	}
	active.Vigil = feed.Vigil{
		Feed:   w.feed,
		Handle: func(change feed.Change) error { return judge(&change) },
		Fail:   func(err error) { r.fail(r.blameInvariant(index, err)) },
	}
	if err := judge(nil); err != nil {
		return err
	}
	active.Start()
	r.invariants = append(r.invariants, active)
	return nil
}

func (r *Run) endInvariant(ctx context.Context, active *invariant) error {
	ended := now()
	// The vigil may have found a breach just before it stopped.
	if err := cmp.Or(active.CatchUp(ctx), context.Cause(ctx)); err != nil {
		return r.blameInvariant(active.index, err)
	}
	result := &r.status.Invariants[active.index]
	result.Phase, result.FinishedAt, result.Checks = v1alpha1.ScenarioPassed, ended, active.checks.Load()
	return nil
}

func (r *Run) abandonInvariants() {
	for _, active := range r.invariants {
		active.Stop()
		r.status.Invariants[active.index].Checks = active.checks.Load()
	}
}

// blameInvariant may be called from any goroutine. It leaves the run's cause as it is, which others may hold too.
func (r *Run) blameInvariant(index int, err error) error {
	if errors.Is(err, context.Cause(r.steps)) {
		return err
	}
	f := failureOf(err)
	f.Invariant, f.Field = r.scenario.Spec.Always[index].Name, cmp.Or(f.Field, invariantPath(index).String())
	return f
}
