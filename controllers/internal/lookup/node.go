package lookup

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	cloudproviderapi "k8s.io/cloud-provider/api"
	nodeutil "k8s.io/component-helpers/node/util"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet"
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

// CheckMachine returns an error if a kubelet would refuse to start on such a machine.
func CheckMachine(template v1alpha1.NodeTemplate, capacity corev1.ResourceList) error {
	if err := kubelet.CheckMachine(template, capacity); err != nil {
		return outcome.Stalled(v1alpha1.ReasonInvalidMachine, "%v", err)
	}
	return nil
}

// ClassAllows reports whether a class makes volumes for a place that has these labels.
func ClassAllows(class *storagev1.StorageClass, labels map[string]string) bool {
	return len(class.AllowedTopologies) == 0 || slices.ContainsFunc(class.AllowedTopologies, func(term corev1.TopologySelectorTerm) bool {
		return !slices.ContainsFunc(term.MatchLabelExpressions, func(wanted corev1.TopologySelectorLabelRequirement) bool {
			return !slices.Contains(wanted.Values, labels[wanted.Key])
		})
	})
}
