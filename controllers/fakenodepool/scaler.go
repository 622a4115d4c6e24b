package fakenodepool

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
)

// +kubebuilder:rbac:groups=apps,resources=daemonsets,verbs=list

// scanDelay gathers a burst of pods into one decision.
const scanDelay = 250 * time.Millisecond

// scaler sets the replicas of the pools that follow demand. It decides for all of them at once, so that a pod grows only one.
type scaler struct{ *Reconciler }

func (r *scaler) setup(mgr ctrl.Manager) error {
	// The check is made for every pod's events, so it must cost nothing in a cluster that has no such pool.
	var wanted atomic.Bool
	scan := enqueue.Batched(scanDelay, func(_ context.Context, object client.Object) []ctrl.Request {
		if pool, ok := object.(*v1alpha1.FakeNodePool); ok && pool.Spec.Autoscaling != nil {
			wanted.Store(true)
		}
		if !wanted.Load() {
			return nil
		}
		return enqueue.Named("all")
	})
	podMoved := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		old, next := e.ObjectOld.(*corev1.Pod), e.ObjectNew.(*corev1.Pod)
		return next.Spec.NodeName == "" || old.Spec.NodeName == "" || lifecycle.Terminal(old.Status.Phase) != lifecycle.Terminal(next.Status.Phase)
	}}
	return ctrl.NewControllerManagedBy(mgr).Named("pool-autoscaler").
		Watches(&v1alpha1.FakeNodePool{}, scan).
		Watches(&v1alpha1.FakeCloud{}, scan).
		Watches(&v1alpha1.FakeInstance{}, scan).
		Watches(&corev1.Node{}, scan).
		Watches(&corev1.PersistentVolumeClaim{}, scan).
		Watches(&corev1.Pod{}, scan, builder.WithPredicates(podMoved)).
		WithOptions(enqueue.Workers(1)).
		Complete(r)
}

func (r *scaler) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	pools, err := r.survey(ctx)
	if len(pools) == 0 {
		return ctrl.Result{}, err
	}
	busy, err := r.pack(ctx, pools)
	if err != nil {
		return ctrl.Result{}, err
	}
	var result ctrl.Result
	for _, pool := range pools {
		pool.settleRefused()
		recheck := pool.shrink(r.Kubelet.Clock.Now(), r.Kubelet.Speed, busy)
		if recheck > 0 && (result.RequeueAfter == 0 || recheck < result.RequeueAfter) {
			result.RequeueAfter = recheck
		}
		err = cmp.Or(err, r.markEmpty(ctx, pool, busy), r.resize(ctx, pool))
	}
	// What has changed under these writes brings another scan.
	if err != nil && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
		return ctrl.Result{}, err
	}
	return result, nil
}

// markEmpty keeps on each Node the time since which it has had no work.
func (r *scaler) markEmpty(ctx context.Context, pool *scaledPool, busy sets.Set[string]) error {
	stale := slices.DeleteFunc(slices.Clone(pool.members), func(m member) bool { return m.node == nil || m.emptySince.IsZero() == busy.Has(m.node.Name) })
	return inParallel(ctx, stale, func(ctx context.Context, m member) error {
		node := m.node.DeepCopy()
		if delete(node.Annotations, v1alpha1.AnnotationEmptySince); !busy.Has(node.Name) {
			metav1.SetMetaDataAnnotation(&node.ObjectMeta, v1alpha1.AnnotationEmptySince, r.Kubelet.Clock.Now().UTC().Format(time.RFC3339Nano))
		}
		return r.Client.Update(ctx, node)
	})
}

// resize stores the total and each zone's share in one write, so that the pool never sees one without the other.
func (r *scaler) resize(ctx context.Context, pool *scaledPool) error {
	sizes, total := zoneSizes{}, int32(pool.size())
	for _, zone := range pool.zones {
		sizes[zone.name] = zone.Size
	}
	record, err := json.Marshal(sizes)
	if err != nil || total == *pool.Spec.Replicas && pool.Annotations[v1alpha1.AnnotationZoneSizes] == string(record) {
		return err
	}
	resized := pool.DeepCopy()
	resized.Spec.Replicas = &total
	metav1.SetMetaDataAnnotation(&resized.ObjectMeta, v1alpha1.AnnotationZoneSizes, string(record))
	if err := r.Client.Patch(ctx, resized, client.MergeFromWithOptions(pool.FakeNodePool, client.MergeFromWithOptimisticLock{})); err != nil {
		return err
	}
	if total != *pool.Spec.Replicas {
		r.Events.Eventf(resized, nil, corev1.EventTypeNormal, "Autoscaled", "Autoscale", "from %d to %d nodes", *pool.Spec.Replicas, total)
	}
	return nil
}
