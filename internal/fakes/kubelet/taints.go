package kubelet

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	cloudproviderapi "k8s.io/cloud-provider/api"
	nodeutil "k8s.io/component-helpers/node/util"
)

// reminderPeriod is how often a Node reports while it waits to lose a taint. If a write fails,
// Kubernetes' node controller tries again only when the Node changes, which a report does.
const reminderPeriod = 10 * time.Second

// liftedBy holds, by taint, the condition under which the node controller lifts it.
var liftedBy = map[string]corev1.NodeCondition{
	corev1.TaintNodeNotReady:           {Type: corev1.NodeReady, Status: corev1.ConditionTrue},
	corev1.TaintNodeUnreachable:        {Type: corev1.NodeReady, Status: corev1.ConditionTrue},
	corev1.TaintNodeMemoryPressure:     {Type: corev1.NodeMemoryPressure, Status: corev1.ConditionFalse},
	corev1.TaintNodeDiskPressure:       {Type: corev1.NodeDiskPressure, Status: corev1.ConditionFalse},
	corev1.TaintNodePIDPressure:        {Type: corev1.NodePIDPressure, Status: corev1.ConditionFalse},
	corev1.TaintNodeNetworkUnavailable: {Type: corev1.NodeNetworkUnavailable, Status: corev1.ConditionFalse},
}

// hasLeftoverTaint reports whether one of Kubernetes' controllers has yet to lift a taint.
func hasLeftoverTaint(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		switch taint.Key {
		case cloudproviderapi.TaintExternalCloudProvider:
			return true
		case corev1.TaintNodeUnschedulable:
			return !node.Spec.Unschedulable
		}
		calm, known := liftedBy[taint.Key]
		_, condition := nodeutil.GetNodeCondition(&node.Status, calm.Type)
		return known && condition != nil && condition.Status == calm.Status
	})
}
