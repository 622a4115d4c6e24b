package containermanager

import (
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
)

// bank is one kind of memory on a set of NUMA nodes. Nobody can tell which node of
// a set a container draws on, so the sets in use never overlap unless they are equal.
type bank struct {
	nodes    numaSet
	resource corev1.ResourceName
}

// memoryPool is the Static memory policy: the allocatable bytes of each kind on each NUMA node.
type memoryPool map[corev1.ResourceName]tally

func newMemoryPool(config Config) memoryPool {
	p, nodes := memoryPool{}, int64(config.numaNodes())
	for name := range config.Capacity {
		if !isMemory(name) {
			continue
		}
		size := int64(1)
		if isHugePages(name) {
			size = pageSize(name)
		}
		var t tally
		pages := amount(config.allocatable(name)) / size
		for node := range nodes {
			// The first nodes get the pages that do not divide.
			t[node] = (pages + nodes - 1 - node) / nodes * size
		}
		p[name] = t
	}
	return p
}

func (p memoryPool) nodes() numaSet { return p[corev1.ResourceMemory].nodes() }

func (p memoryPool) holds(s numaSet, need demand, pinned map[bank]int64) bool {
	for b := range pinned {
		if b.nodes != s && b.nodes&s != 0 {
			return false
		}
	}
	for name, bytes := range need {
		if pinned[bank{nodes: s, resource: name}]+bytes > p[name].within(s) {
			return false
		}
	}
	return true
}

func (p memoryPool) options(d *draft, need demand) options {
	return findOptions(p.nodes(),
		func(s numaSet) bool { return p.holds(s, need, nil) },
		func(s numaSet) bool { return p.holds(s, need, d.pinned) })
}

// take returns the narrowest set with room that includes the near NUMA nodes.
func (p memoryPool) take(d *draft, need demand, near numaSet) (numaSet, error) {
	for _, s := range p.options(d, need).possible {
		if s.covers(near) {
			return s, nil
		}
	}
	if near == 0 {
		return 0, errors.New("[memorymanager] failed to get the default NUMA affinity, no NUMA nodes with enough memory is available")
	}
	return 0, errors.New("[memorymanager] failed to find NUMA nodes to extend the current topology hint")
}

func (p memoryPool) verify(d *draft, need demand, nodes []int) error {
	if !ascendsBelow(nodes, maxNUMANodes) || !p.nodes().covers(numaSetOf(nodes...)) {
		return fmt.Errorf("the memory nodes must ascend, and be among %v", p.nodes().list())
	}
	if !p.holds(numaSetOf(nodes...), need, d.pinned) {
		return fmt.Errorf("the NUMA nodes %v have no room for its memory", nodes)
	}
	return nil
}
