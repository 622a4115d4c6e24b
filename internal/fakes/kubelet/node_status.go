package kubelet

import (
	"cmp"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	nodeutil "k8s.io/component-helpers/node/util"

	"github.com/backlot-testbed/backlot/internal/fakes/network"
	"github.com/backlot-testbed/backlot/internal/ipam"
)

// reportPeriod is how often a status that has not changed is written all the same.
const reportPeriod = 5 * time.Minute

var defaultCapacity = corev1.ResourceList{
	corev1.ResourceCPU:              resource.MustParse("8"),
	corev1.ResourceMemory:           resource.MustParse("32Gi"),
	corev1.ResourceEphemeralStorage: resource.MustParse("100Gi"),
	corev1.ResourcePods:             resource.MustParse("110"),
}

// completeCapacity fills in the capacity and allocatable that a status lacks.
func completeCapacity(status *corev1.NodeStatus) {
	if status.Capacity == nil {
		status.Capacity = corev1.ResourceList{}
	}
	if status.Allocatable == nil {
		status.Allocatable = corev1.ResourceList{}
	}
	for _, fallback := range []corev1.ResourceList{status.Allocatable, defaultCapacity} {
		for name, amount := range fallback {
			if _, ok := status.Capacity[name]; !ok {
				status.Capacity[name] = amount
			}
		}
	}
	for name, amount := range status.Capacity {
		if _, ok := status.Allocatable[name]; !ok {
			status.Allocatable[name] = lessEvictionThreshold(name, amount)
		}
	}
}

func lessEvictionThreshold(name corev1.ResourceName, capacity resource.Quantity) resource.Quantity {
	switch name {
	case corev1.ResourceMemory:
		return *resource.NewQuantity(max(capacity.Value()-100<<20, 0), resource.BinarySI)
	case corev1.ResourceEphemeralStorage:
		return *resource.NewQuantity(capacity.Value()-capacity.Value()/10, resource.BinarySI)
	default:
		return capacity
	}
}

// completeStatus writes the addresses, system information and conditions of a Node.
func (k *Kubelet) completeStatus(books *network.Books, node *corev1.Node, on bool) error {
	status := &node.Status
	if _, ok := network.InternalIP(status.Addresses); ok {
		// Nodes that users make may share an address; that is their choice.
		_ = books.HoldMachine(node.Name, status.Addresses)
	} else {
		addresses, err := books.AddressMachine(node.Name)
		if err != nil {
			return fmt.Errorf("finding a node address in %s: %w", ipam.Nodes, err)
		}
		status.Addresses = addresses
	}

	info := &status.NodeInfo
	info.OperatingSystem = cmp.Or(info.OperatingSystem, node.Labels[corev1.LabelOSStable])
	info.Architecture = cmp.Or(info.Architecture, node.Labels[corev1.LabelArchStable])
	info.KubeletVersion = cmp.Or(info.KubeletVersion, k.Version)
	info.OSImage = cmp.Or(info.OSImage, "Backlot")
	info.ContainerRuntimeVersion = cmp.Or(info.ContainerRuntimeVersion, "backlot://1.0.0")
	status.DaemonEndpoints.KubeletEndpoint.Port = cmp.Or(status.DaemonEndpoints.KubeletEndpoint.Port, 10250)

	now := metav1.NewTime(k.Clock.Now().Truncate(time.Second))
	if on {
		setNodeConditions(status, now, !now.Time.Before(nextReport(node)), healthy...)
	} else if _, ready := nodeutil.GetNodeCondition(status, corev1.NodeReady); ready != nil && ready.Status == corev1.ConditionTrue {
		// This is the machine's last word. The node controller takes it from here.
		setNodeConditions(status, now, true, shuttingDown)
	}
	return nil
}

var healthy = []corev1.NodeCondition{
	{Type: corev1.NodeMemoryPressure, Status: corev1.ConditionFalse, Reason: "KubeletHasSufficientMemory", Message: "kubelet has sufficient memory available"},
	{Type: corev1.NodeDiskPressure, Status: corev1.ConditionFalse, Reason: "KubeletHasNoDiskPressure", Message: "kubelet has no disk pressure"},
	{Type: corev1.NodePIDPressure, Status: corev1.ConditionFalse, Reason: "KubeletHasSufficientPID", Message: "kubelet has sufficient PID available"},
	{Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady", Message: "kubelet is posting ready status"},
}

var shuttingDown = corev1.NodeCondition{
	Type: corev1.NodeReady, Status: corev1.ConditionFalse, Reason: "KubeletNotReady", Message: "node is shutting down",
}

func setNodeConditions(status *corev1.NodeStatus, now metav1.Time, heartbeat bool, conditions ...corev1.NodeCondition) {
	for _, next := range conditions {
		next.LastHeartbeatTime, next.LastTransitionTime = now, now
		i, old := nodeutil.GetNodeCondition(status, next.Type)
		if old == nil {
			status.Conditions = append(status.Conditions, next)
			continue
		}
		if old.Status == next.Status && !old.LastTransitionTime.IsZero() {
			next.LastTransitionTime = old.LastTransitionTime
			if !heartbeat && old.Reason == next.Reason && old.Message == next.Message {
				continue
			}
		}
		status.Conditions[i] = next
	}
}

func nextReport(node *corev1.Node) time.Time {
	_, ready := nodeutil.GetNodeCondition(&node.Status, corev1.NodeReady)
	if ready == nil {
		return time.Time{}
	}
	return ready.LastHeartbeatTime.Add(reportPeriod)
}
