// Package containermanager keeps the books of one node: what it has, what is
// reserved, and which pod holds which CPUs, devices and memory. It talks to no
// API server, reads no clock and starts no goroutine.
package containermanager

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Manager is a node's container manager. Its methods bear the names of their
// counterparts in the kubelet, and are safe for concurrent use.
type Manager interface {
	NodeBooks
	PodBooks
	Inventory
	Runtime
}

// NodeBooks is the part of a Manager that a Node's status is made from.
type NodeBooks interface {
	// Start marks the manager as running, which a Ready node needs. It may be called again.
	Start() error
	// Status returns a warning for the Ready condition: ErrNotStarted, or nil.
	Status() error
	// GetNodeConfig returns the configuration with its defaults filled in. Its maps
	// and slices are shared, and must not be changed.
	GetNodeConfig() Config
	// GetCapacity returns the machine's capacity, without devices.
	GetCapacity() corev1.ResourceList
	// GetNodeAllocatableReservation returns the reservations plus the hard eviction thresholds.
	GetNodeAllocatableReservation() corev1.ResourceList
	// GetNodeAllocatableAbsolute returns the capacity less the reservations, which
	// is the most that all pods together can use.
	GetNodeAllocatableAbsolute() corev1.ResourceList
	// GetPluginRegistrationHandler returns the controls of the device plugins.
	GetPluginRegistrationHandler() PluginHandler
	// GetDevicePluginResourceCapacity counts each plugin's devices, and the healthy ones among them.
	GetDevicePluginResourceCapacity(now time.Time) (capacity, allocatable corev1.ResourceList)
	// ShouldResetExtendedResourceCapacity reports whether a kubelet that finds its Node
	// already there must call ResetExtendedResources. It must, unless it remembers
	// devices: a device plugin has run since Start, or Restore found some.
	ShouldResetExtendedResourceCapacity() bool
	// NodeResources returns the Node's whole capacity and allocatable. Extended
	// resources that someone else added to its current capacity stay.
	NodeResources(current corev1.ResourceList, now time.Time) (capacity, allocatable corev1.ResourceList)
}

// PodBooks is the part of a Manager that gives resources to pods and takes them back.
// Where a container's status has allocatedResources, those stand for its requests,
// because its spec may ask for a resize that was never granted.
type PodBooks interface {
	// GetAllocateResourcesPodAdmitHandler returns what admits pods.
	GetAllocateResourcesPodAdmitHandler() PodAdmitHandler
	// Restore books what Admit gave a pod before a restart. It books nothing, and
	// fails, if that is not what the pod needs or another pod holds any of it.
	Restore(pod *corev1.Pod, allocation Allocation) error
	// Release frees all that a pod holds, and removes its cgroup.
	Release(pod types.UID)
	// UpdateAllocatedDevices releases every pod that is not among the active ones.
	UpdateAllocatedDevices(active []*corev1.Pod)
	// UpdatePluginResources returns the allocatable to check a pod against. For a pod
	// that holds devices it covers all those in use, healthy or not. The argument is not changed.
	UpdatePluginResources(pod types.UID, allocatable corev1.ResourceList) (corev1.ResourceList, error)
	// CheckResize returns an *AdmissionError with the reason Infeasible if a static
	// policy forbids going from the pod's allocatedResources to its spec.
	CheckResize(pod *corev1.Pod) error
	// AllocatedResourcesStatus returns the health of a container's devices. Init
	// containers and sidecars report none.
	AllocatedResourcesStatus(pod *corev1.Pod, container string) []corev1.ResourceStatus
}

// Inventory is the part of a Manager that the podresources API shows. What is
// allocatable includes what is in use.
type Inventory interface {
	// GetDevices returns the devices that plugins gave a container.
	GetDevices(pod types.UID, container string) []Device
	// GetCPUs returns a container's exclusive CPUs.
	GetCPUs(pod types.UID, container string) []int
	// GetMemory returns a container's pinned memory and huge pages.
	GetMemory(pod types.UID, container string) []MemoryBlock
	// GetAllocatableDevices returns the healthy devices of running plugins.
	GetAllocatableDevices() []Device
	// GetAllocatableCPUs returns the CPUs that can be exclusive: none without the static policy.
	GetAllocatableCPUs() []int
	// GetAllocatableMemory returns what can be pinned on each NUMA node: none without the static policy.
	GetAllocatableMemory() []MemoryBlock
}

// Runtime is the part of a Manager that is consulted as containers start.
type Runtime interface {
	// GetResources returns the variables that name a container's devices, such as
	// EXAMPLE_COM_GPU=gpu-0,gpu-1. It fails if the container lacks what it needs.
	GetResources(pod *corev1.Pod, container *corev1.Container) ([]corev1.EnvVar, error)
	// InternalContainerLifecycle returns the hooks that pin containers.
	InternalContainerLifecycle() ContainerLifecycle
	// NewPodContainerManager returns what keeps the pods' cgroups.
	NewPodContainerManager() PodContainerManager
	// GetPodCgroupRoot returns the cgroup above all pods.
	GetPodCgroupRoot() string
	// SystemCgroupsLimit returns what is reserved for the operating system.
	SystemCgroupsLimit() corev1.ResourceList
	// GetMountedSubsystems returns the cgroup controllers that the node uses.
	GetMountedSubsystems() []string
	// GetQOSContainersInfo returns the cgroup of each class of service.
	GetQOSContainersInfo() map[corev1.PodQOSClass]Cgroup
	// UpdateQOSCgroups weighs the Burstable cgroup by the pods now in it.
	UpdateQOSCgroups() error
}
