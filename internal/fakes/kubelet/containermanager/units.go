package containermanager

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// unitPool is a resource that is given out in numbered units: CPUs, or a kind of device.
type unitPool struct {
	resource corev1.ResourceName
	// numaNode has the NUMA node of each unit.
	numaNode []int
}

func (p unitPool) all() []int {
	units := make([]int, len(p.numaNode))
	for i := range units {
		units[i] = i
	}
	return units
}

func (p unitPool) tally(units []int) tally {
	var t tally
	for _, unit := range units {
		t[p.numaNode[unit]]++
	}
	return t
}

// split sorts the usable units that the next container can have into those that it
// inherits from init containers and those that nobody holds.
func (p unitPool) split(d *draft, usable []int) (reusable, free []int) {
	for _, unit := range usable {
		switch {
		case d.reusable[p.resource].Has(unit):
			reusable = append(reusable, unit)
		case !d.taken[p.resource].Has(unit):
			free = append(free, unit)
		}
	}
	return reusable, free
}

// options ties a container to the NUMA nodes of the units that it inherits.
func (p unitPool) options(d *draft, usable []int, n int64) options {
	reusableUnits, freeUnits := p.split(d, usable)
	total, reusable, free := p.tally(p.all()), p.tally(reusableUnits), p.tally(freeUnits)
	return findOptions(total.nodes(),
		func(s numaSet) bool { return total.within(s) >= n },
		func(s numaSet) bool { return s.covers(reusable.nodes()) && reusable.within(s)+free.within(s) >= n })
}

// choose takes n units: reusable ones, then those on the near NUMA nodes, then any.
// pick chooses among equals.
func (p unitPool) choose(reusable, free []int, n int, near numaSet, pick func(from []int, n int) []int) []int {
	var aligned, others, chosen []int
	for _, unit := range free {
		if near.has(p.numaNode[unit]) {
			aligned = append(aligned, unit)
		} else {
			others = append(others, unit)
		}
	}
	for _, from := range [][]int{reusable, aligned, others} {
		chosen = append(chosen, pick(from, min(n-len(chosen), len(from)))...)
	}
	slices.Sort(chosen)
	return chosen
}

func (p unitPool) verify(d *draft, n int, units []int) error {
	switch {
	case len(units) != n:
		return fmt.Errorf("it needs %d of %s, not %d", n, p.resource, len(units))
	case !ascendsBelow(units, len(p.numaNode)):
		return fmt.Errorf("the numbers of %s must ascend from 0 to at most %d", p.resource, len(p.numaNode)-1)
	case d.taken[p.resource].HasAny(units...):
		return fmt.Errorf("some of %s %v are held already", p.resource, units)
	}
	return nil
}

// without returns the units that are not among the unwanted, in their order.
func without(units, unwanted []int) []int {
	return slices.DeleteFunc(slices.Clone(units), sets.New(unwanted...).Has)
}
