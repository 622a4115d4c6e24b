package fakegang

import (
	"cmp"
	"context"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

// leaveClosedNodes deletes the placeholders whose room no member could take, so that they are made
// again elsewhere. It returns nil only if there are none: a member is tied to its Node for good.
func (p *pass) leaveClosedNodes(ctx context.Context) (moving error) {
	err := p.deletePlaceholders(ctx, func(g *group, placeholder *corev1.Pod) bool {
		if g.replaced(placeholder) || !holdsRoom(placeholder) {
			return false
		}
		node, err := index.Peek[corev1.Node](ctx, p.Client, client.ObjectKey{Name: placeholder.Spec.NodeName})
		if err != nil || node != nil && !closedTo(placeholder, node) {
			moving = cmp.Or(moving, err)
			return false
		}
		moving = cmp.Or[error](moving, outcome.Waiting(v1alpha1.ReasonReserving,
			"placeholder %s is being made again: Node %s is gone, cordoned or tainted", placeholder.Name, placeholder.Spec.NodeName).Recheck(retryAfter))
		return !p.young(placeholder)
	})
	return cmp.Or(err, moving)
}

// closedTo reports whether a scheduler would now keep a pod like this one off a Node.
func closedTo(pod *corev1.Pod, node *corev1.Node) bool {
	var cordon []corev1.Taint
	if node.Spec.Unschedulable {
		cordon = []corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}}
	}
	repels := func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }
	_, closed := schedulinghelper.FindMatchingUntoleratedTaint(logr.Discard(), append(cordon, node.Spec.Taints...), pod.Spec.Tolerations, repels, true)
	return closed
}
