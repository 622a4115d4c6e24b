package fakebalancer

import (
	"context"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

var backendChanged = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	old, next := e.ObjectOld.(*corev1.Node), e.ObjectNew.(*corev1.Node)
	return lookup.NodeHealthy(old) != lookup.NodeHealthy(next) || !maps.Equal(old.Labels, next.Labels)
}}

func (r *Reconciler) countBackends(ctx context.Context, balancer *v1alpha1.FakeBalancer) error {
	isBackend, err := r.backendsOf(balancer)
	if isBackend == nil {
		return err
	}
	var nodes corev1.NodeList
	if err := r.Client.List(ctx, &nodes, index.InCloud(balancer.Spec.Cloud), client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	status := &balancer.Status
	status.Backends, status.HealthyBackends = 0, 0
	for i := range nodes.Items {
		if node := &nodes.Items[i]; isBackend(node) {
			status.Backends++
			if lookup.NodeHealthy(node) {
				status.HealthyBackends++
			}
		}
	}
	return nil
}

// backendsOf returns the test for a balancer's backends, or nil while they are not known.
func (r *Reconciler) backendsOf(balancer *v1alpha1.FakeBalancer) (func(*corev1.Node) bool, error) {
	if owner := metav1.GetControllerOfNoCopy(balancer); owner != nil && owner.Kind == "Service" {
		names, ok := r.Hosts.Of(client.ObjectKeyFromObject(balancer))
		if !ok {
			return nil, nil
		}
		hosts := sets.New(names...)
		return func(node *corev1.Node) bool { return hosts.Has(node.Name) }, nil
	}
	if balancer.Spec.NodeSelector == nil {
		return func(*corev1.Node) bool { return true }, nil
	}
	selector, err := metav1.LabelSelectorAsSelector(balancer.Spec.NodeSelector)
	if err != nil {
		return nil, outcome.Stalled(v1alpha1.ReasonInvalidSelector, "nodeSelector: %v", err)
	}
	return func(node *corev1.Node) bool { return selector.Matches(labels.Set(node.Labels)) }, nil
}
