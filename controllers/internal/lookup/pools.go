package lookup

import (
	"context"
	"net/netip"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/ipam"
)

type heldRange struct {
	prefix netip.Prefix
	holder string
}

var builtInRanges = []heldRange{
	{ipam.Pods, "the range of pods"},
	{ipam.Nodes, "the range of nodes"},
	{ipam.Services, "the range of Services"},
	{ipam.Single(ipam.APIServer), "the API server's address"},
}

// CheckAddressPools returns an error if one of a cloud's pools overlaps another
// range. Between two clouds the older keeps the range.
func CheckAddressPools(ctx context.Context, cache client.Reader, subject *v1alpha1.FakeCloud) error {
	var clouds v1alpha1.FakeCloudList
	if err := cache.List(ctx, &clouds, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	held := append([]heldRange(nil), builtInRanges...)
	for i := range clouds.Items {
		if other := &clouds.Items[i]; older(other, subject) {
			for _, pool := range cloud.DeclaredPools(other) {
				held = append(held, heldRange{pool, "a pool of cloud " + other.Name})
			}
		}
	}
	for _, pool := range cloud.DeclaredPools(subject) {
		for _, other := range held {
			if pool.Overlaps(other.prefix) {
				return outcome.Stalled(v1alpha1.ReasonAddressPoolOverlap,
					"address pool %s of cloud %s overlaps %s, %s", pool, subject.Name, other.prefix, other.holder)
			}
		}
		held = append(held, heldRange{pool, "another of its pools"})
	}
	return nil
}

func older(a, b *v1alpha1.FakeCloud) bool {
	if a.CreationTimestamp.Equal(&b.CreationTimestamp) {
		return a.Name < b.Name
	}
	return a.CreationTimestamp.Before(&b.CreationTimestamp)
}
