package containermanager

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Device is one device of a device plugin.
type Device struct {
	Resource corev1.ResourceName
	ID       string
	NUMANode int
}

// MemoryBlock is an amount of memory or huge pages on some NUMA nodes.
type MemoryBlock struct {
	Resource  corev1.ResourceName
	Bytes     int64
	NUMANodes []int
}

func (m *manager) GetDevices(pod types.UID, container string) []Device {
	var devices []Device
	held := m.shareOf(pod, container).Devices
	for _, p := range m.plugins {
		devices = append(devices, p.describe(held[p.resource])...)
	}
	return devices
}

func (m *manager) GetCPUs(pod types.UID, container string) []int {
	return slices.Clone(m.shareOf(pod, container).CPUs)
}

func (m *manager) GetMemory(pod types.UID, container string) []MemoryBlock {
	var blocks []MemoryBlock
	s := m.shareOf(pod, container)
	for _, name := range slices.Sorted(maps.Keys(s.demand.memory())) {
		blocks = append(blocks, MemoryBlock{Resource: name, Bytes: s.demand[name], NUMANodes: slices.Clone(s.MemoryNodes)})
	}
	return blocks
}

func (m *manager) GetAllocatableDevices() []Device {
	m.mu.Lock()
	defer m.mu.Unlock()
	var devices []Device
	for _, p := range m.plugins {
		devices = append(devices, p.describe(p.healthy())...)
	}
	return devices
}

func (m *manager) GetAllocatableCPUs() []int {
	if m.cpus == nil {
		return nil
	}
	return slices.Clone(m.cpus.allocatable)
}

func (m *manager) GetAllocatableMemory() []MemoryBlock {
	var blocks []MemoryBlock
	for _, name := range slices.Sorted(maps.Keys(m.memory)) {
		for node, bytes := range m.memory[name] {
			if bytes > 0 {
				blocks = append(blocks, MemoryBlock{Resource: name, Bytes: bytes, NUMANodes: []int{node}})
			}
		}
	}
	return blocks
}
