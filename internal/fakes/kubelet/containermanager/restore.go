package containermanager

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

func (m *manager) Restore(pod *corev1.Pod, allocation Allocation) error {
	claimants := m.claimants(pod)
	for name := range allocation.Containers {
		if !slices.ContainsFunc(claimants, func(c claimant) bool { return c.name == name }) {
			return fmt.Errorf("the pod has no container %q that needs anything to itself", name)
		}
	}
	if len(claimants) == 0 {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if h := m.holdings[pod.UID]; h != nil {
		if !reflect.DeepEqual(h.allocation(), allocation) {
			return errors.New("the pod already holds another allocation")
		}
		return nil
	}
	d := m.newDraft()
	for _, c := range claimants {
		a := allocation.Containers[c.name].clone()
		if err := m.verify(d, c.demand, a); err != nil {
			return fmt.Errorf("container %q: %w", c.name, err)
		}
		d.add(c, a)
	}
	m.holdings[pod.UID] = d.finish()
	m.remembersDevices = m.remembersDevices || d.hasDevices()
	return nil
}

// verify checks that an allocation meets a demand exactly, from what is free. Devices
// need not be healthy, since a container keeps those that break under it.
func (m *manager) verify(d *draft, need demand, a ContainerAllocation) error {
	for name := range a.Devices {
		if m.plugin(name) == nil || need[name] == 0 {
			return fmt.Errorf("it needs no device of %s", name)
		}
	}
	for _, p := range m.plugins {
		if err := p.verify(d, int(need[p.resource]), a.Devices[p.resource]); err != nil {
			return err
		}
	}
	if n := int(need[corev1.ResourceCPU]); n > 0 {
		if err := m.cpus.verify(d, n, a.CPUs); err != nil {
			return err
		}
	} else if len(a.CPUs) > 0 {
		return errors.New("it needs no exclusive CPUs")
	}
	if memory := need.memory(); len(memory) > 0 {
		return m.memory.verify(d, memory, a.MemoryNodes)
	} else if len(a.MemoryNodes) > 0 {
		return errors.New("it needs no pinned memory")
	}
	return nil
}

// ascendsBelow reports whether numbers rise strictly, from 0 or more to less than limit.
func ascendsBelow(numbers []int, limit int) bool {
	last := -1
	for _, n := range numbers {
		if n <= last {
			return false
		}
		last = n
	}
	return last < limit
}
