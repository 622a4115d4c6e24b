package fakenodepool

import (
	"context"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

// member is one machine of a pool. Its objects are the cache's own.
type member struct {
	// instance is nil without a cloud, and node is nil until the instance registers.
	instance *v1alpha1.FakeInstance
	node     *corev1.Node

	number    int
	zone      string
	shape     string
	inService bool
	// draining members can still be taken back. lost ones are deleted, or have no Node for good.
	draining, lost bool
}

// object returns what the pool made.
func (m member) object() client.Object {
	if m.instance != nil {
		return m.instance
	}
	return m.node
}

func (r *Reconciler) members(ctx context.Context, pool *v1alpha1.FakeNodePool) ([]member, error) {
	instances, err := index.List[v1alpha1.FakeInstance](ctx, r.Client, &v1alpha1.FakeInstanceList{}, index.InPool(pool.Name))
	if err != nil {
		return nil, err
	}
	nodes, err := index.List[corev1.Node](ctx, r.Client, &corev1.NodeList{}, index.InPool(pool.Name))
	if err != nil {
		return nil, err
	}
	var members []member
	for _, node := range nodes {
		if metav1.IsControlledBy(node, pool) && ownership.Registered(node) {
			members = append(members, describe(member{node: node, zone: node.Labels[corev1.LabelTopologyZone]}))
		}
	}
	for _, instance := range instances {
		if !metav1.IsControlledBy(instance, pool) {
			continue
		}
		node, err := index.Peek[corev1.Node](ctx, r.Client, client.ObjectKey{Name: instance.Name})
		if err != nil {
			return nil, err
		}
		if node != nil && node.Spec.ProviderID != ownership.ProviderID(instance) {
			node = nil
		}
		members = append(members, describe(member{instance: instance, node: node, zone: instance.Spec.Zone}))
	}
	return members, nil
}

func describe(m member) member {
	object := m.object()
	m.number, _ = strconv.Atoi(object.GetName()[strings.LastIndex(object.GetName(), "-")+1:])
	m.shape = object.GetAnnotations()[v1alpha1.AnnotationShape]
	m.draining = m.node != nil && m.node.Annotations[v1alpha1.AnnotationDrainingSince] != ""
	m.inService = m.node != nil && lookup.NodeInService(m.node) && !m.draining
	m.lost = object.GetDeletionTimestamp() != nil
	if m.instance != nil {
		ready := m.instance.Status.ReadyAt(m.instance.Generation)
		m.lost = m.lost || ready != nil && (ready.Reason == v1alpha1.ReasonNodeDeleted || ready.Reason == v1alpha1.ReasonNodeNameTaken)
	}
	return m
}

// inParallel calls do for each item and returns the first error.
func inParallel[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	var group errgroup.Group
	group.SetLimit(16)
	for _, item := range items {
		group.Go(func() error { return do(ctx, item) })
	}
	return group.Wait()
}
