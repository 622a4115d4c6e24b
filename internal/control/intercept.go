package control

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/apiserver"
)

// question is a request that waits for a test's function. The first of a stream is empty, and says that the function is in place.
type question struct {
	ID      uint64             `json:"id"`
	Request *apiserver.Request `json:"request,omitempty"`
}

type verdict struct {
	ID     uint64            `json:"id"`
	Answer *apiserver.Answer `json:"answer,omitempty"`
}

// ServeInterception lets callers intercept a filter's requests. When a caller's stream ends, its requests go through.
func ServeInterception(mux *http.ServeMux, filter *apiserver.Filter) {
	var ids atomic.Uint64
	var waiting sync.Map
	Handle(mux, PathAnswer, func(v verdict) (struct{}, error) {
		if answered, ok := waiting.LoadAndDelete(v.ID); ok {
			answered.(chan *apiserver.Answer) <- v.Answer
		}
		return struct{}{}, nil
	})
	mux.HandleFunc("POST "+PathIntercept, func(w http.ResponseWriter, r *http.Request) {
		questions, open := make(chan question), r.Context()
		interceptor := &apiserver.Interceptor{Ask: func(ctx context.Context, request *apiserver.Request) *apiserver.Answer {
			id, answered := ids.Add(1), make(chan *apiserver.Answer, 1)
			waiting.Store(id, answered)
			defer waiting.Delete(id)
			for asking := questions; ; asking = nil {
				select {
				case asking <- question{id, new(*request)}:
				case answer := <-answered:
					return answer
				case <-open.Done():
					return nil
				case <-ctx.Done():
					return nil
				}
			}
		}}
		var remove func()
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(&interceptor.Requests)
		if err == nil {
			remove, err = filter.Intercept(interceptor)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		defer remove()
		for next := (question{}); json.NewEncoder(w).Encode(next) == nil && http.NewResponseController(w).Flush() == nil; {
			select {
			case next = <-questions:
			case <-open.Done():
				return
			}
		}
	})
}

// Intercept returns once ask is asked about each request that matches, each on a goroutine of its own.
// stop, which ask may call, lets later requests through. It ends the context of the calls under way, whose answers still count.
func (c *Client) Intercept(ctx context.Context, requests v1alpha1.Requests, ask func(context.Context, *apiserver.Request) *apiserver.Answer) (stop func(), err error) {
	body, err := json.Marshal(requests)
	if err != nil {
		return nil, err
	}
	open, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, hangUp)()
	stream, err := c.rest.Post().AbsPath(PathIntercept).Body(body).Stream(open)
	if err != nil {
		hangUp()
		return nil, err
	}
	context.AfterFunc(open, func() { _ = stream.Close() })
	questions := json.NewDecoder(stream)
	if err := questions.Decode(&question{}); err != nil {
		hangUp()
		return nil, err
	}

	wanted, stop := context.WithCancel(open)
	// underWay counts the calls, and one more until stop. The stream ends with the last.
	var underWay atomic.Int64
	underWay.Add(1)
	done := func() {
		if underWay.Add(-1) == 0 {
			hangUp()
		}
	}
	context.AfterFunc(wanted, done)
	go func() {
		defer hangUp()
		for {
			var next question
			if questions.Decode(&next) != nil {
				return
			}
			underWay.Add(1)
			go func() {
				defer done()
				given := verdict{ID: next.ID}
				if wanted.Err() == nil {
					given.Answer = ask(wanted, next.Request)
				}
				// If this cannot be sent, the stream has ended too, and the request goes through.
				_, _ = post[struct{}](open, c, PathAnswer, given)
			}()
		}
	}()
	return stop, nil
}
