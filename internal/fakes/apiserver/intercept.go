package apiserver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// Interceptor is asked about the requests that match, before the faults are.
type Interceptor struct {
	Requests v1alpha1.Requests
	// Ask returns the answer to give in the server's place, or nil to let the request through.
	Ask func(context.Context, *Request) *Answer

	selector labels.Selector
}

// Answer is a reply in JSON.
type Answer struct {
	Code       int             `json:"code"`
	RetryAfter int32           `json:"retryAfter,omitempty"`
	Body       json.RawMessage `json:"body"`
}

type interceptors struct {
	mu  sync.Mutex
	all atomic.Pointer[[]*Interceptor]
}

func (i *interceptors) change(edit func([]*Interceptor) []*Interceptor) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.all.Store(new(edit(slices.Clone(ptr.Deref(i.all.Load(), nil)))))
}

// Intercept adds an interceptor, ahead of those that are there.
func (f *Filter) Intercept(interceptor *Interceptor) (remove func(), err error) {
	if interceptor.selector, err = metav1.LabelSelectorAsSelector(cmp.Or(interceptor.Requests.Selector, &metav1.LabelSelector{})); err != nil {
		return nil, fmt.Errorf("selector: %w", err)
	}
	f.interceptors.change(func(all []*Interceptor) []*Interceptor { return slices.Insert(all, 0, interceptor) })
	return func() {
		f.interceptors.change(func(all []*Interceptor) []*Interceptor {
			return slices.DeleteFunc(all, func(other *Interceptor) bool { return other == interceptor })
		})
	}, nil
}

// intercept reports whether an interceptor has answered.
func (f *Filter) intercept(w http.ResponseWriter, r *http.Request, req *Request) bool {
	for _, interceptor := range ptr.Deref(f.interceptors.all.Load(), nil) {
		if !req.matches(&interceptor.Requests) || !f.selects(r, interceptor.selector, req) {
			continue
		}
		req.readBody(r)
		if given := interceptor.Ask(r.Context(), req); given != nil {
			w.Header().Set("Content-Type", "application/json")
			if given.RetryAfter > 0 {
				w.Header().Set("Retry-After", fmt.Sprint(given.RetryAfter))
			}
			w.WriteHeader(given.Code)
			_, _ = w.Write(given.Body)
			return true
		}
	}
	return false
}
