package cloud

import (
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// view is an informer that is fed by hand. Kubernetes' cloud controllers act on
// whatever their informer holds, so each cloud gets views of its own objects alone.
// They share the memory of the main cache and open no watch.
type view struct {
	// The embedded informer never runs; it lends its store.
	cache.SharedIndexInformer

	mu       sync.Mutex
	handlers []cache.ResourceEventHandler
	count    atomic.Int64
}

func newView(example client.Object) *view {
	return &view{SharedIndexInformer: cache.NewSharedIndexInformer(&cache.ListWatch{}, example, 0, cache.Indexers{})}
}

// AddEventHandler must be called before the view is fed.
func (v *view) AddEventHandler(handler cache.ResourceEventHandler) (cache.ResourceEventHandlerRegistration, error) {
	v.handlers = append(v.handlers, handler)
	return nil, nil
}

func (v *view) AddEventHandlerWithResyncPeriod(handler cache.ResourceEventHandler, _ time.Duration) (cache.ResourceEventHandlerRegistration, error) {
	return v.AddEventHandler(handler)
}

func (v *view) HasSynced() bool { return true }

func (v *view) get(key client.ObjectKey) client.Object {
	object, ok, _ := v.GetStore().GetByKey(cache.NewObjectName(key.Namespace, key.Name).String())
	if !ok {
		return nil
	}
	return object.(client.Object)
}

func (v *view) set(object client.Object) {
	v.mu.Lock()
	defer v.mu.Unlock()
	old := v.get(client.ObjectKeyFromObject(object))
	if old != nil && old.GetResourceVersion() == object.GetResourceVersion() {
		return
	}
	// A store fails only on objects without metadata.
	_ = v.GetStore().Update(object)
	if old == nil {
		v.count.Add(1)
	}
	for _, handler := range v.handlers {
		if old == nil {
			handler.OnAdd(object, false)
		} else {
			handler.OnUpdate(old, object)
		}
	}
}

func (v *view) size() int { return int(v.count.Load()) }

// repeat announces an object as if it were new.
func (v *view) repeat(key client.ObjectKey) {
	if object := v.get(key); object != nil {
		for _, handler := range v.handlers {
			handler.OnAdd(object, false)
		}
	}
}

func (v *view) remove(key client.ObjectKey) {
	v.mu.Lock()
	defer v.mu.Unlock()
	old := v.get(key)
	if old == nil {
		return
	}
	_ = v.GetStore().Delete(old)
	v.count.Add(-1)
	for _, handler := range v.handlers {
		handler.OnDelete(old)
	}
}

type nodeView struct{ *view }

func newNodeView() nodeView                            { return nodeView{newView(&corev1.Node{})} }
func (v nodeView) Informer() cache.SharedIndexInformer { return v.view }
func (v nodeView) Lister() corelisters.NodeLister      { return corelisters.NewNodeLister(v.GetIndexer()) }

type serviceView struct{ *view }

func newServiceView() serviceView                         { return serviceView{newView(&corev1.Service{})} }
func (v serviceView) Informer() cache.SharedIndexInformer { return v.view }
func (v serviceView) Lister() corelisters.ServiceLister {
	return corelisters.NewServiceLister(v.GetIndexer())
}
