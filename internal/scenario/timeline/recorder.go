package timeline

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/journal"
)

const lastCallsTimeout = 5 * time.Second

// Recorder makes a Timeline.
type Recorder struct {
	api     client.WithWatch
	calls   func(context.Context, journal.Query) (journal.Page, error)
	mark    uint64
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu       sync.Mutex
	timeline Timeline
	// verdictAt is zero while the scenario runs.
	verdictAt time.Time
}

// Record starts to watch a cluster, and returns once it has seen what exists. calls is nil for a cluster with no journal.
func Record(ctx context.Context, api client.WithWatch, calls func(context.Context, journal.Query) (journal.Page, error)) (*Recorder, error) {
	r := &Recorder{api: api, calls: calls, timeline: Timeline{Span: Span{From: time.Now()}, Pods: map[PodState]Series{}}}
	if calls != nil {
		page, err := calls(ctx, journal.Query{Since: math.MaxUint64})
		if err != nil {
			return nil, fmt.Errorf("cannot read the journal: %w", err)
		}
		r.mark, r.timeline.Journal = page.Mark, &Journal{}
	}
	ctx, r.cancel = context.WithCancel(ctx)
	var starts errgroup.Group
	for _, start := range []func(context.Context) error{r.followFaults, r.followNodes, r.followWorkloads, r.followPods, r.followWarnings} {
		starts.Go(func() error { return start(ctx) })
	}
	if err := starts.Wait(); err != nil {
		r.cancel()
		r.running.Wait()
		return nil, err
	}
	if calls != nil {
		r.running.Go(func() { wait.UntilWithContext(ctx, r.readCalls, callsInterval) })
	}
	return r, nil
}

// Scenario takes a version of the running Scenario, whose status holds only the latest run of each step.
func (r *Recorder) Scenario(s *v1alpha1.Scenario) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.timeline.Steps.Update(s.Status.Steps)
	if r.verdictAt.IsZero() && s.Status.Phase != "" && s.Status.Phase != v1alpha1.ScenarioRunning {
		r.verdictAt = time.Now()
	}
}

// Stop ends the recording and takes the last calls, even if Record's context has ended.
func (r *Recorder) Stop() *Timeline {
	r.cancel()
	r.running.Wait()
	if r.calls != nil {
		ctx, cancel := context.WithTimeout(context.Background(), lastCallsTimeout)
		defer cancel()
		r.readCalls(ctx)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	timeline := r.timeline
	timeline.To, timeline.Steps = time.Now(), timeline.Steps.Clone()
	return &timeline
}
