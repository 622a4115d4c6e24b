package scenario

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/scenario/load"
	"github.com/backlot-testbed/backlot/internal/shape"
)

// plan is a spec with its groups laid out and its names resolved.
type plan struct {
	steps []*step
	// turns is the order in which they run.
	turns []turn
	// named holds steps and groups.
	named    map[string]*step
	problems field.ErrorList
}

type step struct {
	v1alpha1.Step
	action string
	// path is that of the step, and index its place in the status. A group has none there.
	path  *field.Path
	index int
	// first and last are how many turns are over when it has run once, and for the last time.
	first, last int
}

// turn is one run of a step.
type turn struct {
	*step
	// run counts the step's earlier ones.
	run int
}

const (
	repeatAction = "repeat"
	// maxSteps bounds the status.
	maxSteps = 500
)

func newPlan(spec *v1alpha1.ScenarioSpec) *plan {
	p := &plan{named: map[string]*step{}}
	for i, given := range spec.Steps {
		path, number := field.NewPath("spec", "steps").Index(i), strconv.Itoa(i+1)
		if given.Repeat == nil {
			p.schedule(1, p.add(given.Step, path, number))
			continue
		}
		var members []*step
		for j, member := range given.Repeat.Steps {
			members = append(members, p.add(member, path.Child(repeatAction, "steps").Index(j), fmt.Sprint(number, ".", j+1)))
		}
		p.schedule(int(given.Repeat.Times), members...)
		p.name(&step{Step: given.Step, action: repeatAction, path: path, first: len(p.turns), last: len(p.turns)})
	}
	if len(p.steps) > maxSteps {
		p.complain(field.NewPath("spec", "steps"), "there are %d steps with those in groups, and the limit is %d", len(p.steps), maxSteps)
	}
	return p
}

func (p *plan) add(given v1alpha1.Step, path *field.Path, number string) *step {
	s := &step{Step: given, action: actionOf(&given), path: path, index: len(p.steps)}
	s.Name = cmp.Or(s.Name, number+" "+s.action)
	p.steps = append(p.steps, s)
	p.name(s)
	return s
}

func (p *plan) name(s *step) {
	if p.named[s.Name] != nil {
		p.complain(s.path.Child("name"), "another step is named %q", s.Name)
	} else if s.Name != "" {
		p.named[s.Name] = s
	}
}

func (p *plan) schedule(times int, members ...*step) {
	for run := range times {
		for _, s := range members {
			p.turns = append(p.turns, turn{s, run})
			s.first, s.last = cmp.Or(s.first, len(p.turns)), len(p.turns)
		}
	}
}

// actionOf returns the name of the one field that a step has besides its name.
func actionOf(given *v1alpha1.Step) string {
	for member, value := range reflect.ValueOf(*given).Fields() {
		if name, _, _ := strings.Cut(member.Tag.Get("json"), ","); name != "name" && !value.IsZero() {
			return name
		}
	}
	return ""
}

// span returns how many turns are over when an invariant begins, and when it ends.
func (p *plan) span(invariant *v1alpha1.Invariant) (from, until int) {
	if after := p.named[invariant.After]; after != nil {
		from = after.first
	}
	if last := p.named[invariant.Until]; last != nil {
		return from, last.last
	}
	return from, len(p.turns)
}

// measures reports whether the run needs scheduling figures.
func (p *plan) measures(spec *v1alpha1.ScenarioSpec) bool {
	return spec.Scheduling != nil || slices.ContainsFunc(p.steps, func(s *step) bool { return s.Generate != nil || aboutFigures(s.Expect) })
}

func aboutFigures(e *v1alpha1.Expectation) bool {
	return e != nil && e.Resource == nil && e.Calls == nil
}

func (p *plan) complain(path *field.Path, format string, args ...any) {
	p.problems = append(p.problems, shape.Problem(path, format, args...))
}

// objects returns those of an apply step.
func (s *step) objects() (objects []*unstructured.Unstructured) {
	for _, raw := range s.Apply {
		object := &unstructured.Unstructured{}
		// The schema has seen to it that this is an object.
		_ = json.Unmarshal(raw.Raw, &object.Object)
		objects = append(objects, object)
	}
	return objects
}

// Steps yields each step, those in groups too, with its path.
func Steps(spec *v1alpha1.ScenarioSpec) iter.Seq2[*field.Path, v1alpha1.Step] {
	return func(yield func(*field.Path, v1alpha1.Step) bool) {
		for _, s := range newPlan(spec).steps {
			if !yield(s.path, s.Step) {
				return
			}
		}
	}
}

// Objects returns the objects that a scenario applies, and the templates of those that it generates.
func Objects(spec *v1alpha1.ScenarioSpec) (objects []*unstructured.Unstructured) {
	for _, s := range newPlan(spec).steps {
		objects = append(objects, s.objects()...)
		if s.Generate != nil {
			if made, _ := load.New(nil, s.Generate); made != nil {
				objects = append(objects, made.Template)
			}
		}
	}
	return objects
}
