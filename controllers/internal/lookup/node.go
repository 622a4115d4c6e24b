package lookup

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	cloudproviderapi "k8s.io/cloud-provider/api"
	nodeutil "k8s.io/component-helpers/node/util"
)

// startupTaints are lifted by Kubernetes' controllers once a Node is fit for pods.
var startupTaints = []string{
	cloudproviderapi.TaintExternalCloudProvider,
	cloudproviderapi.TaintNodeShutdown,
	corev1.TaintNodeNotReady,
	corev1.TaintNodeUnreachable,
	corev1.TaintNodeNetworkUnavailable,
}

// NodeHealthy reports whether a Node's Ready condition is True.
func NodeHealthy(node *corev1.Node) bool {
	_, ready := nodeutil.GetNodeCondition(&node.Status, corev1.NodeReady)
	return ready != nil && ready.Status == corev1.ConditionTrue
}

// NodeInService reports whether a Node is healthy, initialized and free of start-up taints.
func NodeInService(node *corev1.Node) bool {
	return NodeHealthy(node) && !slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool {
		return slices.Contains(startupTaints, t.Key)
	})
}
