package apiserver

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/fault"
)

// maxLagging bounds what is held back of one watch. Past it the watch ends, as one does that the server finds too slow.
const maxLagging = 64 << 20

// stream carries a watch's events, and can hold them back or end.
type stream struct {
	http.ResponseWriter
	client context.Context
	cancel context.CancelFunc

	// writing guards the writer, which may block. mu guards the rest, so that a fault never waits for a client.
	writing sync.Mutex
	mu      sync.Mutex
	// opened says that the answer has begun, and stillborn that the watch was cut before that.
	opened, cut, stillborn, expired bool
	lags                            []*fault.Armed
	held                            []chunk
	heldBytes                       int
	draining                        sync.WaitGroup
}

type chunk struct {
	data []byte
	at   time.Time
	lag  *fault.Armed
}

func (s *stream) Unwrap() http.ResponseWriter { return s.ResponseWriter }

func (s *stream) suffer(armed *fault.Armed) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if armed.Spec.API.Action == v1alpha1.APILagWatch {
		s.lags = append(slices.DeleteFunc(s.lags, func(old *fault.Armed) bool { return old.Gone() || old.UID == armed.UID }), armed)
		return
	}
	s.cut, s.stillborn, s.expired = true, !s.opened, armed.Spec.API.Action == v1alpha1.APIExpireWatch
	if s.opened {
		s.cancel()
	}
}

func (s *stream) wasCut() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.cut
}

// WriteHeader lets a watch that is cut open first, so that its end is that of a stream and in the right media type.
func (s *stream) WriteHeader(code int) {
	s.ResponseWriter.WriteHeader(code)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.opened = true; code != http.StatusOK {
		s.stillborn, s.expired = false, false
	} else if s.cut {
		s.cancel()
	}
}

func (s *stream) Write(data []byte) (int, error) {
	s.mu.Lock()
	var lag *fault.Armed
	for _, armed := range s.lags {
		if !armed.Gone() && armed.InForce(time.Now()) && (lag == nil || armed.Spec.API.Delay.Or(0) > lag.Spec.API.Delay.Or(0)) {
			lag = armed
		}
	}
	if !s.stillborn && lag == nil && len(s.held) == 0 {
		s.mu.Unlock()
		s.writing.Lock()
		defer s.writing.Unlock()
		return s.ResponseWriter.Write(data)
	}
	defer s.mu.Unlock()
	if s.stillborn {
		return len(data), nil
	}
	if s.heldBytes += len(data); s.heldBytes > maxLagging {
		s.cut = true
		s.cancel()
	}
	if s.held = append(s.held, chunk{slices.Clone(data), time.Now(), lag}); len(s.held) == 1 {
		s.draining.Go(s.drain)
	}
	return len(data), nil
}

func (s *stream) Flush() {
	s.writing.Lock()
	defer s.writing.Unlock()
	_ = http.NewResponseController(s.ResponseWriter).Flush()
}

// drain sends each chunk when its own delay is over, so that the lag does not add up.
func (s *stream) drain() {
	for more := true; more; {
		s.mu.Lock()
		next := s.held[0]
		s.mu.Unlock()
		if next.lag != nil && next.lag.InForce(time.Now()) {
			_ = next.lag.Hold(s.client, time.Until(next.at.Add(next.lag.Spec.API.Delay.Or(0))))
		}
		s.writing.Lock()
		// If the client has gone, the watch ends with its context.
		_, _ = s.ResponseWriter.Write(next.data)
		s.writing.Unlock()
		s.Flush()
		s.mu.Lock()
		s.held[0] = chunk{}
		s.held, s.heldBytes = s.held[1:], s.heldBytes-len(next.data)
		more = len(s.held) > 0
		s.mu.Unlock()
	}
}

// finish waits for what is held back, and reports whether the watch is to end as expired.
func (s *stream) finish() bool {
	s.draining.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.expired && s.opened
}
