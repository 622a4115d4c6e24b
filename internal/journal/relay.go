package journal

import (
	"context"
	"slices"
	"sync"
	"time"
)

// relayPeriod is how long a call waits for others to be sent with.
const relayPeriod = 100 * time.Millisecond

// Relay records calls in a journal that another process keeps.
type Relay struct {
	// Send delivers a batch.
	Send func(context.Context, []Call) error

	mu      sync.Mutex
	waiting []Call
	// sending keeps the batches in order, and makes Flush wait for one that is on its way.
	sending sync.Mutex
}

// Record implements Recorder.
func (r *Relay) Record(calls ...Call) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.waiting) == 0 {
		// A batch is lost only with the process that keeps the journal.
		time.AfterFunc(relayPeriod, func() { _ = r.Flush(context.Background()) })
	}
	r.waiting = append(r.waiting, calls...)
}

// Flush returns once the calls that were recorded before it are in the journal.
func (r *Relay) Flush(ctx context.Context) error {
	r.sending.Lock()
	defer r.sending.Unlock()
	r.mu.Lock()
	waiting := r.waiting
	r.waiting = nil
	r.mu.Unlock()
	for batch := range slices.Chunk(waiting, 2000) {
		if err := r.Send(context.WithoutCancel(ctx), batch); err != nil {
			return err
		}
	}
	return nil
}
