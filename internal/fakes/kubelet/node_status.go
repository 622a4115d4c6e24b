package kubelet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	nodeutil "k8s.io/component-helpers/node/util"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/chance"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/containermanager"
	"github.com/backlot-testbed/backlot/internal/fakes/network"
	"github.com/backlot-testbed/backlot/internal/ipam"
)

// reportPeriod is how often a status that has not changed is written all the same.
const reportPeriod = 5 * time.Minute

// declaredFeatures are those that the scheduler and the API server ask a Node for. They are sorted.
var declaredFeatures = []string{
	"ExtendWebSocketsToKubelet",
	"InPlacePodLevelResourcesVerticalScaling",
	"InPlacePodVerticalScalingInitContainers",
	"RestartAllContainersOnContainerExits",
}

// completeResources sets capacity and allocatable. An adopted Node keeps what it was given.
func (h *host) completeResources(status *corev1.NodeStatus, now time.Time) {
	capacity, allocatable := h.manager.NodeResources(status.Capacity, now)
	if !h.registered {
		maps.Copy(capacity, status.Capacity)
		for name, amount := range status.Allocatable {
			if !strings.Contains(string(name), "/") {
				allocatable[name] = amount
			}
		}
		for name, amount := range status.Capacity {
			if strings.Contains(string(name), "/") {
				allocatable[name] = amount
			}
		}
	}
	status.Capacity, status.Allocatable = capacity, allocatable
}

// notePower records a machine's stop, and makes its next start a reboot. It reports whether this is one.
func (h *host) notePower(node *corev1.Node, on bool, now time.Time) (rebooted bool) {
	_, wasStopped := stoppedAt(node)
	if !on && !wasStopped {
		metav1.SetMetaDataAnnotation(&node.ObjectMeta, v1alpha1.AnnotationStoppedAt, now.UTC().Format(time.RFC3339Nano))
	}
	if rebooted = on && wasStopped; rebooted {
		delete(node.Annotations, v1alpha1.AnnotationStoppedAt)
		delete(node.Annotations, v1alpha1.AnnotationShutdownGrace)
		node.Annotations[v1alpha1.AnnotationBootedAt] = now.UTC().Format(time.RFC3339Nano)
		node.Status.NodeInfo.BootID = ""
		if h.manager.ShouldResetExtendedResourceCapacity() {
			containermanager.ResetExtendedResources(&node.Status)
		}
	}
	return rebooted
}

// completeStatus writes all of a Node's status that is the kubelet's. h must be locked.
func (k *Kubelet) completeStatus(books *network.Books, h *host, node *corev1.Node, on bool) error {
	status, now := &node.Status, k.Clock.Now()
	h.completeResources(status, now)
	if _, ok := network.InternalIP(status.Addresses); ok {
		// Nodes that users make may share an address; that is their choice.
		_ = books.HoldMachine(node.Name, status.Addresses)
	} else {
		addresses, err := books.AddressMachine(node.Name, network.Extras{})
		if err != nil {
			return fmt.Errorf("finding a node address in %s: %w", ipam.Nodes, err)
		}
		status.Addresses = addresses
	}

	info := &status.NodeInfo
	if info.BootID == "" {
		info.BootID = string(uuid.NewUUID())
	}
	info.OperatingSystem = cmp.Or(info.OperatingSystem, node.Labels[corev1.LabelOSStable])
	info.Architecture = cmp.Or(info.Architecture, node.Labels[corev1.LabelArchStable])
	info.KubeletVersion = cmp.Or(info.KubeletVersion, h.machine.Kubelet.Version, k.Version)
	info.OSImage = cmp.Or(info.OSImage, "Backlot")
	info.ContainerRuntimeVersion = cmp.Or(info.ContainerRuntimeVersion, "backlot://1.0.0")
	status.DaemonEndpoints.KubeletEndpoint.Port = cmp.Or(status.DaemonEndpoints.KubeletEndpoint.Port, 10250)
	if status.DeclaredFeatures == nil {
		status.DeclaredFeatures = slices.Clone(declaredFeatures)
	}

	stamp := metav1.NewTime(now.Truncate(time.Second))
	if on {
		status.VolumesInUse = h.volumesInUse()
		setNodeConditions(status, stamp, !now.Before(nextReport(node)), append(h.pressureConditions(now), k.readiness(h, node))...)
	} else if _, ready := nodeutil.GetNodeCondition(status, corev1.NodeReady); ready != nil && ready.Status == corev1.ConditionTrue {
		// This is the machine's last word. The node controller takes it from here.
		setNodeConditions(status, stamp, true, shuttingDown)
	}
	return nil
}

// byFault ends the message of a condition that only a fault has brought about.
const byFault = ", as a fault says"

func (h *host) pressureConditions(now time.Time) []corev1.NodeCondition {
	pressures := h.pressures(now)
	either := func(kind corev1.NodeConditionType, calmReason, calmMessage, reason, message string) corev1.NodeCondition {
		if slices.Contains(pressures, kind) {
			if !now.Before(h.pressureUntil[kind]) {
				message += byFault
			}
			return corev1.NodeCondition{Type: kind, Status: corev1.ConditionTrue, Reason: reason, Message: message}
		}
		return corev1.NodeCondition{Type: kind, Status: corev1.ConditionFalse, Reason: calmReason, Message: calmMessage}
	}
	return []corev1.NodeCondition{
		either(corev1.NodeMemoryPressure, "KubeletHasSufficientMemory", "kubelet has sufficient memory available",
			"KubeletHasInsufficientMemory", "kubelet has insufficient memory available"),
		either(corev1.NodeDiskPressure, "KubeletHasNoDiskPressure", "kubelet has no disk pressure", "KubeletHasDiskPressure", "kubelet has disk pressure"),
		either(corev1.NodePIDPressure, "KubeletHasSufficientPID", "kubelet has sufficient PID available",
			"KubeletHasInsufficientPID", "kubelet has insufficient PID available"),
	}
}

// readiness returns the Ready condition of a machine that is on.
func (k *Kubelet) readiness(h *host, node *corev1.Node) corev1.NodeCondition {
	ready := corev1.NodeCondition{Type: corev1.NodeReady, Status: corev1.ConditionFalse, Reason: "KubeletNotReady"}
	start := managerCall{method: v1alpha1.MethodStart, node: node, about: node}
	// The container manager starts as the Node registers, and again only under a fault.
	if node.UID == "" || len(k.Faults.InForce(start.concerns)) > 0 {
		if err := k.call(h, start, h.manager.Start); err != nil {
			ready.Message = "Failed to start ContainerManager: " + err.Error()
			return ready
		}
	}
	if node.UID != "" && k.troubleOf(node).notReady {
		ready.Message = "container runtime is down" + byFault
		return ready
	}
	ready.Status, ready.Reason, ready.Message = corev1.ConditionTrue, "KubeletReady", "kubelet is posting ready status"
	if warning := k.call(h, managerCall{method: v1alpha1.MethodStatus, node: node, about: node}, h.manager.Status); warning != nil {
		ready.Message += ". WARNING: " + warning.Error()
	}
	return ready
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

// nextReport varies the first period after a change by up to half, so that Nodes which start together do not report together.
func nextReport(node *corev1.Node) time.Time {
	_, ready := nodeutil.GetNodeCondition(&node.Status, corev1.NodeReady)
	switch {
	case ready == nil:
		return time.Time{}
	case hasLeftoverTaint(node):
		return ready.LastHeartbeatTime.Add(reminderPeriod)
	case ready.LastHeartbeatTime.Equal(&ready.LastTransitionTime):
		return ready.LastHeartbeatTime.Add(reportPeriod/2 + chance.Part(reportPeriod, 1, node.Name))
	default:
		return ready.LastHeartbeatTime.Add(reportPeriod)
	}
}
