package network

import (
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/ipam"
)

// HoldMachine records the address that a machine already has.
func (b *Books) HoldMachine(name string, addresses []corev1.NodeAddress) error {
	addr, ok := InternalIP(addresses)
	if !ok {
		return nil
	}
	return b.Machines.Claim(name, ipam.Single(addr))
}

// Extras are the addresses that a machine may have beside its internal IPv4 one. They derive from that.
type Extras struct{ IPv6, External bool }

// AddressMachine gives a machine its addresses.
func (b *Books) AddressMachine(name string, extras Extras) ([]corev1.NodeAddress, error) {
	addr, err := b.Machines.Address(name, ipam.Nodes)
	if err != nil {
		return nil, err
	}
	addresses := []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: addr.String()}}
	if extras.IPv6 {
		addresses = append(addresses, corev1.NodeAddress{Type: corev1.NodeInternalIP, Address: ipam.Twin(ipam.Nodes6, addr).String()})
	}
	if extras.External {
		bytes := addr.As4()
		bytes[1] |= ipam.External.Addr().As4()[1]
		addresses = append(addresses, corev1.NodeAddress{Type: corev1.NodeExternalIP, Address: netip.AddrFrom4(bytes).String()})
	}
	return append(addresses, corev1.NodeAddress{Type: corev1.NodeHostName, Address: name}), nil
}

// InternalIP returns a machine's primary address.
func InternalIP(addresses []corev1.NodeAddress) (netip.Addr, bool) {
	for _, address := range addresses {
		if addr, err := netip.ParseAddr(address.Address); err == nil && address.Type == corev1.NodeInternalIP {
			return addr, true
		}
	}
	return netip.Addr{}, false
}

// HostIPs returns a machine's primary address, and its twin if a dual-stack cloud gave it one.
func HostIPs(addresses []corev1.NodeAddress) []netip.Addr {
	primary, ok := InternalIP(addresses)
	if !ok {
		return nil
	}
	if len(addresses) > 2 && primary.Is4() {
		twin := ipam.Twin(ipam.Nodes6, primary)
		if slices.Contains(addresses, corev1.NodeAddress{Type: corev1.NodeInternalIP, Address: twin.String()}) {
			return []netip.Addr{primary, twin}
		}
	}
	return []netip.Addr{primary}
}

// PodRange returns the range that is on record for a Node's pods.
func PodRange(node *corev1.Node) (netip.Prefix, bool) {
	prefix, err := netip.ParsePrefix(node.Annotations[v1alpha1.AnnotationPodRange])
	return prefix.Masked(), err == nil
}

// PodRanges returns that range, and its twin on a dual-stack machine.
func PodRanges(node *corev1.Node) []netip.Prefix {
	primary, _ := PodRange(node)
	if len(HostIPs(node.Status.Addresses)) > 1 && primary.Addr().Is4() {
		return []netip.Prefix{primary, ipam.TwinPodRange(primary)}
	}
	return []netip.Prefix{primary}
}

// Strings returns addresses or ranges as the API holds them.
func Strings[T fmt.Stringer](values []T) (texts []string) {
	for _, value := range values {
		texts = append(texts, value.String())
	}
	return texts
}
