package member

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// NodeChanges passes the events of a Node that can change a member's summary or room.
var NodeChanges = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	old, node := e.ObjectOld.(*corev1.Node), e.ObjectNew.(*corev1.Node)
	return nodeReady(old) != nodeReady(node) || !maps.Equal(old.Labels, node.Labels) ||
		!equality.Semantic.DeepEqual(old.Spec, node.Spec) || !equality.Semantic.DeepEqual(old.Status.Allocatable, node.Status.Allocatable)
}}

// PodChanges passes those of a pod. A resize changes its generation.
var PodChanges = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	old, pod := e.ObjectOld.(*corev1.Pod), e.ObjectNew.(*corev1.Pod)
	return old.Spec.NodeName != pod.Spec.NodeName || Finished(old) != Finished(pod) || old.Generation != pod.Generation || old.UID != pod.UID
}}

// ClusterChanges passes the events of a FakeCluster that are more than a new summary.
var ClusterChanges = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	old, cluster := e.ObjectOld.(*v1alpha1.FakeCluster), e.ObjectNew.(*v1alpha1.FakeCluster)
	return old.Generation != cluster.Generation || old.UID != cluster.UID || !slices.Equal(old.Status.NodePools, cluster.Status.NodePools)
}}
