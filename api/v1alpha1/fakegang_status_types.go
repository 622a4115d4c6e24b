package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ConditionReserved is True once a gang has had room for every member. It stays so, as it stays False after a timeout.
const ConditionReserved = "Reserved"

// Reasons of a gang's conditions and events.
const (
	ReasonReserving           = "Reserving"
	ReasonReserved            = "Reserved"
	ReasonReplacing           = "Replacing"
	ReasonReservationTimedOut = "TimedOut"
	ReasonGangRejected        = "Rejected"
	ReasonPodCreateFailed     = "CreateFailed"
	ReasonOrphans             = "OrphanedPlaceholders"
	ReasonInvalidMember       = "InvalidMember"
	ReasonMemberTooLarge      = "MemberTooLarge"
	ReasonPodGroupTaken       = "PodGroupTaken"
)

// GangPhase is how far a gang has come.
// +kubebuilder:validation:Enum=Reserving;Reserved;Running;Completed;Released;Failed
type GangPhase string

// The phases.
const (
	GangReserving GangPhase = "Reserving"
	GangReserved  GangPhase = "Reserved"
	GangRunning   GangPhase = "Running"
	GangCompleted GangPhase = "Completed"
	GangReleased  GangPhase = "Released"
	GangFailed    GangPhase = "Failed"
)

// FakeGangStatus reads the same under every driver.
type FakeGangStatus struct {
	Progress `json:",inline"`

	// phase is Reserving; Reserved when there is room for every member; Running when they all have
	// a Node; and Completed when they have ended. A timeout leads to Failed, or if Soft to Released.
	// +optional
	Phase GangPhase `json:"phase,omitempty"`

	// label is the value of backlot.test/gang on its pods: the gang's name, shortened if it has over 63 characters.
	// +optional
	Label string `json:"label,omitempty"`

	// startTime is when reserving began.
	// +optional
	StartTime *metav1.MicroTime `json:"startTime,omitempty"`

	// timeToReserve is how long it took, in simulated time.
	// +optional
	TimeToReserve *metav1.Duration `json:"timeToReserve,omitempty"`

	// desired is the sum of minMember.
	// +optional
	Desired int32 `json:"desired"`

	// reserved is how many of those have room: a bound placeholder, or a member that has taken its place.
	// +optional
	Reserved int32 `json:"reserved"`

	// placeholders is how many exist.
	// +optional
	Placeholders int32 `json:"placeholders"`

	// orphans is how many of them could not be deleted, and are being retried.
	// +optional
	Orphans int32 `json:"orphans"`

	// members counts the real pods.
	// +optional
	Members MemberCounts `json:"members"`

	// taskGroups has an entry for each of the spec's.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=16
	// +optional
	TaskGroups []TaskGroupStatus `json:"taskGroups,omitempty"`
}

// MemberCounts counts a gang's members that exist.
type MemberCounts struct {
	// waiting have no Node yet.
	Waiting int32 `json:"waiting"`

	// running have one, and have not ended.
	Running int32 `json:"running"`

	// succeeded have ended well.
	Succeeded int32 `json:"succeeded"`

	// failed have not.
	Failed int32 `json:"failed"`
}

// TaskGroupStatus is the state of a task group.
type TaskGroupStatus struct {
	// name is the task group's.
	Name string `json:"name"`

	// reserved is how many of its members have room.
	Reserved int32 `json:"reserved"`

	// placed is how many have been given their room. It never falls.
	Placed int32 `json:"placed"`

	// made is how many the gang has made. It never falls.
	Made int32 `json:"made"`
}
