package lookup

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/evict"
)

// Evict asks for a pod to go, through a client of the core group. A refusal, such as a disruption budget's, is to be rechecked.
func Evict(ctx context.Context, core rest.Interface, pod *corev1.Pod) error {
	err := evict.Pod(ctx, core, pod)
	if err == nil {
		return nil
	}
	return outcome.Stalled(v1alpha1.ReasonDrainBlocked, "pod %s/%s cannot leave node %s: %v",
		pod.Namespace, pod.Name, pod.Spec.NodeName, err).Recheck(time.Second)
}
