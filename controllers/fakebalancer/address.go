package fakebalancer

import (
	"cmp"
	"context"
	"net/netip"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/network"
	"github.com/backlot-testbed/backlot/internal/ipam"
)

// assignAddress gives a balancer an address. It keeps the one that it has, whatever
// becomes of the cloud's pools, until it is given another that it asks for.
func (r *Reconciler) assignAddress(ctx context.Context, books *network.Books, balancer *v1alpha1.FakeBalancer) error {
	key := client.ObjectKeyFromObject(balancer)
	cloud, err := lookup.FindCloud(ctx, r.Client, balancer.Spec.Cloud)
	if err != nil {
		return err
	}
	held, _ := netip.ParseAddr(balancer.Status.Address)
	asked, _ := netip.ParseAddr(balancer.Spec.Address)
	if held.IsValid() && cmp.Or(asked, held) == held {
		if books.Balancers.Claim(key, ipam.Single(held)) == nil {
			return nil
		}
		balancer.Status.Address = ""
	}
	if err := cmp.Or(cloud.Open(), lookup.CheckAddressPools(ctx, r.Client, cloud.FakeCloud)); err != nil {
		return err
	}

	given := asked
	if !asked.IsValid() {
		if given, err = books.Balancers.Address(key, cloud.AddressPools...); err != nil {
			return outcome.Stalled(v1alpha1.ReasonAddressUnavailable, "no address is free in the pools of cloud %s, %s", cloud.Name, cloud.AddressPools)
		}
	} else if !cloud.Offers(asked) {
		return outcome.Stalled(v1alpha1.ReasonAddressUnavailable, "%s is not in the pools of cloud %s, %s", asked, cloud.Name, cloud.AddressPools)
	} else if err := books.Balancers.Claim(key, ipam.Single(asked)); err != nil {
		return outcome.Stalled(v1alpha1.ReasonAddressUnavailable, "%s is not free: %v", asked, err)
	}
	balancer.Status.Address = given.String()
	if held.IsValid() {
		return r.wakeWaiting(ctx)
	}
	return nil
}

// wakeWaiting has the balancers that lack the address that they want try again.
func (r *Reconciler) wakeWaiting(ctx context.Context) error {
	var balancers v1alpha1.FakeBalancerList
	if err := r.Client.List(ctx, &balancers, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	for i := range balancers.Items {
		balancer := &balancers.Items[i]
		if ready := balancer.Status.ReadyAt(balancer.Generation); ready == nil || ready.Reason == v1alpha1.ReasonAddressUnavailable {
			r.bell.Ring(0, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(balancer)})
		}
	}
	return nil
}
