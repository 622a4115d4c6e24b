// Package behavior reads what users declare of containers, in annotations and PodBehaviors.
package behavior

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// Ranking holds the behaviours of one namespace, the one that outranks the others first.
type Ranking []v1alpha1.PodBehavior

// InNamespace reads a namespace's behaviours from the cache. They must not be changed.
func InNamespace(ctx context.Context, cache client.Reader, namespace string) (Ranking, error) {
	var list v1alpha1.PodBehaviorList
	err := cache.List(ctx, &list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)
	slices.SortFunc(list.Items, func(a, b v1alpha1.PodBehavior) int {
		return cmp.Or(cmp.Compare(b.Spec.Priority, a.Spec.Priority), cmp.Compare(a.Name, b.Name))
	})
	return list.Items, err
}

// Governing returns the behaviour that governs a pod, or nil.
func (r Ranking) Governing(pod *corev1.Pod) *v1alpha1.PodBehavior {
	for i := range r {
		if selector, _ := Selector(&r[i]); selector.Matches(labels.Set(pod.Labels)) {
			return &r[i]
		}
	}
	return nil
}

// Of returns what is declared of a pod.
func Of(ctx context.Context, cache client.Reader, pod *corev1.Pod) (Pod, error) {
	ranking, err := InNamespace(ctx, cache, pod.Namespace)
	return Pod{Pod: pod, Behavior: ranking.Governing(pod)}, err
}

// selectors saves compiling each selector again for every step of every pod.
var selectors = lru.New(4096)

// Selector returns a behaviour's selector. One that is not valid selects nothing.
func Selector(behavior *v1alpha1.PodBehavior) (labels.Selector, error) {
	key := struct {
		uid        types.UID
		generation int64
	}{behavior.UID, behavior.Generation}
	if selector, ok := selectors.Get(key); ok {
		return selector.(labels.Selector), nil
	}
	selector, err := metav1.LabelSelectorAsSelector(&behavior.Spec.Selector)
	if err != nil {
		return labels.Nothing(), err
	}
	selectors.Add(key, selector)
	return selector, nil
}
