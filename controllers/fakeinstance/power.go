package fakeinstance

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
)

const defaultSpotNotice = 2 * time.Minute

// power moves a machine towards its power state. It returns nil only for one that is on
// record as running, since the cloud and the kubelet are asked about it once it has a Node.
func (r *Reconciler) power(ctx context.Context, home lookup.Cloud, instance *v1alpha1.FakeInstance) error {
	status, now := &instance.Status, r.Kubelet.Clock.Now()
	node, _ := r.ownNode(ctx, r.Client, instance)
	if instance.Spec.PowerState == v1alpha1.PowerStopped || node != nil && r.Kubelet.StoppedByFault(node) {
		status.State, status.UpAt, status.Registered = v1alpha1.MachineStopped, nil, false
		return outcome.Waiting(v1alpha1.ReasonStopped, "the machine is stopped")
	}
	if status.State == v1alpha1.MachineRunning {
		return nil
	}
	if status.UpAt == nil {
		status.UpAt = new(metav1.NewMicroTime(now.Add(r.Kubelet.Speed.Wall(home.Spec.Instances.BootTime.Or(0)))))
	}
	if left := status.UpAt.Sub(now); left > 0 {
		status.State = v1alpha1.MachineBooting
		return outcome.Waiting(v1alpha1.ReasonBooting, "the machine is booting").Recheck(left)
	}
	status.State, status.UpAt = v1alpha1.MachineRunning, nil
	return initializing()
}

func initializing() error {
	return outcome.Waiting(v1alpha1.ReasonInitializing, "the node is not ready, or has start-up taints")
}

// reclaim gives a spot machine its notice, and terminates it when that is over. waiting is what else it waits for, if anything.
func (r *Reconciler) reclaim(ctx context.Context, home lookup.Cloud, instance *v1alpha1.FakeInstance, waiting *outcome.NotReady) error {
	status, now := &instance.Status, r.Kubelet.Clock.Now()
	if status.ReclaimAt == nil {
		status.ReclaimAt = new(metav1.NewMicroTime(now.Add(r.Kubelet.Speed.Wall(home.Spec.Instances.SpotNotice.Or(defaultSpotNotice)))))
	}
	notice := outcome.Stalled(v1alpha1.ReasonReclaiming, "the cloud takes this spot machine back at %s", status.ReclaimAt.UTC().Format(time.RFC3339))
	left := status.ReclaimAt.Sub(now)
	if left <= 0 {
		return cmp.Or[error](client.IgnoreNotFound(r.Client.Delete(ctx, instance.DeepCopy(), client.Preconditions{UID: &instance.UID})), notice)
	}
	if waiting != nil && waiting.RecheckAfter > 0 {
		left = min(left, waiting.RecheckAfter)
	}
	taint := corev1.Taint{Key: v1alpha1.TaintSpotReclaim, Effect: corev1.TaintEffectNoSchedule}
	if node, _ := r.ownNode(ctx, r.Client, instance); node != nil && !slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.MatchTaint(&taint) }) {
		node = node.DeepCopy()
		node.Spec.Taints = append(node.Spec.Taints, taint)
		if err := r.Client.Update(ctx, node); err != nil {
			return err
		}
		r.Events.Eventf(node, nil, corev1.EventTypeWarning, notice.Reason, "Reclaim", "%s", notice.Message)
	}
	return notice.Recheck(left)
}
