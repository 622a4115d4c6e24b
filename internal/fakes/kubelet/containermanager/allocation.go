package containermanager

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Allocation is what a pod has to itself, in a form to store and hand to Restore.
type Allocation struct {
	// Containers has an entry for each container that holds anything, by name.
	Containers map[string]ContainerAllocation `json:"containers,omitempty"`
}

// IsZero reports whether the pod holds nothing, as most do.
func (a Allocation) IsZero() bool { return len(a.Containers) == 0 }

// ContainerAllocation is what a container has to itself. Its lists ascend.
type ContainerAllocation struct {
	// CPUs are the exclusive CPUs.
	CPUs []int `json:"cpus,omitempty"`
	// Devices are the numbers of the devices of each resource.
	Devices map[corev1.ResourceName][]int `json:"devices,omitempty"`
	// MemoryNodes are the NUMA nodes to which memory and huge pages are pinned.
	MemoryNodes []int `json:"memoryNodes,omitempty"`
}

func (a ContainerAllocation) clone() ContainerAllocation {
	c := ContainerAllocation{CPUs: slices.Clone(a.CPUs), MemoryNodes: slices.Clone(a.MemoryNodes)}
	for name, devices := range a.Devices {
		c.setDevices(name, slices.Clone(devices))
	}
	return c
}

func (a *ContainerAllocation) setDevices(name corev1.ResourceName, devices []int) {
	if a.Devices == nil {
		a.Devices = map[corev1.ResourceName][]int{}
	}
	a.Devices[name] = devices
}

// units yields the CPUs and each kind of device, which are booked alike.
func (a ContainerAllocation) units(yield func(corev1.ResourceName, []int) bool) {
	if !yield(corev1.ResourceCPU, a.CPUs) {
		return
	}
	for name, devices := range a.Devices {
		if !yield(name, devices) {
			return
		}
	}
}

// holding is a pod's page in the books. It never changes once it is in them.
type holding struct {
	containers map[string]share
	// memory is the most that the pod's containers pin at any one time.
	memory map[bank]int64
}

// share is one container's part of a holding.
type share struct {
	ContainerAllocation
	demand demand
}

func (h *holding) allocation() Allocation {
	a := Allocation{Containers: make(map[string]ContainerAllocation, len(h.containers))}
	for name, s := range h.containers {
		a.Containers[name] = s.clone()
	}
	return a
}

func (h *holding) hasDevices() bool {
	for _, s := range h.containers {
		if len(s.Devices) > 0 {
			return true
		}
	}
	return false
}

// shareOf returns the zero share for a container that holds nothing.
func (m *manager) shareOf(pod types.UID, container string) share {
	m.mu.Lock()
	defer m.mu.Unlock()
	if h := m.holdings[pod]; h != nil {
		return h.containers[container]
	}
	return share{}
}
