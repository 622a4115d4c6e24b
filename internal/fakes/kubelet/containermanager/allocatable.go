package containermanager

import (
	"maps"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// The kubelet's default hard eviction thresholds.
const (
	evictionMemoryBytes    = 100 << 20
	evictionStorageDivisor = 10
)

var reservable = []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}

// reserved returns kubeReserved plus systemReserved.
func (c Config) reserved(name corev1.ResourceName) resource.Quantity {
	sum := c.Policy.KubeReserved[name].Quantity.DeepCopy()
	sum.Add(c.Policy.SystemReserved[name].Quantity)
	return sum
}

func (c Config) reserves(name corev1.ResourceName) bool {
	reserved := c.reserved(name)
	return reserved.Sign() > 0
}

// withheld returns what is reserved plus the eviction threshold.
func (c Config) withheld(name corev1.ResourceName) resource.Quantity {
	sum := c.reserved(name)
	switch name {
	case corev1.ResourceMemory:
		sum.Add(*resource.NewQuantity(evictionMemoryBytes, resource.BinarySI))
	case corev1.ResourceEphemeralStorage:
		sum.Add(*resource.NewQuantity(amount(c.Capacity[name])/evictionStorageDivisor, resource.BinarySI))
	}
	return sum
}

func (c Config) allocatable(name corev1.ResourceName) resource.Quantity {
	left := less(c.Capacity[name], c.withheld(name))
	if name == corev1.ResourceMemory {
		for other, total := range c.Capacity {
			if isHugePages(other) {
				left = less(left, total)
			}
		}
	}
	return left
}

func (m *manager) GetCapacity() corev1.ResourceList { return m.config.Capacity.DeepCopy() }

func (m *manager) GetNodeAllocatableReservation() corev1.ResourceList {
	list := corev1.ResourceList{}
	for name := range m.config.Capacity {
		if withheld := m.config.withheld(name); !withheld.IsZero() {
			list[name] = withheld
		}
	}
	return list
}

func (m *manager) GetNodeAllocatableAbsolute() corev1.ResourceList {
	list := corev1.ResourceList{}
	for name, total := range m.config.Capacity {
		list[name] = less(total, m.config.reserved(name))
	}
	return list
}

func (m *manager) NodeResources(current corev1.ResourceList, now time.Time) (capacity, allocatable corev1.ResourceList) {
	capacity, allocatable = corev1.ResourceList{}, corev1.ResourceList{}
	for name, total := range current {
		if isExtended(name) {
			capacity[name], allocatable[name] = total.DeepCopy(), total.DeepCopy()
		}
	}
	for name, total := range m.config.Capacity {
		capacity[name], allocatable[name] = total.DeepCopy(), m.config.allocatable(name)
	}
	devices, healthy := m.GetDevicePluginResourceCapacity(now)
	maps.Copy(capacity, devices)
	maps.Copy(allocatable, healthy)
	return capacity, allocatable
}

func (m *manager) ShouldResetExtendedResourceCapacity() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return !m.remembersDevices
}

// ResetExtendedResources zeroes a Node's extended resources, and keeps their keys.
func ResetExtendedResources(status *corev1.NodeStatus) {
	for _, list := range []corev1.ResourceList{status.Capacity, status.Allocatable} {
		for name := range list {
			if isExtended(name) {
				list[name] = count(0)
			}
		}
	}
}

func isExtended(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

func isHugePages(name corev1.ResourceName) bool {
	return strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

func isMemory(name corev1.ResourceName) bool {
	return name == corev1.ResourceMemory || isHugePages(name)
}

// less subtracts, stopping at zero.
func less(from, part resource.Quantity) resource.Quantity {
	left := from.DeepCopy()
	left.Sub(part)
	if left.Sign() < 0 {
		return count(0)
	}
	return left
}

// amount rounds a quantity up. It caps absurd ones, so that sums cannot overflow.
func amount(q resource.Quantity) int64 {
	const limit = 1 << 53
	if q.CmpInt64(limit) > 0 {
		return limit
	}
	return q.Value()
}

func isWhole(q resource.Quantity) bool { return q.CmpInt64(amount(q)) == 0 }

func count(n int) resource.Quantity { return *resource.NewQuantity(int64(n), resource.DecimalSI) }
