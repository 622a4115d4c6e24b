package karmada

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// syncTimeout ends the wait for a kind that was deleted while its cache filled.
const syncTimeout = 10 * time.Second

// The indexes of ResourceBindings.
const (
	byWorkload = "workload"
	byCluster  = "cluster"
)

// session is what runs only while Karmada is present: a cache of its kinds, and the estimator.
type session struct {
	// Client reads Karmada's kinds and the estimator's Secret from that cache.
	client.Client
	installation installation
	endpoint     *endpoint
	stop         context.CancelFunc
}

var absent = &session{}

// cached is a client that reads from elsewhere.
type cached struct {
	client.Client
	cache client.Reader
}

func (c cached) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	return c.cache.Get(ctx, key, object, options...)
}

func (c cached) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	return c.cache.List(ctx, list, options...)
}

func (m *Mirror) begin(ctx context.Context, found installation) (_ *session, err error) {
	kinds, err := cache.New(m.mgr.GetConfig(), cache.Options{
		Scheme: m.mgr.GetScheme(), Mapper: m.mgr.GetRESTMapper(), HTTPClient: m.mgr.GetHTTPClient(), DefaultTransform: cache.TransformStripManagedFields(),
		ByObject: map[client.Object]cache.ByObject{&corev1.Secret{}: {
			Field: fields.SelectorFromSet(fields.Set{"metadata.namespace": namespace, "metadata.name": secretName}),
		}},
	})
	if err != nil {
		return nil, err
	}
	lifetime, stop := context.WithCancel(context.WithoutCancel(ctx))
	s := &session{Client: cached{m.Client, kinds}, installation: found, stop: stop}
	defer func() {
		if err != nil {
			stop()
		}
	}()
	if err := m.watch(lifetime, kinds); err != nil {
		return nil, fmt.Errorf("watching Karmada's kinds: %w", err)
	}
	go func() {
		if err := kinds.Start(lifetime); err != nil {
			log.FromContext(ctx).Error(err, "Cannot watch Karmada's kinds")
		}
	}()
	patience, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	if !kinds.WaitForCacheSync(patience) {
		return nil, fmt.Errorf("listing Karmada's kinds: %w", patience.Err())
	}
	if s.endpoint, err = m.listen(ctx, s); err != nil {
		return nil, fmt.Errorf("starting the estimator: %w", err)
	}
	return s, nil
}

func (s *session) end() {
	if s == nil || s == absent {
		return
	}
	s.endpoint.close()
	s.stop()
}

func (m *Mirror) watch(ctx context.Context, kinds cache.Cache) error {
	on := func(kind client.Object, changed func(object client.Object, cameOrWent bool)) error {
		informer, err := kinds.GetInformer(ctx, kind)
		if err != nil {
			return err
		}
		_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
			AddFunc:    func(object any) { changed(object.(client.Object), true) },
			UpdateFunc: func(_, object any) { changed(object.(client.Object), false) },
			DeleteFunc: func(object any) {
				if missed, ok := object.(toolscache.DeletedFinalStateUnknown); ok {
					object = missed.Obj
				}
				changed(object.(client.Object), true)
			},
		})
		return err
	}
	// An unreadable spec is for its reconcile to report.
	indexBy := func(name string, keys func(bindingSpec) []string) error {
		return kinds.IndexField(ctx, blank(bindingKind, ""), name, func(binding client.Object) []string {
			spec, _ := read[bindingSpec](binding.(*unstructured.Unstructured), "spec")
			return keys(spec)
		})
	}
	return errors.Join(
		on(&corev1.Secret{}, func(secret client.Object, _ bool) { m.presence.Ring(0, thePresence(ctx, secret)...) }),
		on(blank(bindingKind, ""), func(binding client.Object, _ bool) { m.bindings.Ring(0, namesake(ctx, binding)...) }),
		on(blank(clusterKind, ""), func(cluster client.Object, cameOrWent bool) {
			if m.clusters.Ring(0, namesake(ctx, cluster)...); cameOrWent {
				m.bindings.Ring(0, m.assignedTo(ctx, cluster)...)
			}
		}),
		indexBy(byWorkload, func(spec bindingSpec) []string { return []string{spec.Resource.String()} }),
		indexBy(byCluster, func(spec bindingSpec) (names []string) {
			for _, assigned := range spec.Clusters {
				names = append(names, assigned.Name)
			}
			return names
		}),
	)
}
