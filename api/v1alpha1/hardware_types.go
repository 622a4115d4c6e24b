package v1alpha1

import corev1 "k8s.io/api/core/v1"

// Hardware describes how a machine's capacity is laid out, and what is plugged into it.
type Hardware struct {
	// numaNodes is the number of NUMA nodes. CPUs, memory, huge pages and each kind
	// of device spread evenly over them. The default is 1.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=8
	// +optional
	NUMANodes int32 `json:"numaNodes,omitempty"`

	// threadsPerCore is the number of CPUs that share a physical core. The default
	// is 2 if each NUMA node has an even number of CPUs, and otherwise 1.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=8
	// +optional
	ThreadsPerCore int32 `json:"threadsPerCore,omitempty"`

	// devices are the kinds of device, such as GPUs. The default is none.
	// +listType=map
	// +listMapKey=resource
	// +kubebuilder:validation:MaxItems=16
	// +optional
	Devices []Device `json:"devices,omitempty"`
}

// Device is a number of identical devices.
// +kubebuilder:validation:XValidation:rule="!has(self.unhealthy) || self.unhealthy <= self.count",message="unhealthy cannot exceed count"
type Device struct {
	// resource is the extended resource that containers ask for. It also names the
	// devices: those of example.com/gpu are gpu-0, gpu-1 and so on.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$`
	// +kubebuilder:validation:XValidation:rule="!self.contains('kubernetes.io/')",message="the domain kubernetes.io is not for devices"
	Resource corev1.ResourceName `json:"resource"`

	// count is the number of devices on each machine.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1024
	Count int32 `json:"count"`

	// unhealthy is how many of them, counting from the last, are broken. The default is 0.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Unhealthy int32 `json:"unhealthy,omitempty"`

	// dra publishes the healthy devices in ResourceSlices, for ResourceClaims, and
	// leaves resource out of the Node's capacity. By default a device plugin offers them.
	// +optional
	DRA *DeviceDRA `json:"dra,omitempty"`
}

// DeviceDRA says how devices appear in dynamic resource allocation.
type DeviceDRA struct {
	// driver is the name of the DRA driver, such as gpu.example.com.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	Driver string `json:"driver"`

	// attributes go on every device, beside numaNode, which is the number of its
	// NUMA node. The default is no others.
	// +kubebuilder:validation:MaxProperties=31
	// +kubebuilder:validation:XValidation:rule="!('numaNode' in self)",message="Backlot sets the attribute numaNode itself"
	// +kubebuilder:validation:XValidation:rule=`self.all(k, k.matches('^([a-z0-9][-a-z0-9.]{0,62}/)?[A-Za-z_][A-Za-z0-9_]{0,31}$'))`,message="an attribute's name is a C identifier of at most 32 characters, with or without a domain, as in model or example.com/model"
	// +optional
	Attributes map[string]DeviceAttribute `json:"attributes,omitempty"`
}

// DeviceAttribute is the value of an attribute. Exactly one field is set.
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:MaxProperties=1
type DeviceAttribute struct {
	// string is a text.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	String *string `json:"string,omitempty"`

	// int is a whole number.
	// +optional
	Int *int64 `json:"int,omitempty"`

	// bool is true or false.
	// +optional
	Bool *bool `json:"bool,omitempty"`

	// version is a semantic version, such as 1.2.3.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^(0|[1-9][0-9]*)(\.(0|[1-9][0-9]*)){2}(-[-0-9A-Za-z.]+)?(\+[-0-9A-Za-z.]+)?$`
	// +optional
	Version *string `json:"version,omitempty"`
}

// CPUManagerPolicy says whether containers can have CPUs to themselves.
// +kubebuilder:validation:Enum=none;static
type CPUManagerPolicy string

// The CPU manager's policies.
const (
	CPUManagerNone   CPUManagerPolicy = "none"
	CPUManagerStatic CPUManagerPolicy = "static"
)

// MemoryManagerPolicy says whether memory is pinned to NUMA nodes.
// +kubebuilder:validation:Enum=None;Static
type MemoryManagerPolicy string

// The memory manager's policies.
const (
	MemoryManagerNone   MemoryManagerPolicy = "None"
	MemoryManagerStatic MemoryManagerPolicy = "Static"
)

// TopologyManagerPolicy says how strictly resources are aligned on NUMA nodes.
// +kubebuilder:validation:Enum=none;best-effort;restricted;single-numa-node
type TopologyManagerPolicy string

// The topology manager's policies.
const (
	TopologyNone           TopologyManagerPolicy = "none"
	TopologyBestEffort     TopologyManagerPolicy = "best-effort"
	TopologyRestricted     TopologyManagerPolicy = "restricted"
	TopologySingleNUMANode TopologyManagerPolicy = "single-numa-node"
)

// TopologyManagerScope says whose resources are aligned with each other.
// +kubebuilder:validation:Enum=container;pod
type TopologyManagerScope string

// The topology manager's scopes.
const (
	TopologyScopeContainer TopologyManagerScope = "container"
	TopologyScopePod       TopologyManagerScope = "pod"
)

// ResourcePolicy holds the settings by which a kubelet shares out its machine.
type ResourcePolicy struct {
	// kubeReserved is the cpu, memory and ephemeral-storage kept from pods for
	// Kubernetes' own daemons. The default is none.
	// +kubebuilder:validation:XValidation:rule="self.all(k, k in ['cpu', 'memory', 'ephemeral-storage'])",message="only cpu, memory and ephemeral-storage can be reserved"
	// +optional
	KubeReserved Resources `json:"kubeReserved,omitempty"`

	// systemReserved is the cpu, memory and ephemeral-storage kept from pods for the
	// operating system. The default is none.
	// +kubebuilder:validation:XValidation:rule="self.all(k, k in ['cpu', 'memory', 'ephemeral-storage'])",message="only cpu, memory and ephemeral-storage can be reserved"
	// +optional
	SystemReserved Resources `json:"systemReserved,omitempty"`

	// cpuManagerPolicy, when static, gives exclusive CPUs to the containers of
	// Guaranteed pods that ask for whole ones. It needs reserved cpu. The default is none.
	// +optional
	CPUManagerPolicy CPUManagerPolicy `json:"cpuManagerPolicy,omitempty"`

	// fullPCPUsOnly makes the static CPU policy give out whole physical cores only, and
	// refuse other requests with SMTAlignmentError. The default is false.
	// +optional
	FullPCPUsOnly bool `json:"fullPCPUsOnly,omitempty"`

	// memoryManagerPolicy, when Static, pins the memory and huge pages of Guaranteed
	// pods to the fewest NUMA nodes. It needs reserved memory, which is taken evenly
	// from all NUMA nodes. The default is None.
	// +optional
	MemoryManagerPolicy MemoryManagerPolicy `json:"memoryManagerPolicy,omitempty"`

	// topologyManagerPolicy aligns exclusive CPUs, pinned memory and devices. best-effort
	// tries to; restricted refuses a pod with TopologyAffinityError unless they share
	// the fewest NUMA nodes that could ever hold each; single-numa-node refuses it
	// unless they share one. The default is none.
	// +optional
	TopologyManagerPolicy TopologyManagerPolicy `json:"topologyManagerPolicy,omitempty"`

	// topologyManagerScope aligns each container by itself, or the pod as a whole.
	// The default is container.
	// +optional
	TopologyManagerScope TopologyManagerScope `json:"topologyManagerScope,omitempty"`
}
