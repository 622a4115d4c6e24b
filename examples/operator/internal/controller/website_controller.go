// Package controller gives each Website a Deployment and a Service, and reports on them.
package controller

import (
	"context"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	webv1 "github.com/backlot-testbed/backlot/examples/operator/api/v1"
)

const (
	// staleRetry gives the cache time to catch up.
	staleRetry = 100 * time.Millisecond
	// Each event during an outage doubles the backoff, which by default grows to a quarter of an hour.
	minBackoff, maxBackoff = 5 * time.Millisecond, 5 * time.Second
)

var errNameTaken = errors.New("the name is taken")

// WebsiteReconciler keeps nothing in memory, so it can be killed at any point.
type WebsiteReconciler struct {
	client.Client
}

// +kubebuilder:rbac:groups=web.example.com,resources=websites,verbs=get;list;watch
// +kubebuilder:rbac:groups=web.example.com,resources=websites/status;websites/finalizers,verbs=update
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;list;watch;create;update
// +kubebuilder:rbac:groups="",resources=services,verbs=get;list;watch;create;update

// SetupWithManager watches by name, not by owner, so that a Website also wakes when an object that had taken its name goes.
func (r *WebsiteReconciler) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).
		For(&webv1.Website{}).
		Watches(&appsv1.Deployment{}, &handler.EnqueueRequestForObject{}).
		Watches(&corev1.Service{}, &handler.EnqueueRequestForObject{}).
		WithOptions(controller.Options{RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](minBackoff, maxBackoff)}).
		Complete(r)
}

// Reconcile reads from a cache that may be stale. A write that rests on a stale read fails, and is tried again.
func (r *WebsiteReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	site := &webv1.Website{}
	if err := r.Get(ctx, request.NamespacedName, site); err != nil || site.DeletionTimestamp != nil {
		// The garbage collector removes what it owned.
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	err := r.serve(ctx, site)
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		return ctrl.Result{RequeueAfter: staleRetry}, nil
	}
	return ctrl.Result{}, err
}

func (r *WebsiteReconciler) serve(ctx context.Context, site *webv1.Website) error {
	deployment, service := &appsv1.Deployment{}, &corev1.Service{}
	err := r.ensure(ctx, site, "Deployment", deployment, func() { shapeDeployment(deployment, site) })
	if err == nil {
		err = r.ensure(ctx, site, "Service", service, func() { shapeService(service, site) })
	}
	switch {
	case errors.Is(err, errNameTaken):
		return r.report(ctx, site, "", notReady(webv1.ReasonNameTaken, err.Error()))
	case err != nil:
		return err
	}
	address := addressOf(service)
	return r.report(ctx, site, address, readiness(deployment, address))
}

// ensure gives the child the site's name, so that a create whose reply was lost cannot make a second one.
func (r *WebsiteReconciler) ensure(ctx context.Context, site *webv1.Website, kind string, child client.Object, shape func()) error {
	child.SetNamespace(site.Namespace)
	child.SetName(site.Name)
	_, err := ctrl.CreateOrUpdate(ctx, r.Client, child, func() error {
		if exists := child.GetUID() != ""; exists && !metav1.IsControlledBy(child, site) {
			return fmt.Errorf("%w by a %s that this Website does not own", errNameTaken, kind)
		}
		shape()
		return ctrl.SetControllerReference(site, child, r.Scheme())
	})
	return err
}

// report writes the status, if it has changed.
func (r *WebsiteReconciler) report(ctx context.Context, site *webv1.Website, address string, ready metav1.Condition) error {
	before := site.Status.DeepCopy()
	ready.Type, ready.ObservedGeneration = webv1.ConditionReady, site.Generation
	meta.SetStatusCondition(&site.Status.Conditions, ready)
	site.Status.Address, site.Status.ObservedGeneration = address, site.Generation
	if equality.Semantic.DeepEqual(before, &site.Status) {
		return nil
	}
	return r.Status().Update(ctx, site)
}
