package timeline

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// sighting is all that is kept of an object.
type sighting[State any] struct {
	metav1.ObjectMeta
	state State
}

// change is a watch event. before is nil for an object that is new, and after for one that is gone.
type change[State any] struct {
	at            time.Time
	before, after *State
	// existed says that the object was there when the recording began.
	existed bool
}

// follow keeps a kind's objects as the states that read gives, and calls record with each change, under the lock.
// It returns once it has seen what exists.
func follow[Object client.Object, State any](ctx context.Context, r *Recorder, list client.ObjectList,
	read func(Object) State, record func(change[State]), options ...client.ListOption,
) error {
	listWith := func(ctx context.Context, raw metav1.ListOptions) (runtime.Object, error) {
		page := list.DeepCopyObject().(client.ObjectList)
		return page, r.api.List(ctx, page, (&client.ListOptions{Raw: &raw, Limit: raw.Limit, Continue: raw.Continue}).ApplyOptions(options))
	}
	// An informer would try for ever to read a kind that is missing or forbidden.
	if _, err := listWith(ctx, metav1.ListOptions{Limit: 1}); err != nil {
		return fmt.Errorf("cannot record the timeline: %w", err)
	}
	stateOf := func(object any) *State {
		if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
			object = missed.Obj
		}
		if object == nil {
			return nil
		}
		return &object.(*sighting[State]).state
	}
	handle := func(before, after any, existed bool) {
		r.mu.Lock()
		defer r.mu.Unlock()
		record(change[State]{time.Now(), stateOf(before), stateOf(after), existed})
	}
	var kind Object
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType: kind,
		ListerWatcher: &cache.ListWatch{
			ListWithContextFunc: listWith,
			WatchFuncWithContext: func(ctx context.Context, raw metav1.ListOptions) (watch.Interface, error) {
				return r.api.Watch(ctx, list, (&client.ListOptions{Raw: &raw}).ApplyOptions(options))
			},
		},
		Transform: func(item any) (any, error) {
			object, whole := item.(Object)
			if !whole {
				return item, nil
			}
			key := metav1.ObjectMeta{Namespace: object.GetNamespace(), Name: object.GetName(), ResourceVersion: object.GetResourceVersion()}
			return &sighting[State]{key, read(object)}, nil
		},
		Handler: cache.ResourceEventHandlerDetailedFuncs{
			AddFunc:    func(object any, existed bool) { handle(nil, object, existed) },
			UpdateFunc: func(before, after any) { handle(before, after, false) },
			DeleteFunc: func(object any) { handle(object, nil, false) },
		},
	})
	r.running.Go(func() { informer.RunWithContext(ctx) })
	select {
	case <-informer.HasSyncedChecker().Done():
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// ledger finds the entries of a slice by their keys.
type ledger[Entry any] map[string]int

// entry returns that of a key, which it appends if there is none.
func (l ledger[Entry]) entry(entries *[]Entry, key string) *Entry {
	index, known := l[key]
	if !known {
		index, l[key] = len(*entries), len(*entries)
		*entries = append(*entries, *new(Entry))
	}
	return &(*entries)[index]
}
