package fakecloud

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	servicehelpers "k8s.io/cloud-provider/service/helpers"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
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
	return ctrl.NewControllerManagedBy(mgr).Named("cloud-services").
		For(&corev1.Service{}).
		Owns(&v1alpha1.FakeBalancer{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&v1alpha1.FakeCloud{}, allServices, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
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
	if refusal, ok := errors.AsType[*outcome.NotReady](err); ok {
		r.Events.Eventf(service, nil, corev1.EventTypeWarning, refusal.Reason, "ChooseCloud", "%s", refusal.Message)
	} else if err != nil {
		return ctrl.Result{}, err
	}
	r.Clouds.ShowService(req.NamespacedName, service, name)
	return ctrl.Result{}, nil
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
	case current != "" && (wanted || finalizing || balancer != nil):
		if asked := service.Annotations[v1alpha1.AnnotationCloud]; asked != "" && asked != current {
			return current, outcome.Stalled("CloudFixed", "the balancer stays in cloud %s; to move it to %s, create the Service again", current, asked)
		}
		return current, nil
	case wanted, finalizing && r.Clouds.Boundary.Dedicated && service.Spec.LoadBalancerClass == nil:
		return r.choose(ctx, service)
	default:
		return "", nil
	}
}

// choose takes the first of: the cloud that the Service names, the one that offers
// the address that it asks for, the only one, and the one named default.
func (r *serviceRouter) choose(ctx context.Context, service *corev1.Service) (string, error) {
	if name := service.Annotations[v1alpha1.AnnotationCloud]; name != "" {
		if _, err := lookup.FindCloud(ctx, r.Client, name); err != nil {
			return "", err
		}
		return name, nil
	}
	var clouds v1alpha1.FakeCloudList
	if err := r.Client.List(ctx, &clouds, client.UnsafeDisableDeepCopy); err != nil {
		return "", err
	}
	asked, _ := netip.ParseAddr(service.Spec.LoadBalancerIP)
	var names, offering []string
	for i := range clouds.Items {
		candidate := &clouds.Items[i]
		// A cloud that is being deleted still cleans up.
		if candidate.DeletionTimestamp != nil && !servicehelpers.HasLBFinalizer(service) {
			continue
		}
		names = append(names, candidate.Name)
		if cloud.CatalogOf(candidate).Offers(asked) {
			offering = append(offering, candidate.Name)
		}
	}
	if len(offering) > 0 {
		names = offering
	}
	slices.Sort(names)
	switch {
	case len(names) == 0:
		return "", outcome.Stalled(v1alpha1.ReasonCloudNotFound, "there is no FakeCloud to make a balancer in")
	case len(names) == 1:
		return names[0], nil
	case slices.Contains(names, v1alpha1.DefaultName):
		return v1alpha1.DefaultName, nil
	default:
		return "", outcome.Stalled(v1alpha1.ReasonCloudAmbiguous, "there are %d clouds (%.500s); name one in the annotation %s",
			len(names), strings.Join(names, ", "), v1alpha1.AnnotationCloud)
	}
}
