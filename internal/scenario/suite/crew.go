package suite

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/journal"
	"github.com/backlot-testbed/backlot/internal/scenario"
	"github.com/backlot-testbed/backlot/internal/scenario/feed"
	"github.com/backlot-testbed/backlot/internal/scenario/report"
)

const (
	crewPoll = 25 * time.Millisecond
	// stopGrace is how long a command has to end by itself when the run is over.
	stopGrace = 2 * time.Second
)

// crew is the commands of one run. While serve runs, only it touches the processes.
type crew struct {
	*Commands
	*session
	processes []*process
	order     atomic.Pointer[v1alpha1.Order]
	// trouble is the first thing that a command did wrong.
	trouble *trouble
}

type trouble struct {
	phase   v1alpha1.ScenarioPhase
	message string
}

func (t *trouble) Error() string { return t.message }

// start returns once each has made a request, so that no step's time goes on compiling.
func (c *crew) start(ctx context.Context) error {
	if c.Control == nil {
		return errors.New("commands need a cluster of Backlot's own, which gives each an identity and sees its requests")
	}
	for _, command := range c.List {
		p, err := c.prepare(ctx, command)
		if err != nil {
			return fmt.Errorf("the command %s: %w", command.Name, err)
		}
		c.processes = append(c.processes, p)
		if err := c.launch(ctx, p); err != nil {
			return err
		}
	}
	// A controller may ask for nothing until its kinds are there.
	for _, object := range scenario.Objects(&c.Scenario.Spec) {
		if object.GetKind() == "CustomResourceDefinition" {
			return nil
		}
	}
	return c.awaitRequests(ctx, c.processes...)
}

func (c *crew) launch(ctx context.Context, p *process) (err error) {
	if p.since, err = c.Control.Mark(ctx); err != nil {
		return err
	}
	return p.start()
}

// hasRequested is about its present life, or its last.
func (c *crew) hasRequested(ctx context.Context, p *process) (bool, error) {
	page, err := c.Control.Calls(ctx, journal.Query{Since: p.since, Layer: journal.API, Caller: p.identity().User})
	// The journal is incomplete only for a caller some of whose calls it has dropped.
	made := len(page.Calls) > 0 || page.Incomplete
	p.requested = p.requested || made
	return made, err
}

func (c *crew) awaitRequests(ctx context.Context, processes ...*process) error {
	began := time.Now()
	for _, p := range processes {
		for told := false; ; {
			made, err := c.hasRequested(ctx, p)
			if err = cmp.Or(err, c.inspect(ctx)); err != nil {
				return err
			} else if made {
				break
			} else if time.Since(began) > c.StartTimeout {
				return fmt.Errorf("the command %s made no request in %s; it must use $KUBECONFIG, or else needs a longer --start-timeout", p.Name, c.StartTimeout)
			} else if !told && time.Since(began) > 2*time.Second {
				told = true
				c.Progress("waiting for the first request of the command " + p.Name)
			}
			if err := feed.Pause(ctx, crewPoll); err != nil {
				return err
			}
		}
	}
	return nil
}

// inspect returns the trouble, once a command has exited by itself.
func (c *crew) inspect(ctx context.Context) error {
	for _, p := range c.processes {
		state := p.exit()
		if state == nil {
			continue
		}
		found := &trouble{v1alpha1.ScenarioFailed, fmt.Sprintf("the command %s ended by itself: %s", p.Name, state)}
		if _, _ = c.hasRequested(ctx, p); !p.requested {
			// A shell gives 126 and 127 for a program that it could not start.
			if found.message += ", and made no request"; slices.Contains([]int{0, 126, 127}, state.ExitCode()) {
				found.phase = v1alpha1.ScenarioError
			}
		}
		p.end("", 0)
		c.trouble = cmp.Or(c.trouble, found)
	}
	if c.trouble == nil {
		return nil
	}
	return c.trouble
}

func (c *crew) notice(order *v1alpha1.Order) { c.order.Store(order) }

// serve carries out the Scenario's orders, and ends it if a command fails, until stop is called.
func (c *crew) serve(ctx context.Context, target *v1alpha1.Scenario) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	annotate := func(key, value string) error {
		patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{"uid": target.UID, "annotations": map[string]string{key: value}}})
		return feed.Persist(ctx, func() error { return c.Client.Patch(ctx, target, client.RawPatch(types.MergePatchType, patch)) })
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		var done int32
		var err error
		for err == nil {
			if order := c.order.Load(); order != nil && order.Number > done {
				if done, err = order.Number, c.obey(ctx, order); err == nil {
					err = annotate(v1alpha1.AnnotationOrderDone, fmt.Sprint(done))
				}
			}
			err = cmp.Or(err, c.inspect(ctx), feed.Pause(ctx, crewPoll))
		}
		if ctx.Err() == nil {
			c.trouble = cmp.Or(c.trouble, &trouble{v1alpha1.ScenarioError, err.Error()})
			// If this is lost, judge still overrules the verdict.
			_ = annotate(v1alpha1.AnnotationAbort, fmt.Sprint(c.trouble.phase, ": ", c.secrets.Text(c.trouble.message)))
		}
	})
	return func() {
		cancel()
		serving.Wait()
	}
}

func (c *crew) obey(ctx context.Context, order *v1alpha1.Order) error {
	p := c.processes[slices.Index(namesOf(c.List), order.Command)]
	if _, err := c.hasRequested(ctx, p); cmp.Or(err, c.inspect(ctx)) != nil {
		return cmp.Or(err, c.inspect(ctx))
	} else if p.group == nil && !order.Restart {
		return fmt.Errorf("the command %s is down already", p.Name)
	}
	if p.end("killed", 0); !order.Restart {
		return nil
	}
	if err := c.launch(ctx, p); err != nil {
		return err
	}
	return c.awaitRequests(ctx, p)
}

// judge overrules a verdict that the commands did not earn.
func (c *crew) judge(ctx context.Context, result *report.Result) {
	began := result.StartedAt != nil
	if c.inspect(ctx) != nil && (result.Phase == v1alpha1.ScenarioPassed || !began) {
		result.Overrule(c.trouble.phase, c.trouble.message)
	}
	for _, p := range c.processes {
		if _, err := c.hasRequested(ctx, p); !p.requested && began && c.trouble == nil && result.Phase != v1alpha1.ScenarioError {
			result.Overrule(v1alpha1.ScenarioError, cmp.Or(err, fmt.Errorf("the command %s made no request; it must use $KUBECONFIG", p.Name)).Error())
		}
	}
}

func (c *crew) dismiss() (results []report.Command) {
	var stopping sync.WaitGroup
	for _, p := range c.processes {
		// What it says as it is stopped would crowd out what it said of the failure.
		results = append(results, p.result())
		stopping.Go(func() { p.end("stopped", stopGrace) })
	}
	stopping.Wait()
	for i, p := range c.processes {
		results[i].Lives = p.lives
	}
	return results
}
