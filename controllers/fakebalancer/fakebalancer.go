// Package fakebalancer reconciles FakeBalancers: it gives each an address and counts its backends.
package fakebalancer

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/network"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

// +kubebuilder:rbac:groups=backlot.test,resources=fakebalancers,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups=backlot.test,resources=fakebalancers/status,verbs=update

// backendDelay gathers changes of Nodes into one write for each balancer.
const backendDelay = 500 * time.Millisecond

// Reconciler reconciles FakeBalancers.
type Reconciler struct {
	outcome.Reporter
	Network *network.Network
	Hosts   *cloud.Hosts

	bell enqueue.Bell
}

// SetupWithManager registers the reconciler.
func (r *Reconciler) SetupWithManager(mgr ctrl.Manager) error {
	r.Hosts.Changed = func(balancer types.NamespacedName) {
		r.bell.Ring(backendDelay, ctrl.Request{NamespacedName: balancer})
	}
	// One cloud's pools bear on another's, through overlaps.
	allBalancers := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []ctrl.Request {
		return index.Requests(ctx, r.Client, &v1alpha1.FakeBalancerList{})
	})
	balancersOfNode := enqueue.Batched(backendDelay, func(ctx context.Context, node client.Object) []ctrl.Request {
		return index.Requests(ctx, r.Client, &v1alpha1.FakeBalancerList{}, index.InCloud(ownership.CloudOf(node.(*corev1.Node))))
	})
	return ctrl.NewControllerManagedBy(mgr).
		For(&v1alpha1.FakeBalancer{}).
		Watches(&v1alpha1.FakeCloud{}, allBalancers, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&corev1.Node{}, balancersOfNode, builder.WithPredicates(backendChanged)).
		WatchesRawSource(&r.bell).
		WithOptions(enqueue.Workers(8)).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	books, err := r.Network.Books(ctx)
	if err != nil {
		return ctrl.Result{}, err
	}
	var balancer v1alpha1.FakeBalancer
	if err := r.Client.Get(ctx, req.NamespacedName, &balancer); err != nil {
		if apierrors.IsNotFound(err) && books.Balancers.Release(req.NamespacedName) {
			return ctrl.Result{}, r.wakeWaiting(ctx)
		}
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	before := balancer.DeepCopy()
	return r.Report(ctx, before, &balancer, r.sync(ctx, books, &balancer))
}

func (r *Reconciler) sync(ctx context.Context, books *network.Books, balancer *v1alpha1.FakeBalancer) error {
	balancer.Status.Ports = describePorts(balancer.Spec.Ports)
	if err := r.assignAddress(ctx, books, balancer); err != nil {
		return err
	}
	return r.countBackends(ctx, balancer)
}

func describePorts(ports []v1alpha1.BalancerPort) string {
	const shown = 8
	var names []string
	for _, port := range ports[:min(len(ports), shown)] {
		names = append(names, fmt.Sprintf("%d/%s", port.Port, port.Protocol))
	}
	if len(ports) > shown {
		names = append(names, fmt.Sprintf("+%d", len(ports)-shown))
	}
	return strings.Join(names, ",")
}
