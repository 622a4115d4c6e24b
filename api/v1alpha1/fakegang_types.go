package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// What ties pods to a gang.
const (
	// LabelGang names a pod's FakeGang, as that gang's status.label does.
	LabelGang = "backlot.test/gang"
	// LabelTaskGroup names its task group. A member of a gang with only one may leave it out.
	LabelTaskGroup = "backlot.test/task-group"
	// LabelPlaceholder is "true" on a placeholder.
	LabelPlaceholder = "backlot.test/placeholder"
	// LabelQueue is the gang's queue.
	LabelQueue = "backlot.test/queue"
	// GateGang is the scheduling gate at which members wait.
	GateGang = "backlot.test/gang"
	// AnnotationGangUID tells a gang's pods from those of an earlier gang of the same name.
	AnnotationGangUID = "backlot.test/gang-uid"
	// AnnotationSlot is the room that a member has taken over, as INDEX@NODE.
	AnnotationSlot = "backlot.test/slot"
)

// FakeGang is task groups whose pods start together or not at all. It is Ready
// while it holds room for every member, and once they have all started.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=backlot
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Driver",type=string,JSONPath=`.spec.driver`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Desired",type=integer,JSONPath=`.status.desired`
// +kubebuilder:printcolumn:name="Reserved",type=integer,JSONPath=`.status.reserved`
// +kubebuilder:printcolumn:name="Took",type=string,JSONPath=`.status.timeToReserve`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Orphans",type=integer,priority=1,JSONPath=`.status.orphans`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type FakeGang struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec describes the gang. It cannot change.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a gang reserves once; to change it, delete it and create it again"
	Spec FakeGangSpec `json:"spec"`

	// status is how far it has come.
	// +optional
	Status FakeGangStatus `json:"status,omitzero"`
}

// GangStyle says what becomes of a gang that runs out of time.
// +kubebuilder:validation:Enum=Hard;Soft
type GangStyle string

// The styles.
const (
	GangHard GangStyle = "Hard"
	GangSoft GangStyle = "Soft"
)

// GangDriver says who keeps a gang together.
// +kubebuilder:validation:Enum=Backlot;YuniKorn;Native
type GangDriver string

// The drivers.
const (
	DriverBacklot  GangDriver = "Backlot"
	DriverYuniKorn GangDriver = "YuniKorn"
	DriverNative   GangDriver = "Native"
)

// FakeGangSpec describes a gang. The gang's own labels and annotations reach its pods too.
type FakeGangSpec struct {
	// taskGroups are the kinds of member.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	TaskGroups []TaskGroup `json:"taskGroups"`

	// driver is Backlot, which makes placeholders for any scheduler; YuniKorn, which
	// makes its own; or Native, which is Kubernetes' PodGroup and has none.
	// +kubebuilder:default=Backlot
	// +optional
	Driver GangDriver `json:"driver,omitempty"`

	// style is what happens at the timeout. Both release the placeholders. Hard
	// then fails the gang and its waiting members, and Soft lets them schedule singly.
	// +kubebuilder:default=Soft
	// +optional
	Style GangStyle `json:"style,omitempty"`

	// timeout is how long reserving may take, in simulated time. The default is 15m.
	// +optional
	Timeout *Duration `json:"timeout,omitempty"`

	// queue becomes the pods' label backlot.test/queue, and their queue in YuniKorn.
	// +optional
	Queue Name `json:"queue,omitempty"`

	// schedulerName is that of the pods. The default is Kubernetes', or yunikorn under that driver.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	SchedulerName string `json:"schedulerName,omitempty"`

	// priorityClassName is that of the pods.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	PriorityClassName string `json:"priorityClassName,omitempty"`

	// ownerReferences are copied to the pods that the gang makes, with controller false.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	// +optional
	OwnerReferences []metav1.OwnerReference `json:"ownerReferences,omitempty"`
}

// TaskGroup is members that need the same room.
type TaskGroup struct {
	// name is part of its pods' names.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// minMember is how many members it reserves room for.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=5000
	MinMember int32 `json:"minMember"`

	// minResource is the room for one.
	MinResource Resources `json:"minResource"`

	// members has the gang make minMember members. Without it, they are the user's to make.
	// +optional
	Members *GangMembers `json:"members,omitempty"`

	// labels go on its pods, and outrank the gang's.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// annotations go on its pods, and outrank the gang's.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// nodeSelector is that of its pods.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// tolerations are those of its pods.
	// +listType=atomic
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// affinity is that of its pods.
	// +optional
	Affinity *corev1.Affinity `json:"affinity,omitempty"`

	// topologySpreadConstraints are those of its pods.
	// +listType=atomic
	// +optional
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`
}

// GangMembers describes the members that a gang makes. Each is made once, and outlives the gang.
type GangMembers struct {
	// runFor is how long each runs, in simulated time. By default its container or a PodBehavior decides.
	// +optional
	RunFor *Duration `json:"runFor,omitempty"`

	// template is a pod template, as in a Job. The default has one container. If none
	// asks for resources, the first gets minResource. Where pods go is the task group's to say.
	// +optional
	Template *runtime.RawExtension `json:"template,omitempty"`
}

// FakeGangList is a list of FakeGangs.
// +kubebuilder:object:root=true
type FakeGangList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []FakeGang `json:"items"`
}

// Progress returns the part of the status that every kind has.
func (g *FakeGang) Progress() *Progress { return &g.Status.Progress }
