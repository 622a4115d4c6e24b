package karmada

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/estimator"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

// appliedMessage marks the mirror's entries of a status, so that it knows them when their member is gone.
const appliedMessage = "Backlot runs these replicas"

// reconcileBinding runs a ResourceBinding's replicas by a FakeBinding of the same name.
func (m *Mirror) reconcileBinding(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	s, known := m.current()
	if !known {
		return ctrl.Result{}, nil
	}
	binding := blank(bindingKind, "")
	if s != nil {
		if err := s.Get(ctx, req.NamespacedName, binding); client.IgnoreNotFound(err) != nil {
			return ctrl.Result{}, err
		}
	}
	switch {
	case binding.GetUID() == "":
		return ctrl.Result{}, m.stopReplicas(ctx, req.NamespacedName)
	case binding.GetDeletionTimestamp() != nil:
		return ctrl.Result{}, nil
	}
	return m.Warn(binding, "RunReplicas", m.follow(ctx, s, binding))
}

func (m *Mirror) follow(ctx context.Context, s *session, binding *unstructured.Unstructured) error {
	spec, err := read[bindingSpec](binding, "spec")
	if err != nil {
		return outcome.Stalled(reasonInvalid, "its spec cannot be read: %v", err)
	}
	shares, err := m.ownShares(ctx, s, spec.Clusters)
	if err != nil {
		return err
	}
	runner := &v1alpha1.FakeBinding{ObjectMeta: metav1.ObjectMeta{Namespace: binding.GetNamespace(), Name: binding.GetName()}}
	if len(shares) == 0 {
		err = m.stopReplicas(ctx, client.ObjectKeyFromObject(runner))
	} else {
		_, err = controllerutil.CreateOrUpdate(ctx, m.Client, runner, func() error {
			wanted, own := spec.ReplicaRequirements, &runner.Spec
			own.Clusters, own.ReplicaResources, own.PriorityClassName = shares, wanted.ResourceRequest, wanted.PriorityClassName
			own.NodeSelector, own.NodeAffinity, own.Tolerations = wanted.NodeClaim.NodeSelector, wanted.NodeClaim.HardNodeAffinity, wanted.NodeClaim.Tolerations
			return claim(runner, "FakeBinding", binding, bindingKind)
		})
	}
	if err != nil {
		// One that the cache has yet to show brings another look.
		return client.IgnoreAlreadyExists(err)
	}
	return m.aggregate(ctx, binding, shares, runner.Status.Clusters)
}

// ownShares leaves out the clusters that are no FakeCluster, or whose Cluster is someone else's.
func (m *Mirror) ownShares(ctx context.Context, s *session, targets []target) (shares []v1alpha1.Assignment, err error) {
	for _, assigned := range targets {
		key, cluster := client.ObjectKey{Name: assigned.Name}, blank(clusterKind, "")
		member, err := index.Peek[v1alpha1.FakeCluster](ctx, m.Client, key)
		if err != nil {
			return nil, err
		}
		if err := s.Get(ctx, key, cluster, client.UnsafeDisableDeepCopy); client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if member != nil && (cluster.GetUID() == "" || madeFor(fakeClusterKind, cluster)) {
			shares = append(shares, v1alpha1.Assignment{Name: assigned.Name, Replicas: assigned.Replicas})
		}
	}
	return shares, nil
}

func (m *Mirror) stopReplicas(ctx context.Context, key client.ObjectKey) error {
	runner, err := index.Peek[v1alpha1.FakeBinding](ctx, m.Client, key)
	if runner == nil {
		return err
	}
	return m.discard(ctx, runner, bindingKind)
}

// aggregate writes the entries of the mirror's own members, and keeps those of others as they are.
func (m *Mirror) aggregate(ctx context.Context, binding *unstructured.Unstructured, shares []v1alpha1.Assignment, seen []v1alpha1.MemberStatus) error {
	before, _, _ := unstructured.NestedSlice(binding.Object, "status", "aggregatedStatus")
	assigned := map[string]int32{}
	for _, share := range shares {
		assigned[share.Name] = share.Replicas
	}
	entries := slices.DeleteFunc(slices.Clone(before), func(entry any) bool {
		fields, _ := entry.(map[string]any)
		name, _ := fields["clusterName"].(string)
		_, isOwn := assigned[name]
		return isOwn || fields["appliedMessage"] == appliedMessage
	})
	for _, status := range slices.SortedFunc(slices.Values(seen), func(a, b v1alpha1.MemberStatus) int { return cmp.Compare(a.Name, b.Name) }) {
		replicas, isOwn := assigned[status.Name]
		if !isOwn {
			continue
		}
		entry, err := runtime.DefaultUnstructuredConverter.ToUnstructured(statusOf(status, replicas))
		if err != nil {
			return err
		}
		entries = append(entries, entry)
	}
	if equality.Semantic.DeepEqual(before, entries) {
		return nil
	}
	if err := unstructured.SetNestedSlice(binding.Object, entries, "status", "aggregatedStatus"); err != nil {
		return err
	}
	return m.Client.Status().Update(ctx, binding)
}

func statusOf(seen v1alpha1.MemberStatus, assigned int32) *memberStatus {
	status := &memberStatus{ClusterName: seen.Name, Applied: true, AppliedMessage: appliedMessage, Health: "Unknown"}
	if ready := seen.ReadyReplicas; ready != nil {
		status.Health, status.Status = "Unhealthy", &workloadStatus{Replicas: seen.Replicas, ReadyReplicas: *ready, AvailableReplicas: *ready}
		if *ready >= assigned {
			status.Health = "Healthy"
		}
	}
	return status
}

// runFor returns the ResourceBinding that a FakeBinding runs for, or may stand in the way of.
func (m *Mirror) runFor(ctx context.Context, runner client.Object) []ctrl.Request {
	if s, _ := m.current(); s == nil && !madeFor(bindingKind, runner) {
		return nil
	}
	return namesake(ctx, runner)
}

// assignedTo returns the ResourceBindings that name a cluster.
func (m *Mirror) assignedTo(ctx context.Context, cluster client.Object) []ctrl.Request {
	if s, _ := m.current(); s != nil {
		return index.Requests(ctx, s, listOf(bindingKind), client.MatchingFields{byCluster: cluster.GetName()})
	}
	return nil
}

func (m *Mirror) bindingOf(ctx context.Context, workload estimator.Workload) (*v1alpha1.FakeBinding, error) {
	s, _ := m.current()
	if s == nil {
		return nil, nil
	}
	for _, binding := range index.Requests(ctx, s, listOf(bindingKind), client.MatchingFields{byWorkload: workload.String()}) {
		if runner, err := index.Peek[v1alpha1.FakeBinding](ctx, m.Client, binding.NamespacedName); err != nil || runner != nil && madeFor(bindingKind, runner) {
			return runner, err
		}
	}
	return nil, nil
}
