package feed

import (
	"context"
	"errors"
	"net"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

const retryPause = 100 * time.Millisecond

// Persist tries a request again, for a while, if it fails for a reason that passes.
func Persist(ctx context.Context, request func() error) error {
	var since time.Time
	for {
		began, err := time.Now(), request()
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		// A watch that has run for long starts a new count.
		if since.IsZero() || time.Since(began) > patience {
			since = time.Now()
		}
		if !passes(err) || time.Since(since) > patience {
			return err
		}
		if err := Pause(ctx, retryPause); err != nil {
			return err
		}
	}
}

func passes(err error) bool {
	_, unreachable := errors.AsType[net.Error](err)
	return unreachable || apierrors.IsConflict(err) || apierrors.IsInternalError(err) || apierrors.IsServerTimeout(err) ||
		apierrors.IsTimeout(err) || apierrors.IsTooManyRequests(err) || apierrors.IsServiceUnavailable(err)
}

// Pause waits so long, or until ctx ends.
func Pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
