package cloud

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	servicehelpers "k8s.io/cloud-provider/service/helpers"
	"k8s.io/utils/ptr"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// specOf returns the balancer that a Service asks for.
func specOf(cloud *v1alpha1.FakeCloud, service *corev1.Service) (v1alpha1.FakeBalancerSpec, error) {
	spec := v1alpha1.FakeBalancerSpec{
		Cloud: cloud.Name, Service: service.Name, ExternalTrafficPolicy: service.Spec.ExternalTrafficPolicy, IPFamilies: familiesOf(cloud, service),
	}
	if asked := strings.TrimSpace(service.Spec.LoadBalancerIP); asked != "" {
		addr, err := netip.ParseAddr(asked)
		if err != nil {
			return spec, refuse(ErrInvalid, "loadBalancerIP is %q, not an IP address", asked)
		}
		spec.Address = addr.String()
	}
	for _, port := range service.Spec.Ports {
		spec.Ports = append(spec.Ports, v1alpha1.BalancerPort{Port: port.Port, Protocol: cmp.Or(port.Protocol, corev1.ProtocolTCP)})
	}
	if len(service.Spec.LoadBalancerSourceRanges) == 0 && strings.TrimSpace(service.Annotations[corev1.AnnotationLoadBalancerSourceRangesKey]) == "" {
		return spec, nil
	}
	ranges, err := servicehelpers.GetLoadBalancerSourceRanges(service)
	if err != nil {
		return spec, refuse(ErrInvalid, "%v", err)
	}
	for _, allowed := range slices.Sorted(maps.Keys(ranges)) {
		spec.SourceRanges = append(spec.SourceRanges, v1alpha1.CIDR(allowed))
	}
	return spec, nil
}

// familiesOf leaves a Service that only prefers two families with those that the cloud has.
func familiesOf(cloud *v1alpha1.FakeCloud, service *corev1.Service) []corev1.IPFamily {
	if ptr.Deref(service.Spec.IPFamilyPolicy, "") == corev1.IPFamilyPolicyPreferDualStack {
		catalog := CatalogOf(cloud)
		offered := slices.DeleteFunc(slices.Clone(service.Spec.IPFamilies), func(family corev1.IPFamily) bool { return len(catalog.PoolsOf(family)) == 0 })
		if len(offered) > 0 {
			return offered
		}
	}
	return slices.Clone(service.Spec.IPFamilies)
}

// sortedSet returns an empty list for no names, since no list at all would select every Node.
func sortedSet(names []string) []string { return sets.List(sets.New(names...)) }

// refusalOf returns why a balancer is not ready, or nil.
func refusalOf(balancer *v1alpha1.FakeBalancer) error {
	ready := balancer.Status.ReadyAt(balancer.Generation)
	kind, delay := ErrNotReady, refusalRetry
	switch ready.Reason {
	case v1alpha1.ReasonReady:
		return nil
	case v1alpha1.ReasonQuotaExceeded:
		kind = ErrQuotaExceeded
	case v1alpha1.ReasonAddressUnavailable, v1alpha1.ReasonAddressPoolOverlap:
		kind = ErrAddressUnavailable
	case v1alpha1.ReasonProvisioning:
		if upAt := balancer.Status.UpAt; upAt != nil {
			// The slack lets the balancer's status be written first.
			delay = max(time.Until(upAt.Time), 0) + time.Second
		}
	}
	return refuse(kind, "%s", ready.Message).retryAfter(delay)
}

// IngressOf returns where a balancer is reached. One with a name shows its addresses only if it asked for one.
func IngressOf(cloud *v1alpha1.FakeCloud, balancer *v1alpha1.FakeBalancer) *corev1.LoadBalancerStatus {
	status := &corev1.LoadBalancerStatus{}
	if balancer.Status.UpAt != nil {
		return status
	}
	if hostname := balancer.Status.Hostname; hostname != "" {
		if status.Ingress = []corev1.LoadBalancerIngress{{Hostname: hostname}}; balancer.Spec.Address == "" {
			return status
		}
	}
	mode := cmp.Or(cloud.Spec.LoadBalancers.IPMode, corev1.LoadBalancerIPModeVIP)
	for _, address := range balancer.Status.Addresses {
		status.Ingress = append(status.Ingress, corev1.LoadBalancerIngress{IP: address, IPMode: new(mode)})
	}
	return status
}
