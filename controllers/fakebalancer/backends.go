package fakebalancer

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

// +kubebuilder:rbac:groups=discovery.k8s.io,resources=endpointslices,verbs=list;watch

// countBackends leaves out the Nodes that are gone, as a cloud drops terminated machines from its balancers.
func (r *Reconciler) countBackends(ctx context.Context, balancer *v1alpha1.FakeBalancer) error {
	isBackend, err := r.backendsOf(balancer)
	if isBackend == nil {
		return err
	}
	known, err := r.census.of(ctx, balancer.Spec.Cloud)
	if err != nil {
		return err
	}
	local := balancer.Spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal
	var serving sets.Set[string]
	if local {
		if serving, err = r.nodesWithEndpoints(ctx, balancer); err != nil {
			return err
		}
	}
	var all, healthy int32
	for name, node := range known.nodes {
		if isBackend(name, node) {
			all++
			if node.healthy && (!local || serving.Has(name)) {
				healthy++
			}
		}
	}

	status := &balancer.Status
	status.Backends, status.HealthyBackends = nil, nil
	switch {
	case !known.crowded:
		status.Backends, status.HealthyBackends, status.Health = &all, &healthy, fmt.Sprintf("%d/%d", healthy, all)
	case local:
		status.HealthyBackends, status.Health = &healthy, fmt.Sprint(healthy)
	case healthy == 0:
		status.Health = "none"
	case healthy == all:
		status.Health = "all"
	default:
		status.Health = fmt.Sprintf("all but %d", all-healthy)
	}
	return nil
}

// backendsOf returns the test for a balancer's backends, or nil while they are not known.
func (r *Reconciler) backendsOf(balancer *v1alpha1.FakeBalancer) (func(string, backend) bool, error) {
	among := func(names sets.Set[string]) func(string, backend) bool {
		return func(name string, _ backend) bool { return names.Has(name) }
	}
	if balancer.Spec.NodeNames != nil {
		return among(sets.New(balancer.Spec.NodeNames...)), nil
	}
	if owner := metav1.GetControllerOfNoCopy(balancer); owner != nil && owner.Kind == "Service" {
		if hosts, ok := r.Hosts.Of(client.ObjectKeyFromObject(balancer)); ok {
			return among(hosts), nil
		}
		return nil, nil
	}
	selector, err := metav1.LabelSelectorAsSelector(cmp.Or(balancer.Spec.NodeSelector, &metav1.LabelSelector{}))
	if err != nil {
		return nil, outcome.Stalled(v1alpha1.ReasonInvalidSelector, "nodeSelector: %v", err)
	}
	return func(_ string, node backend) bool { return selector.Matches(node.labels) }, nil
}

// nodesWithEndpoints returns the Nodes that would pass the health check of a Service whose traffic stays local.
func (r *Reconciler) nodesWithEndpoints(ctx context.Context, balancer *v1alpha1.FakeBalancer) (sets.Set[string], error) {
	if err := r.watchEndpoints(); err != nil {
		return nil, err
	}
	found, err := index.List[discoveryv1.EndpointSlice](ctx, r.Client, &discoveryv1.EndpointSliceList{},
		client.InNamespace(balancer.Namespace), client.MatchingLabels{discoveryv1.LabelServiceName: balancer.Spec.Service})
	nodes := sets.New[string]()
	for _, slice := range found {
		for _, endpoint := range slice.Endpoints {
			if endpoint.NodeName != nil && ptr.Deref(endpoint.Conditions.Ready, true) {
				nodes.Insert(*endpoint.NodeName)
			}
		}
	}
	return nodes, err
}

func (r *Reconciler) balancersOfSlice(ctx context.Context, slice client.Object) []ctrl.Request {
	return index.Requests(ctx, r.Client, &v1alpha1.FakeBalancerList{}, index.OfService(slice.GetNamespace(), slice.GetLabels()[discoveryv1.LabelServiceName]))
}
