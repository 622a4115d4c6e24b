// Package enqueue holds the ways of waking reconcilers that controller-runtime lacks.
package enqueue

import (
	"context"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Queue is a controller's queue.
type Queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Batched wakes the mapped objects after a delay, so that a burst of events costs one reconcile.
func Batched(delay time.Duration, mapper handler.MapFunc) handler.EventHandler {
	return BatchedBy(func(context.Context, reconcile.Request) time.Duration { return delay }, mapper)
}

// BatchedBy is Batched with a delay for each object.
func BatchedBy(delay func(context.Context, reconcile.Request) time.Duration, mapper handler.MapFunc) handler.EventHandler {
	add := func(ctx context.Context, q Queue, objects ...client.Object) {
		for _, object := range objects {
			for _, request := range mapper(ctx, object) {
				q.AddAfter(request, delay(ctx, request))
			}
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q Queue) { add(ctx, q, e.Object) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q Queue) { add(ctx, q, e.ObjectOld, e.ObjectNew) },
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q Queue) { add(ctx, q, e.Object) },
	}
}

// Named returns the request for a cluster-scoped object, or none for an empty name.
func Named(name string) []reconcile.Request {
	if name == "" {
		return nil
	}
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: name}}}
}

// Bell is a source that code can ring. A ring before the controller starts is
// dropped, since the controller then looks at everything anyway.
type Bell struct {
	mu    sync.Mutex
	queue Queue
}

// Start implements source.Source.
func (b *Bell) Start(_ context.Context, q Queue) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.queue = q
	return nil
}

// Ringer returns a function that wakes an object at once.
func (b *Bell) Ringer(object client.Object) func() {
	request := reconcile.Request{NamespacedName: client.ObjectKeyFromObject(object)}
	return func() { b.Ring(0, request) }
}

// Ring wakes the objects after a delay.
func (b *Bell) Ring(delay time.Duration, requests ...reconcile.Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.queue == nil {
		return
	}
	for _, request := range requests {
		b.queue.AddAfter(request, delay)
	}
}
