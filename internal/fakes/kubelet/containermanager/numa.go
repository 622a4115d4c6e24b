package containermanager

import (
	"cmp"
	"math/bits"
	"slices"
)

// numaSet is a set of NUMA nodes, a bit for each.
type numaSet uint

func numaSetOf(nodes ...int) numaSet {
	var s numaSet
	for _, node := range nodes {
		s |= 1 << node
	}
	return s
}

func allNUMANodes(n int) numaSet { return 1<<n - 1 }

func (s numaSet) size() int { return bits.OnesCount(uint(s)) }

func (s numaSet) has(node int) bool { return s&(1<<node) != 0 }

func (s numaSet) covers(other numaSet) bool { return s&other == other }

func (s numaSet) list() []int {
	var nodes []int
	for node := range maxNUMANodes {
		if s.has(node) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// subsets returns the sets within s that are not empty: the narrowest first, then the lowest.
func (s numaSet) subsets() []numaSet {
	var all []numaSet
	for sub := s; sub > 0; sub = (sub - 1) & s {
		all = append(all, sub)
	}
	slices.SortFunc(all, func(a, b numaSet) int { return cmp.Or(a.size()-b.size(), cmp.Compare(a, b)) })
	return all
}

// tally counts something on each NUMA node.
type tally [maxNUMANodes]int64

func (t tally) within(s numaSet) int64 {
	var sum int64
	for node, n := range t {
		if s.has(node) {
			sum += n
		}
	}
	return sum
}

// nodes returns the NUMA nodes that have any.
func (t tally) nodes() numaSet {
	var s numaSet
	for node, n := range t {
		if n > 0 {
			s |= numaSetOf(node)
		}
	}
	return s
}
