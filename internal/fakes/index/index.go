// Package index reads the shared cache cheaply. What it returns is the cache's
// own memory: copy it before changing it.
package index

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

const (
	byNode    = "node"
	byPool    = "pool"
	byCloud   = "cloud"
	byAddress = "address"
)

// OnNode selects the pods that are bound to a Node.
func OnNode(name string) client.ListOption { return client.MatchingFields{byNode: name} }

// InPool selects the Nodes or instances that a pool has made.
func InPool(name string) client.ListOption { return client.MatchingFields{byPool: name} }

// InCloud selects the Nodes, instances, pools or balancers of a cloud.
func InCloud(name string) client.ListOption { return client.MatchingFields{byCloud: name} }

// AtAddress selects the Nodes that have this internal address first.
func AtAddress(address string) client.ListOption { return client.MatchingFields{byAddress: address} }

// Register adds the indexes to a cache.
func Register(ctx context.Context, cache client.FieldIndexer) error {
	return errors.Join(
		add(ctx, cache, byNode, func(p *corev1.Pod) string { return p.Spec.NodeName }),
		add(ctx, cache, byPool, func(n *corev1.Node) string { return ownership.PoolOf(n) }),
		add(ctx, cache, byPool, func(i *v1alpha1.FakeInstance) string { return ownership.PoolOf(i) }),
		add(ctx, cache, byCloud, ownership.CloudOf),
		add(ctx, cache, byAddress, func(n *corev1.Node) string {
			if i := slices.IndexFunc(n.Status.Addresses, func(a corev1.NodeAddress) bool { return a.Type == corev1.NodeInternalIP }); i >= 0 {
				return n.Status.Addresses[i].Address
			}
			return ""
		}),
		add(ctx, cache, byCloud, func(i *v1alpha1.FakeInstance) string { return i.Spec.Cloud }),
		add(ctx, cache, byCloud, func(p *v1alpha1.FakeNodePool) string { return p.Spec.Cloud }),
		add(ctx, cache, byCloud, func(b *v1alpha1.FakeBalancer) string { return b.Spec.Cloud }),
	)
}

// Object is a pointer to an API object of type T.
type Object[T any] interface {
	*T
	client.Object
}

func add[T any, P Object[T]](ctx context.Context, cache client.FieldIndexer, name string, key func(P) string) error {
	return cache.IndexField(ctx, P(new(T)), name, func(o client.Object) []string {
		if value := key(o.(P)); value != "" {
			return []string{value}
		}
		return nil
	})
}

// Peek returns an object, or nil if there is none.
func Peek[T any, P Object[T]](ctx context.Context, cache client.Reader, key client.ObjectKey) (P, error) {
	// A spec may refer to a name that nothing can have, and that a client refuses to ask for.
	if key.Name == "" || len(rest.IsValidPathSegmentName(key.Name)) > 0 {
		return nil, nil
	}
	object := P(new(T))
	if err := cache.Get(ctx, key, object, client.UnsafeDisableDeepCopy); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}

// List returns the objects that the options select. list is an empty list of their kind.
func List[T any, P Object[T]](ctx context.Context, cache client.Reader, list client.ObjectList, options ...client.ListOption) (objects []P, err error) {
	err = each(ctx, cache, list, options, func(object client.Object) { objects = append(objects, object.(P)) })
	return objects, err
}

// Requests returns a request for each object that the options select.
func Requests(ctx context.Context, cache client.Reader, list client.ObjectList, options ...client.ListOption) (requests []reconcile.Request) {
	err := each(ctx, cache, list, options, func(object client.Object) {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(object)})
	})
	if err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Cannot list the cache")
	}
	return requests
}

func each(ctx context.Context, cache client.Reader, list client.ObjectList, options []client.ListOption, do func(client.Object)) error {
	if err := cache.List(ctx, list, append(options, client.UnsafeDisableDeepCopy)...); err != nil {
		return err
	}
	return meta.EachListItem(list, func(object runtime.Object) error {
		do(object.(client.Object))
		return nil
	})
}
