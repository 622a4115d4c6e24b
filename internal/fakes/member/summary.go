package member

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

// Summarize brings the counts of Nodes and resources in a member's status up to date.
func Summarize(ctx context.Context, cache client.Reader, cluster *v1alpha1.FakeCluster) error {
	var nodes, ready int32
	summary := v1alpha1.ResourceSummary{Allocatable: corev1.ResourceList{}, Allocated: corev1.ResourceList{}, Allocating: corev1.ResourceList{}}
	err := eachNode(ctx, cache, cluster, func(node *corev1.Node, pods []*corev1.Pod) {
		nodes++
		if nodeReady(node) {
			ready++
		}
		add(summary.Allocatable, node.Status.Allocatable)
		addPods(summary.Allocated, pods)
	})
	if err != nil {
		return err
	}
	unbound, err := index.List[corev1.Pod](ctx, cache, &corev1.PodList{}, client.MatchingFields{byUnbound: cluster.Name})
	if err != nil {
		return err
	}
	addPods(summary.Allocating, unbound)
	cluster.Status.Nodes, cluster.Status.ReadyNodes, cluster.Status.ResourceSummary = nodes, ready, summary
	return nil
}

func nodeReady(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

func addPods(sum corev1.ResourceList, pods []*corev1.Pod) {
	for _, pod := range pods {
		requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
		requests[corev1.ResourcePods] = *resource.NewQuantity(1, resource.DecimalSI)
		add(sum, requests)
	}
}

func add(sum, more corev1.ResourceList) {
	for name, quantity := range more {
		total := sum[name]
		total.Add(quantity)
		sum[name] = total
	}
}
