package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// FakeBalancer is one load balancer in a FakeCloud. The cloud makes one for each
// LoadBalancer Service; one that a user declares just holds its address.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=backlot
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Cloud",type=string,JSONPath=`.spec.cloud`
// +kubebuilder:printcolumn:name="Service",type=string,JSONPath=`.metadata.ownerReferences[?(@.kind=="Service")].name`
// +kubebuilder:printcolumn:name="Address",type=string,JSONPath=`.status.address`
// +kubebuilder:printcolumn:name="Ports",type=string,JSONPath=`.status.ports`
// +kubebuilder:printcolumn:name="Healthy",type=integer,JSONPath=`.status.healthyBackends`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type FakeBalancer struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec describes the balancer.
	Spec FakeBalancerSpec `json:"spec"`

	// status is what the cloud made of it.
	// +optional
	Status FakeBalancerStatus `json:"status,omitzero"`
}

// FakeBalancerSpec describes a balancer.
type FakeBalancerSpec struct {
	// cloud names the FakeCloud that the balancer is in.
	Cloud Name `json:"cloud"`

	// address asks for one address of the cloud's pools. The default is any free one.
	// +kubebuilder:validation:MaxLength=45
	// +kubebuilder:validation:XValidation:rule="isIP(self)",message="must be an IP address, such as 203.0.113.10"
	// +optional
	Address string `json:"address,omitempty"`

	// ports are the ports on which the balancer listens.
	// +listType=map
	// +listMapKey=port
	// +listMapKey=protocol
	// +kubebuilder:validation:MaxItems=1024
	// +optional
	Ports []BalancerPort `json:"ports,omitempty"`

	// nodeSelector picks a declared balancer's backends among the cloud's Nodes.
	// The default is all of them.
	// +optional
	NodeSelector *metav1.LabelSelector `json:"nodeSelector,omitempty"`
}

// BalancerPort is a port on which a balancer listens.
type BalancerPort struct {
	// port is the port's number.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port"`

	// protocol is the port's protocol.
	// +kubebuilder:default=TCP
	// +kubebuilder:validation:Enum=TCP;UDP;SCTP
	// +optional
	Protocol corev1.Protocol `json:"protocol,omitempty"`
}

// FakeBalancerStatus is what a cloud made of a FakeBalancer.
type FakeBalancerStatus struct {
	Progress `json:",inline"`

	// address is the address that the balancer holds.
	// +kubebuilder:validation:MaxLength=45
	// +optional
	Address string `json:"address,omitempty"`

	// ports shows the first of the ports on which it listens, as in "80/TCP,443/TCP".
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Ports string `json:"ports,omitempty"`

	// backends is the number of Nodes behind the balancer.
	// +optional
	Backends int32 `json:"backends"`

	// healthyBackends is the number of those that are ready.
	// +optional
	HealthyBackends int32 `json:"healthyBackends"`
}

// FakeBalancerList is a list of FakeBalancers.
// +kubebuilder:object:root=true
type FakeBalancerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []FakeBalancer `json:"items"`
}

// Progress returns the part of the status that every kind has.
func (b *FakeBalancer) Progress() *Progress { return &b.Status.Progress }
