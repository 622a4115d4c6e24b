package fakeinstance

import (
	"cmp"
	"context"
	"slices"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/fakes/network"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
	"github.com/backlot-testbed/backlot/internal/quota"
)

// launch gives an instance its place in the cloud, its share of the limits and its addresses.
func (r *Reconciler) launch(ctx context.Context, ledger *quota.Ledger, home lookup.Cloud, instance *v1alpha1.FakeInstance) error {
	spec := instance.Spec
	zone := cmp.Or(spec.Zone, home.Zones[0])
	instanceType, err := home.FindInstanceType(spec.InstanceType)
	if err := cmp.Or(home.Open(), home.CheckZones(zone), err, home.CheckLabels()); err != nil {
		return err
	}
	if err := lookup.CheckMachine(spec.NodeTemplate, home.Capacity(instanceType, spec.Capacity)); err != nil {
		return err
	}
	// The name is the key of the address too, so a Node that has it must go first.
	if _, err := r.ownNode(ctx, r.Client, instance); err != nil {
		return err
	}
	books, err := r.Kubelet.Network.Books(ctx)
	if err != nil {
		return err
	}

	launched := *instance
	status := &launched.Status
	status.ProviderID, status.Zone, status.InstanceType = ownership.ProviderID(instance), zone, instanceType
	if err := r.Calls.Do(home, "CreateInstance", instance, zone, func() error { return r.reserve(ledger, home, &launched) }); err != nil {
		return err
	}
	if status.Addresses, err = books.AddressMachine(instance.Name, network.Extras{IPv6: home.Spec.DualStack, External: spec.ExternalAddress}); err != nil {
		return err
	}
	status.Labels, status.MaxDisks = home.MachineLabels(instanceType, zone, spec.Spot, status.Place), home.MaxDisks(instanceType)
	instance.Status = *status
	return nil
}

// reserve puts a machine in the first of its zone's groups that has room, and counts it against the limits.
func (r *Reconciler) reserve(ledger *quota.Ledger, home lookup.Cloud, instance *v1alpha1.FakeInstance) error {
	r.placing.Lock()
	defer r.placing.Unlock()
	if levels := home.Spec.Instances.Topology; len(levels) > 0 {
		// A launch that is repeated, as when the cache trails, keeps the place that it was given.
		held := ledger.Held(cloud.InstanceHolding(instance).Holder)
		group := func(place int32) quota.Account { return cloud.PlaceAccount(home.Name, instance.Status.Zone, place) }
		place := int32(0)
		if i := slices.IndexFunc(held.Accounts, func(a quota.Account) bool { return a == group(a.Number) }); i >= 0 {
			place = held.Accounts[i].Number
		} else {
			for ledger.Used(group(place)) >= levels[len(levels)-1].Instances {
				place++
			}
		}
		instance.Status.Place = &place
	}
	return home.Take(ledger, cloud.InstanceHolding(instance), r.bell.Ringer(instance))
}
