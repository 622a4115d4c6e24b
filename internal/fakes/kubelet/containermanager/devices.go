package containermanager

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// plugin is a device plugin and its devices.
type plugin struct {
	unitPool
	broken []bool
	// stoppedAt is nil while the plugin runs.
	stoppedAt *time.Time
}

// newPlugin spreads the devices over the NUMA nodes in runs, the lowest numbers first.
func newPlugin(device v1alpha1.Device, numaNodes int) *plugin {
	p, total := &plugin{unitPool: unitPool{resource: device.Resource}}, int(device.Count)
	for i := range total {
		p.numaNode = append(p.numaNode, i*numaNodes/total)
		p.broken = append(p.broken, i >= total-int(device.Unhealthy))
	}
	return p
}

func (m *manager) plugin(name corev1.ResourceName) *plugin {
	for _, p := range m.plugins {
		if p.resource == name {
			return p
		}
	}
	return nil
}

func (p *plugin) healthy() []int {
	if p.stoppedAt != nil {
		return nil
	}
	return slices.DeleteFunc(p.all(), func(i int) bool { return p.broken[i] })
}

func (p *plugin) take(d *draft, n int, near numaSet) ([]int, error) {
	healthy := p.healthy()
	if len(healthy) == 0 {
		return nil, fmt.Errorf("no healthy devices present; cannot allocate unhealthy devices %s", p.resource)
	}
	reusable, free := p.split(d, healthy)
	if short := n - len(reusable); short > len(free) {
		return nil, fmt.Errorf("requested number of devices unavailable for %s. Requested: %d, Available: %d", p.resource, short, len(free))
	}
	return p.choose(reusable, free, n, near, func(from []int, n int) []int { return from[:n] }), nil
}

func (p *plugin) describe(devices []int) []Device {
	var all []Device
	for _, i := range devices {
		all = append(all, Device{Resource: p.resource, ID: DeviceID(p.resource, i), NUMANode: p.numaNode[i]})
	}
	return all
}

// DeviceID returns a DNS label, as the name of a device in a ResourceSlice must be.
func DeviceID(name corev1.ResourceName, i int) string {
	return fmt.Sprintf("%.58s-%d", strings.ToLower(separateWith('-', path.Base(string(name)))), i)
}

// separateWith replaces the punctuation in a resource's name.
func separateWith(separator rune, name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("-_./", r) {
			return separator
		}
		return r
	}, name)
}
