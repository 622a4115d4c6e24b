package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Fault is one failure of nodes, pods, a cloud's calls, a kubelet's calls, Karmada's estimates or API requests.
// It is Ready once it is in force. Deleting it ends it.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=backlot
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Action",type=string,JSONPath=`.status.action`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Targets",type=integer,JSONPath=`.status.targets`
// +kubebuilder:printcolumn:name="Hits",type=integer,JSONPath=`.status.hits`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Fault struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec describes the fault. Only ended can change.
	Spec FaultSpec `json:"spec"`

	// status is what has come of it.
	// +optional
	Status FaultStatus `json:"status,omitzero"`
}

// FaultSpec describes a fault. It has exactly one of node, pod, cloud, kubelet, estimator and api.
// +kubebuilder:validation:XValidation:rule="[has(self.node), has(self.pod), has(self.cloud), has(self.kubelet), has(self.estimator), has(self.api)].exists_one(given, given)",message="give exactly one of node, pod, cloud, kubelet, estimator and api"
// +kubebuilder:validation:XValidation:rule="(!has(self.node) || has(oldSelf.node) && self.node == oldSelf.node) && (!has(self.pod) || has(oldSelf.pod) && self.pod == oldSelf.pod) && (!has(self.cloud) || has(oldSelf.cloud) && self.cloud == oldSelf.cloud) && (!has(self.kubelet) || has(oldSelf.kubelet) && self.kubelet == oldSelf.kubelet) && (!has(self.estimator) || has(oldSelf.estimator) && self.estimator == oldSelf.estimator) && (!has(self.api) || has(oldSelf.api) && self.api == oldSelf.api) && self.?seed.orValue(0) == oldSelf.?seed.orValue(0) && duration(self.?delay.orValue('0s')) == duration(oldSelf.?delay.orValue('0s')) && duration(self.?duration.orValue('0s')) == duration(oldSelf.?duration.orValue('0s')) && duration(self.?period.orValue('0s')) == duration(oldSelf.?period.orValue('0s')) && (self.?ended.orValue(false) || !oldSelf.?ended.orValue(false))",message="a fault can only be ended; to change it, delete it and create it again"
// +kubebuilder:validation:XValidation:rule="self.?node.action.orValue(self.?pod.action.orValue('none')) in ['Terminate', 'Reboot', 'Reclaim', 'Crash', 'OOMKill', 'Evict', 'Delete'] ? !has(self.duration) : true",message="this action happens once and its result stays, so it has no duration"
// +kubebuilder:validation:XValidation:rule="!has(self.period) || has(self.duration) || self.?node.action.orValue(self.?pod.action.orValue('none')) in ['Terminate', 'Reboot', 'Reclaim', 'Crash', 'OOMKill', 'Evict', 'Delete']",message="a fault that lasts needs a duration to have a period"
// +kubebuilder:validation:XValidation:rule="!has(self.duration) || duration(self.duration) > duration('0s')",message="duration must be more than zero"
// +kubebuilder:validation:XValidation:rule="!has(self.period) || duration(self.period) >= duration('1s') && duration(self.period) > duration(self.?duration.orValue('0s'))",message="period must be at least 1s, and longer than duration"
type FaultSpec struct {
	// seed changes the choice of victims and of calls, which otherwise depends only on their names and their order.
	// +optional
	Seed int64 `json:"seed,omitempty"`

	// delay is how long after its creation the fault begins. The default is at once.
	// +optional
	Delay *Duration `json:"delay,omitempty"`

	// duration is how long it lasts. The default is until it is ended or deleted.
	// +optional
	Duration *Duration `json:"duration,omitempty"`

	// period has it begin again this often, with victims chosen anew.
	// +optional
	Period *Duration `json:"period,omitempty"`

	// ended ends the fault, and keeps its status.
	// +optional
	Ended bool `json:"ended,omitempty"`

	// node is a failure of fake Nodes.
	// +optional
	Node *NodeFault `json:"node,omitempty"`

	// pod is a failure of pods on fake Nodes.
	// +optional
	Pod *PodFault `json:"pod,omitempty"`

	// cloud is a failure of a cloud's calls.
	// +optional
	Cloud *CloudFault `json:"cloud,omitempty"`

	// kubelet is a failure of a container manager's calls.
	// +optional
	Kubelet *KubeletFault `json:"kubelet,omitempty"`

	// estimator is a failure of the calls by which Karmada asks about FakeClusters.
	// +optional
	Estimator *EstimatorFault `json:"estimator,omitempty"`

	// api is a failure of requests to the API server. It needs Backlot's own control plane, or `backlot proxy`.
	// +optional
	API *APIFault `json:"api,omitempty"`
}

// FaultPhase is where a fault is in its life.
// +kubebuilder:validation:Enum=Pending;Active;Resting;Ended
type FaultPhase string

// The phases. A fault rests between its periods.
const (
	FaultPending FaultPhase = "Pending"
	FaultActive  FaultPhase = "Active"
	FaultResting FaultPhase = "Resting"
	FaultEnded   FaultPhase = "Ended"
)

// MaxVictims is the most that a fault can choose at a time.
const MaxVictims = 20000

// FaultStatus is what has come of a fault.
type FaultStatus struct {
	Progress `json:",inline"`

	// action sums the spec up, as in node/Silence.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Action string `json:"action,omitempty"`

	// phase is where the fault is in its life.
	// +optional
	Phase FaultPhase `json:"phase,omitempty"`

	// targets is the number of Nodes, pods, clouds, FakeClusters or API resources that it covers, or last covered.
	// +optional
	Targets int32 `json:"targets"`

	// sample names up to ten of them.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	// +kubebuilder:validation:items:MaxLength=320
	// +optional
	Sample []string `json:"sample,omitempty"`

	// hits counts the calls that it has failed or delayed, or the Nodes and pods that it has affected.
	// +optional
	Hits int64 `json:"hits"`

	// calls counts the calls that matched, skipped ones included.
	// +optional
	Calls int64 `json:"calls,omitempty"`

	// beginsAt is when its first period begins.
	// +optional
	BeginsAt *metav1.MicroTime `json:"beginsAt,omitempty"`

	// speed is the cluster's, as of that time.
	// +optional
	Speed int32 `json:"speed,omitempty"`

	// round is the latest period for which victims were chosen.
	// +optional
	Round *FaultRound `json:"round,omitempty"`
}

// FaultRound is the choice of victims for one period.
type FaultRound struct {
	// number counts the periods from 0.
	Number int64 `json:"number"`

	// at is when the victims were chosen.
	At metav1.MicroTime `json:"at"`

	// victims holds the start of each one's UID.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20000
	// +kubebuilder:validation:items:MaxLength=13
	// +optional
	Victims []string `json:"victims,omitempty"`

	// struck is the number of them on which an action that happens once has been carried out.
	// +optional
	Struck int32 `json:"struck,omitempty"`

	// fired says that it has been carried out on them all.
	// +optional
	Fired bool `json:"fired,omitempty"`
}

// FaultList is a list of Faults.
// +kubebuilder:object:root=true
type FaultList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Fault `json:"items"`
}

// Progress returns the part of the status that every kind has.
func (f *Fault) Progress() *Progress { return &f.Status.Progress }
