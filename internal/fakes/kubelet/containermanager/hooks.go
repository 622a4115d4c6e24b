package containermanager

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// ContainerLifecycle holds the hooks around a container's start. Both fail for a
// container that needs something to itself and does not hold it.
type ContainerLifecycle interface {
	// PreCreateContainer returns what a container is confined to.
	PreCreateContainer(pod *corev1.Pod, container *corev1.Container) (Pinning, error)
	// PreStartContainer checks that the container's share is still in the books.
	PreStartContainer(pod *corev1.Pod, container *corev1.Container) error
}

// Pinning confines a container. An empty list means that it shares.
type Pinning struct {
	CPUs        []int
	MemoryNodes []int
}

func (m *manager) InternalContainerLifecycle() ContainerLifecycle { return m }

func (m *manager) PreCreateContainer(pod *corev1.Pod, container *corev1.Container) (Pinning, error) {
	s, err := m.admittedShare(pod, container)
	return Pinning{CPUs: slices.Clone(s.CPUs), MemoryNodes: slices.Clone(s.MemoryNodes)}, err
}

func (m *manager) PreStartContainer(pod *corev1.Pod, container *corev1.Container) error {
	_, err := m.admittedShare(pod, container)
	return err
}

func (m *manager) GetResources(pod *corev1.Pod, container *corev1.Container) ([]corev1.EnvVar, error) {
	s, err := m.admittedShare(pod, container)
	if err != nil {
		return nil, err
	}
	var env []corev1.EnvVar
	for _, p := range m.plugins {
		var ids []string
		for _, i := range s.Devices[p.resource] {
			ids = append(ids, DeviceID(p.resource, i))
		}
		if len(ids) > 0 {
			env = append(env, corev1.EnvVar{Name: strings.ToUpper(separateWith('_', string(p.resource))), Value: strings.Join(ids, ",")})
		}
	}
	return env, nil
}

func (m *manager) admittedShare(pod *corev1.Pod, container *corev1.Container) (share, error) {
	if m.demandOf(pod, container) == nil {
		return share{}, nil
	}
	s := m.shareOf(pod.UID, container.Name)
	if s.demand == nil {
		return s, fmt.Errorf("container %q of pod %s/%s has not been allocated its resources", container.Name, pod.Namespace, pod.Name)
	}
	return s, nil
}
