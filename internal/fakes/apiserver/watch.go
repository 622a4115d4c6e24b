package apiserver

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/apiserver/pkg/endpoints/responsewriter"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

func onWatches(action v1alpha1.APIAction) bool {
	return action == v1alpha1.APIDropWatch || action == v1alpha1.APIExpireWatch || action == v1alpha1.APILagWatch
}

// watches holds those that are open.
type watches struct {
	open sync.Map

	mu sync.Mutex
	// alarm rings when the next fault begins.
	alarm *time.Timer
}

// openWatch is one that a fault may yet strike.
type openWatch struct {
	request *Request
	stream  *stream

	mu sync.Mutex
	// considered holds each fault's latest round in which it has had its chance.
	considered map[types.UID]int64
}

func (f *Filter) serveWatch(w http.ResponseWriter, r *http.Request, req *Request, reply *reply, next http.Handler) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	open := &openWatch{request: req, stream: &stream{ResponseWriter: w, client: r.Context(), cancel: cancel}, considered: map[types.UID]int64{}}
	f.watches.open.Store(open, nil)
	defer f.watches.open.Delete(open)
	if name := f.strike(open); name != "" {
		reply.call.Fault = name
	}
	defer func() {
		// A proxy ends a stream that is cut short by this panic.
		if cause := recover(); cause != nil && (cause != http.ErrAbortHandler || !open.stream.wasCut()) { //nolint:errorlint // It is a panic's value.
			open.stream.finish()
			panic(cause)
		}
		if open.stream.finish() {
			expire(w)
		}
	}()
	next.ServeHTTP(responsewriter.WrapForHTTP1Or2(open.stream), r.WithContext(ctx))
}

// strike gives each fault one chance at a watch in each of its rounds. It returns the name of the last that hit.
func (f *Filter) strike(open *openWatch) (name string) {
	open.mu.Lock()
	defer open.mu.Unlock()
	for _, armed := range f.faultsOn(open.request) {
		round := armed.Moment(time.Now()).Round
		if last, seen := open.considered[armed.UID]; !onWatches(armed.Spec.API.Action) || seen && last == round || open.stream.wasCut() {
			continue
		}
		if open.considered[armed.UID] = round; armed.Strikes() {
			open.stream.suffer(armed)
			name = armed.Name
		}
	}
	return name
}

// strikeOpenWatches lets the faults that have begun hit the watches that were open before, and sets the alarm for the next.
func (f *Filter) strikeOpenWatches() {
	f.watches.mu.Lock()
	defer f.watches.mu.Unlock()
	var next time.Time
	striking := false
	for _, armed := range f.Faults.All() {
		if onWatches(armed.Spec.API.Action) {
			striking = true
			if until := armed.Moment(time.Now()).Until; !until.IsZero() && (next.IsZero() || until.Before(next)) {
				next = until
			}
		}
	}
	if f.watches.alarm != nil {
		f.watches.alarm.Stop()
	}
	if !next.IsZero() {
		f.watches.alarm = time.AfterFunc(time.Until(next), f.strikeOpenWatches)
	}
	for key := range f.watches.open.Range {
		if !striking {
			break
		}
		open := key.(*openWatch)
		if name := f.strike(open); name != "" {
			call := open.request.entry(nil)
			call.Time, call.Code, call.Fault, call.Arguments = time.Now(), http.StatusOK, name, "was open"
			f.Journal.Record(call)
		}
	}
}

// expire ends a stream as the server does when a watch's version is too old.
func expire(w http.ResponseWriter) {
	if w.Header().Get("Content-Encoding") != "" {
		return
	}
	status := apierrors.NewResourceExpired("too old resource version, as a fault says").Status()
	status.APIVersion, status.Kind = "v1", "Status"
	if !strings.HasPrefix(w.Header().Get("Content-Type"), runtime.ContentTypeProtobuf) {
		_ = json.NewEncoder(w).Encode(metav1.WatchEvent{Type: string(watch.Error), Object: runtime.RawExtension{Object: &status}})
		return
	}
	object, _ := runtime.Encode(protobuf.NewSerializer(scheme.Scheme, scheme.Scheme), &status)
	event, _ := (&metav1.WatchEvent{Type: string(watch.Error), Object: runtime.RawExtension{Raw: object}}).Marshal()
	_, _ = protobuf.LengthDelimitedFramer.NewFrameWriter(w).Write(event)
}
