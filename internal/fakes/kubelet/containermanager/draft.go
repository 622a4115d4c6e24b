package containermanager

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// draft is a pod's holding in the making, beside what the other pods hold. A
// failure drops the draft, so the books never see half a pod.
type draft struct {
	holding
	// taken are the CPUs and devices that the next container cannot have.
	taken unitSets
	// reusable are those that the pod's init containers will have finished with.
	reusable unitSets
	// pinned is the memory that the next container cannot have. A bank is in it,
	// if only with 0 bytes, while any container is pinned there.
	pinned map[bank]int64
	// running is the pod's own part of pinned.
	running map[bank]int64
}

// unitSets holds numbers of CPUs and devices, by resource.
type unitSets map[corev1.ResourceName]sets.Set[int]

func (u unitSets) of(name corev1.ResourceName) sets.Set[int] {
	if u[name] == nil {
		u[name] = sets.New[int]()
	}
	return u[name]
}

// newDraft needs the lock.
func (m *manager) newDraft() *draft {
	d := &draft{
		holding: holding{containers: map[string]share{}, memory: map[bank]int64{}},
		taken:   m.unitsInUse(), reusable: unitSets{},
		pinned: map[bank]int64{}, running: map[bank]int64{},
	}
	for _, h := range m.holdings {
		for b, bytes := range h.memory {
			d.pinned[b] += bytes
		}
	}
	return d
}

// unitsInUse needs the lock.
func (m *manager) unitsInUse() unitSets {
	used := unitSets{}
	for _, h := range m.holdings {
		for _, s := range h.containers {
			for name, units := range s.units {
				used.of(name).Insert(units...)
			}
		}
	}
	return used
}

// add books a container's allocation, which must be free.
func (d *draft) add(c claimant, a ContainerAllocation) {
	d.containers[c.name] = share{ContainerAllocation: a, demand: c.demand}
	for name, units := range a.units {
		if c.transient {
			d.reusable.of(name).Insert(units...)
		} else {
			d.reusable.of(name).Delete(units...)
			d.taken.of(name).Insert(units...)
		}
	}
	for name, bytes := range c.demand.memory() {
		b := bank{nodes: numaSetOf(a.MemoryNodes...), resource: name}
		d.memory[b] = max(d.memory[b], d.running[b]+bytes)
		if c.transient {
			bytes = 0
		}
		d.running[b] += bytes
		d.pinned[b] += bytes
	}
}

// finish returns the holding alone, so that the rest of the draft can be collected.
func (d *draft) finish() *holding {
	h := d.holding
	return &h
}
