// Package network keeps the books of a cluster's simulated addresses. The objects
// in the API server are the record; the books are rebuilt from them at each start.
package network

import (
	"context"
	"net/netip"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/ipam"
)

// Books says who holds what.
type Books struct {
	// Machines holds addresses by the name that a Node and its instance share.
	Machines ipam.Book[string]
	// PodRanges holds ranges by Node name.
	PodRanges ipam.Book[string]
	// Balancers holds addresses by FakeBalancer and family.
	Balancers ipam.Book[Frontend]
}

// Frontend is a balancer's side in one family of addresses.
type Frontend struct {
	types.NamespacedName
	Family corev1.IPFamily
}

// FamilyOf returns the family of an address.
func FamilyOf(addr netip.Addr) corev1.IPFamily {
	if addr.Is4() {
		return corev1.IPv4Protocol
	}
	return corev1.IPv6Protocol
}

// BalancerAddresses returns what a balancer holds, by family.
func BalancerAddresses(balancer *v1alpha1.FakeBalancer) map[corev1.IPFamily]netip.Addr {
	held := map[corev1.IPFamily]netip.Addr{}
	for _, text := range balancer.Status.Addresses {
		if addr, err := netip.ParseAddr(text); err == nil {
			held[FamilyOf(addr)] = addr
		}
	}
	return held
}

// Network gives access to the books once they are complete.
type Network struct {
	cache client.Reader

	mu    sync.Mutex
	books *Books
}

// New returns a Network that reads its records from cache.
func New(cache client.Reader) *Network { return &Network{cache: cache} }

// Books returns the books. The first call loads them, so that nothing is given
// out before everything that is held is known.
func (n *Network) Books(ctx context.Context) (*Books, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.books != nil {
		return n.books, nil
	}
	var (
		instances v1alpha1.FakeInstanceList
		balancers v1alpha1.FakeBalancerList
		nodes     corev1.NodeList
		pods      corev1.PodList
	)
	for _, list := range []client.ObjectList{&instances, &balancers, &nodes, &pods} {
		if err := n.cache.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
			return nil, err
		}
	}

	// A claim that fails here fails again in the object's own reconciler, which deals with it.
	books := &Books{}
	for i := range instances.Items {
		_ = books.HoldMachine(instances.Items[i].Name, instances.Items[i].Status.Addresses)
	}
	for i := range nodes.Items {
		node := &nodes.Items[i]
		_ = books.HoldMachine(node.Name, node.Status.Addresses)
		if podRange, ok := PodRange(node); ok {
			_ = books.PodRanges.Claim(node.Name, podRange)
		}
	}
	for i := range balancers.Items {
		for family, addr := range BalancerAddresses(&balancers.Items[i]) {
			_ = books.Balancers.Claim(Frontend{client.ObjectKeyFromObject(&balancers.Items[i]), family}, ipam.Single(addr))
		}
	}
	// Pods outlive their Node for a while, and keep the addresses of its range.
	for i := range pods.Items {
		if addr, err := netip.ParseAddr(pods.Items[i].Status.PodIP); err == nil {
			books.PodRanges.Skip(ipam.Pods, addr)
		}
	}
	n.books = books
	return books, nil
}
