// Package report renders the results of scenarios: as text, JSON, JUnit and a page.
package report

import (
	"cmp"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/manifest"
	"github.com/backlot-testbed/backlot/internal/scenario/timeline"
)

// Result is one run of one scenario. Every rendering is made from it, once its texts are redacted.
type Result struct {
	Name string `json:"name"`
	// Source is the file and the line of what failed, or else of the scenario.
	Source string `json:"source"`
	Seed   int64  `json:"seed"`
	// Round counts the repeats of a scenario from 1. It is 0 for one that runs once.
	Round int `json:"round,omitempty"`

	// ScenarioStatus has no steps and no times if the run never began.
	v1alpha1.ScenarioStatus `json:",inline"`

	// Notes are what else the user should know, such as where a kept cluster is.
	Notes []string `json:"notes,omitempty"`
	// Again is the command that repeats the run.
	Again    string    `json:"again,omitempty"`
	Commands []Command `json:"commands,omitempty"`
	// Timeline is recorded only for the page.
	Timeline *timeline.Timeline `json:"-"`
}

// Overrule replaces the verdict with one that the cluster could not know of.
func (r *Result) Overrule(phase v1alpha1.ScenarioPhase, message string) {
	r.Phase, r.Failure, r.Conditions = phase, &v1alpha1.Failure{Message: message, At: metav1.NowMicro()}, nil
	r.FinishedAt = cmp.Or(r.FinishedAt, &r.Failure.At)
	for i := range r.Steps {
		if step := &r.Steps[i]; step.Phase == v1alpha1.ScenarioRunning {
			r.Failure.Step, step.Phase, step.FinishedAt = step.Name, v1alpha1.ScenarioSkipped, &r.Failure.At
		}
	}
}

// Locate sets Source, from the scenario's document.
func (r *Result) Locate(document manifest.Document) {
	r.Source = document.Place(ptr.Deref(r.Failure, v1alpha1.Failure{}).Field)
}

// Title tells the result from the others of its file.
func (r *Result) Title() string {
	if r.Round == 0 {
		return r.Name
	}
	return fmt.Sprintf("%s #%d", r.Name, r.Round)
}

// Took is the wall time from the first step to the verdict.
func (r *Result) Took() time.Duration {
	if r.StartedAt == nil || r.FinishedAt == nil {
		return 0
	}
	return r.FinishedAt.Sub(r.StartedAt.Time)
}

// Command is a program that ran beside the scenario.
type Command struct {
	Name string `json:"name"`
	// Line is how a shell would run it.
	Line string `json:"line"`
	// Lives has an entry for each time that it was started.
	Lives []Life `json:"lives"`
	// Output is the end of its standard output and error, and Cut says that there was more.
	Output string `json:"output"`
	Cut    bool   `json:"cut,omitempty"`
}

// Life is one process of a command.
type Life struct {
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended"`
	// End is "killed" by a step, "stopped" at the end of the run, or else how it exited by itself.
	End string `json:"end"`
}
