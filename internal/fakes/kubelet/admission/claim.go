// Package admission holds a kubelet's rules for which pods it takes, and which it
// gives up when it must. They are pure functions.
package admission

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
)

// criticalPriority is that of system-cluster-critical.
const criticalPriority = 2_000_000_000

// Amounts counts resources: CPU in thousandths, and all else in whole units.
type Amounts map[corev1.ResourceName]int64

// maxAmount leaves room to add amounts up.
const maxAmount = 1 << 61

// Amount returns a quantity in the unit of Amounts.
func Amount(name corev1.ResourceName, quantity resource.Quantity) int64 {
	scale, perUnit := resource.Scale(0), 1.0
	if name == corev1.ResourceCPU {
		scale, perUnit = resource.Milli, 1000
	}
	if quantity.AsApproximateFloat64()*perUnit > maxAmount {
		return maxAmount
	}
	return quantity.ScaledValue(scale)
}

// Claim is what a pod takes of its node, and how it ranks there.
type Claim struct {
	// Requests counts the pod itself too, as one of the resource "pods".
	Requests Amounts
	Ports    []corev1.ContainerPort
	Priority int32
	Critical bool
	QOS      corev1.PodQOSClass
}

// ClaimOf returns the claim of a pod's spec.
func ClaimOf(pod *corev1.Pod) Claim {
	claim := Claim{Requests: Amounts{corev1.ResourcePods: 1}, Priority: schedulinghelper.PodPriority(pod), QOS: pod.Status.QOSClass}
	_, mirror := pod.Annotations[corev1.MirrorPodAnnotationKey]
	claim.Critical = mirror || claim.Priority >= criticalPriority
	for name, quantity := range resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}) {
		if amount := Amount(name, quantity); amount > 0 {
			claim.Requests[name] = amount
		}
	}
	for container, role := range lifecycle.Containers(pod) {
		for _, port := range container.Ports {
			if port.HostPort > 0 && role != lifecycle.Init {
				claim.Ports = append(claim.Ports, corev1.ContainerPort{
					HostIP: cmp.Or(port.HostIP, anyAddress), HostPort: port.HostPort, Protocol: cmp.Or(port.Protocol, corev1.ProtocolTCP),
				})
			}
		}
	}
	return claim
}

const anyAddress = "0.0.0.0"

// Load is the sum of a node's claims. The zero value is an empty node.
type Load struct {
	requests Amounts
	ports    []corev1.ContainerPort
}

// Add counts a claim in.
func (l *Load) Add(claim Claim) {
	if l.requests == nil {
		l.requests = Amounts{}
	}
	for name, amount := range claim.Requests {
		l.requests[name] += amount
	}
	l.ports = append(l.ports, claim.Ports...)
}

// Remove counts out a claim that was added.
func (l *Load) Remove(claim Claim) {
	for name, amount := range claim.Requests {
		l.requests[name] -= amount
	}
	for _, port := range claim.Ports {
		if i := slices.Index(l.ports, port); i >= 0 {
			l.ports = slices.Delete(l.ports, i, i+1)
		}
	}
}

func (l *Load) portTaken(wanted corev1.ContainerPort) bool {
	return slices.ContainsFunc(l.ports, func(held corev1.ContainerPort) bool {
		return held.HostPort == wanted.HostPort && held.Protocol == wanted.Protocol &&
			(held.HostIP == wanted.HostIP || held.HostIP == anyAddress || wanted.HostIP == anyAddress)
	})
}
