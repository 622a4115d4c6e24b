package fakebalancer

import (
	"context"
	"maps"
	"reflect"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

// backendDelay gathers changes of Nodes into one write for each balancer.
const backendDelay = 250 * time.Millisecond

// census is what balancers need to know of their cloud. It is taken once for all of them.
type census struct {
	nodes   map[string]backend
	crowded bool
}

type backend struct {
	healthy bool
	labels  labels.Set
}

// censusTaker keeps each cloud's census, and wakes its balancers when that changes.
type censusTaker struct {
	cache     client.Reader
	balancers *enqueue.Bell
	byCloud   sync.Map
}

func (c *censusTaker) setup(mgr ctrl.Manager) error {
	backendChanged := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		old, next := e.ObjectOld.(*corev1.Node), e.ObjectNew.(*corev1.Node)
		return old.UID != next.UID || lookup.NodeHealthy(old) != lookup.NodeHealthy(next) || !maps.Equal(old.Labels, next.Labels)
	}}
	return ctrl.NewControllerManagedBy(mgr).Named("balancer-census").
		Watches(&corev1.Node{}, enqueue.Batched(backendDelay, func(_ context.Context, node client.Object) []ctrl.Request {
			return enqueue.Named(ownership.CloudOf(node.(*corev1.Node)))
		}), builder.WithPredicates(backendChanged)).
		Watches(&v1alpha1.FakeBalancer{}, enqueue.Batched(backendDelay, func(_ context.Context, balancer client.Object) []ctrl.Request {
			return enqueue.Named(balancer.(*v1alpha1.FakeBalancer).Spec.Cloud)
		}), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WithOptions(enqueue.Workers(1)).
		Complete(c)
}

func (c *censusTaker) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	balancers := index.Requests(ctx, c.cache, &v1alpha1.FakeBalancerList{}, index.InCloud(req.Name))
	if len(balancers) == 0 {
		c.byCloud.Delete(req.Name)
		return ctrl.Result{}, nil
	}
	next, err := c.take(ctx, req.Name)
	if err != nil {
		return ctrl.Result{}, err
	}
	if old, _ := c.byCloud.Swap(req.Name, next); !reflect.DeepEqual(old, next) {
		c.balancers.Ring(0, balancers...)
	}
	return ctrl.Result{}, nil
}

// of returns a cloud's latest census.
func (c *censusTaker) of(ctx context.Context, cloudName string) (census, error) {
	if known, ok := c.byCloud.Load(cloudName); ok {
		return known.(census), nil
	}
	return c.take(ctx, cloudName)
}

func (c *censusTaker) take(ctx context.Context, cloudName string) (census, error) {
	nodes, err := index.List[corev1.Node](ctx, c.cache, &corev1.NodeList{}, index.InCloud(cloudName))
	taken := census{
		nodes:   make(map[string]backend, len(nodes)),
		crowded: len(index.Requests(ctx, c.cache, &v1alpha1.FakeBalancerList{}, index.InCloud(cloudName))) > cloud.Crowd,
	}
	for _, node := range nodes {
		taken.nodes[node.Name] = backend{lookup.NodeHealthy(node), node.Labels}
	}
	return taken, err
}
