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
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="the name must fit in a label: at most 63 characters"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?providerID.hasValue() || self.spec.cloud == oldSelf.spec.cloud && (has(self.spec.zone) ? has(oldSelf.spec.zone) && self.spec.zone == oldSelf.spec.zone : !has(oldSelf.spec.zone)) && (has(self.spec.instanceType) ? has(oldSelf.spec.instanceType) && self.spec.instanceType == oldSelf.spec.instanceType : !has(oldSelf.spec.instanceType)) && (has(self.spec.capacity) ? has(oldSelf.spec.capacity) && self.spec.capacity == oldSelf.spec.capacity : !has(oldSelf.spec.capacity)) && (has(self.spec.numaNodes) ? has(oldSelf.spec.numaNodes) && self.spec.numaNodes == oldSelf.spec.numaNodes : !has(oldSelf.spec.numaNodes)) && (has(self.spec.threadsPerCore) ? has(oldSelf.spec.threadsPerCore) && self.spec.threadsPerCore == oldSelf.spec.threadsPerCore : !has(oldSelf.spec.threadsPerCore)) && (has(self.spec.devices) ? has(oldSelf.spec.devices) && self.spec.devices == oldSelf.spec.devices : !has(oldSelf.spec.devices)) && (has(self.spec.kubelet) ? has(oldSelf.spec.kubelet) && self.spec.kubelet == oldSelf.spec.kubelet : !has(oldSelf.spec.kubelet))",message="the place, hardware and kubelet of a launched machine cannot change"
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

	// spec describes the machine. Once it is launched, only labels, taints and powerState can change.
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

// FakeInstanceSpec describes a machine.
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

	// registered is true once the machine has registered its Node. As with a real
	// kubelet, a deleted Node comes back only when the machine is stopped and started.
	// +optional
	Registered bool `json:"registered,omitempty"`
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
