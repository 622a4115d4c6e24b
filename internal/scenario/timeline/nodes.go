package timeline

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

type nodeSighting struct {
	name, zone, pool string
	state            NodeState
}

func readNode(node *corev1.Node) nodeSighting {
	state := NodeNotReady
	for _, condition := range node.Status.Conditions {
		switch {
		case condition.Type != corev1.NodeReady:
		case condition.Status == corev1.ConditionUnknown:
			state = NodeUnknown
		case condition.Status == corev1.ConditionTrue && node.Spec.Unschedulable:
			state = NodeCordoned
		case condition.Status == corev1.ConditionTrue:
			state = NodeReady
		}
	}
	return nodeSighting{node.Name, node.Labels[corev1.LabelTopologyZone], node.Labels[v1alpha1.LabelPool], state}
}

func (r *Recorder) followNodes(ctx context.Context) error {
	nodes := ledger[Node]{}
	return follow(ctx, r, &corev1.NodeList{}, readNode, func(c change[nodeSighting]) {
		seen := *cmp.Or(c.after, c.before)
		if c.after == nil {
			seen.state = NodeGone
		}
		node := nodes.entry(&r.timeline.Nodes, seen.name)
		node.Name, node.Zone, node.Pool = seen.name, seen.zone, seen.pool
		if count := len(node.Changes); count == 0 || node.Changes[count-1].State != seen.state {
			node.Changes = append(node.Changes, NodeChange{c.at, seen.state})
		}
	})
}
