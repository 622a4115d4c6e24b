// Package fakenodepool reconciles FakeNodePools. In a cloud a pool's members are
// FakeInstances; without one they are bare Nodes.
package fakenodepool

import (
	"cmp"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

// +kubebuilder:rbac:groups=backlot.test,resources=fakenodepools,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=backlot.test,resources=fakenodepools/status,verbs=update
// +kubebuilder:rbac:groups=backlot.test,resources=fakeinstances,verbs=create;patch;delete
// +kubebuilder:rbac:groups="",resources=pods/eviction,verbs=create

// Reconciler reconciles FakeNodePools.
type Reconciler struct {
	outcome.Reporter
	Kubelet *kubelet.Kubelet
	// Evictions is a client of the core group.
	Evictions rest.Interface
}

// SetupWithManager registers the reconciler.
func (r *Reconciler) SetupWithManager(mgr ctrl.Manager) error {
	poolOfMember := enqueue.Batched(20*time.Millisecond, func(ctx context.Context, member client.Object) []ctrl.Request {
		if instance, _ := index.Peek[v1alpha1.FakeInstance](ctx, r.Client, client.ObjectKeyFromObject(member)); instance != nil && ownership.PoolOf(member) == "" {
			member = instance
		}
		return enqueue.Named(ownership.PoolOf(member))
	})
	poolsOfCloud := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, cloud client.Object) []ctrl.Request {
		return index.Requests(ctx, r.Client, &v1alpha1.FakeNodePoolList{}, index.InCloud(cloud.GetName()))
	})
	if err := (&scaler{r}).setup(mgr); err != nil {
		return err
	}
	return ctrl.NewControllerManagedBy(mgr).
		For(&v1alpha1.FakeNodePool{}).
		Watches(&v1alpha1.FakeInstance{}, poolOfMember).
		Watches(&corev1.Node{}, poolOfMember).
		Watches(&v1alpha1.FakeCloud{}, poolsOfCloud, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WithOptions(enqueue.Workers(4)).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var pool v1alpha1.FakeNodePool
	if err := r.Client.Get(ctx, req.NamespacedName, &pool); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	before := pool.DeepCopy()
	return r.Report(ctx, before, &pool, r.sync(ctx, &pool))
}

func (r *Reconciler) sync(ctx context.Context, pool *v1alpha1.FakeNodePool) error {
	members, err := r.members(ctx, pool)
	if err != nil {
		return err
	}
	if pool.DeletionTimestamp != nil {
		return r.dissolve(ctx, pool, members)
	}
	if err := r.SetFinalizer(ctx, pool, true); err != nil {
		return err
	}
	count(pool, members)

	shape, err := r.resolveShape(ctx, pool)
	if err != nil {
		return err
	}
	replicas := int(*pool.Spec.Replicas)
	if pool.Spec.Autoscaling != nil {
		shape.sizes = autoscaledSizes(pool, shape.zones, members)
		replicas = shape.sizes.total()
	} else if err := r.forgetSizes(ctx, pool); err != nil {
		return err
	}
	plan := planChanges(replicas, shape, members)
	if err := r.makeRoom(ctx, pool, replicas, &plan); err != nil {
		return err
	}
	if err := r.addMembers(ctx, pool, shape, plan.add); err != nil {
		return err
	}
	if err := r.takeBack(ctx, plan.keep); err != nil {
		return err
	}
	if err := r.redeclare(ctx, pool, plan.keep); err != nil {
		return err
	}
	if err := r.drainAndRemove(ctx, plan.remove); err != nil {
		return err
	}
	return cmp.Or(shape.closed, summarize(pool, replicas, plan))
}

// forgetSizes keeps an autoscaler that is switched on again from going back to what it once chose.
func (r *Reconciler) forgetSizes(ctx context.Context, pool *v1alpha1.FakeNodePool) error {
	if !metav1.HasAnnotation(pool.ObjectMeta, v1alpha1.AnnotationZoneSizes) {
		return nil
	}
	next := pool.DeepCopy()
	delete(next.Annotations, v1alpha1.AnnotationZoneSizes)
	return r.Client.Patch(ctx, next, client.MergeFromWithOptions(pool, client.MergeFromWithOptimisticLock{}))
}

// dissolve removes a deleted pool's members at once, as deleting a cloud's node group does.
func (r *Reconciler) dissolve(ctx context.Context, pool *v1alpha1.FakeNodePool, members []member) error {
	if len(members) == 0 {
		return r.SetFinalizer(ctx, pool, false)
	}
	if !controllerutil.ContainsFinalizer(pool, metav1.FinalizerOrphanDependents) {
		if err := inParallel(ctx, members, r.remove); err != nil {
			return err
		}
	}
	return outcome.Waiting(v1alpha1.ReasonDeleting, "%d nodes are left", len(members))
}
