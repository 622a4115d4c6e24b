package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Reasons of a FakeBinding's Ready condition.
const (
	ReasonUnschedulable       = "Unschedulable"
	ReasonStatusLost          = "StatusLost"
	ReasonNoRoom              = "NoRoom"
	ReasonClusterNotFound     = "ClusterNotFound"
	ReasonClusterUnreachable  = "ClusterUnreachable"
	ReasonReplicaCreateFailed = "ReplicaCreateFailed"
	ReasonReplicaDeleteFailed = "ReplicaDeleteFailed"
)

// Reasons of the events that a FakeBinding's moves leave.
const (
	ReasonDescheduled      = "DescheduleBindingSucceed"
	ReasonDescheduleFailed = "DescheduleBindingFailed"
	ReasonRescheduled      = "ScheduleBindingSucceed"
	ReasonRescheduleFailed = "ScheduleBindingFailed"
)

// Annotations in which a replica's pod records how it was made.
const (
	// AnnotationCreatedAt is the precise time of its creation.
	AnnotationCreatedAt = "backlot.test/created-at"
	// AnnotationPools lists the pools that its member had then.
	AnnotationPools = "backlot.test/pools"
	// AnnotationEarly says that its member was not Ready then, or still had pods of an earlier binding of that name.
	AnnotationEarly = "backlot.test/early"
)

// MaxBindingMembers is the most members that a FakeBinding's status holds.
const MaxBindingMembers = 1024

// FakeBinding assigns replicas to FakeClusters, and runs them there as pods. It is Ready
// when every member reports its share ready, and no replica waits to be rescheduled.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=backlot
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Assigned",type=integer,JSONPath=`.status.replicas`
// +kubebuilder:printcolumn:name="Ready",type=integer,JSONPath=`.status.readyReplicas`
// +kubebuilder:printcolumn:name="Unplaced",type=integer,JSONPath=`.status.unplacedReplicas`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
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
	// replicaResources is what each replica requests. A change of it, or of the next four fields, replaces the pods.
	// +kubebuilder:validation:MaxProperties=16
	// +kubebuilder:validation:XValidation:rule="self.all(k, type(self[k]) == int || isQuantity(self[k]))",message="each must be a quantity, such as 4, 500m or 16Gi"
	// +optional
	ReplicaResources corev1.ResourceList `json:"replicaResources,omitempty"`

	// nodeSelector narrows the Nodes of a member on which they run.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// nodeAffinity narrows them further.
	// +optional
	NodeAffinity *corev1.NodeSelector `json:"nodeAffinity,omitempty"`

	// tolerations are those of their pods. They also let them be rescheduled to a member that has taints.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// priorityClassName is that of their pods.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	PriorityClassName string `json:"priorityClassName,omitempty"`

	// clusters says how many each member is to run. A change of its names or replicas undoes all moves.
	// +kubebuilder:validation:MaxItems=512
	// +listType=map
	// +listMapKey=name
	// +optional
	Clusters []Assignment `json:"clusters,omitempty"`

	// descheduling takes from each member the replicas that it cannot schedule. By default it is off.
	// +optional
	Descheduling *Descheduling `json:"descheduling,omitempty"`
}

// Descheduling says when replicas leave a member, and where they go. Its times are simulated time.
type Descheduling struct {
	// interval is the time from one round to the next. The default is 2m.
	// +optional
	Interval *Duration `json:"interval,omitempty"`

	// unschedulableThreshold is how long a pod must have been unschedulable for a round to count it. The default is 5m.
	// +optional
	UnschedulableThreshold *Duration `json:"unschedulableThreshold,omitempty"`

	// reschedule gives the freed replicas to members that have room. By default they are dropped.
	// +optional
	Reschedule bool `json:"reschedule,omitempty"`

	// clusterSelector narrows those members to the FakeClusters that have these labels.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	ClusterSelector map[string]string `json:"clusterSelector,omitempty"`
}

// Assignment is a member's share.
type Assignment struct {
	// name is the FakeCluster's.
	Name Name `json:"name"`

	// replicas is how many it is to run.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100000
	Replicas int32 `json:"replicas"`

	// script replaces what the member reports.
	// +optional
	Script MemberScript `json:"script,omitzero"`
}

// MemberScript is what a member reports of its share. With either count it runs no pods, and needs no FakeCluster.
type MemberScript struct {
	// readyReplicas is how many are ready. The default is all that are not unschedulable.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100000
	// +optional
	ReadyReplicas *int32 `json:"readyReplicas,omitempty"`

	// unschedulableReplicas is how many of the share are unschedulable, whatever the
	// threshold. Those that are descheduled stop counting, as pods would.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100000
	// +optional
	UnschedulableReplicas *int32 `json:"unschedulableReplicas,omitempty"`

	// statusLost withholds the ready count, which descheduling then takes as -1.
	// +optional
	StatusLost bool `json:"statusLost,omitempty"`
}

// HasCounts reports whether the script stands in for the member's pods.
func (s MemberScript) HasCounts() bool {
	return s.ReadyReplicas != nil || s.UnschedulableReplicas != nil
}

// FakeBindingStatus is where the replicas are.
type FakeBindingStatus struct {
	Progress `json:",inline"`

	// replicas is how many the members are assigned now.
	// +optional
	Replicas int32 `json:"replicas"`

	// readyReplicas is how many they report ready.
	// +optional
	ReadyReplicas int32 `json:"readyReplicas"`

	// unplacedReplicas is how many were descheduled and have no member. With replicas it makes the spec's total.
	// +optional
	UnplacedReplicas int32 `json:"unplacedReplicas"`

	// replicaRequests is what the pods that were last descheduled requested, with all that a LimitRange
	// or a webhook added. Rescheduling looks for that much room. Any change of the spec clears it.
	// +optional
	ReplicaRequests corev1.ResourceList `json:"replicaRequests,omitempty"`

	// origin is the assignment from which the moves began.
	// +optional
	Origin AssignmentOrigin `json:"origin,omitzero"`

	// clusters has an entry for each member that has or had replicas.
	// +kubebuilder:validation:MaxItems=1024
	// +listType=map
	// +listMapKey=name
	// +optional
	Clusters []MemberStatus `json:"clusters,omitempty"`
}

// AssignmentOrigin identifies the shares in a spec.
type AssignmentOrigin struct {
	// hash is that of the members' names and replicas.
	Hash string `json:"hash"`

	// time is when they were taken up. Rounds of descheduling count from it.
	Time metav1.MicroTime `json:"time"`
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

	// descheduledReplicas is how many have been taken from it.
	// +optional
	DescheduledReplicas int32 `json:"descheduledReplicas,omitempty"`

	// missingSince is the time since which there has been no such FakeCluster.
	// +optional
	MissingSince *metav1.MicroTime `json:"missingSince,omitempty"`
}

// FakeBindingList is a list of FakeBindings.
// +kubebuilder:object:root=true
type FakeBindingList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []FakeBinding `json:"items"`
}

// Reschedules reports whether descheduled replicas are to go to other members.
func (b *FakeBinding) Reschedules() bool {
	return b.Spec.Descheduling != nil && b.Spec.Descheduling.Reschedule
}

// Progress returns the part of the status that every kind has.
func (b *FakeBinding) Progress() *Progress { return &b.Status.Progress }
