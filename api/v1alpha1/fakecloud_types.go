package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// FakeCloud is a cloud provider with one region. Kubernetes' own cloud
// controllers run against it. Deletion waits until nothing uses it.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=backlot
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="the name must fit in a label: at most 63 characters"
// +kubebuilder:printcolumn:name="Region",type=string,JSONPath=`.spec.region`
// +kubebuilder:printcolumn:name="Instances",type=integer,JSONPath=`.status.instances`
// +kubebuilder:printcolumn:name="Balancers",type=integer,JSONPath=`.status.balancers`
// +kubebuilder:printcolumn:name="Disks",type=integer,JSONPath=`.status.disks`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type FakeCloud struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what the cloud offers.
	// +kubebuilder:default={}
	// +optional
	Spec FakeCloudSpec `json:"spec,omitzero"`

	// status is what the cloud holds.
	// +optional
	Status FakeCloudStatus `json:"status,omitzero"`
}

// FakeCloudSpec is what a cloud offers.
type FakeCloudSpec struct {
	// region is the region of every Node in the cloud. It cannot change.
	// +kubebuilder:default=region-1
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="region cannot change"
	// +optional
	Region Name `json:"region,omitempty"`

	// zones are where instances can run. The default is the region's name followed by a, b and c.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Zones []Name `json:"zones,omitempty"`

	// instanceTypes are the sizes of machine on offer. The default is one type,
	// "standard", of the default capacity. A change leaves running instances as they are.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=256
	// +optional
	InstanceTypes []InstanceType `json:"instanceTypes,omitempty"`

	// dualStack gives new machines and their pods an IPv6 address beside the IPv4 one,
	// and adds an IPv6 range to the default address pools.
	// +optional
	DualStack bool `json:"dualStack,omitempty"`

	// instances configures the cloud's machines.
	// +optional
	Instances Instances `json:"instances,omitzero"`

	// loadBalancers configures the cloud's balancers.
	// +optional
	LoadBalancers LoadBalancers `json:"loadBalancers,omitzero"`

	Limits `json:",inline"`

	ProviderSettings `json:",inline"`
}

// InstanceType is a size of machine.
type InstanceType struct {
	// name is what pools and instances call this type.
	Name Name `json:"name"`

	// capacity is the Node's capacity. What it leaves out defaults to 8 CPUs,
	// 32Gi of memory, 100Gi of ephemeral storage and 110 pods.
	// +optional
	Capacity Resources `json:"capacity,omitempty"`

	// maxDisks is how many disks a machine can have attached. The default is 128.
	// +kubebuilder:validation:Minimum=0
	// +optional
	MaxDisks *int32 `json:"maxDisks,omitempty"`

	// labels are laid over the cloud's instances.labels for machines of this type.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
}

// Instances configures a cloud's machines. A change leaves running ones as they are.
type Instances struct {
	// bootTime is how long a machine takes from its launch or start until its kubelet runs. The default is no time.
	// +optional
	BootTime *Duration `json:"bootTime,omitempty"`

	// spotNotice is how long a spot machine runs on once it is to be reclaimed. The default is 2m.
	// +optional
	SpotNotice *Duration `json:"spotNotice,omitempty"`

	// labels are put on each Node by the cloud node controller, which takes none in Kubernetes' own domains.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// topology divides each zone, from the widest level to the narrowest, such as block and then rack.
	// +listType=map
	// +listMapKey=label
	// +kubebuilder:validation:MaxItems=8
	// +optional
	Topology []TopologyLevel `json:"topology,omitempty"`
}

// TopologyLevel is a way in which machines are grouped within a zone.
type TopologyLevel struct {
	// label is the Node label that names a machine's group. Its values are ZONE-0, ZONE-1 and so on.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	Label string `json:"label"`

	// instances is how many machines a group holds: a multiple of the next level's.
	// +kubebuilder:validation:Minimum=1
	Instances int32 `json:"instances"`
}

// CIDR is a range of IPv4 or IPv6 addresses, such as 203.0.113.0/24.
// +kubebuilder:validation:MaxLength=43
// +kubebuilder:validation:XValidation:rule="isCIDR(self) && cidr(self) == cidr(self).masked()",message="must be a network and its prefix length, such as 203.0.113.0/24"
type CIDR string

// LoadBalancers configures a cloud's balancers.
type LoadBalancers struct {
	// addressPools are the ranges from which balancers get addresses. They may
	// overlap neither each other nor another cloud's. Clouds that give none share 246.0.0.0/16.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	// +optional
	AddressPools []CIDR `json:"addressPools,omitempty"`

	// provisionTime is how long a new balancer takes to come up once it has its address. The default is no time.
	// +optional
	ProvisionTime *Duration `json:"provisionTime,omitempty"`

	// hostnames has new balancers known by a name under lb.backlot.test, in place of an address.
	// +optional
	Hostnames bool `json:"hostnames,omitempty"`

	// ipMode is what a Service's status says of its balancer's addresses. The default is VIP.
	// +kubebuilder:validation:Enum=VIP;Proxy
	// +optional
	IPMode corev1.LoadBalancerIPMode `json:"ipMode,omitempty"`
}

// FakeCloudStatus is what a cloud holds.
type FakeCloudStatus struct {
	Progress `json:",inline"`

	// instances is the number of FakeInstances in the cloud.
	// +optional
	Instances int32 `json:"instances"`

	// balancers is the number of FakeBalancers in the cloud.
	// +optional
	Balancers int32 `json:"balancers"`

	// disks is the number of PersistentVolumes in the cloud.
	// +optional
	Disks int32 `json:"disks"`

	// sshKeys are the keys that were added to all of the cloud's instances.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +optional
	SSHKeys []SSHKey `json:"sshKeys,omitempty"`
}

// FakeCloudList is a list of FakeClouds.
// +kubebuilder:object:root=true
type FakeCloudList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []FakeCloud `json:"items"`
}

// Progress returns the part of the status that every kind has.
func (c *FakeCloud) Progress() *Progress { return &c.Status.Progress }
