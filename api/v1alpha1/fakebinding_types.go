package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// FakeBinding assigns replicas to FakeClusters, and runs them there as pods.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=backlot
// +kubebuilder:subresource:status
type FakeBinding struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec describes the replicas and their members.
	Spec FakeBindingSpec `json:"spec"`

	// status is where they are.
	// +optional
	Status FakeBindingStatus `json:"status,omitzero"`
}

// FakeBindingSpec describes replicas and their members.
type FakeBindingSpec struct {
	// replicaResources is what each replica requests.
	// +optional
	ReplicaResources corev1.ResourceList `json:"replicaResources,omitempty"`

	// nodeSelector narrows the Nodes of a member on which they run.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// nodeAffinity narrows them further.
	// +optional
	NodeAffinity *corev1.NodeSelector `json:"nodeAffinity,omitempty"`

	// tolerations are those of their pods.
	// +listType=atomic
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// priorityClassName is that of their pods.
	// +optional
	PriorityClassName string `json:"priorityClassName,omitempty"`

	// clusters says how many each member is to run.
	// +listType=map
	// +listMapKey=name
	// +optional
	Clusters []Assignment `json:"clusters,omitempty"`
}

// Assignment is a member's share.
type Assignment struct {
	// name is the FakeCluster's.
	Name Name `json:"name"`

	// replicas is how many it is to run.
	// +kubebuilder:validation:Minimum=0
	Replicas int32 `json:"replicas"`
}

// FakeBindingStatus is where the replicas are.
type FakeBindingStatus struct {
	Progress `json:",inline"`

	// clusters has an entry for each member that has or had replicas.
	// +listType=map
	// +listMapKey=name
	// +optional
	Clusters []MemberStatus `json:"clusters,omitempty"`
}

// MemberStatus is how a member's share stands.
type MemberStatus struct {
	// name is the FakeCluster's.
	Name string `json:"name"`

	// replicas is how many it is assigned now.
	Replicas int32 `json:"replicas"`

	// readyReplicas is how many are Ready. It is left out while the member's status is missing.
	// +optional
	ReadyReplicas *int32 `json:"readyReplicas,omitempty"`

	// unschedulableReplicas is how many the scheduler finds no Node for.
	// +optional
	UnschedulableReplicas int32 `json:"unschedulableReplicas"`
}

// FakeBindingList is a list of FakeBindings.
// +kubebuilder:object:root=true
type FakeBindingList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []FakeBinding `json:"items"`
}

// Progress returns the part of the status that every kind has.
func (b *FakeBinding) Progress() *Progress { return &b.Status.Progress }
