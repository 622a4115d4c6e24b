package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// ScenarioPhase is how a run, a step or an invariant stands.
// +kubebuilder:validation:Enum=Pending;Running;Passed;Failed;Error;Skipped
type ScenarioPhase string

// The phases. Failed is a verdict on the system; Error says that none could be reached.
// Only steps and invariants are Pending, or Skipped when the run ends before they do.
const (
	ScenarioPending ScenarioPhase = "Pending"
	ScenarioRunning ScenarioPhase = "Running"
	ScenarioPassed  ScenarioPhase = "Passed"
	ScenarioFailed  ScenarioPhase = "Failed"
	ScenarioError   ScenarioPhase = "Error"
	ScenarioSkipped ScenarioPhase = "Skipped"
)

// ConditionFinished is True once a scenario has its verdict, its faults are gone and its clean-up is over.
const ConditionFinished = "Finished"

// ScenarioStatus is what has come of a scenario.
type ScenarioStatus struct {
	Progress `json:",inline"`

	// phase is Running, and then the verdict: Passed, Failed or Error.
	// +optional
	Phase ScenarioPhase `json:"phase,omitempty"`

	// done is how many steps have passed, out of how many, repeats included.
	// +optional
	Done string `json:"done,omitempty"`

	// speed is the cluster's.
	// +optional
	Speed int32 `json:"speed,omitempty"`

	Span `json:",inline"`

	// mark is the journal's as the run began, for `backlot calls --since`.
	// +optional
	Mark int64 `json:"mark,omitempty"`

	// steps has an entry for each step, and for each one in a group.
	// +listType=atomic
	// +optional
	Steps []StepResult `json:"steps,omitempty"`

	// invariants has an entry for each of spec.always.
	// +listType=atomic
	// +optional
	Invariants []InvariantResult `json:"invariants,omitempty"`

	// failure says why the phase is Failed or Error.
	// +optional
	Failure *Failure `json:"failure,omitempty"`

	// scheduling holds the figures of the run's pods.
	// +optional
	Scheduling *Scheduling `json:"scheduling,omitempty"`

	// created lists where it has created objects. Each such object has the annotation backlot.test/created-by.
	// +listType=atomic
	// +optional
	Created []Place `json:"created,omitempty"`

	// applied holds the UIDs of the first 1,000 that apply steps created, which go even if they lose the annotation.
	// +listType=atomic
	// +optional
	Applied []types.UID `json:"applied,omitempty"`

	// order is the latest that a step has given to the `backlot run` which runs its commands.
	// +optional
	Order *Order `json:"order,omitempty"`
}

// Span is when something began and ended.
type Span struct {
	// startedAt is when it began, or last began.
	// +optional
	StartedAt *metav1.MicroTime `json:"startedAt,omitempty"`

	// finishedAt is when it ended.
	// +optional
	FinishedAt *metav1.MicroTime `json:"finishedAt,omitempty"`
}

// StepResult is what has come of a step.
type StepResult struct {
	// name is the step's.
	Name string `json:"name"`

	// action is its kind, such as apply or expect.
	Action string `json:"action"`

	// phase is how it stands, or how its latest run stands.
	Phase ScenarioPhase `json:"phase"`

	Span `json:",inline"`

	// passes counts how often it has passed, which in a group can be more than once.
	// +optional
	Passes int32 `json:"passes,omitempty"`

	// took is the wall time of all its runs.
	// +optional
	Took metav1.Duration `json:"took,omitzero"`

	// hits is what a fault has hit, once it has ended.
	// +optional
	Hits *int64 `json:"hits,omitempty"`

	// mark is the journal's as it last began, for `backlot calls --since`.
	// +optional
	Mark int64 `json:"mark,omitempty"`
}

// InvariantResult is what has come of an invariant.
type InvariantResult struct {
	// name is the invariant's.
	Name string `json:"name"`

	// phase is how it stands.
	Phase ScenarioPhase `json:"phase"`

	Span `json:",inline"`

	// checks is how many states of its objects were checked.
	// +optional
	Checks int64 `json:"checks,omitempty"`
}

// Failure is why a run did not pass. It holds no Secret's data.
type Failure struct {
	// message is the cause in one sentence.
	Message string `json:"message"`

	// at is when it was noticed.
	At metav1.MicroTime `json:"at"`

	// step is the one that failed, or was under way.
	// +optional
	Step string `json:"step,omitempty"`

	// invariant is the one that was broken.
	// +optional
	Invariant string `json:"invariant,omitempty"`

	// field is the place in the spec, such as spec.steps[2].expect.
	// +optional
	Field string `json:"field,omitempty"`

	// object is the one at fault, as in Deployment default/web, or else says what was picked.
	// +optional
	Object string `json:"object,omitempty"`

	// expected is what should have been so.
	// +optional
	Expected string `json:"expected,omitempty"`

	// seen is what was last seen instead.
	// +optional
	Seen string `json:"seen,omitempty"`

	// events are the latest of the object, and the latest warnings around it.
	// +listType=atomic
	// +optional
	Events []string `json:"events,omitempty"`

	// calls are the latest writes to the object, and the latest calls that failed.
	// +listType=atomic
	// +optional
	Calls []string `json:"calls,omitempty"`
}

// Scheduling holds figures of all measured pods, and of each group.
type Scheduling struct {
	Figures `json:",inline"`

	// bindingsPerSecond is the pods that got a Node, over the wall time from the first creation to the last binding.
	// +optional
	BindingsPerSecond int32 `json:"bindingsPerSecond"`

	// groupCount is how many values of the label groupBy there were.
	// +optional
	GroupCount int32 `json:"groupCount,omitempty"`

	// groupWaiting is the time from a group's first creation until its last pod stopped waiting, over
	// all groups, in simulated time. For placeholders grouped by gang, it is the time to reserve.
	// +optional
	GroupWaiting Percentiles `json:"groupWaiting,omitzero"`

	// groups holds those of each value of the label groupBy, for the first 100 values.
	// +optional
	Groups map[string]Figures `json:"groups,omitempty"`
}

// Figures describe how pods were scheduled. Their times are simulated time.
type Figures struct {
	// pods is how many were created.
	Pods int32 `json:"pods"`

	// scheduled is how many of them got a Node.
	Scheduled int32 `json:"scheduled"`

	// finished is how many have ended or gone.
	Finished int32 `json:"finished"`

	// preemptions is how many the scheduler preempted.
	Preemptions int32 `json:"preemptions"`

	// waiting is the time from a pod's creation to its binding. One that has no Node counts with its wait so far.
	Waiting Percentiles `json:"waiting"`

	// makespan is the time from the first creation to the last end, or to now while a pod is left.
	Makespan metav1.Duration `json:"makespan"`

	// utilization is, for each resource, the percentage of all Nodes' allocatable that they requested over that time.
	// +optional
	Utilization map[corev1.ResourceName]int32 `json:"utilization,omitempty"`
}

// Percentiles sum up durations, by nearest rank.
type Percentiles struct {
	// p50 is the median.
	P50 metav1.Duration `json:"p50"`

	// p90 is what 90 in 100 do not exceed.
	P90 metav1.Duration `json:"p90"`

	// p95 is what 95 in 100 do not exceed.
	P95 metav1.Duration `json:"p95"`

	// p99 is what 99 in 100 do not exceed.
	P99 metav1.Duration `json:"p99"`

	// max is the longest.
	Max metav1.Duration `json:"max"`
}

// Place is a kind in a namespace.
type Place struct {
	// apiVersion is the kind's.
	APIVersion string `json:"apiVersion"`

	// kind is its name.
	Kind string `json:"kind"`

	// namespace is empty for a kind that has none.
	// +optional
	Namespace string `json:"namespace,omitempty"`
}

// Order asks for a command to be killed or restarted.
type Order struct {
	// number rises with each order. The annotation backlot.test/order-done gives it back.
	Number int32 `json:"number"`

	// command is its name.
	Command string `json:"command"`

	// restart says that it is to be started after the kill.
	// +optional
	Restart bool `json:"restart,omitempty"`
}
