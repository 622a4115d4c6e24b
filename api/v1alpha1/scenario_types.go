package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Scenario is steps, expectations and invariants, which run once and end in a verdict.
// It is Ready if it has passed, and Finished once it has a verdict and has cleaned up.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=backlot
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Steps",type=string,JSONPath=`.status.done`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Scenario struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what to do and to check. It cannot change.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a scenario runs once; to change it, delete it and create it again"
	Spec ScenarioSpec `json:"spec"`

	// status is what has come of it.
	// +optional
	Status ScenarioStatus `json:"status,omitzero"`
}

// CleanupPolicy says when the objects that a scenario created are removed.
// +kubebuilder:validation:Enum=Always;OnSuccess;OnDeletion;Never
type CleanupPolicy string

// The policies. Under all but Never, what is left goes when the Scenario is deleted.
const (
	CleanupAlways     CleanupPolicy = "Always"
	CleanupOnSuccess  CleanupPolicy = "OnSuccess"
	CleanupOnDeletion CleanupPolicy = "OnDeletion"
	CleanupNever      CleanupPolicy = "Never"
)

// ScenarioSpec describes a scenario.
type ScenarioSpec struct {
	// seed decides the victims of its faults and what its distributions draw.
	// +optional
	Seed int64 `json:"seed,omitempty"`

	// speed is that of the cluster which `backlot run` starts for it. A cluster that runs already keeps its own.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=300
	// +optional
	Speed int32 `json:"speed,omitempty"`

	// timeout fails a run that takes longer, in wall time. The default is none: each step has its own limit.
	// +optional
	Timeout *Duration `json:"timeout,omitempty"`

	// cleanup says when the objects that it created are removed: Always at the end, OnSuccess,
	// OnDeletion of the Scenario, or Never. Its faults end with it under every policy.
	// +kubebuilder:default=Always
	// +optional
	Cleanup CleanupPolicy `json:"cleanup,omitempty"`

	// steps run in order, until one fails.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=200
	Steps []StepOrGroup `json:"steps"`

	// always holds invariants, which are checked at every change of their objects.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=50
	// +optional
	Always []Invariant `json:"always,omitempty"`

	// scheduling chooses the pods of status.scheduling. Without it, a scenario that generates
	// objects or expects something of the figures measures all new pods, and any other none.
	// +optional
	Scheduling *SchedulingScope `json:"scheduling,omitempty"`
}

// SchedulingScope chooses among the pods that are created during a run.
type SchedulingScope struct {
	// namespace is where they are. The default is all namespaces.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// selector matches their labels. The default is all.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// groupBy is a label. Each of its values gets figures of its own.
	// +kubebuilder:validation:MaxLength=317
	// +optional
	GroupBy string `json:"groupBy,omitempty"`
}

// ScenarioList is a list of Scenarios.
// +kubebuilder:object:root=true
type ScenarioList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Scenario `json:"items"`
}

// Progress returns the part of the status that every kind has.
func (s *Scenario) Progress() *Progress { return &s.Status.Progress }
