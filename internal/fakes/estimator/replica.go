package estimator

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/backlot-testbed/backlot/internal/fakes/estimator/pb"
	"github.com/backlot-testbed/backlot/internal/fakes/member"
)

// requirements are those of a workload's replicas, or of a component's.
type requirements interface {
	GetNodeClaim() *pb.NodeClaim
	GetResourceRequest() map[string][]byte
	GetOldResourceRequest() map[string][]byte
}

// either takes one encoding, since Karmada 1.18 says everything in both.
func either[T []byte | [][]byte | map[string][]byte](current, old T) T {
	if len(current) > 0 {
		return current
	}
	return old
}

func replicaOf(wanted requirements) (member.Replica, error) {
	claim := wanted.GetNodeClaim()
	replica := member.Replica{Requests: corev1.ResourceList{}, NodeSelector: claim.GetNodeSelector()}
	for name, encoded := range either(wanted.GetResourceRequest(), wanted.GetOldResourceRequest()) {
		var amount resource.Quantity
		if err := amount.Unmarshal(encoded); err != nil {
			return replica, fmt.Errorf("the request for %s: %w", name, err)
		} else if amount.Sign() < 0 {
			return replica, fmt.Errorf("the request for %s is %s; it cannot be negative", name, &amount)
		}
		replica.Requests[corev1.ResourceName(name)] = amount
	}
	if encoded := either(claim.GetNodeAffinity(), claim.GetOldNodeAffinity()); len(encoded) > 0 {
		replica.NodeAffinity = &corev1.NodeSelector{}
		if err := replica.NodeAffinity.Unmarshal(encoded); err != nil {
			return replica, fmt.Errorf("the node affinity: %w", err)
		}
	}
	for _, encoded := range either(claim.GetTolerations(), claim.GetOldTolerations()) {
		var toleration corev1.Toleration
		if err := toleration.Unmarshal(encoded); err != nil {
			return replica, fmt.Errorf("a toleration: %w", err)
		}
		replica.Tolerations = append(replica.Tolerations, toleration)
	}
	return replica, nil
}

// part is one component of a workload.
type part struct {
	replica member.Replica
	count   int32
}

// partsOf leaves out the components that have no replicas.
func partsOf(components []*pb.Component) (parts []part, err error) {
	for _, component := range components {
		replica, err := replicaOf(component.GetReplicaRequirements())
		switch count := component.GetReplicas(); {
		case err != nil:
			return nil, fmt.Errorf("component %q: %w", component.GetName(), err)
		case count < 0:
			return nil, fmt.Errorf("component %q has %d replicas", component.GetName(), count)
		case count > 0:
			parts = append(parts, part{replica, count})
		}
	}
	return parts, nil
}
