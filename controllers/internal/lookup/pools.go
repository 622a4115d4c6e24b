package lookup

import (
	"context"
	"net/netip"
	"slices"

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
	{ipam.External, "the range of nodes' external addresses"},
	{ipam.Services, "the range of Services"},
	{ipam.Pods6, "the range of pods"},
	{ipam.Nodes6, "the range of nodes"},
	{ipam.Services6, "the range of Services"},
	{ipam.Single(ipam.APIServer), "the API server's address"},
}

// CheckAddressPools returns an error if one of a cloud's pools overlaps another
// range. Between two clouds the older keeps the range.
func CheckAddressPools(ctx context.Context, cache client.Reader, subject *v1alpha1.FakeCloud) error {
	clouds, err := Clouds(ctx, cache)
	if err != nil {
		return err
	}
	held := slices.Clone(builtInRanges)
	for _, other := range clouds {
		if other.Name == subject.Name {
			break
		}
		for _, pool := range cloud.DeclaredPools(other.FakeCloud) {
			held = append(held, heldRange{pool, "a pool of cloud " + other.Name})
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
