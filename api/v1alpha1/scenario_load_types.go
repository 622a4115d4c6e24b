package v1alpha1

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// The most objects that one step generates, and the most bytes of its trace.
const (
	MaxGenerated = 100000
	MaxTrace     = 1 << 20
)

// Generate creates objects from a template. Its times are simulated time. The step ends with the last creation.
type Generate struct {
	// template is an object. Each gets its name with a number added, unless that has {{index}}. In its text, {{size}}, {{runTime}},
	// {{index}}, and the names of values and of a trace's columns stand for what was drawn or read.
	Template runtime.RawExtension `json:"template"`

	// count is how many. With a trace, the default is all its rows.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100000
	// +optional
	Count int32 `json:"count,omitempty"`

	// arrival is the time from one creation to the next. The default is none.
	// +optional
	Arrival *Distribution `json:"arrival,omitempty"`

	// runTime is how long each one's pods run.
	// +optional
	RunTime *Distribution `json:"runTime,omitempty"`

	// size is a quantity, such as a number of pods or of CPUs, for {{size}}.
	// +optional
	Size *Distribution `json:"size,omitempty"`

	// values are further things to draw, by their names in the template.
	// +kubebuilder:validation:MaxProperties=16
	// +optional
	Values map[string]Distribution `json:"values,omitempty"`

	// trace gives an object for each row of a table.
	// +optional
	Trace *Trace `json:"trace,omitempty"`
}

// Distribution has exactly one of its fields. Its numbers are durations for a time, and otherwise quantities.
type Distribution struct {
	// constant is always drawn.
	// +optional
	Constant *intstr.IntOrString `json:"constant,omitempty"`

	// uniform draws anything between two bounds.
	// +optional
	Uniform *Uniform `json:"uniform,omitempty"`

	// exponential draws the gaps of a Poisson process.
	// +optional
	Exponential *Exponential `json:"exponential,omitempty"`

	// logNormal draws mostly small values, and a long tail.
	// +optional
	LogNormal *LogNormal `json:"logNormal,omitempty"`

	// choice draws one of these.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Choice []Choice `json:"choice,omitempty"`
}

// Uniform is a range, with both ends.
type Uniform struct {
	// min is the least.
	Min intstr.IntOrString `json:"min"`

	// max is the most.
	Max intstr.IntOrString `json:"max"`
}

// Exponential is given by its mean.
type Exponential struct {
	// mean is the average.
	Mean intstr.IntOrString `json:"mean"`
}

// LogNormal is given by two percentiles.
type LogNormal struct {
	// median is what half stay under.
	Median intstr.IntOrString `json:"median"`

	// p95 is what 95 in 100 stay under.
	P95 intstr.IntOrString `json:"p95"`
}

// Choice is one value to draw.
type Choice struct {
	// value may be any text, unless it is a time.
	Value intstr.IntOrString `json:"value"`

	// weight is its share of the draws. The default is 1.
	// +kubebuilder:validation:Minimum=1
	// +optional
	Weight int32 `json:"weight,omitempty"`
}

// Trace is comma-separated values with a header row. A column named arrival is the time since the step
// began, and one named runTime how long the pods run; both are seconds or durations.
type Trace struct {
	// csv is the table itself.
	// +kubebuilder:validation:MaxLength=1048576
	// +optional
	CSV string `json:"csv,omitempty"`

	// file is its path, from the scenario's file. `backlot run` and Go read it into csv; a cluster cannot.
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	File string `json:"file,omitempty"`
}
