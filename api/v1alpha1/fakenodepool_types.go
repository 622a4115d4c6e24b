package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// FakeNodePool is a set of identical Nodes, named POOL-0, POOL-1 and so on. It is
// Ready when every Node is initialized and free of start-up taints.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=backlot
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 57",message="the name and a node's number must fit in a label: at most 57 characters"
// +kubebuilder:printcolumn:name="Cloud",type=string,JSONPath=`.spec.cloud`
// +kubebuilder:printcolumn:name="Desired",type=integer,JSONPath=`.spec.replicas`
// +kubebuilder:printcolumn:name="Ready",type=integer,JSONPath=`.status.readyReplicas`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type FakeNodePool struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec describes the Nodes. A change of anything but replicas, autoscaling, labels and taints replaces them.
	// +kubebuilder:default={}
	// +optional
	Spec FakeNodePoolSpec `json:"spec,omitzero"`

	// status counts the Nodes.
	// +optional
	Status FakeNodePoolStatus `json:"status,omitzero"`
}

// FakeNodePoolSpec describes a pool's Nodes.
// +kubebuilder:validation:XValidation:rule="has(self.cloud) || !has(self.instanceType)",message="instanceType needs a cloud; without one, give capacity"
// +kubebuilder:validation:XValidation:rule="has(self.cloud) || !self.?spot.orValue(false) && !self.?externalAddress.orValue(false)",message="spot and externalAddress need a cloud"
type FakeNodePoolSpec struct {
	// replicas is the number of Nodes. Those that go are drained first.
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=20000
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	// autoscaling has Backlot set replicas: up for pods that cannot be scheduled and
	// would fit a new Node, and down for Nodes that are empty. By default it is off.
	// +optional
	Autoscaling *Autoscaling `json:"autoscaling,omitempty"`

	// cloud names the FakeCloud in which each Node gets a FakeInstance. Without
	// one, the Nodes have no instance and no cloud initializes them.
	// +optional
	Cloud Name `json:"cloud,omitempty"`

	// zones are the zones over which the Nodes spread evenly. The default is all
	// of the cloud's, or no zone without a cloud.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Zones []Name `json:"zones,omitempty"`

	NodeTemplate `json:",inline"`
}

// Autoscaling bounds a pool that follows demand.
// +kubebuilder:validation:XValidation:rule="self.?minReplicas.orValue(0) <= self.maxReplicas",message="minReplicas cannot exceed maxReplicas"
type Autoscaling struct {
	// minReplicas is the fewest Nodes. The default is 0.
	// +kubebuilder:validation:Minimum=0
	// +optional
	MinReplicas int32 `json:"minReplicas,omitempty"`

	// maxReplicas is the most Nodes.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=20000
	MaxReplicas int32 `json:"maxReplicas"`

	// scaleDownAfter is how long a Node must be empty before it goes. The default is 1m.
	// +optional
	ScaleDownAfter *Duration `json:"scaleDownAfter,omitempty"`
}

// FakeNodePoolStatus counts a pool's Nodes.
type FakeNodePoolStatus struct {
	Progress `json:",inline"`

	// replicas is the number of machines in the pool.
	// +optional
	Replicas int32 `json:"replicas"`

	// readyReplicas is the number whose Node is ready, initialized and free of start-up taints.
	// +optional
	ReadyReplicas int32 `json:"readyReplicas"`
}

// FakeNodePoolList is a list of FakeNodePools.
// +kubebuilder:object:root=true
type FakeNodePoolList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []FakeNodePool `json:"items"`
}

// Progress returns the part of the status that every kind has.
func (p *FakeNodePool) Progress() *Progress { return &p.Status.Progress }
