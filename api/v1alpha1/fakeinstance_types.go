package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// FakeInstance is one machine in a FakeCloud. It registers a Node of the same
// name. Deleting it terminates the machine.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=backlot
// +kubebuilder:subresource:status
// +kubebuilder:selectablefield:JSONPath=`.spec.cloud`
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="the name must fit in a label: at most 63 characters"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?providerID.hasValue() || self.spec.cloud == oldSelf.spec.cloud && (has(self.spec.zone) ? has(oldSelf.spec.zone) && self.spec.zone == oldSelf.spec.zone : !has(oldSelf.spec.zone)) && (has(self.spec.instanceType) ? has(oldSelf.spec.instanceType) && self.spec.instanceType == oldSelf.spec.instanceType : !has(oldSelf.spec.instanceType)) && (has(self.spec.capacity) ? has(oldSelf.spec.capacity) && self.spec.capacity == oldSelf.spec.capacity : !has(oldSelf.spec.capacity)) && (has(self.spec.numaNodes) ? has(oldSelf.spec.numaNodes) && self.spec.numaNodes == oldSelf.spec.numaNodes : !has(oldSelf.spec.numaNodes)) && (has(self.spec.threadsPerCore) ? has(oldSelf.spec.threadsPerCore) && self.spec.threadsPerCore == oldSelf.spec.threadsPerCore : !has(oldSelf.spec.threadsPerCore)) && (has(self.spec.devices) ? has(oldSelf.spec.devices) && self.spec.devices == oldSelf.spec.devices : !has(oldSelf.spec.devices)) && self.spec.?spot.orValue(false) == oldSelf.spec.?spot.orValue(false) && self.spec.?externalAddress.orValue(false) == oldSelf.spec.?externalAddress.orValue(false) && (has(self.spec.kubelet) ? has(oldSelf.spec.kubelet) && self.spec.kubelet == oldSelf.spec.kubelet : !has(oldSelf.spec.kubelet))",message="the place, hardware and kubelet of a launched machine cannot change"
// +kubebuilder:printcolumn:name="Cloud",type=string,JSONPath=`.spec.cloud`
// +kubebuilder:printcolumn:name="Zone",type=string,JSONPath=`.status.zone`
// +kubebuilder:printcolumn:name="Type",type=string,JSONPath=`.status.instanceType`
// +kubebuilder:printcolumn:name="Address",type=string,JSONPath=`.status.addresses[?(@.type=="InternalIP")].address`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type FakeInstance struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec describes the machine. Once it is launched, only labels, taints, powerState and reclaim can change.
	Spec FakeInstanceSpec `json:"spec"`

	// status is what the cloud made of it.
	// +optional
	Status FakeInstanceStatus `json:"status,omitzero"`
}

// PowerState says whether a machine is switched on.
// +kubebuilder:validation:Enum=Running;Stopped
type PowerState string

// The power states.
const (
	PowerRunning PowerState = "Running"
	PowerStopped PowerState = "Stopped"
)

// MachineState is what a launched machine is doing.
// +kubebuilder:validation:Enum=Booting;Running;Stopped
type MachineState string

// The states of a machine.
const (
	MachineBooting MachineState = "Booting"
	MachineRunning MachineState = "Running"
	MachineStopped MachineState = "Stopped"
)

// FakeInstanceSpec describes a machine.
// +kubebuilder:validation:XValidation:rule="self.?spot.orValue(false) || !self.?reclaim.orValue(false)",message="only a spot machine can be reclaimed"
// +kubebuilder:validation:XValidation:rule="self.?reclaim.orValue(false) || !oldSelf.?reclaim.orValue(false)",message="a notice of reclaim cannot be taken back"
type FakeInstanceSpec struct {
	// cloud names the FakeCloud that the machine runs in.
	Cloud Name `json:"cloud"`

	// zone names one of the cloud's zones. The default is its first.
	// +optional
	Zone Name `json:"zone,omitempty"`

	NodeTemplate `json:",inline"`

	// powerState switches the machine on or off. A stopped machine keeps its
	// address, and its Node stays, not ready and tainted.
	// +kubebuilder:default=Running
	// +optional
	PowerState PowerState `json:"powerState,omitempty"`

	// reclaim has the cloud take a spot machine back: its Node gets the taint
	// backlot.test/spot-reclaim, and when the notice is over the machine is terminated.
	// +optional
	Reclaim bool `json:"reclaim,omitempty"`
}

// FakeInstanceStatus is what a cloud made of a FakeInstance.
type FakeInstanceStatus struct {
	Progress `json:",inline"`

	// providerID is the cloud's ID for the machine. It is set at launch.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	ProviderID string `json:"providerID,omitempty"`

	// zone is where the machine runs.
	// +optional
	Zone Name `json:"zone,omitempty"`

	// instanceType is the machine's type.
	// +optional
	InstanceType Name `json:"instanceType,omitempty"`

	// addresses are the machine's addresses.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	// +optional
	Addresses []corev1.NodeAddress `json:"addresses,omitempty"`

	// labels are what the cloud has the cloud node controller put on the Node.
	// +kubebuilder:validation:MaxProperties=128
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// place numbers the machine's group at the narrowest level of its zone's topology.
	// +optional
	Place *int32 `json:"place,omitempty"`

	// maxDisks is how many disks the machine can have attached.
	// +optional
	MaxDisks int32 `json:"maxDisks,omitempty"`

	// routes are the cloud's routes that lead to the machine.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Routes []Route `json:"routes,omitempty"`

	// state is what the machine is doing.
	// +optional
	State MachineState `json:"state,omitempty"`

	// upAt is when a machine that is booting will be up.
	// +optional
	UpAt *metav1.MicroTime `json:"upAt,omitempty"`

	// reclaimAt is when a spot machine that has had its notice is terminated.
	// +optional
	ReclaimAt *metav1.MicroTime `json:"reclaimAt,omitempty"`

	// registered is true once the machine's Node is in service, or five seconds old. As with a real
	// kubelet, a deleted Node comes back only when the machine is stopped and started.
	// +optional
	Registered bool `json:"registered,omitempty"`
}

// Route leads a range of addresses to a machine.
type Route struct {
	// cluster names the cluster that the route is for.
	// +kubebuilder:validation:MaxLength=253
	Cluster string `json:"cluster"`

	// destination is the range.
	Destination CIDR `json:"destination"`

	// blackhole marks a route that leads nowhere. All routes of a stopped machine are listed as such.
	// +optional
	Blackhole bool `json:"blackhole,omitempty"`
}

// FakeInstanceList is a list of FakeInstances.
// +kubebuilder:object:root=true
type FakeInstanceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []FakeInstance `json:"items"`
}

// Progress returns the part of the status that every kind has.
func (i *FakeInstance) Progress() *Progress { return &i.Status.Progress }

// Running reports whether the machine is switched on and has booted.
func (i *FakeInstance) Running() bool {
	return i.Spec.PowerState != PowerStopped && i.Status.State == MachineRunning
}

// Stopped reports whether the machine is switched off, by its spec or by a fault.
func (i *FakeInstance) Stopped() bool {
	return i.Spec.PowerState == PowerStopped || i.Status.State == MachineStopped
}
