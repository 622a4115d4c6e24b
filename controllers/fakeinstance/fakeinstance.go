// Package fakeinstance reconciles FakeInstances: it launches each in its cloud and
// has the kubelet register its Node.
package fakeinstance

import (
	"context"
	"errors"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/cloudcall"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet"
	"github.com/backlot-testbed/backlot/internal/quota"
)

// +kubebuilder:rbac:groups=backlot.test,resources=fakeinstances,verbs=get;list;watch;delete
// +kubebuilder:rbac:groups=backlot.test,resources=fakeinstances/status,verbs=update

// Reconciler reconciles FakeInstances.
type Reconciler struct {
	outcome.Reporter
	// Live reads past the cache.
	Live    client.Reader
	Kubelet *kubelet.Kubelet
	Usage   *cloud.Usage
	Calls   *cloudcall.Calls

	bell enqueue.Bell
	// placing keeps two machines from taking the last place in a group.
	placing sync.Mutex
}

// SetupWithManager registers the reconciler.
func (r *Reconciler) SetupWithManager(mgr ctrl.Manager) error {
	instancesOfCloud := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, cloud client.Object) []ctrl.Request {
		return index.Requests(ctx, r.Client, &v1alpha1.FakeInstanceList{}, index.InCloud(cloud.GetName()))
	})
	r.Kubelet.OnNodeFault(func(nodes []ctrl.Request) { r.bell.Ring(0, nodes...) })
	return ctrl.NewControllerManagedBy(mgr).
		For(&v1alpha1.FakeInstance{}).
		Watches(&corev1.Node{}, &handler.EnqueueRequestForObject{}).
		Watches(&v1alpha1.FakeCloud{}, instancesOfCloud, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WatchesRawSource(&r.bell).
		WithOptions(enqueue.Workers(16)).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler. A deleted instance needs nothing: its
// Node stops being ready, and the cloud's lifecycle controller removes it.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	ledger, err := r.Usage.Ledger(ctx)
	if err != nil {
		return ctrl.Result{}, err
	}
	var instance v1alpha1.FakeInstance
	if err := r.Client.Get(ctx, req.NamespacedName, &instance); err != nil || instance.DeletionTimestamp != nil {
		if apierrors.IsNotFound(err) {
			ledger.Release(cloud.HolderOf[v1alpha1.FakeInstance](req.NamespacedName))
			r.Calls.Forget(req.NamespacedName)
		}
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	before := instance.DeepCopy()
	return r.Report(ctx, before, &instance, r.sync(ctx, ledger, &instance))
}

func (r *Reconciler) sync(ctx context.Context, ledger *quota.Ledger, instance *v1alpha1.FakeInstance) error {
	home, err := lookup.FindCloud(ctx, r.Client, instance.Spec.Cloud)
	if err != nil {
		return err
	}
	if instance.Status.ProviderID != "" {
		ledger.Hold(cloud.InstanceHolding(instance))
	} else if err := r.launch(ctx, ledger, home, instance); err != nil {
		return err
	}
	err = r.run(ctx, home, instance)
	if waiting, ok := errors.AsType[*outcome.NotReady](err); instance.Spec.Reclaim && (ok || err == nil) {
		return r.reclaim(ctx, home, instance, waiting)
	}
	return err
}

func (r *Reconciler) run(ctx context.Context, home lookup.Cloud, instance *v1alpha1.FakeInstance) error {
	if err := r.power(ctx, home, instance); err != nil {
		return err
	}
	node, err := r.ensureNode(ctx, home, instance)
	if err != nil {
		return err
	}
	if err := r.Kubelet.Redeclare(ctx, node, instance.Spec.NodeTemplate); err != nil {
		return err
	}
	if !lookup.NodeInService(node) {
		return initializing()
	}
	return nil
}
