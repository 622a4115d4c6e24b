package admission

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/component-helpers/node/util/sysctl"
	"k8s.io/component-helpers/nodedeclaredfeatures"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
)

// A kubelet asks in this order: Screen, the container manager, OperatingSystem,
// Shortages, Placement, Features. The first refusal is the pod's.

func refuse(reason, format string, args ...any) *lifecycle.Cause {
	return &lifecycle.Cause{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Screen refuses a pod that a node under these pressures cannot afford, or that wants an unsafe sysctl.
func Screen(pod *corev1.Pod, claim Claim, pressures []corev1.NodeConditionType) *lifecycle.Cause {
	if len(pressures) > 0 && !claim.Critical {
		bearable := slices.Equal(pressures, []corev1.NodeConditionType{corev1.NodeMemoryPressure}) &&
			(claim.QOS != corev1.PodQOSBestEffort || schedulinghelper.TolerationsTolerateTaint(logr.Discard(), pod.Spec.Tolerations,
				&corev1.Taint{Key: corev1.TaintNodeMemoryPressure, Effect: corev1.TaintEffectNoSchedule}, true))
		if !bearable {
			return refuse(ReasonEvicted, "The node had condition: %v. ", pressures)
		}
	}
	if pod.Spec.SecurityContext == nil {
		return nil
	}
	for _, setting := range pod.Spec.SecurityContext.Sysctls {
		switch name := sysctl.NormalizeName(setting.Name); {
		case !slices.Contains(safeSysctls, name):
			return refuse("SysctlForbidden", "forbidden sysctl: %q not allowlisted", name)
		case strings.HasPrefix(name, "net.") && pod.Spec.HostNetwork:
			return refuse("SysctlForbidden", "forbidden sysctl: %q not allowed with host Net enabled", name)
		case strings.HasPrefix(name, "kernel.") && pod.Spec.HostIPC:
			return refuse("SysctlForbidden", "forbidden sysctl: %q not allowed with host IPC enabled", name)
		}
	}
	return nil
}

var safeSysctls = []string{
	"kernel.shm_rmid_forced", "net.ipv4.ip_local_port_range", "net.ipv4.ip_local_reserved_ports", "net.ipv4.ip_unprivileged_port_start",
	"net.ipv4.ping_group_range", "net.ipv4.tcp_fin_timeout", "net.ipv4.tcp_keepalive_intvl", "net.ipv4.tcp_keepalive_probes",
	"net.ipv4.tcp_keepalive_time", "net.ipv4.tcp_notsent_lowat", "net.ipv4.tcp_rmem", "net.ipv4.tcp_slow_start_after_idle",
	"net.ipv4.tcp_syncookies", "net.ipv4.tcp_wmem",
}

// OperatingSystem refuses a pod that is meant for another system than the node's label names.
func OperatingSystem(pod *corev1.Pod, node *corev1.Node) *lifecycle.Cause {
	system := cmp.Or(node.Labels[corev1.LabelOSStable], "linux")
	if label, ok := pod.Labels[corev1.LabelOSStable]; ok && label != system {
		return refuse("PodOSSelectorNodeLabelDoesNotMatch", "Failed to admit pod as the `kubernetes.io/os` label doesn't match node label")
	}
	if pod.Spec.OS != nil && string(pod.Spec.OS.Name) != system {
		return refuse("PodOSNotSupported", "Failed to admit pod as the OS field doesn't match node OS")
	}
	return nil
}

// Shortage is a resource of which a node has too little for a pod.
type Shortage struct {
	Resource                  corev1.ResourceName
	Requested, Used, Capacity int64
}

// Cause is the refusal that the shortage leads to.
func (s Shortage) Cause() *lifecycle.Cause {
	return refuse("OutOf"+string(s.Resource), "Node didn't have enough resource: %s, requested: %d, used: %d, capacity: %d",
		s.Resource, s.Requested, s.Used, s.Capacity)
}

var standardResources = []corev1.ResourceName{corev1.ResourcePods, corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}

// Shortages returns what a claim lacks beside a load. An extended resource that the
// node does not have at all is someone else's to account for.
func Shortages(claim Claim, load *Load, allocatable corev1.ResourceList) (shortages []Shortage) {
	for name := range claim.Requests {
		quantity, has := allocatable[name]
		shortage := Shortage{name, claim.Requests[name], load.requests[name], Amount(name, quantity)}
		if shortage.Requested > shortage.Capacity-shortage.Used && (has || !strings.Contains(string(name), "/")) {
			shortages = append(shortages, shortage)
		}
	}
	slices.SortFunc(shortages, func(a, b Shortage) int {
		return cmp.Or(cmp.Compare(uint(slices.Index(standardResources, a.Resource)), uint(slices.Index(standardResources, b.Resource))),
			cmp.Compare(a.Resource, b.Resource))
	})
	return shortages
}

// Placement refuses a pod that does not belong on the node. Cordons and NoSchedule taints are the scheduler's concern.
func Placement(pod *corev1.Pod, claim Claim, load *Load, node *corev1.Node) *lifecycle.Cause {
	failed := func(predicate, why string) *lifecycle.Cause {
		return refuse(predicate, "Predicate %s failed: %s", predicate, why)
	}
	if matches, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node); !matches {
		return failed("NodeAffinity", "node(s) didn't match Pod's node affinity/selector")
	}
	if slices.ContainsFunc(claim.Ports, load.portTaken) {
		return failed("NodePorts", "node(s) didn't have free ports for the requested pod ports")
	}
	evicts := func(taint *corev1.Taint) bool { return taint.Effect == corev1.TaintEffectNoExecute }
	if _, found := schedulinghelper.FindMatchingUntoleratedTaint(logr.Discard(), node.Spec.Taints, pod.Spec.Tolerations, evicts, true); found {
		return failed("TaintToleration", "node(s) had taints that the pod didn't tolerate")
	}
	return nil
}

// anyVersion is older than the end of any feature's life, so that every feature counts.
var anyVersion = version.MajorMinor(1, 0)

// Features refuses a pod that needs a feature which the node does not declare.
func Features(pod *corev1.Pod, node *corev1.Node) *lifecycle.Cause {
	framework := nodedeclaredfeatures.DefaultFramework
	needed, err := framework.InferForPodScheduling(&nodedeclaredfeatures.PodInfo{Spec: &pod.Spec}, anyVersion)
	if err != nil || needed.IsEmpty() {
		return nil
	}
	if result, err := framework.MatchNode(needed, node); err == nil && !result.IsMatch {
		return refuse("PodFeatureUnsupported", "Pod requires node features that are not available: %s", strings.Join(result.UnsatisfiedRequirements, ", "))
	}
	return nil
}
