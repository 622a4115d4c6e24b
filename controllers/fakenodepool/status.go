package fakenodepool

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet"
)

func count(pool *v1alpha1.FakeNodePool, members []member) {
	pool.Status.Replicas, pool.Status.ReadyReplicas = int32(len(members)), 0
	for _, m := range members {
		if m.inService {
			pool.Status.ReadyReplicas++
		}
	}
}

// summarize returns nil only if the plan had nothing left to do.
func summarize(pool *v1alpha1.FakeNodePool, wanted int, plan plan) error {
	settled := 0
	var refusal *metav1.Condition
	for _, m := range plan.keep {
		if m.inService && kubelet.Declares(m.node, pool.Spec.NodeTemplate) {
			settled++
		} else if m.refusal != nil {
			refusal = cmp.Or(refusal, m.refusal)
		} else if m.instance != nil {
			if ready := m.instance.Status.ReadyAt(m.instance.Generation); ready != nil && ready.Reason == v1alpha1.ReasonRequestRefused {
				return outcome.Stalled(ready.Reason, "%s", ready.Message)
			}
		}
	}
	switch {
	case refusal != nil && len(plan.remove) == 0 && plan.outdated > 0:
		return outcome.Stalled(refusal.Reason, "%d nodes cannot be replaced; %s", plan.outdated, refusal.Message)
	case refusal != nil && len(plan.remove) == 0:
		return outcome.Stalled(refusal.Reason, "%d of %d nodes are ready; %s", settled, wanted, refusal.Message)
	case plan.outdated > 0:
		return outcome.Waiting(v1alpha1.ReasonScaling, "%d nodes are still to be replaced", plan.outdated)
	case len(plan.remove) > 0:
		return outcome.Waiting(v1alpha1.ReasonScaling, "removing %d nodes", len(plan.remove))
	case settled < wanted || wanted != int(*pool.Spec.Replicas):
		return outcome.Waiting(v1alpha1.ReasonScaling, "%d of %d nodes are ready", settled, wanted)
	default:
		return nil
	}
}
