package fakecloud

import (
	"context"
	"errors"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	servicehelpers "k8s.io/cloud-provider/service/helpers"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

// serviceRouter shows each of Backlot's Services to one cloud. It never writes to a Service.
type serviceRouter struct{ *Reconciler }

func (r *serviceRouter) setup(mgr ctrl.Manager) error {
	allServices := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []ctrl.Request {
		return index.Requests(ctx, r.Client, &corev1.ServiceList{})
	})
	// The service controller would otherwise learn only at its next retry that a balancer has come up.
	nudge := handler.Funcs{UpdateFunc: func(_ context.Context, e event.UpdateEvent, _ enqueue.Queue) {
		old, next := e.ObjectOld.(*v1alpha1.FakeBalancer), e.ObjectNew.(*v1alpha1.FakeBalancer)
		if meta.IsStatusConditionFalse(old.Status.Conditions, v1alpha1.ConditionReady) && meta.IsStatusConditionTrue(next.Status.Conditions, v1alpha1.ConditionReady) {
			r.Clouds.Nudge(next.Spec.Cloud, client.ObjectKey{Namespace: next.Namespace, Name: next.Spec.Service})
		}
	}}
	return ctrl.NewControllerManagedBy(mgr).Named("cloud-services").
		For(&corev1.Service{}).
		Owns(&v1alpha1.FakeBalancer{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&v1alpha1.FakeCloud{}, allServices, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&v1alpha1.FakeBalancer{}, nudge).
		WatchesRawSource(&r.services).
		WithOptions(enqueue.Workers(1)).
		Complete(r)
}

func (r *serviceRouter) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	service, err := index.Peek[corev1.Service](ctx, r.Client, req.NamespacedName)
	name := ""
	if service != nil {
		name, err = r.cloudOf(ctx, service)
	}
	if _, refused := errors.AsType[*outcome.NotReady](err); err != nil && !refused {
		return ctrl.Result{}, err
	}
	r.Clouds.ShowService(req.NamespacedName, service, name)
	return r.Warn(service, "ChooseCloud", err)
}

// cloudOf returns the cloud that is to see a Service, or "". A Service stays with its
// cloud until its balancer and its finalizer are gone, whatever else changes.
func (r *serviceRouter) cloudOf(ctx context.Context, service *corev1.Service) (string, error) {
	balancer, err := index.Peek[v1alpha1.FakeBalancer](ctx, r.Client, cloud.BalancerKey(service))
	if err != nil {
		return "", err
	}
	current := r.Clouds.Serving(service)
	if balancer != nil {
		current = balancer.Spec.Cloud
	}
	wanted := r.Clouds.Boundary.WantsBalancer(service)
	finalizing := servicehelpers.HasLBFinalizer(service)
	switch {
	case service.Spec.Type == corev1.ServiceTypeLoadBalancer && !wanted:
		// It has passed to another class by way of another type, unless a test's own controller made the balancer.
		if balancer != nil && balancer.Spec.NodeNames == nil {
			err = r.Client.Delete(ctx, balancer, client.Preconditions{UID: &balancer.UID})
		}
		return "", client.IgnoreNotFound(err)
	case current != "" && (wanted || finalizing || balancer != nil):
		if asked := service.Annotations[v1alpha1.AnnotationCloud]; asked != "" && asked != current {
			return current, outcome.Stalled("CloudFixed", "the balancer stays in cloud %s; to move it to %s, create the Service again", current, asked)
		}
		if home, err := lookup.FindCloud(ctx, r.Client, current); err == nil {
			return current, home.CheckBalances()
		}
		return current, nil
	case wanted, finalizing && r.Clouds.Boundary.Dedicated && service.Spec.LoadBalancerClass == nil:
		return r.choose(ctx, service)
	default:
		return "", nil
	}
}

// choose prefers the cloud that offers the address which the Service asks for.
func (r *serviceRouter) choose(ctx context.Context, service *corev1.Service) (string, error) {
	asked, _ := netip.ParseAddr(service.Spec.LoadBalancerIP)
	home, err := lookup.ChooseCloud(ctx, r.Client, service, lookup.Cloud.Balances, func(c lookup.Cloud) bool { return c.Offers(asked) })
	if err == nil {
		err = home.CheckBalances()
	}
	// A cloud that is being deleted still cleans up.
	if err == nil && !servicehelpers.HasLBFinalizer(service) {
		err = home.Open()
	}
	if err != nil {
		return "", err
	}
	return home.Name, nil
}
