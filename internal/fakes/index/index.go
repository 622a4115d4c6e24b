// Package index reads the shared cache cheaply. What it returns is the cache's
// own memory: copy it before changing it.
package index

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

const (
	byNode = "node"
	byPool = "pool"
	// byCloud is also a field that the API server can select instances and balancers by.
	byCloud   = "spec.cloud"
	byRoute   = "route"
	byService = "service"
	byVolume  = "volume"
	byWaiting = "waiting"
	byAddress = "address"
)

// OnNode selects the pods that are bound to a Node, or its attachments.
func OnNode(name string) client.ListOption { return client.MatchingFields{byNode: name} }

// InPool selects the Nodes or instances that a pool has made.
func InPool(name string) client.ListOption { return client.MatchingFields{byPool: name} }

// InCloud selects the Nodes, instances, pools, balancers or PersistentVolumes of a cloud.
func InCloud(name string) client.ListOption { return client.MatchingFields{byCloud: name} }

// AtAddress selects the Nodes that have this internal address first.
func AtAddress(address string) client.ListOption { return client.MatchingFields{byAddress: address} }

// RoutedTo selects the instances that have a route to this range.
func RoutedTo(destination string) client.ListOption {
	return client.MatchingFields{byRoute: destination}
}

// OfService selects the balancers of a Service.
func OfService(namespace, name string) client.ListOption {
	return client.MatchingFields{byService: namespace + "/" + name}
}

// OfVolume selects the attachments of a PersistentVolume.
func OfVolume(name string) client.ListOption { return client.MatchingFields{byVolume: name} }

// Waiting selects the pods that the scheduler has found no Node for, or the claims that have no volume.
func Waiting() client.ListOption { return client.MatchingFields{byWaiting: "true"} }

// Register adds the indexes to a cache.
func Register(ctx context.Context, cache client.FieldIndexer) error {
	return errors.Join(
		add(ctx, cache, byNode, func(p *corev1.Pod) string { return p.Spec.NodeName }),
		add(ctx, cache, byPool, func(n *corev1.Node) string { return ownership.PoolOf(n) }),
		add(ctx, cache, byPool, func(i *v1alpha1.FakeInstance) string { return ownership.PoolOf(i) }),
		add(ctx, cache, byCloud, ownership.CloudOf),
		add(ctx, cache, byAddress, func(n *corev1.Node) string {
			if i := slices.IndexFunc(n.Status.Addresses, func(a corev1.NodeAddress) bool { return a.Type == corev1.NodeInternalIP }); i >= 0 {
				return n.Status.Addresses[i].Address
			}
			return ""
		}),
		add(ctx, cache, byCloud, func(i *v1alpha1.FakeInstance) string { return i.Spec.Cloud }),
		add(ctx, cache, byCloud, func(p *v1alpha1.FakeNodePool) string { return p.Spec.Cloud }),
		add(ctx, cache, byCloud, func(b *v1alpha1.FakeBalancer) string { return b.Spec.Cloud }),
		add(ctx, cache, byCloud, func(v *corev1.PersistentVolume) string {
			disk, _ := ownership.DiskOf(v)
			return disk.Cloud
		}),
		add(ctx, cache, byService, func(b *v1alpha1.FakeBalancer) string { return b.Namespace + "/" + b.Spec.Service }),
		add(ctx, cache, byNode, func(a *storagev1.VolumeAttachment) string { return a.Spec.NodeName }),
		add(ctx, cache, byVolume, func(a *storagev1.VolumeAttachment) string { return ptr.Deref(a.Spec.Source.PersistentVolumeName, "") }),
		add(ctx, cache, byWaiting, func(p *corev1.Pod) string { return flag(Unschedulable(p)) }),
		add(ctx, cache, byWaiting, func(c *corev1.PersistentVolumeClaim) string { return flag(c.Spec.VolumeName == "") }),
		cache.IndexField(ctx, &v1alpha1.FakeInstance{}, byRoute, func(o client.Object) (destinations []string) {
			for _, route := range o.(*v1alpha1.FakeInstance).Status.Routes {
				destinations = append(destinations, string(route.Destination))
			}
			return destinations
		}),
	)
}

func flag(set bool) string {
	if set {
		return "true"
	}
	return ""
}

// Unschedulable reports whether the scheduler has tried a pod and found no Node for it.
func Unschedulable(pod *corev1.Pod) bool {
	return pod.Spec.NodeName == "" && pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable
	})
}

func add[T any, P Object[T]](ctx context.Context, cache client.FieldIndexer, name string, key func(P) string) error {
	return cache.IndexField(ctx, P(new(T)), name, func(o client.Object) []string {
		if value := key(o.(P)); value != "" {
			return []string{value}
		}
		return nil
	})
}
