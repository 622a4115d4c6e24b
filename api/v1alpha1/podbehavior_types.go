package v1alpha1

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PodBehavior says how the containers of the selected pods start, run, log and exit.
// It also acts on pods that are running already.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=backlot
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Priority",type=integer,JSONPath=`.spec.priority`
// +kubebuilder:printcolumn:name="Selected",type=integer,JSONPath=`.status.selectedPods`
// +kubebuilder:printcolumn:name="Governed",type=integer,JSONPath=`.status.governedPods`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type PodBehavior struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec selects pods and describes their containers.
	Spec PodBehaviorSpec `json:"spec"`

	// status counts the pods.
	// +optional
	Status PodBehaviorStatus `json:"status,omitzero"`
}

// PodBehaviorSpec selects pods and describes their containers.
type PodBehaviorSpec struct {
	// selector picks pods in the same namespace. An empty one picks them all.
	Selector metav1.LabelSelector `json:"selector"`

	// priority decides between behaviours that select the same pod: the highest
	// governs it alone, and among equals the first by name. The default is 0.
	// +optional
	Priority int32 `json:"priority,omitempty"`

	// seed changes the jitter, which otherwise depends only on the names of the pod and the container.
	// +optional
	Seed int64 `json:"seed,omitempty"`

	// containers describes containers. Each follows the first entry that fits it.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	Containers []ContainerBehavior `json:"containers"`
}

// Duration is a length of time of up to a year, such as 500ms, 2s or 1h30m.
// +kubebuilder:validation:Type=string
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:XValidation:rule=`self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$') && duration(self) <= duration('8760h')`,message="must be a duration of up to a year, such as 500ms, 2s or 1h30m"
type Duration struct {
	metav1.Duration `json:",inline"`
}

// Or returns the length of time, or fallback if there is none.
func (d *Duration) Or(fallback time.Duration) time.Duration {
	if d == nil {
		return fallback
	}
	return d.Duration.Duration
}

// ContainerBehavior describes a container. What it leaves out, the container's command or the default decides.
type ContainerBehavior struct {
	// name picks a container of any kind. Without one, the entry fits every main container.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Name string `json:"name,omitempty"`

	// image limits the entry to containers with exactly this image.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Image string `json:"image,omitempty"`

	// pullError makes pulls of the image fail.
	// +optional
	PullError *PullError `json:"pullError,omitempty"`

	// startAfter is how long each start of the container takes. The default is no time.
	// +optional
	StartAfter *Duration `json:"startAfter,omitempty"`

	// readyAfter is how long after its start the container can first be ready.
	// +optional
	ReadyAfter *Duration `json:"readyAfter,omitempty"`

	// jitter is the most that is added to each of startAfter, readyAfter and runFor, where they are set.
	// +optional
	Jitter *Duration `json:"jitter,omitempty"`

	// runs has one entry for each start of the container. The last one repeats.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Runs []Run `json:"runs,omitempty"`

	// failingProbes says when probes that the container declares fail. All others succeed.
	// +optional
	FailingProbes *FailingProbes `json:"failingProbes,omitempty"`

	// stopAfter is how long the container takes to exit when it is told to stop. Past
	// its grace period it is killed, with code 137. The default is no time.
	// +optional
	StopAfter *Duration `json:"stopAfter,omitempty"`

	// stopExitCode is its exit code when it is told to stop.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=255
	// +optional
	StopExitCode *int32 `json:"stopExitCode,omitempty"`

	// usage is what the running container uses. Memory above its limit is an OOM kill,
	// and more than the node has is an eviction.
	// +optional
	Usage Usage `json:"usage,omitzero"`

	// exec holds replies to `kubectl exec`. The first that fits answers.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Exec []ExecReply `json:"exec,omitempty"`
}

// PullError is a failure to pull an image.
type PullError struct {
	// message is the registry's answer. The default is "not found".
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Message string `json:"message,omitempty"`

	// times is how many pulls fail before one succeeds. The default is all of them.
	// +kubebuilder:validation:Minimum=1
	// +optional
	Times int32 `json:"times,omitempty"`
}

// Run is one run of a container. If it has none of runFor, exitCode and reason, the
// container's command or the default decides whether it ends.
type Run struct {
	// runFor is how long the container runs. With only an exitCode or a reason, it exits shortly.
	// +optional
	RunFor *Duration `json:"runFor,omitempty"`

	// exitCode is its exit code. The default is 0, or 137 for the reason OOMKilled.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=255
	// +optional
	ExitCode *int32 `json:"exitCode,omitempty"`

	// reason is the reason of its exit. The default is Completed for code 0, and else Error.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Reason string `json:"reason,omitempty"`

	// logs are the lines that it writes as it starts.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:items:MaxLength=16384
	// +optional
	Logs []string `json:"logs,omitempty"`
}

// FailingProbes says when a container's probes fail.
type FailingProbes struct {
	// startup is when the startup probe fails.
	// +optional
	Startup *Period `json:"startup,omitempty"`

	// readiness is when the readiness probe fails.
	// +optional
	Readiness *Period `json:"readiness,omitempty"`

	// liveness is when the liveness probe fails.
	// +optional
	Liveness *Period `json:"liveness,omitempty"`
}

// Period is a part of each run of a container. An empty one is the whole run.
type Period struct {
	// after is how long after the container's start the period begins.
	// +optional
	After *Duration `json:"after,omitempty"`

	// for is how long it lasts. The default is to the end of the run.
	// +optional
	For *Duration `json:"for,omitempty"`
}

// Usage is what a running container uses.
type Usage struct {
	// cpu is the CPU that it uses, up to its limit. The default is 1m.
	// +optional
	CPU *Quantity `json:"cpu,omitempty"`

	// memory is its working set. The default is 4Mi.
	// +optional
	Memory *Quantity `json:"memory,omitempty"`

	// ephemeral-storage is the local disk that it fills. Above its limit, the pod is evicted.
	// +optional
	EphemeralStorage *Quantity `json:"ephemeral-storage,omitempty"`
}

// ExecReply is the answer to a command.
type ExecReply struct {
	// command is the words that the command must start with. With none, every command fits.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=4096
	// +optional
	Command []string `json:"command,omitempty"`

	// stdout is written to standard output.
	// +kubebuilder:validation:MaxLength=262144
	// +optional
	Stdout string `json:"stdout,omitempty"`

	// stderr is written to standard error.
	// +kubebuilder:validation:MaxLength=262144
	// +optional
	Stderr string `json:"stderr,omitempty"`

	// exitCode is the command's exit code. The default is 0.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=255
	// +optional
	ExitCode int32 `json:"exitCode,omitempty"`
}

// PodBehaviorStatus counts a behaviour's pods.
type PodBehaviorStatus struct {
	Progress `json:",inline"`

	// selectedPods is the number of pods that the selector picks, less those on real nodes.
	// +optional
	SelectedPods int32 `json:"selectedPods"`

	// governedPods is the number of those that no other behaviour outranks it for.
	// +optional
	GovernedPods int32 `json:"governedPods"`
}

// PodBehaviorList is a list of PodBehaviors.
// +kubebuilder:object:root=true
type PodBehaviorList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []PodBehavior `json:"items"`
}

// Progress returns the part of the status that every kind has.
func (b *PodBehavior) Progress() *Progress { return &b.Status.Progress }
