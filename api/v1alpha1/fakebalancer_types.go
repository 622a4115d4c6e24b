package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// FakeBalancer is one load balancer in a FakeCloud. The cloud makes one for each
// LoadBalancer Service and each Ingress of Backlot's class; one that a user declares just holds its address.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=backlot
// +kubebuilder:subresource:status
// +kubebuilder:selectablefield:JSONPath=`.spec.cloud`
// +kubebuilder:printcolumn:name="Cloud",type=string,JSONPath=`.spec.cloud`
// +kubebuilder:printcolumn:name="Service",type=string,JSONPath=`.spec.service`
// +kubebuilder:printcolumn:name="Address",type=string,JSONPath=`.status.address`
// +kubebuilder:printcolumn:name="Ports",type=string,JSONPath=`.status.ports`
// +kubebuilder:printcolumn:name="Healthy",type=string,JSONPath=`.status.health`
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
// +kubebuilder:validation:XValidation:rule="!has(self.nodeSelector) || !has(self.nodeNames)",message="give nodeSelector or nodeNames, not both"
// +kubebuilder:validation:XValidation:rule="has(self.service) || self.?externalTrafficPolicy.orValue('Cluster') != 'Local'",message="externalTrafficPolicy Local needs a service"
type FakeBalancerSpec struct {
	// cloud names the FakeCloud that the balancer is in.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cloud cannot change"
	Cloud Name `json:"cloud"`

	// service names the Service that the balancer is for.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Service string `json:"service,omitempty"`

	// address asks for one address of the cloud's pools. The default is any free one.
	// +kubebuilder:validation:MaxLength=45
	// +kubebuilder:validation:XValidation:rule="isIP(self)",message="must be an IP address, such as 203.0.113.10"
	// +optional
	Address string `json:"address,omitempty"`

	// ipFamilies are the families in which the balancer has an address, the primary
	// first. The default is the family of address, or else of the cloud's first pool.
	// +listType=set
	// +kubebuilder:validation:MaxItems=2
	// +kubebuilder:validation:items:Enum=IPv4;IPv6
	// +optional
	IPFamilies []corev1.IPFamily `json:"ipFamilies,omitempty"`

	// sourceRanges are the clients that may connect. The default is all.
	// +listType=set
	// +kubebuilder:validation:MaxItems=1024
	// +optional
	SourceRanges []CIDR `json:"sourceRanges,omitempty"`

	// externalTrafficPolicy Local counts a backend as healthy only while it has a ready
	// endpoint of the Service. The default is Cluster.
	// +kubebuilder:validation:Enum=Cluster;Local
	// +optional
	ExternalTrafficPolicy corev1.ServiceExternalTrafficPolicy `json:"externalTrafficPolicy,omitempty"`

	// ports are the ports on which the balancer listens.
	// +listType=map
	// +listMapKey=port
	// +listMapKey=protocol
	// +kubebuilder:validation:MaxItems=1024
	// +optional
	Ports []BalancerPort `json:"ports,omitempty"`

	// nodeSelector picks a declared balancer's backends among the cloud's Nodes.
	// The default is all of them. A Service's balancer gets its own from the service controller.
	// +optional
	NodeSelector *metav1.LabelSelector `json:"nodeSelector,omitempty"`

	// nodeNames lists the backends by name.
	// +listType=set
	// +kubebuilder:validation:MaxItems=20000
	// +kubebuilder:validation:items:MaxLength=253
	// +optional
	NodeNames []string `json:"nodeNames,omitzero"`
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

	// address is what the balancer is known by: its host name, or else its primary address.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Address string `json:"address,omitempty"`

	// addresses are the addresses that the balancer holds, the primary first.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=2
	// +kubebuilder:validation:items:MaxLength=45
	// +optional
	Addresses []string `json:"addresses,omitempty"`

	// hostname is the balancer's name, in a cloud that gives names.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Hostname string `json:"hostname,omitempty"`

	// upAt is when a balancer that is being provisioned will be up.
	// +optional
	UpAt *metav1.MicroTime `json:"upAt,omitempty"`

	// ports shows the first of the ports on which it listens, as in "80/TCP,443/TCP".
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Ports string `json:"ports,omitempty"`

	// health sums the backends up, as in "2/3". In a cloud of more than 50 balancers it reads
	// "all" or "all but 1", so that a new Node does not rewrite every balancer.
	// +kubebuilder:validation:MaxLength=32
	// +optional
	Health string `json:"health,omitempty"`

	// backends is the number of Nodes behind the balancer. A cloud of more than 50 balancers leaves it out.
	// +optional
	Backends *int32 `json:"backends,omitempty"`

	// healthyBackends is the number of those that take traffic. A cloud of more than
	// 50 balancers gives it only under externalTrafficPolicy Local.
	// +optional
	HealthyBackends *int32 `json:"healthyBackends,omitempty"`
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
