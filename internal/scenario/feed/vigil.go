package feed

import (
	"context"
	"errors"
	"time"
)

// Vigil follows a feed in the background. Its methods are for one goroutine.
type Vigil struct {
	Feed   *Feed
	Handle func(Change) error
	// Fail is told the error that has ended the vigil.
	Fail func(error)

	stop context.CancelFunc
	done chan struct{}
}

// Start begins or resumes it. It ends with the feed's context.
func (v *Vigil) Start() {
	ctx, stop := context.WithCancel(v.Feed.lifetime)
	v.stop, v.done = stop, make(chan struct{})
	go func() {
		defer close(v.done)
		defer v.Feed.Close()
		if err := v.Feed.Follow(ctx, time.Time{}, v.Handle); ctx.Err() == nil || !errors.Is(err, context.Cause(ctx)) {
			v.Fail(err)
		}
	}()
}

// Stop returns once Handle is called no more.
func (v *Vigil) Stop() {
	v.stop()
	<-v.done
}

// CatchUp stops it, once it has handled every change up to the present.
func (v *Vigil) CatchUp(ctx context.Context) error {
	v.Stop()
	return v.Feed.CatchUp(ctx, v.Handle)
}
