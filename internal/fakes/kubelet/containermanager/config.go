package containermanager

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

const (
	maxNUMANodes = 8
	// maxCPUs is the most that Linux supports. It bounds the static policy's books.
	maxCPUs = 8192
)

// Config describes a node. Hardware and Policy are taken to have passed the API's
// schema; New checks how they fit with each other and with Capacity.
type Config struct {
	NodeName string
	// Capacity is the machine's, with huge pages and without Hardware's devices.
	Capacity corev1.ResourceList
	Hardware v1alpha1.Hardware
	Policy   v1alpha1.ResourcePolicy
}

func (c Config) numaNodes() int { return int(max(c.Hardware.NUMANodes, 1)) }

func (c Config) cpuCount() int { return int(amount(c.Capacity[corev1.ResourceCPU])) }

func (c Config) withDefaults() Config {
	c.Hardware.NUMANodes = max(c.Hardware.NUMANodes, 1)
	if c.Hardware.ThreadsPerCore <= 0 {
		c.Hardware.ThreadsPerCore = 1
		if isWhole(c.Capacity[corev1.ResourceCPU]) && c.cpuCount()%(2*c.numaNodes()) == 0 {
			c.Hardware.ThreadsPerCore = 2
		}
	}
	p := &c.Policy
	p.CPUManagerPolicy = cmp.Or(p.CPUManagerPolicy, v1alpha1.CPUManagerNone)
	p.MemoryManagerPolicy = cmp.Or(p.MemoryManagerPolicy, v1alpha1.MemoryManagerNone)
	p.TopologyManagerPolicy = cmp.Or(p.TopologyManagerPolicy, v1alpha1.TopologyNone)
	p.TopologyManagerScope = cmp.Or(p.TopologyManagerScope, v1alpha1.TopologyScopeContainer)
	return c
}

func (c Config) validate() error {
	return cmp.Or(c.validateLayout(), c.validateHugePages(), c.validateDevices(), c.validateReservations(), c.validatePolicies())
}

func (c Config) validateLayout() error {
	cpus, threads := c.Capacity[corev1.ResourceCPU], int(c.Hardware.ThreadsPerCore)
	switch unit := c.numaNodes() * threads; {
	case c.numaNodes() > maxNUMANodes:
		return fmt.Errorf("a machine has at most %d NUMA nodes, not %d", maxNUMANodes, c.numaNodes())
	case unit > 1 && (!isWhole(cpus) || c.cpuCount()%unit != 0):
		return fmt.Errorf("%s CPUs do not divide evenly with numaNodes %d and threadsPerCore %d", cpus.String(), c.numaNodes(), threads)
	}
	return nil
}

func (c Config) validateHugePages() error {
	for name, total := range c.Capacity {
		if !isHugePages(name) {
			continue
		}
		if size := pageSize(name); size <= 0 {
			return fmt.Errorf("%s does not name a page size, as hugepages-2Mi does", name)
		} else if amount(total)%size != 0 {
			return fmt.Errorf("%s of %s is not a whole number of pages", total.String(), name)
		}
	}
	return nil
}

func (c Config) validateDevices() error {
	for i, device := range c.Hardware.Devices {
		if _, ok := c.Capacity[device.Resource]; ok {
			return fmt.Errorf("%s is in both capacity and devices", device.Resource)
		}
		for _, other := range c.Hardware.Devices[:i] {
			if other.Resource == device.Resource {
				return fmt.Errorf("%s is in devices twice", device.Resource)
			}
			if other.DRA != nil && device.DRA != nil && other.DRA.Driver == device.DRA.Driver &&
				DeviceID(other.Resource, 0) == DeviceID(device.Resource, 0) {
				return fmt.Errorf("%s and %s would give devices of the driver %s the same names", other.Resource, device.Resource, device.DRA.Driver)
			}
		}
	}
	return nil
}

func (c Config) validateReservations() error {
	for _, reserved := range []v1alpha1.Resources{c.Policy.KubeReserved, c.Policy.SystemReserved} {
		for name := range reserved {
			if !slices.Contains(reservable, name) {
				return fmt.Errorf("cannot reserve %q resource", name)
			}
		}
	}
	for _, name := range reservable {
		// A machine that is smaller than the eviction threshold alone has nothing allocatable, but starts.
		if !c.reserves(name) {
			continue
		}
		if withheld, capacity := c.withheld(name), c.Capacity[name]; withheld.Cmp(capacity) > 0 {
			return fmt.Errorf("invalid Node Allocatable configuration: resource %q has a reservation of %s but capacity of %s",
				name, withheld.String(), capacity.String())
		}
	}
	return nil
}

func (c Config) validatePolicies() error {
	static := c.Policy.CPUManagerPolicy == v1alpha1.CPUManagerStatic
	switch {
	case static && !c.reserves(corev1.ResourceCPU):
		return errors.New("the static CPU policy needs some cpu in kubeReserved or systemReserved")
	case static && (!isWhole(c.Capacity[corev1.ResourceCPU]) || c.cpuCount() > maxCPUs):
		return fmt.Errorf("the static CPU policy needs a whole number of CPUs, at most %d", maxCPUs)
	case !static && c.Policy.FullPCPUsOnly:
		return errors.New("fullPCPUsOnly needs the static CPU policy")
	case c.Policy.MemoryManagerPolicy == v1alpha1.MemoryManagerStatic && !c.reserves(corev1.ResourceMemory):
		return errors.New("the Static memory policy needs some memory in kubeReserved or systemReserved")
	}
	return nil
}

// pageSize returns the bytes in a page of a hugepages resource, or 0 if its name is malformed.
func pageSize(name corev1.ResourceName) int64 {
	size, err := resource.ParseQuantity(strings.TrimPrefix(string(name), corev1.ResourceHugePagesPrefix))
	if err != nil {
		return 0
	}
	return amount(size)
}
