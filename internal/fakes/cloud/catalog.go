package cloud

import (
	"maps"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/network"
	"github.com/backlot-testbed/backlot/internal/ipam"
)

const defaultMaxDisks = 128

// Catalog is what a cloud offers, with the defaults filled in.
type Catalog struct {
	Zones         []string
	InstanceTypes []v1alpha1.InstanceType
	// AddressPools holds the default range if the cloud declares none.
	AddressPools []netip.Prefix
}

// CatalogOf returns what a cloud offers.
func CatalogOf(cloud *v1alpha1.FakeCloud) Catalog {
	spec := cloud.Spec
	catalog := Catalog{Zones: spec.Zones, InstanceTypes: spec.InstanceTypes, AddressPools: DeclaredPools(cloud)}
	if len(catalog.Zones) == 0 {
		catalog.Zones = []string{spec.Region + "a", spec.Region + "b", spec.Region + "c"}
	}
	if len(catalog.InstanceTypes) == 0 {
		catalog.InstanceTypes = []v1alpha1.InstanceType{{Name: "standard"}}
	}
	if len(catalog.AddressPools) == 0 {
		catalog.AddressPools = []netip.Prefix{ipam.Balancers}
		if spec.DualStack {
			catalog.AddressPools = append(catalog.AddressPools, ipam.Balancers6)
		}
	}
	return catalog
}

// DeclaredPools returns the address pools in a cloud's spec.
func DeclaredPools(cloud *v1alpha1.FakeCloud) (pools []netip.Prefix) {
	for _, cidr := range cloud.Spec.LoadBalancers.AddressPools {
		// The schema admits nothing that does not parse.
		if pool, err := netip.ParsePrefix(string(cidr)); err == nil {
			pools = append(pools, pool)
		}
	}
	return pools
}

// InstanceType returns the type of that name, or the first for no name.
func (c Catalog) InstanceType(name string) (v1alpha1.InstanceType, bool) {
	i := slices.IndexFunc(c.InstanceTypes, func(t v1alpha1.InstanceType) bool { return name == "" || t.Name == name })
	if i < 0 {
		return v1alpha1.InstanceType{}, false
	}
	return c.InstanceTypes[i], true
}

// Capacity returns an instance type's capacity with overrides laid over it.
func (c Catalog) Capacity(instanceType string, overrides v1alpha1.Resources) corev1.ResourceList {
	base, _ := c.InstanceType(instanceType)
	capacity := base.Capacity.List()
	maps.Copy(capacity, overrides.List())
	return capacity
}

// Offers reports whether addr lies in one of the address pools.
func (c Catalog) Offers(addr netip.Addr) bool {
	return slices.ContainsFunc(c.AddressPools, func(pool netip.Prefix) bool { return pool.Contains(addr) })
}

// PoolsOf returns the address pools of one family.
func (c Catalog) PoolsOf(family corev1.IPFamily) []netip.Prefix {
	return slices.DeleteFunc(slices.Clone(c.AddressPools), func(pool netip.Prefix) bool { return network.FamilyOf(pool.Addr()) != family })
}

// MaxDisks returns how many disks a machine of a type can have attached.
func (c Catalog) MaxDisks(instanceType string) int32 {
	offered, _ := c.InstanceType(instanceType)
	return ptr.Deref(offered.MaxDisks, defaultMaxDisks)
}
