package fakebalancer

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/fakes/network"
	"github.com/backlot-testbed/backlot/internal/ipam"
)

type addresses = map[corev1.IPFamily]netip.Addr

// assignAddresses gives a balancer an address in each of its families. It keeps what it has,
// whatever becomes of the cloud's pools, until it is given all that it asks for instead.
func (r *Reconciler) assignAddresses(ctx context.Context, books books, home lookup.Cloud, balancer *v1alpha1.FakeBalancer) error {
	r.addressing.Lock()
	defer r.addressing.Unlock()
	key, held := client.ObjectKeyFromObject(balancer), network.BalancerAddresses(balancer)
	delete(r.waiting, key)
	maps.DeleteFunc(held, func(family corev1.IPFamily, addr netip.Addr) bool {
		return books.Balancers.Claim(network.Frontend{NamespacedName: key, Family: family}, ipam.Single(addr)) != nil
	})
	asked, _ := netip.ParseAddr(balancer.Spec.Address)
	families := familiesOf(home, balancer, asked)
	next, err := r.exchange(ctx, books, home, balancer, families, held, asked)
	if err != nil {
		next, families = held, slices.DeleteFunc(append(families, allFamilies...), func(family corev1.IPFamily) bool { return !held[family].IsValid() })
	}
	balancer.Status.Addresses = nil
	for _, family := range families {
		if text := next[family].String(); !slices.Contains(balancer.Status.Addresses, text) {
			balancer.Status.Addresses = append(balancer.Status.Addresses, text)
		}
	}
	for _, family := range allFamilies {
		if !next[family].IsValid() {
			books.Balancers.Release(network.Frontend{NamespacedName: key, Family: family})
		}
		if held[family].IsValid() && held[family] != next[family] {
			r.wakeWaiting()
		}
	}
	// One that waits for the quota has been left as it was.
	if refusal, _ := errors.AsType[*outcome.NotReady](err); refusal == nil || refusal.Reason != v1alpha1.ReasonQuotaExceeded {
		books.ledger.Hold(cloud.BalancerHolding(balancer, len(next)))
		if err != nil {
			r.waiting.Insert(key)
		}
	}
	return err
}

var allFamilies = []corev1.IPFamily{corev1.IPv4Protocol, corev1.IPv6Protocol}

func familiesOf(home lookup.Cloud, balancer *v1alpha1.FakeBalancer, asked netip.Addr) []corev1.IPFamily {
	if len(balancer.Spec.IPFamilies) > 0 {
		return slices.Clone(balancer.Spec.IPFamilies)
	}
	var primary netip.Addr
	if len(balancer.Status.Addresses) > 0 {
		primary, _ = netip.ParseAddr(balancer.Status.Addresses[0])
	}
	return []corev1.IPFamily{network.FamilyOf(cmp.Or(asked, primary, home.AddressPools[0].Addr()))}
}

// exchange books the addresses that a balancer is to have. After an error the books still give it all that it held.
func (r *Reconciler) exchange(ctx context.Context, books books, home lookup.Cloud, balancer *v1alpha1.FakeBalancer,
	families []corev1.IPFamily, held addresses, asked netip.Addr,
) (addresses, error) {
	unavailable := func(format string, args ...any) error {
		return outcome.Stalled(v1alpha1.ReasonAddressUnavailable, format, args...)
	}
	frontend := func(family corev1.IPFamily) network.Frontend {
		return network.Frontend{NamespacedName: client.ObjectKeyFromObject(balancer), Family: family}
	}
	next := addresses{}
	for _, family := range families {
		next[family] = held[family]
	}
	moves := asked.IsValid() && asked != held[network.FamilyOf(asked)]
	if asked.IsValid() {
		if next[network.FamilyOf(asked)] = asked; len(next) > len(families) {
			return nil, unavailable("%s is not in the balancer's families, %s", asked, families)
		}
	}
	if !moves && !slices.Contains(slices.Collect(maps.Values(next)), netip.Addr{}) {
		return next, nil
	}

	if err := cmp.Or(home.Open(), home.CheckBalances(), lookup.CheckAddressPools(ctx, r.Client, home.FakeCloud)); err != nil {
		return nil, err
	}
	if moves && !home.Offers(asked) {
		return nil, unavailable("%s is not in the pools of cloud %s, %s", asked, home.Name, home.AddressPools)
	}
	if err := home.Take(books.ledger, cloud.BalancerHolding(balancer, len(next)), r.bell.Ringer(balancer)); err != nil {
		return nil, err
	}
	for _, family := range families {
		if next[family].IsValid() {
			continue
		}
		pools := home.PoolsOf(family)
		if len(pools) == 0 {
			return nil, unavailable("cloud %s has no %s pool; it has %s", home.Name, family, home.AddressPools)
		}
		var err error
		if next[family], err = books.Balancers.Address(frontend(family), pools...); err != nil {
			return nil, unavailable("no address is free in the pools of cloud %s, %s", home.Name, pools)
		}
	}
	// This comes last, since it lets go of the address that was held.
	if moves {
		if taken, ok := errors.AsType[ipam.TakenError[network.Frontend]](books.Balancers.Claim(frontend(network.FamilyOf(asked)), ipam.Single(asked))); ok {
			return nil, unavailable("%s is not free: it is held by %s", asked, taken.By.NamespacedName)
		}
	}
	return next, nil
}

// release frees what a deleted balancer held.
func (r *Reconciler) release(books books, key client.ObjectKey) {
	r.addressing.Lock()
	defer r.addressing.Unlock()
	delete(r.waiting, key)
	books.ledger.Release(cloud.HolderOf[v1alpha1.FakeBalancer](key))
	for _, family := range allFamilies {
		if books.Balancers.Release(network.Frontend{NamespacedName: key, Family: family}) {
			r.wakeWaiting()
		}
	}
}

// wakeWaiting has the balancers that lack an address try again.
func (r *Reconciler) wakeWaiting() {
	for key := range r.waiting {
		r.bell.Ring(0, ctrl.Request{NamespacedName: key})
	}
}
