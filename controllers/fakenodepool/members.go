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
	// leaving members are being drained, or have lost their Node for good.
	leaving bool
}

// object returns what the pool made.
func (m member) object() client.Object {
	if m.instance != nil {
		return m.instance
	}
	return m.node
}

func (r *Reconciler) members(ctx context.Context, pool *v1alpha1.FakeNodePool) ([]member, error) {
	var instances v1alpha1.FakeInstanceList
	var nodes corev1.NodeList
	for _, list := range []client.ObjectList{&instances, &nodes} {
		if err := r.Client.List(ctx, list, index.InPool(pool.Name), client.UnsafeDisableDeepCopy); err != nil {
			return nil, err
		}
	}
	var members []member
	byProviderID := make(map[string]*corev1.Node, len(instances.Items))
	for i := range nodes.Items {
		node := &nodes.Items[i]
		if !metav1.IsControlledBy(node, pool) {
			byProviderID[node.Spec.ProviderID] = node
		} else if ownership.Registered(node) {
			members = append(members, describe(member{node: node, zone: node.Labels[corev1.LabelTopologyZone]}))
		}
	}
	for i := range instances.Items {
		if instance := &instances.Items[i]; metav1.IsControlledBy(instance, pool) {
			m := member{instance: instance, zone: instance.Spec.Zone}
			if id := instance.Status.ProviderID; id != "" {
				m.node = byProviderID[id]
			}
			members = append(members, describe(m))
		}
	}
	return members, nil
}

func describe(m member) member {
	object := m.object()
	m.number, _ = strconv.Atoi(object.GetName()[strings.LastIndex(object.GetName(), "-")+1:])
	m.shape = object.GetAnnotations()[v1alpha1.AnnotationShape]
	m.inService = m.node != nil && lookup.NodeInService(m.node)
	m.leaving = object.GetDeletionTimestamp() != nil || m.node != nil && m.node.Annotations[v1alpha1.AnnotationDrainingSince] != ""
	if m.instance != nil {
		ready := m.instance.Status.ReadyAt(m.instance.Generation)
		m.leaving = m.leaving || ready != nil && (ready.Reason == v1alpha1.ReasonNodeDeleted || ready.Reason == v1alpha1.ReasonNodeNameTaken)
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
