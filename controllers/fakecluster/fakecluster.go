// Package fakecluster reconciles FakeClusters: it settles which pools each has, and sums up their Nodes and pods.
package fakecluster

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/member"
)

// +kubebuilder:rbac:groups=backlot.test,resources=fakeclusters,verbs=get;list;watch
// +kubebuilder:rbac:groups=backlot.test,resources=fakeclusters/status,verbs=update

// Reconciler reconciles FakeClusters.
type Reconciler struct{ outcome.Reporter }

// SetupWithManager registers the reconciler.
func (r *Reconciler) SetupWithManager(mgr ctrl.Manager) error {
	ofPool := enqueue.Batched(20*time.Millisecond, func(ctx context.Context, pool client.Object) []ctrl.Request {
		return r.claimants(ctx, pool.GetName())
	})
	ofNode := enqueue.Batched(20*time.Millisecond, func(ctx context.Context, node client.Object) []ctrl.Request {
		return r.claimants(ctx, member.PoolOf(node.(*corev1.Node)))
	})
	ofPod := enqueue.Batched(250*time.Millisecond, func(ctx context.Context, pod client.Object) []ctrl.Request {
		if node, _ := index.Peek[corev1.Node](ctx, r.Client, client.ObjectKey{Name: pod.(*corev1.Pod).Spec.NodeName}); node != nil {
			return r.claimants(ctx, member.PoolOf(node))
		}
		return enqueue.Named(pod.GetLabels()[v1alpha1.LabelCluster])
	})
	rivals := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, cluster client.Object) (requests []ctrl.Request) {
		for _, pool := range cluster.(*v1alpha1.FakeCluster).Spec.NodePools {
			requests = append(requests, r.claimants(ctx, pool)...)
		}
		return requests
	})
	return ctrl.NewControllerManagedBy(mgr).
		For(&v1alpha1.FakeCluster{}).
		Watches(&v1alpha1.FakeCluster{}, rivals, builder.WithPredicates(member.ClusterChanges)).
		Watches(&v1alpha1.FakeNodePool{}, ofPool).
		Watches(&corev1.Node{}, ofNode, builder.WithPredicates(member.NodeChanges)).
		Watches(&corev1.Pod{}, ofPod, builder.WithPredicates(member.PodChanges)).
		WithOptions(enqueue.Workers(2)).
		Complete(enqueue.Rested(r))
}

func (r *Reconciler) claimants(ctx context.Context, pool string) []ctrl.Request {
	return index.Requests(ctx, r.Client, &v1alpha1.FakeClusterList{}, member.Claiming(pool))
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var cluster v1alpha1.FakeCluster
	if err := r.Client.Get(ctx, req.NamespacedName, &cluster); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	before := cluster.DeepCopy()
	return r.Report(ctx, before, &cluster, r.sync(ctx, &cluster))
}

func (r *Reconciler) sync(ctx context.Context, cluster *v1alpha1.FakeCluster) (err error) {
	if cluster.Status.NodePools, err = member.Pools(ctx, r.Client, cluster); err != nil {
		return err
	}
	if cluster.Spec.Unreachable {
		return outcome.Stalled(v1alpha1.ReasonUnreachable, "spec.unreachable is set; the counts are the last that were known")
	}
	if err := member.Summarize(ctx, r.Client, cluster); err != nil {
		return err
	}
	for _, pool := range cluster.Spec.NodePools {
		if err := r.checkPool(ctx, cluster, pool); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reconciler) checkPool(ctx context.Context, cluster *v1alpha1.FakeCluster, name string) error {
	holder, err := member.Holder(ctx, r.Client, name)
	if err != nil {
		return err
	}
	if holder != nil && holder.Name != cluster.Name {
		return outcome.Stalled(v1alpha1.ReasonPoolClaimed, "pool %s belongs to member %s", name, holder.Name)
	}
	pool, err := index.Peek[v1alpha1.FakeNodePool](ctx, r.Client, client.ObjectKey{Name: name})
	if err != nil {
		return err
	}
	if pool == nil {
		return outcome.Stalled(v1alpha1.ReasonPoolNotFound, "there is no FakeNodePool %s", name)
	}
	if ready := pool.Status.ReadyAt(pool.Generation); ready == nil || ready.Status != metav1.ConditionTrue {
		return outcome.Waiting(v1alpha1.ReasonPoolNotReady, "pool %s is not ready", name)
	}
	return nil
}
