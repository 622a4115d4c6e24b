package fakebinding

import (
	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/member"
)

// noteRequests records what the newest unschedulable pod requests. Admission may have made that more
// than the spec says, and room that is judged by the spec would take the same replicas back for ever.
func noteRequests(binding *v1alpha1.FakeBinding, shares []*share) {
	var newest *corev1.Pod
	for _, s := range shares {
		for _, pod := range s.pods {
			if index.Unschedulable(pod) && (newest == nil || newest.CreationTimestamp.Before(&pod.CreationTimestamp)) {
				newest = pod
			}
		}
	}
	if newest != nil {
		binding.Status.ReplicaRequests = resourcehelper.PodRequests(newest, resourcehelper.PodResourcesOptions{})
	}
}

// admittedReplica returns what a binding's next pod will ask of a Node, as far as that is known.
func admittedReplica(binding *v1alpha1.FakeBinding) member.Replica {
	replica := member.ReplicaOf(binding)
	if len(binding.Status.ReplicaRequests) > 0 {
		replica.Requests = binding.Status.ReplicaRequests
	}
	return replica
}
