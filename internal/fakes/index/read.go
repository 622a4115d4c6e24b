package index

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Object is a pointer to an API object of type T.
type Object[T any] interface {
	*T
	client.Object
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
