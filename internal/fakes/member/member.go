// Package member works out what the members of a fleet have: their pools, Nodes and replicas, and
// their room. It reads the shared cache, and the objects that it returns are the cache's own memory.
package member

import (
	"cmp"
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

const (
	byPool    = "member.pool"
	byCluster = "member.cluster"
	byUnbound = "member.unbound"
	byBinding = "member.binding"
)

// Claiming selects the FakeClusters that name a pool.
func Claiming(pool string) client.ListOption { return client.MatchingFields{byPool: pool} }

// In selects a member's replicas, or the bindings that have a share for it.
func In(cluster string) client.ListOption { return client.MatchingFields{byCluster: cluster} }

// Register adds this package's indexes to a cache.
func Register(ctx context.Context, cache client.FieldIndexer) error {
	replicas := func(field string, key func(*corev1.Pod, *metav1.OwnerReference) string) error {
		return cache.IndexField(ctx, &corev1.Pod{}, field, func(o client.Object) []string {
			if owner := BindingOf(o); owner != nil {
				return keys(key(o.(*corev1.Pod), owner))
			}
			return nil
		})
	}
	return errors.Join(
		cache.IndexField(ctx, &corev1.Node{}, byPool, func(o client.Object) []string { return keys(PoolOf(o.(*corev1.Node))) }),
		cache.IndexField(ctx, &v1alpha1.FakeCluster{}, byPool, func(o client.Object) []string { return o.(*v1alpha1.FakeCluster).Spec.NodePools }),
		cache.IndexField(ctx, &v1alpha1.FakeBinding{}, byCluster, func(o client.Object) (names []string) {
			binding := o.(*v1alpha1.FakeBinding)
			for _, share := range binding.Spec.Clusters {
				names = append(names, share.Name)
			}
			for _, share := range binding.Status.Clusters {
				names = append(names, share.Name)
			}
			return names
		}),
		replicas(byBinding, func(_ *corev1.Pod, owner *metav1.OwnerReference) string { return string(owner.UID) }),
		replicas(byCluster, func(pod *corev1.Pod, _ *metav1.OwnerReference) string { return pod.Labels[v1alpha1.LabelCluster] }),
		replicas(byUnbound, func(pod *corev1.Pod, _ *metav1.OwnerReference) string {
			if pod.Spec.NodeName != "" || !Live(pod) {
				return ""
			}
			return pod.Labels[v1alpha1.LabelCluster]
		}),
	)
}

func keys(key string) []string {
	if key == "" {
		return nil
	}
	return []string{key}
}

// PoolOf returns the pool of a fake Node, or "". It asks the label, since the scheduler does.
func PoolOf(node *corev1.Node) string {
	if !ownership.Registered(node) {
		return ""
	}
	return node.Labels[v1alpha1.LabelPool]
}

// Holder returns the member that has a pool, or nil: the one whose status says so, or else the oldest that names it.
func Holder(ctx context.Context, cache client.Reader, pool string) (*v1alpha1.FakeCluster, error) {
	claimants, err := index.List[v1alpha1.FakeCluster](ctx, cache, &v1alpha1.FakeClusterList{}, Claiming(pool))
	if len(claimants) == 0 {
		return nil, err
	}
	rank := func(cluster *v1alpha1.FakeCluster) int {
		if slices.Contains(cluster.Status.NodePools, pool) {
			return 0
		}
		return 1
	}
	return slices.MinFunc(claimants, func(a, b *v1alpha1.FakeCluster) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	}), nil
}

// Pools returns, in order, the pools that a member names and no other holds.
func Pools(ctx context.Context, cache client.Reader, cluster *v1alpha1.FakeCluster) (pools []string, err error) {
	for _, pool := range cluster.Spec.NodePools {
		holder, err := Holder(ctx, cache, pool)
		if err != nil {
			return nil, err
		}
		if holder == nil || holder.Name == cluster.Name {
			pools = append(pools, pool)
		}
	}
	slices.Sort(pools)
	return pools, nil
}
