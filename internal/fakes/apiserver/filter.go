// Package apiserver is the filter that sits in front of an API server: it records each
// request in the journal, and lets faults and tests' functions have their way with it.
package apiserver

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/endpoints/responsewriter"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/metadata"
	"k8s.io/utils/ptr"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/fault"
	"github.com/backlot-testbed/backlot/internal/journal"
)

// faultsResource is never failed, so that a fault can always be found and removed.
const faultsResource = "faults.backlot.test"

// Filter is the filter of one server.
type Filter struct {
	Journal *journal.Journal
	// Faults holds the API faults. Only SetFaults changes it.
	Faults *fault.Board
	// Spared are the users whom nothing befalls.
	Spared []string
	// Objects reads labels, as one of those.
	Objects metadata.Interface

	enabled      atomic.Bool
	watches      watches
	interceptors interceptors
}

// Enable lets the faults act. Until then, as while a cluster's components start, the filter only records.
func (f *Filter) Enable() {
	f.enabled.Store(true)
	f.strikeOpenWatches()
}

// SetFaults returns once these faults, and no others, are armed.
func (f *Filter) SetFaults(faults []*v1alpha1.Fault) (err error) {
	for _, armed := range f.Faults.All() {
		if !slices.ContainsFunc(faults, func(next *v1alpha1.Fault) bool { return next.Name == armed.Name }) {
			f.Faults.Remove(armed.Name)
		}
	}
	for _, next := range faults {
		if _, armErr := f.Faults.Put(next); armErr != nil {
			err = errors.Join(err, fmt.Errorf("fault %s: %w", next.Name, armErr))
		}
	}
	f.strikeOpenWatches()
	return err
}

// Wrap filters the requests to next, whose contexts must tell their user and what they are for.
func (f *Filter) Wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		info, _ := request.RequestInfoFrom(r.Context())
		user, known := request.UserFrom(r.Context())
		if !known || info == nil || !info.IsResourceRequest {
			next.ServeHTTP(w, r)
			return
		}
		began := time.Now()
		req := newRequest(r, user.GetName(), info)
		reply := &reply{ResponseWriter: w, journal: f.Journal, call: req.entry(r)}
		reply.call.Time = began
		defer reply.record(http.StatusOK)
		w = responsewriter.WrapForHTTP1Or2(reply)
		switch {
		case slices.Contains(f.Spared, req.User) || strings.HasPrefix(req.Resource, faultsResource):
			next.ServeHTTP(w, r)
		case f.intercept(w, r, req) || f.afflict(w, r, req, reply, next):
		case req.Verb == "watch":
			f.serveWatch(w, r, req, reply, next)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// afflict lets the faults act, by name, until one has answered. It reports whether one has.
func (f *Filter) afflict(w http.ResponseWriter, r *http.Request, req *Request, reply *reply, next http.Handler) bool {
	for _, armed := range f.faultsOn(req) {
		spec := armed.Spec.API
		if onWatches(spec.Action) || spec.Action == v1alpha1.APILoseReply && !journal.Writes(req.Verb) ||
			!f.selects(r, armed.Selector(), req) || !armed.Strikes() {
			continue
		}
		reply.call.Fault = armed.Name
		switch spec.Action {
		case v1alpha1.APIDelay:
			if armed.Hold(r.Context(), spec.Delay.Or(0)) == nil {
				continue
			}
			answer(w, r, apierrors.NewTimeoutError("the request ended while the fault "+armed.Name+" held it up", 0))
		case v1alpha1.APILoseReply:
			next.ServeHTTP(discarded{http.Header{}}, r)
			answer(w, r, failure(armed, req, http.StatusGatewayTimeout))
		default:
			answer(w, r, failure(armed, req, http.StatusInternalServerError))
		}
		return true
	}
	return false
}

func (f *Filter) faultsOn(req *Request) []*fault.Armed {
	if !f.enabled.Load() {
		return nil
	}
	return f.Faults.InForce(func(a *fault.Armed) bool { return req.matches(&a.Spec.API.Requests) })
}

// selects matches the labels of the stored object, or else those that the request brings.
func (f *Filter) selects(r *http.Request, selector labels.Selector, req *Request) bool {
	switch {
	case selector.Empty():
		return true
	case req.created != nil:
		return selector.Matches(labels.Set(req.created.Labels))
	case req.Name == "":
		return false
	}
	resource := schema.GroupVersionResource{Group: req.info.APIGroup, Version: req.info.APIVersion, Resource: req.info.Resource}
	stored, err := f.Objects.Resource(resource).Namespace(req.Namespace).Get(r.Context(), req.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) && journal.Writes(req.Verb) {
		// An apply, or an update of some kinds, creates.
		req.readBody(r)
		stored, err = &metav1.PartialObjectMetadata{}, nil
		req.decode(stored)
	}
	return err == nil && selector.Matches(labels.Set(stored.Labels))
}

func failure(armed *fault.Armed, req *Request, defaultCode int32) error {
	spec := armed.Spec.API
	code, retryAfter := cmp.Or(spec.Code, defaultCode), int32(0)
	if code == http.StatusTooManyRequests {
		retryAfter = 1
	}
	resource := schema.GroupResource{Group: req.info.APIGroup, Resource: req.info.Resource}
	err := apierrors.NewGenericServerResponse(int(code), req.Verb, resource, req.Name, "", int(ptr.Deref(spec.RetryAfterSeconds, retryAfter)), false)
	err.ErrStatus.Message = cmp.Or(spec.Error, "the request was failed by the fault "+armed.Name)
	return err
}

func answer(w http.ResponseWriter, r *http.Request, err error) {
	responsewriters.ErrorNegotiated(err, scheme.Codecs, schema.GroupVersion{Version: "v1"}, w, r)
}

// reply records a request as its answer begins, so that a caller who has the answer finds it in the journal.
type reply struct {
	http.ResponseWriter
	journal  *journal.Journal
	call     journal.Call
	recorded bool
}

func (r *reply) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (r *reply) WriteHeader(code int) {
	r.record(code)
	r.ResponseWriter.WriteHeader(code)
}

func (r *reply) Write(data []byte) (int, error) {
	r.record(http.StatusOK)
	return r.ResponseWriter.Write(data)
}

func (r *reply) record(code int) {
	if !r.recorded {
		r.recorded, r.call.Code, r.call.Duration = true, code, time.Since(r.call.Time)
		r.journal.Record(r.call)
	}
}

// discarded takes an answer that no one is to see.
type discarded struct{ header http.Header }

func (d discarded) Header() http.Header          { return d.header }
func (discarded) WriteHeader(int)                {}
func (discarded) Write(data []byte) (int, error) { return len(data), nil }
func (discarded) Flush()                         {}

// CloseNotify is part of what the server's own wrappers look for.
func (discarded) CloseNotify() <-chan bool { return nil }
