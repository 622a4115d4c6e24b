package containermanager

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// options says where one resource could come from.
type options struct {
	// possible are the sets of NUMA nodes with enough free, the narrowest first.
	possible []numaSet
	// ideal is the fewest NUMA nodes that would do on an idle machine.
	ideal int
}

// findOptions tries every set of NUMA nodes within all.
func findOptions(all numaSet, couldHold, hasRoom func(numaSet) bool) options {
	o := options{ideal: all.size()}
	for _, s := range all.subsets() {
		if couldHold(s) {
			o.ideal = min(o.ideal, s.size())
			if hasRoom(s) {
				o.possible = append(o.possible, s)
			}
		}
	}
	return o
}

// align returns the NUMA nodes to meet a demand from, or none if any will do.
func (m *manager) align(d *draft, need demand) (numaSet, error) {
	policy := m.config.Policy.TopologyManagerPolicy
	if policy == v1alpha1.TopologyNone {
		return 0, nil
	}
	resources, all := m.options(d, need), allNUMANodes(m.config.numaNodes())
	if len(resources) == 0 {
		return 0, nil
	}
	for _, s := range all.subsets() {
		objects := func(o options) bool { return s.size() != o.ideal || !slices.Contains(o.possible, s) }
		if !slices.ContainsFunc(resources, objects) && (s.size() == 1 || policy != v1alpha1.TopologySingleNUMANode) {
			return s, nil
		}
	}
	if policy == v1alpha1.TopologyBestEffort {
		return compromise(resources, all), nil
	}
	return 0, &AdmissionError{Reason: ReasonTopologyAffinity, Message: "Resources cannot be allocated with Topology locality"}
}

func (m *manager) options(d *draft, need demand) []options {
	var resources []options
	for _, p := range m.plugins {
		if n := need[p.resource]; n > 0 {
			resources = append(resources, p.options(d, p.healthy(), n))
		}
	}
	if n := need[corev1.ResourceCPU]; n > 0 {
		resources = append(resources, m.cpus.options(d, m.cpus.allocatable, n))
	}
	if memory := need.memory(); len(memory) > 0 {
		// Memory that fits nowhere has no say, so it fails later as an unexpected error.
		if o := m.memory.options(d, memory); len(o.possible) > 0 {
			resources = append(resources, o)
		}
	}
	return resources
}

// compromise picks an overlap of one option from each resource. It aims for the width
// that the most scattered resource needs, and would rather be narrower than wider.
func compromise(resources []options, all numaSet) numaSet {
	overlaps, width := sets.New(all), 0
	for _, o := range resources {
		if len(o.possible) == 0 {
			continue
		}
		width = max(width, o.possible[0].size())
		next := sets.New[numaSet]()
		for overlap := range overlaps {
			for _, s := range o.possible {
				next.Insert(overlap & s)
			}
		}
		overlaps = next
	}
	var best numaSet
	for _, s := range all.subsets() {
		if overlaps.Has(s) && (best == 0 || (s.size() > best.size() && s.size() <= width)) {
			best = s
		}
	}
	return best
}
