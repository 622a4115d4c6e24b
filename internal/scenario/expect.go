package scenario

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/scenario/feed"
)

const defaultWithin = time.Minute

func (r *Run) expect(ctx context.Context, t turn) error {
	e := t.Expect
	within := e.Within.Or(defaultWithin)
	by := r.began(t).Add(within)
	if r.resumed && time.Now().After(by) {
		return errors.New("its time ran out during a restart")
	}
	var look observer
	var err error
	switch {
	case e.Resource != nil:
		look = &objectObserver{run: r, path: t.path.Child(t.action), expectation: e}
	case e.Calls != nil:
		look = r.observeCalls(t)
	default:
		if look, err = r.observeFigures(e.CEL); err != nil {
			return err
		}
	}
	defer look.close()
	broken, err := look.await(ctx, by)
	if broken != nil {
		return broken().because("the expectation was not met within %s", within).excused(r.resumed)
	} else if err != nil || e.HoldFor == nil {
		return err
	}
	since := time.Now()
	if broken, err = look.hold(ctx, since.Add(e.HoldFor.Or(0))); broken != nil {
		return broken().because("the expectation held for only %s of %s", min(time.Since(since).Round(time.Millisecond), e.HoldFor.Or(0)), e.HoldFor.Or(0))
	}
	return err
}

// observer checks an expectation. Each method returns the last breach, or nil.
type observer interface {
	// await returns as soon as it holds.
	await(ctx context.Context, by time.Time) (breach, error)
	// hold goes on from there, and returns as soon as it does not.
	hold(ctx context.Context, until time.Time) (breach, error)
	close()
}

type objectObserver struct {
	run         *Run
	path        *field.Path
	expectation *v1alpha1.Expectation
	watched
}

func (o *objectObserver) await(ctx context.Context, by time.Time) (broken breach, err error) {
	for {
		o.close()
		if o.watched, err = o.run.watch(ctx, o.path, o.expectation.Resource, o.expectation.Assertion, by); err != nil {
			return nil, err
		}
		// Until it holds, a state that was missed does no harm.
		if broken, err = o.awaitChanges(ctx, by); !errors.Is(err, feed.ErrGap) {
			return broken, err
		}
	}
}

func (o *objectObserver) awaitChanges(ctx context.Context, by time.Time) (breach, error) {
	for {
		began := time.Now()
		broken, err := o.settled(ctx)
		if broken == nil || !time.Now().Before(by) {
			return broken, err
		}
		// A check over a long list must leave most of the time to reading the changes.
		var rest time.Duration
		if took := time.Since(began); o.list != nil && len(o.picked) > shortList {
			rest = 4 * took
		}
		for next, resting := by, false; ; resting = true {
			change, err := o.feed.Next(ctx, next)
			if change != nil {
				err = o.see(ctx, *change)
			}
			if err != nil {
				return nil, err
			} else if change == nil || rest == 0 {
				break
			} else if !resting {
				next = time.Now().Add(rest)
			}
		}
	}
}

// shortList is how many objects a waiting check looks at again for each change.
const shortList = 100

func (o *objectObserver) hold(ctx context.Context, until time.Time) (breach, error) {
	judge := func(change feed.Change) error { return o.insist(ctx, &change) }
	err := o.feed.Follow(ctx, until, judge)
	if err == nil {
		err = o.feed.CatchUp(ctx, judge)
	}
	if f, ok := errors.AsType[*failure](err); ok && f.Invariant == "" && ctx.Err() == nil {
		return func() *failure { return f }, nil
	}
	return nil, err
}

func (o *objectObserver) close() {
	if o.feed != nil {
		o.feed.Close()
	}
}

// poller is an observer of something that has no watch. Its function reads the present.
type poller func(context.Context) (breach, error)

const slowPoll = 50 * time.Millisecond

func (p poller) await(ctx context.Context, by time.Time) (breach, error) {
	return p.until(ctx, by, true)
}
func (p poller) hold(ctx context.Context, until time.Time) (breach, error) {
	return p.until(ctx, until, false)
}
func (poller) close() {}

func (p poller) until(ctx context.Context, end time.Time, holds bool) (breach, error) {
	for {
		last := !time.Now().Before(end)
		broken, err := p(ctx)
		if err != nil || last || (broken == nil) == holds {
			return broken, err
		}
		if err := feed.Pause(ctx, min(slowPoll, time.Until(end))); err != nil {
			return nil, err
		}
	}
}
