package containermanager

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// PluginGracePeriod is how long the devices of a stopped plugin stay in the Node's capacity.
const PluginGracePeriod = 5 * time.Minute

// PluginHandler controls a node's device plugins, which all run at first. Its methods
// fail for a plugin or device that the node lacks. Containers keep their devices throughout.
type PluginHandler interface {
	// RegisterPlugin starts a plugin again.
	RegisterPlugin(resource corev1.ResourceName) error
	// DeRegisterPlugin stops a plugin as of the given time, unless it is stopped already.
	DeRegisterPlugin(resource corev1.ResourceName, at time.Time) error
	// SetDeviceHealth breaks or mends a device, such as gpu-0.
	SetDeviceHealth(resource corev1.ResourceName, id string, healthy bool) error
}

func (m *manager) GetPluginRegistrationHandler() PluginHandler { return m }

func (m *manager) RegisterPlugin(resource corev1.ResourceName) error {
	return m.changePlugin(resource, func(p *plugin) error {
		p.stoppedAt = nil
		return nil
	})
}

func (m *manager) DeRegisterPlugin(resource corev1.ResourceName, at time.Time) error {
	return m.changePlugin(resource, func(p *plugin) error {
		if p.stoppedAt == nil {
			p.stoppedAt = &at
		}
		return nil
	})
}

func (m *manager) SetDeviceHealth(resource corev1.ResourceName, id string, healthy bool) error {
	return m.changePlugin(resource, func(p *plugin) error {
		for i := range p.broken {
			if DeviceID(resource, i) == id {
				p.broken[i] = !healthy
				return nil
			}
		}
		return fmt.Errorf("node %s has no device %q of %s", m.config.NodeName, id, resource)
	})
}

func (m *manager) changePlugin(resource corev1.ResourceName, change func(*plugin) error) error {
	p := m.plugin(resource)
	if p == nil {
		return fmt.Errorf("node %s has no device plugin for %s", m.config.NodeName, resource)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return change(p)
}

func (m *manager) GetDevicePluginResourceCapacity(now time.Time) (capacity, allocatable corev1.ResourceList) {
	capacity, allocatable = corev1.ResourceList{}, corev1.ResourceList{}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range m.plugins {
		total := len(p.numaNode)
		if p.stoppedAt != nil && now.Sub(*p.stoppedAt) >= PluginGracePeriod {
			total = 0
		}
		capacity[p.resource], allocatable[p.resource] = count(total), count(len(p.healthy()))
	}
	return capacity, allocatable
}

func (m *manager) UpdatePluginResources(pod types.UID, allocatable corev1.ResourceList) (corev1.ResourceList, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if h := m.holdings[pod]; h == nil || !h.hasDevices() {
		return allocatable, nil
	}
	raised, used := corev1.ResourceList{}, m.unitsInUse()
	for name, total := range allocatable {
		raised[name] = total.DeepCopy()
	}
	for _, p := range m.plugins {
		if n := used[p.resource].Len(); int64(n) > amount(raised[p.resource]) {
			raised[p.resource] = count(n)
		}
	}
	return raised, nil
}

func (m *manager) AllocatedResourcesStatus(pod *corev1.Pod, container string) []corev1.ResourceStatus {
	held := m.shareOf(pod.UID, container).Devices
	if len(held) == 0 || slices.ContainsFunc(pod.Spec.InitContainers, func(c corev1.Container) bool { return c.Name == container }) {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	var statuses []corev1.ResourceStatus
	for _, p := range m.plugins {
		status := corev1.ResourceStatus{Name: p.resource}
		for _, i := range held[p.resource] {
			// A stopped plugin reports nothing, so its last word on a device stands.
			health := corev1.ResourceHealthStatusHealthy
			if p.broken[i] {
				health = corev1.ResourceHealthStatusUnhealthy
			}
			status.Resources = append(status.Resources, corev1.ResourceHealth{ResourceID: corev1.ResourceID(DeviceID(p.resource, i)), Health: health})
		}
		if len(status.Resources) > 0 {
			statuses = append(statuses, status)
		}
	}
	return statuses
}
