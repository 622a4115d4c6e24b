// Package fakecloud reconciles FakeClouds: it runs each one's controllers,
// shows them the Nodes and Services that are theirs, and keeps the clouds' classes.
package fakecloud

import (
	"cmp"
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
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
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

// +kubebuilder:rbac:groups=backlot.test,resources=fakeclouds,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=backlot.test,resources=fakeclouds/status,verbs=update

// countDelay gathers the comings and goings of instances, balancers and disks into one write.
const countDelay = 250 * time.Millisecond

// Reconciler reconciles FakeClouds.
type Reconciler struct {
	outcome.Reporter
	Clouds *cloud.Clouds

	lifetime context.Context
	services enqueue.Bell
}

// SetupWithManager registers the reconciler. The clouds' controllers end with ctx.
func (r *Reconciler) SetupWithManager(ctx context.Context, mgr ctrl.Manager) error {
	r.lifetime = ctx
	specChanged := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	allClouds := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []ctrl.Request {
		return index.Requests(ctx, r.Client, &v1alpha1.FakeCloudList{})
	})
	return errors.Join(
		ctrl.NewControllerManagedBy(mgr).
			For(&v1alpha1.FakeCloud{}, specChanged).
			Watches(&v1alpha1.FakeCloud{}, enqueue.Batched(countDelay, func(_ context.Context, o client.Object) []ctrl.Request {
				return enqueue.Named(o.GetName())
			})).
			Watches(&v1alpha1.FakeCloud{}, allClouds, specChanged).
			Watches(&v1alpha1.FakeInstance{}, enqueue.Batched(countDelay, func(_ context.Context, o client.Object) []ctrl.Request {
				return enqueue.Named(o.(*v1alpha1.FakeInstance).Spec.Cloud)
			}), specChanged).
			Watches(&v1alpha1.FakeBalancer{}, enqueue.Batched(countDelay, func(_ context.Context, o client.Object) []ctrl.Request {
				return enqueue.Named(o.(*v1alpha1.FakeBalancer).Spec.Cloud)
			}), specChanged).
			Watches(&corev1.PersistentVolume{}, enqueue.Batched(countDelay, func(_ context.Context, o client.Object) []ctrl.Request {
				disk, _ := ownership.DiskOf(o.(*corev1.PersistentVolume))
				return enqueue.Named(disk.Cloud)
			})).
			WithOptions(enqueue.Workers(1)).
			Complete(r),
		(&nodeRouter{r}).setup(mgr),
		(&serviceRouter{r}).setup(mgr),
		(&classKeeper{r}).setup(mgr),
	)
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var fake v1alpha1.FakeCloud
	if err := r.Client.Get(ctx, req.NamespacedName, &fake); err != nil {
		if apierrors.IsNotFound(err) {
			r.Clouds.Stop(req.Name)
		}
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	before := fake.DeepCopy()
	return r.Report(ctx, before, &fake, r.sync(ctx, &fake))
}

func (r *Reconciler) sync(ctx context.Context, fake *v1alpha1.FakeCloud) error {
	deleting := fake.DeletionTimestamp != nil
	if !deleting {
		if err := r.SetFinalizer(ctx, fake, true); err != nil {
			return err
		}
	}
	if err := r.startControllers(ctx, fake); err != nil {
		return err
	}
	inCloud := index.InCloud(fake.Name)
	fake.Status.Instances = int32(len(index.Requests(ctx, r.Client, &v1alpha1.FakeInstanceList{}, inCloud)))
	fake.Status.Balancers = int32(len(index.Requests(ctx, r.Client, &v1alpha1.FakeBalancerList{}, inCloud)))
	fake.Status.Disks = int32(len(index.Requests(ctx, r.Client, &corev1.PersistentVolumeList{}, inCloud)))
	if deleting {
		return r.releaseWhenUnused(ctx, fake)
	}
	if err := r.reclaimExcess(ctx, fake); err != nil {
		return err
	}
	offer := lookup.Cloud{FakeCloud: fake, Catalog: cloud.CatalogOf(fake)}
	return cmp.Or(lookup.CheckAddressPools(ctx, r.Client, fake), offer.CheckLabels(), offer.CheckCapacity())
}

func (r *Reconciler) startControllers(ctx context.Context, fake *v1alpha1.FakeCloud) error {
	started, err := r.Clouds.Run(r.lifetime, fake)
	if started {
		r.services.Ring(0, index.Requests(ctx, r.Client, &corev1.ServiceList{})...)
	}
	return err
}

// releaseWhenUnused keeps a cloud until its controllers have nothing left to clean up.
func (r *Reconciler) releaseWhenUnused(ctx context.Context, fake *v1alpha1.FakeCloud) error {
	nodes := len(index.Requests(ctx, r.Client, &corev1.NodeList{}, index.InCloud(fake.Name)))
	services := r.Clouds.Services(fake.Name)
	if fake.Status.Instances > 0 || fake.Status.Balancers > 0 || fake.Status.Disks > 0 || nodes > 0 || services > 0 {
		return outcome.Stalled(v1alpha1.ReasonInUse, "deletion waits for %d instances, %d nodes, %d balancers, %d disks and %d Services to go",
			fake.Status.Instances, nodes, fake.Status.Balancers, fake.Status.Disks, services).Recheck(countDelay)
	}
	return r.SetFinalizer(ctx, fake, false)
}
