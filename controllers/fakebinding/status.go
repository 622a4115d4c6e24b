package fakebinding

import (
	"errors"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
)

// addUp derives the totals. Since the unplaced are what the shares lack of the spec's total, none can be lost.
func addUp(binding *v1alpha1.FakeBinding) {
	status := &binding.Status
	status.Replicas, status.ReadyReplicas, status.UnplacedReplicas = 0, 0, 0
	for _, s := range status.Clusters {
		status.Replicas += s.Replicas
		status.ReadyReplicas += ptr.Deref(s.ReadyReplicas, 0)
	}
	for _, declared := range binding.Spec.Clusters {
		status.UnplacedReplicas += declared.Replicas
	}
	status.UnplacedReplicas -= status.Replicas
}

// verdict names the gravest reason for which a binding is not Ready, or returns nil.
func verdict(binding *v1alpha1.FakeBinding, shares []*share, surplus int, podsErr error) error {
	if failure, ok := errors.AsType[*podError](podsErr); ok {
		return outcome.Stalled(failure.reason, "%v", failure)
	}
	short := slices.DeleteFunc(slices.Clone(shares), func(s *share) bool { return ptr.Deref(s.ReadyReplicas, 0) >= s.Replicas })
	for _, s := range short {
		switch {
		case s.MissingSince != nil:
			return outcome.Stalled(v1alpha1.ReasonClusterNotFound, "there is no FakeCluster %s to run %d replicas", s.Name, s.Replicas)
		case s.unreachable():
			return outcome.Stalled(v1alpha1.ReasonClusterUnreachable, "member %s is unreachable, and keeps its %d replicas", s.Name, s.Replicas)
		}
	}
	for _, s := range short {
		switch {
		case s.UnschedulableReplicas > 0:
			return outcome.Waiting(v1alpha1.ReasonUnschedulable, "member %s cannot schedule %d of its %d replicas", s.Name, s.UnschedulableReplicas, s.Replicas)
		case s.ReadyReplicas == nil:
			return outcome.Waiting(v1alpha1.ReasonStatusLost, "member %s reports no status", s.Name)
		}
	}
	switch {
	case awaitsRoom(binding):
		return outcome.Waiting(v1alpha1.ReasonNoRoom, "%d replicas wait for a member that has room", binding.Status.UnplacedReplicas)
	case len(short) > 0:
		return outcome.Waiting(v1alpha1.ReasonScaling, "member %s has %d of its %d replicas ready", short[0].Name, *short[0].ReadyReplicas, short[0].Replicas)
	case surplus > 0:
		return outcome.Waiting(v1alpha1.ReasonScaling, "removing %d pods", surplus)
	default:
		return nil
	}
}

func awaitsRoom(binding *v1alpha1.FakeBinding) bool {
	return binding.Reschedules() && binding.Status.UnplacedReplicas > 0 && binding.DeletionTimestamp == nil
}
