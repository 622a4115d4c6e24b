package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Expression is in CEL, with Kubernetes' libraries.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=4096
type Expression = string

// Resource picks objects of one kind. With no name, selector or where, it picks all in the namespace.
type Resource struct {
	// apiVersion is theirs, such as apps/v1.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=320
	APIVersion string `json:"apiVersion"`

	// kind is theirs, such as Deployment.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`

	// namespace is where they are, or * for all. The default is "default", for a kind that has namespaces.
	// +kubebuilder:validation:Pattern=`^([*]|[a-z0-9]([-a-z0-9]*[a-z0-9])?)$`
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// name picks one.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Name string `json:"name,omitempty"`

	// selector matches their labels.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// where narrows them to those for which an expression about `object` is true.
	// +optional
	Where Expression `json:"where,omitempty"`
}

// Count bounds a number.
type Count struct {
	// min is the least. The default is 1, unless max is 0.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Min *int32 `json:"min,omitempty"`

	// max is the most. The default is no limit.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Max *int32 `json:"max,omitempty"`
}

// Assertion is what must be so of the picked objects. All that it gives must hold, and there must
// be at least one object, unless absent or count says otherwise.
type Assertion struct {
	// condition is one that each must have: Ready for True, or Ready=False.
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][-A-Za-z0-9_./]*(=(True|False|Unknown|true|false|unknown))?$`
	// +kubebuilder:validation:MaxLength=330
	// +optional
	Condition string `json:"condition,omitempty"`

	// cel must be true: of each `object`, of the list `objects`, or, with no resource, of the figures in `scheduling`.
	// +optional
	CEL Expression `json:"cel,omitempty"`

	// count bounds their number.
	// +optional
	Count *Count `json:"count,omitempty"`

	// absent says that there must be none.
	// +optional
	Absent bool `json:"absent,omitempty"`
}

// Expectation is about objects, calls or the scheduling figures.
// +kubebuilder:validation:XValidation:rule="has(self.condition) || has(self.cel) || has(self.count) || self.?absent.orValue(false)",message="it asserts nothing; give condition, cel, count or absent"
type Expectation struct {
	// resource picks objects.
	// +optional
	Resource *Resource `json:"resource,omitempty"`

	// calls picks calls from the journal, for count or absent.
	// +optional
	Calls *Calls `json:"calls,omitempty"`

	Assertion `json:",inline"`

	// within is how long it may take to become so, in wall time. With 0s it must be so at once. The default is 1m.
	// +optional
	Within *Duration `json:"within,omitempty"`

	// holdFor is how long it must then stay so, at every change, in wall time.
	// +optional
	HoldFor *Duration `json:"holdFor,omitempty"`
}

// Invariant is what must stay so.
// +kubebuilder:validation:XValidation:rule="has(self.condition) || has(self.cel) || has(self.count) || self.?absent.orValue(false)",message="it asserts nothing; give condition, cel, count or absent"
type Invariant struct {
	// name is how results refer to it.
	Name StepName `json:"name"`

	// after is the step from whose end it holds. The default is from the start.
	// +optional
	After StepName `json:"after,omitempty"`

	// until is the step up to whose end it holds. The default is the last.
	// +optional
	Until StepName `json:"until,omitempty"`

	// resource picks its objects.
	Resource Resource `json:"resource"`

	Assertion `json:",inline"`
}

// Calls picks calls that were made during the run. What is left out matches all. The writes of steps count, and their reads do not.
type Calls struct {
	// layer is what was called.
	// +kubebuilder:validation:Enum=api;cloud;kubelet;estimator
	// +optional
	Layer string `json:"layer,omitempty"`

	// caller is a user, one of a cloud's callers, or a Node. The code under test is backlot:under-test.
	// +kubebuilder:validation:MaxLength=320
	// +optional
	Caller string `json:"caller,omitempty"`

	// method is a verb of the API, or a method's name.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Method string `json:"method,omitempty"`

	// resource is one of the API's, such as pods/binding or deployments.apps, or the name of a cloud or a FakeCluster.
	// +kubebuilder:validation:MaxLength=320
	// +optional
	Resource string `json:"resource,omitempty"`

	// namespace is that of the call's object.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// name is that of the call's object.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Name string `json:"name,omitempty"`

	// fault narrows them to those that the fault of the step of this name hit.
	// +optional
	Fault StepName `json:"fault,omitempty"`

	// failed narrows them to those that failed, or with false to those that succeeded.
	// +optional
	Failed *bool `json:"failed,omitempty"`

	// writes narrows them to writes to the API.
	// +optional
	Writes bool `json:"writes,omitempty"`

	// since is the step from whose beginning they count, which may be this one. The default is the run's.
	// +optional
	Since StepName `json:"since,omitempty"`
}
