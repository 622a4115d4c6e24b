package fakenodepool

import (
	"cmp"
	"context"
	"math"
	"strconv"
	"strings"
	"time"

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
	// refusal is why the cloud has not launched the machine, if it will not.
	refusal *metav1.Condition
	// emptySince is zero unless the autoscaler has seen the Node without work.
	emptySince time.Time
}

// worth ranks a member for staying in a pool that shrinks.
type worth int

const (
	worthNone worth = iota
	worthRefused
	worthIdle
	worthStarting
	worthServing
)

// worth counts a Node that someone has cordoned as idle, so that an outside autoscaler can choose which goes.
func (m member) worth() worth {
	switch {
	case m.draining:
		return worthNone
	case m.refusal != nil:
		return worthRefused
	case !m.emptySince.IsZero() || m.node != nil && m.node.Spec.Unschedulable:
		return worthIdle
	case !m.inService:
		return worthStarting
	default:
		return worthServing
	}
}

// byWorth puts first the members that are the last to go.
func byWorth(a, b member) int {
	return cmp.Or(cmp.Compare(b.worth(), a.worth()), cmp.Compare(b.idleRank(), a.idleRank()), cmp.Compare(a.number, b.number))
}

// idleRank is lowest for the Node that has been empty the longest.
func (m member) idleRank() int64 {
	if m.emptySince.IsZero() {
		return math.MaxInt64
	}
	return m.emptySince.UnixNano()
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
	if m.node != nil && metav1.HasAnnotation(m.node.ObjectMeta, v1alpha1.AnnotationEmptySince) {
		m.emptySince, _ = time.Parse(time.RFC3339Nano, m.node.Annotations[v1alpha1.AnnotationEmptySince])
	}
	if m.instance == nil {
		return m
	}
	if ready := m.instance.Status.ReadyAt(m.instance.Generation); ready != nil {
		switch ready.Reason {
		case v1alpha1.ReasonNodeDeleted, v1alpha1.ReasonNodeNameTaken:
			m.lost = true
		case v1alpha1.ReasonQuotaExceeded, v1alpha1.ReasonNoCapacity, v1alpha1.ReasonCloudCallFailed:
			m.refusal = ready
		}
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
