package kubelet

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	nodeutil "k8s.io/component-helpers/node/util"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/behavior"
)

func (r *podReconciler) setup(mgr ctrl.Manager) error {
	bound := func(pod client.Object, wasBound bool) bool {
		p := pod.(*corev1.Pod)
		if p.Spec.NodeName != "" && p.Status.StartTime == nil && !wasBound {
			r.hosts.arrive(p)
		}
		return p.Spec.NodeName != ""
	}
	onANode := predicate.Funcs{
		CreateFunc: func(e event.CreateEvent) bool { return bound(e.Object, false) },
		UpdateFunc: func(e event.UpdateEvent) bool {
			wasBound := e.ObjectOld.(*corev1.Pod).Spec.NodeName != ""
			return bound(e.ObjectNew, wasBound) || wasBound
		},
	}
	podsOfNode := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, node client.Object) []ctrl.Request {
		return index.Requests(ctx, r.Cache, &corev1.PodList{}, index.OnNode(node.GetName()))
	})
	podsOfBehavior := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) []ctrl.Request {
		selector, _ := behavior.Selector(object.(*v1alpha1.PodBehavior))
		return index.Requests(ctx, r.Cache, &corev1.PodList{}, client.InNamespace(object.GetNamespace()), client.MatchingLabelsSelector{Selector: selector})
	})
	return ctrl.NewControllerManagedBy(mgr).Named("kubelet-pod").
		For(&corev1.Pod{}, builder.WithPredicates(onANode)).
		Watches(&corev1.Node{}, podsOfNode, builder.WithPredicates(predicate.Funcs{UpdateFunc: r.bearsOnPods})).
		Watches(&v1alpha1.PodBehavior{}, podsOfBehavior, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WatchesRawSource(&r.podBell).
		WithOptions(enqueue.Workers(32)).
		Complete(r)
}

func (r *podReconciler) bearsOnPods(e event.UpdateEvent) bool {
	old, next := e.ObjectOld.(*corev1.Node), e.ObjectNew.(*corev1.Node)
	return old.UID != next.UID || r.Boundary.OwnsNode(old) != r.Boundary.OwnsNode(next) ||
		old.Status.NodeInfo.BootID != next.Status.NodeInfo.BootID ||
		old.Annotations[v1alpha1.AnnotationPodRange] != next.Annotations[v1alpha1.AnnotationPodRange] ||
		old.Annotations[v1alpha1.AnnotationStoppedAt] != next.Annotations[v1alpha1.AnnotationStoppedAt] ||
		readyStatus(old) != readyStatus(next) || len(r.Faults.All()) > 0 && !maps.Equal(old.Labels, next.Labels) ||
		!equality.Semantic.DeepEqual(old.Status.Addresses, next.Status.Addresses) ||
		!slices.Equal(old.Status.VolumesInUse, next.Status.VolumesInUse) || !slices.Equal(old.Status.VolumesAttached, next.Status.VolumesAttached)
}

func readyStatus(node *corev1.Node) corev1.ConditionStatus {
	_, ready := nodeutil.GetNodeCondition(&node.Status, corev1.NodeReady)
	return ptr.Deref(ready, corev1.NodeCondition{}).Status
}
