// Package fakebinding reconciles FakeBindings. The status is the one record of where the replicas
// belong. A move is a single write of it, and pods follow only a status that the cache has shown,
// so neither a kill nor a stale read loses or repeats one.
package fakebinding

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/member"
	"github.com/backlot-testbed/backlot/internal/speed"
)

// +kubebuilder:rbac:groups=backlot.test,resources=fakebindings,verbs=get;list;watch
// +kubebuilder:rbac:groups=backlot.test,resources=fakebindings/status,verbs=update
// +kubebuilder:rbac:groups="",resources=pods,verbs=create;delete

// Reconciler reconciles FakeBindings.
type Reconciler struct {
	outcome.Reporter
	Speed speed.Factor
}

// SetupWithManager registers the reconciler, and the one that places freed replicas.
func (r *Reconciler) SetupWithManager(ctx context.Context, mgr ctrl.Manager) error {
	ofCluster := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, cluster client.Object) []ctrl.Request {
		requests := index.Requests(ctx, r.Client, &v1alpha1.FakeBindingList{}, member.In(cluster.GetName()))
		// A binding that dropped the member while it was unreachable still has pods there.
		pods, _ := index.List[corev1.Pod](ctx, r.Client, &corev1.PodList{}, member.In(cluster.GetName()))
		for _, pod := range pods {
			requests = append(requests, bindingOfPod(ctx, pod)...)
		}
		return requests
	})
	if err := (&placer{r.Reporter}).setup(ctx, mgr); err != nil {
		return err
	}
	return ctrl.NewControllerManagedBy(mgr).
		For(&v1alpha1.FakeBinding{}).
		Watches(&corev1.Pod{}, enqueue.BatchedBy(r.patience, bindingOfPod)).
		Watches(&v1alpha1.FakeCluster{}, ofCluster, builder.WithPredicates(member.ClusterChanges)).
		WithOptions(enqueue.Workers(8)).
		Complete(r)
}

// patience grows with a binding, since each reconcile looks at all of its pods.
func (r *Reconciler) patience(ctx context.Context, request ctrl.Request) time.Duration {
	delay := 50 * time.Millisecond
	if binding, _ := index.Peek[v1alpha1.FakeBinding](ctx, r.Client, request.NamespacedName); binding != nil {
		delay += time.Duration(binding.Status.Replicas) * 50 * time.Microsecond
	}
	return min(delay, 5*time.Second)
}

func bindingOfPod(_ context.Context, pod client.Object) []ctrl.Request {
	if owner := member.BindingOf(pod); owner != nil {
		return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: pod.GetNamespace(), Name: owner.Name}}}
	}
	return nil
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	binding := &v1alpha1.FakeBinding{}
	if err := r.Client.Get(ctx, req.NamespacedName, binding); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	before, now := binding.DeepCopy(), time.Now()
	if binding.DeletionTimestamp != nil {
		return r.Report(ctx, before, binding, outcome.Waiting(v1alpha1.ReasonDeleting, "the binding is being deleted"))
	}
	adopt(binding, now)
	shares, surplus, err := r.survey(ctx, binding, now)
	if err != nil {
		return ctrl.Result{}, err
	}
	podsErr := r.runPods(ctx, binding, shares, surplus)

	rounds := roundsOf(binding, r.Speed)
	// A new spec is reported on first, so that no move is stored beside the Ready condition of the old one.
	if binding.Status.ObservedGeneration != binding.Generation {
		binding.Status.ReplicaRequests = nil
	} else if moves := rounds.deschedule(shares, now); len(moves) > 0 {
		noteRequests(binding, shares)
		return afterCommit(commit(ctx, r.Reporter, binding, descheduling, moves))
	}
	addUp(binding)
	result, err := r.Report(ctx, before, binding, verdict(binding, shares, len(surplus), podsErr))
	if err = errors.Join(err, podsErr); err != nil {
		return ctrl.Result{}, err
	}
	if next, due := rounds.next(shares, now); due {
		result.RequeueAfter = max(time.Until(next), time.Millisecond)
	}
	return result, nil
}
