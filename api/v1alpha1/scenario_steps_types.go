package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// StepOrGroup is a step, or steps that repeat.
// +kubebuilder:validation:XValidation:rule="[has(self.apply), has(self.generate), has(self.patch), has(self.scale), has(self.delete), has(self.drain), has(self.fault), has(self.endFault), has(self.kill), has(self.restart), has(self.sleep), has(self.expect), has(self.repeat)].exists_one(given, given)",message="give exactly one of apply, generate, patch, scale, delete, drain, fault, endFault, kill, restart, sleep, expect and repeat"
type StepOrGroup struct {
	Step `json:",inline"`

	// repeat runs a group of steps several times.
	// +optional
	Repeat *Repeat `json:"repeat,omitempty"`
}

// Repeat is a group of steps.
type Repeat struct {
	// times is how often they run.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	Times int32 `json:"times"`

	// steps run in order.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=25
	// +kubebuilder:validation:items:XValidation:rule="[has(self.apply), has(self.generate), has(self.patch), has(self.scale), has(self.delete), has(self.drain), has(self.fault), has(self.endFault), has(self.kill), has(self.restart), has(self.sleep), has(self.expect)].exists_one(given, given)",message="give exactly one of apply, generate, patch, scale, delete, drain, fault, endFault, kill, restart, sleep and expect"
	Steps []Step `json:"steps"`
}

// StepName names a step or an invariant.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=200
type StepName = string

// Step does or checks one thing.
type Step struct {
	// name is how results and other steps refer to it. The default is its number and its action.
	// +optional
	Name StepName `json:"name,omitempty"`

	// apply creates or updates objects, as `kubectl apply` does.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=1000
	// +optional
	Apply []runtime.RawExtension `json:"apply,omitempty"`

	// generate creates many objects from one template.
	// +optional
	Generate *Generate `json:"generate,omitempty"`

	// patch changes objects.
	// +optional
	Patch *PatchStep `json:"patch,omitempty"`

	// scale sets the replicas of objects that have the scale subresource.
	// +optional
	Scale *ScaleStep `json:"scale,omitempty"`

	// delete deletes objects, and does not wait for them to go.
	// +optional
	Delete *DeleteStep `json:"delete,omitempty"`

	// drain cordons fake Nodes and evicts their pods, one Node after another.
	// +optional
	Drain *DrainStep `json:"drain,omitempty"`

	// fault begins a fault, and waits until it is in force.
	// +optional
	Fault *FaultStep `json:"fault,omitempty"`

	// endFault ends the fault of the earlier step of this name.
	// +optional
	EndFault StepName `json:"endFault,omitempty"`

	// kill sends SIGKILL to the command of this name, of those that `backlot run` runs. The one after -- is main.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Kill string `json:"kill,omitempty"`

	// restart kills such a command if it runs, starts it, and waits for its first request.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Restart string `json:"restart,omitempty"`

	// sleep waits so long, in wall time.
	// +optional
	Sleep *Duration `json:"sleep,omitempty"`

	// expect waits for something to be so, and fails the run if it is not.
	// +optional
	Expect *Expectation `json:"expect,omitempty"`
}

// PatchStep changes objects. It fails if there are none.
type PatchStep struct {
	// resource picks them, by name, selector or where.
	Resource Resource `json:"resource"`

	// with holds the fields to change, as for `kubectl patch`: a strategic merge patch for
	// Kubernetes' own kinds, and a merge patch for others.
	With runtime.RawExtension `json:"with"`

	// subresource is changed in place of the object itself.
	// +kubebuilder:validation:Enum=status;resize;ephemeralcontainers
	// +optional
	Subresource string `json:"subresource,omitempty"`
}

// ScaleStep scales objects. It fails if there are none.
type ScaleStep struct {
	// resource picks them, by name, selector or where.
	Resource Resource `json:"resource"`

	// replicas is the new number.
	// +kubebuilder:validation:Minimum=0
	Replicas int32 `json:"replicas"`
}

// DeleteStep deletes objects. It fails if there are none.
type DeleteStep struct {
	// resource picks them, by name, selector or where.
	Resource Resource `json:"resource"`

	// gracePeriodSeconds replaces their own.
	// +kubebuilder:validation:Minimum=0
	// +optional
	GracePeriodSeconds *int64 `json:"gracePeriodSeconds,omitempty"`

	// propagationPolicy says what becomes of their dependents. The default is Background.
	// +kubebuilder:validation:Enum=Background;Foreground;Orphan
	// +optional
	PropagationPolicy metav1.DeletionPropagation `json:"propagationPolicy,omitempty"`
}

// DrainStep empties fake Nodes, in the order of their names. It fails if there are none.
type DrainStep struct {
	// name picks one Node.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Name string `json:"name,omitempty"`

	// selector picks Nodes by their labels.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// uncordon returns each Node to service before the next is drained, as a rolling upgrade does.
	// +optional
	Uncordon bool `json:"uncordon,omitempty"`

	// within is how long each Node may take, in wall time. The default is 1m.
	// +optional
	Within *Duration `json:"within,omitempty"`
}

// FaultStep is the spec of a Fault. See `kubectl explain fault.spec` for node, pod, cloud, kubelet, estimator and api.
type FaultStep struct {
	// optional lets the run pass although the fault never hit anything.
	// +optional
	Optional bool `json:"optional,omitempty"`

	// seed replaces the one that it would get from the scenario's.
	// +optional
	Seed *int64 `json:"seed,omitempty"`

	// delay is how long after the step it begins. The step does not wait for that.
	// +optional
	Delay *Duration `json:"delay,omitempty"`

	// duration is how long it lasts. The default is until endFault, or the end of the run.
	// +optional
	Duration *Duration `json:"duration,omitempty"`

	// period has it begin again this often.
	// +optional
	Period *Duration `json:"period,omitempty"`

	// node is a failure of fake Nodes.
	// +optional
	Node *runtime.RawExtension `json:"node,omitempty"`

	// pod is a failure of pods on fake Nodes.
	// +optional
	Pod *runtime.RawExtension `json:"pod,omitempty"`

	// cloud is a failure of a cloud's calls.
	// +optional
	Cloud *runtime.RawExtension `json:"cloud,omitempty"`

	// kubelet is a failure of a container manager's calls.
	// +optional
	Kubelet *runtime.RawExtension `json:"kubelet,omitempty"`

	// estimator is a failure of the calls by which Karmada asks about FakeClusters.
	// +optional
	Estimator *runtime.RawExtension `json:"estimator,omitempty"`

	// api is a failure of requests to the API server.
	// +optional
	API *runtime.RawExtension `json:"api,omitempty"`
}
