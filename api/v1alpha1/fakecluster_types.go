package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Reasons of a FakeCluster's Ready condition.
const (
	ReasonUnreachable  = "Unreachable"
	ReasonPoolNotFound = "PoolNotFound"
	ReasonPoolClaimed  = "PoolClaimed"
	ReasonPoolNotReady = "PoolNotReady"
)

// FakeCluster is a member of a fleet, made of node pools of this control plane.
// It is Ready when it can be reached, has all its pools, and they are Ready.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=backlot
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="the name must fit in a label: at most 63 characters"
// +kubebuilder:printcolumn:name="Nodes",type=integer,JSONPath=`.status.nodes`
// +kubebuilder:printcolumn:name="Ready",type=integer,JSONPath=`.status.readyNodes`
// +kubebuilder:printcolumn:name="CPU",type=string,JSONPath=`.status.resourceSummary.allocatable.cpu`
// +kubebuilder:printcolumn:name="Allocated",type=string,JSONPath=`.status.resourceSummary.allocated.cpu`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type FakeCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec describes the member.
	Spec FakeClusterSpec `json:"spec"`

	// status is how it stands.
	// +optional
	Status FakeClusterStatus `json:"status,omitzero"`
}

// FakeClusterSpec describes a member.
type FakeClusterSpec struct {
	// nodePools are the FakeNodePools whose Nodes it has. A pool that two members name stays with the first.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +optional
	NodePools []Name `json:"nodePools,omitempty"`

	// taints keep replicas that do not tolerate them from being placed on it.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Taints []Taint `json:"taints,omitempty"`

	// unreachable cuts it off: its pods run on, and nothing is learnt of it or changed in it.
	// +optional
	Unreachable bool `json:"unreachable,omitempty"`
}

// FakeClusterStatus is how a member stands, or stood when it was last reached.
type FakeClusterStatus struct {
	Progress `json:",inline"`

	// nodePools are those of the spec that no other member had first.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +optional
	NodePools []Name `json:"nodePools,omitempty"`

	// nodes is how many Nodes it has.
	// +optional
	Nodes int32 `json:"nodes"`

	// readyNodes is how many of them are Ready.
	// +optional
	ReadyNodes int32 `json:"readyNodes"`

	// resourceSummary sums up its Nodes and pods.
	// +optional
	ResourceSummary ResourceSummary `json:"resourceSummary,omitzero"`
}

// ResourceSummary counts pods as a resource too.
type ResourceSummary struct {
	// allocatable is what its Nodes offer.
	// +optional
	Allocatable corev1.ResourceList `json:"allocatable,omitempty"`

	// allocated is what the pods on them request.
	// +optional
	Allocated corev1.ResourceList `json:"allocated,omitempty"`

	// allocating is what its replicas that have no Node yet request.
	// +optional
	Allocating corev1.ResourceList `json:"allocating,omitempty"`
}

// FakeClusterList is a list of FakeClusters.
// +kubebuilder:object:root=true
type FakeClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []FakeCluster `json:"items"`
}

// Progress returns the part of the status that every kind has.
func (c *FakeCluster) Progress() *Progress { return &c.Status.Progress }
