package fault

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/chance"
)

const (
	// storeDelay gathers hits into one write, where nothing rests on their number.
	storeDelay   = 200 * time.Millisecond
	storeTimeout = 10 * time.Second
)

// Store keeps a fault's counts.
type Store func(ctx context.Context, fault *v1alpha1.Fault, calls, hits int64) error

// StatusStore keeps them in the fault's status, of which they are the only part that its reconciler leaves alone.
func StatusStore(api client.StatusClient) Store {
	return func(ctx context.Context, fault *v1alpha1.Fault, calls, hits int64) error {
		patch := fmt.Appendf(nil, `{"metadata":{"uid":%q},"status":{"calls":%d,"hits":%d}}`, fault.UID, calls, hits)
		return api.Status().Patch(ctx, &v1alpha1.Fault{ObjectMeta: metav1.ObjectMeta{Name: fault.Name}}, client.RawPatch(types.MergePatchType, patch))
	}
}

// Tally counts what a fault hits, for as long as it is on a Board.
type Tally struct {
	fault   *v1alpha1.Fault
	store   Store
	removed chan struct{}

	mu          sync.Mutex
	calls, hits int64
	// affected holds the Nodes and pods that were hit since this process began.
	affected sets.Set[types.UID]
	// storing keeps an older count from being stored after a newer.
	storing sync.Mutex
	due     atomic.Bool
}

func newTally(fault *v1alpha1.Fault, store Store) *Tally {
	return &Tally{
		fault: fault, store: store, removed: make(chan struct{}),
		calls: fault.Status.Calls, hits: fault.Status.Hits, affected: sets.New[types.UID](),
	}
}

// Removed is closed when the fault leaves its Board.
func (t *Tally) Removed() <-chan struct{} { return t.removed }

// Gone reports whether it has.
func (t *Tally) Gone() bool {
	select {
	case <-t.removed:
		return true
	default:
		return false
	}
}

// Strikes counts a call that matches, and reports whether it is hit. Where the fault has a
// number of skips or times, the count is stored first, so that no restart can exceed it.
func (t *Tally) Strikes() bool {
	choice := ChoiceOf(&t.fault.Spec)
	t.mu.Lock()
	defer t.mu.Unlock()
	if choice.Times != nil && t.hits >= *choice.Times {
		return false
	}
	calls, hits := t.calls+1, t.hits
	skipped := calls <= choice.Skip
	hit := !skipped && (choice.Percent == nil || chance.Fraction(fmt.Sprint(t.fault.Spec.Seed, "/", calls))*100 < float64(*choice.Percent))
	if hit {
		hits++
	}
	if skipped || hit && choice.Times != nil {
		t.storing.Lock()
		defer t.storing.Unlock()
		if t.write(calls, hits) != nil {
			return false
		}
	} else {
		t.storeSoon()
	}
	t.calls, t.hits = calls, hits
	return hit
}

// Affects counts a Node or a pod on which the fault has had its effect.
func (t *Tally) Affects(victim metav1.Object) {
	t.mu.Lock()
	defer t.mu.Unlock()
	// After a restart the same victims come by again.
	if count := int64(t.affected.Insert(victim.GetUID()).Len()); count > t.hits {
		t.hits = count
		t.storeSoon()
	}
}

func (t *Tally) storeSoon() {
	if !t.due.Swap(true) {
		time.AfterFunc(storeDelay, t.flush)
	}
}

func (t *Tally) flush() {
	t.mu.Lock()
	calls, hits, due := t.calls, t.hits, t.due.Swap(false)
	t.storing.Lock()
	defer t.storing.Unlock()
	t.mu.Unlock()
	if due {
		// If this fails, the next hit stores the count.
		_ = t.write(calls, hits)
	}
}

func (t *Tally) write(calls, hits int64) error {
	if t.store == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	return t.store(ctx, t.fault, calls, hits)
}
