package containermanager

import (
	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/kubectl/pkg/util/qos"
)

// demand counts the exclusive CPUs, devices and bytes of pinned memory that something needs.
type demand map[corev1.ResourceName]int64

// memory returns the part of the demand that is memory or huge pages.
func (d demand) memory() demand {
	part := demand{}
	for name, bytes := range d {
		if isMemory(name) {
			part[name] = bytes
		}
	}
	return part
}

// claimant is a container that needs something to itself.
type claimant struct {
	name   string
	demand demand
	// transient marks an init container that ends before the next container starts.
	transient bool
}

// claimants returns those of a pod's containers that need anything, in the order they start.
func (m *manager) claimants(pod *corev1.Pod) []claimant {
	var all []claimant
	for i := range pod.Spec.InitContainers {
		c := &pod.Spec.InitContainers[i]
		if d := m.demandOf(pod, c); d != nil {
			sidecar := c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
			all = append(all, claimant{name: c.Name, demand: d, transient: !sidecar})
		}
	}
	for i := range pod.Spec.Containers {
		c := &pod.Spec.Containers[i]
		if d := m.demandOf(pod, c); d != nil {
			all = append(all, claimant{name: c.Name, demand: d})
		}
	}
	return all
}

// demandOf returns nil for a container that needs nothing.
func (m *manager) demandOf(pod *corev1.Pod, container *corev1.Container) demand {
	var d demand
	add := func(name corev1.ResourceName, n int64) {
		if n <= 0 {
			return
		}
		if d == nil {
			d = demand{}
		}
		d[name] = n
	}
	for _, p := range m.plugins {
		add(p.resource, amount(container.Resources.Limits[p.resource]))
	}
	// The static policies pass over pods that have pod-level resources.
	if (m.cpus == nil && m.memory == nil) || !isGuaranteed(pod) || resourcehelper.IsPodLevelResourcesSet(pod) {
		return d
	}
	for name, request := range granted(pod, container) {
		if (name == corev1.ResourceCPU && m.cpus != nil && isWhole(request)) || (isMemory(name) && m.memory != nil) {
			add(name, amount(request))
		}
	}
	return d
}

// peak returns the most that a pod's containers need at any one time.
func peak(claimants []claimant) demand {
	running, most := demand{}, demand{}
	for _, c := range claimants {
		for name, n := range c.demand {
			most[name] = max(most[name], running[name]+n)
			if !c.transient {
				running[name] += n
			}
		}
	}
	return most
}

// granted returns the requests that a container was admitted with, or last resized to.
func granted(pod *corev1.Pod, container *corev1.Container) corev1.ResourceList {
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses} {
		for i := range statuses {
			if status := &statuses[i]; status.Name == container.Name && len(status.AllocatedResources) > 0 {
				return status.AllocatedResources
			}
		}
	}
	return container.Resources.Requests
}

func isGuaranteed(pod *corev1.Pod) bool { return qos.GetPodQOS(pod) == corev1.PodQOSGuaranteed }
