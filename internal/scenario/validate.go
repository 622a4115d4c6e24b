package scenario

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/journal"
	"github.com/backlot-testbed/backlot/internal/scenario/expression"
	"github.com/backlot-testbed/backlot/internal/scenario/load"
	"github.com/backlot-testbed/backlot/internal/schema"
	"github.com/backlot-testbed/backlot/internal/shape"
)

// checkedItems is how many of a step's drawn objects are checked. All rows of a trace are.
const checkedItems = 100

// Validate returns what is wrong with a scenario that its CRD's schema has let pass. kinds learns the CRDs that it applies.
func Validate(ctx context.Context, spec *v1alpha1.ScenarioSpec, kinds *schema.Catalog) field.ErrorList {
	v := validator{newPlan(spec), kinds}
	for _, object := range Objects(spec) {
		kinds.Learn(object)
	}
	for _, s := range v.steps {
		v.step(ctx, s)
	}
	names := sets.New[string]()
	for i := range spec.Always {
		invariant, path := &spec.Always[i], invariantPath(i)
		if names.Has(invariant.Name) {
			v.complain(path.Child("name"), "another invariant is named %q", invariant.Name)
		}
		names.Insert(invariant.Name)
		v.reference(path.Child("after"), invariant.After)
		v.reference(path.Child("until"), invariant.Until)
		if from, until := v.span(invariant); until <= from {
			v.complain(path.Child("after"), "no step runs while it holds; add one, or use expect")
		}
		v.check(ctx, path, &invariant.Resource, invariant.Assertion)
	}
	if spec.Scheduling != nil {
		v.selector(field.NewPath("spec", "scheduling", "selector"), spec.Scheduling.Selector)
	}
	if spec.Timeout.Or(1) <= 0 {
		v.complain(field.NewPath("spec", "timeout"), "must be more than zero")
	}
	if len(spec.Always) == 0 && !slices.ContainsFunc(v.steps, func(s *step) bool { return s.Expect != nil }) {
		v.complain(field.NewPath("spec", "steps"), "the scenario asserts nothing; add an expect step or an invariant")
	}
	return v.problems
}

// ValidateCommands returns the steps that name a command which is not among these.
func ValidateCommands(spec *v1alpha1.ScenarioSpec, commands []string) field.ErrorList {
	p := newPlan(spec)
	p.problems = nil
	for _, s := range p.steps {
		if name := cmp.Or(s.Kill, s.Restart); name != "" && !slices.Contains(commands, name) {
			p.complain(s.path.Child(s.action), "no command is named %q; `backlot run FILE -- COMMAND` runs one named main, and --command names others", name)
		}
	}
	return p.problems
}

func invariantPath(i int) *field.Path { return field.NewPath("spec", "always").Index(i) }

type validator struct {
	*plan
	kinds *schema.Catalog
}

func (v validator) step(ctx context.Context, s *step) {
	path := s.path.Child(s.action)
	switch {
	case s.Apply != nil:
		for i, object := range s.objects() {
			v.problems = append(v.problems, v.object(ctx, path.Index(i), object)...)
		}
	case s.Generate != nil:
		v.generate(ctx, path, s.Generate)
	case s.Patch != nil:
		v.victims(ctx, path, &s.Patch.Resource)
		v.patch(ctx, path.Child("with"), s.Patch)
	case s.Scale != nil:
		v.victims(ctx, path, &s.Scale.Resource)
	case s.Delete != nil:
		v.victims(ctx, path, &s.Delete.Resource)
	case s.Drain != nil:
		if v.selector(path.Child("selector"), s.Drain.Selector); s.Drain.Name == "" && s.Drain.Selector == nil {
			v.complain(path, "give name or selector")
		}
	case s.Fault != nil:
		for _, problem := range v.kinds.Check(ctx, nil, faultOf(s.Fault)) {
			problem.Field = path.String() + strings.TrimPrefix(problem.Field, "spec")
			v.problems = append(v.problems, problem)
		}
	case s.EndFault != "":
		v.earlierFault(path, s.EndFault, s)
	case s.Expect != nil:
		v.expectation(ctx, path, s)
	}
}

func (v validator) object(ctx context.Context, path *field.Path, object *unstructured.Unstructured) field.ErrorList {
	switch kind := object.GroupVersionKind(); {
	case kind.Kind == "" || kind.Version == "":
		return field.ErrorList{shape.Problem(path, "an object needs an apiVersion and a kind")}
	case kind == v1alpha1.GroupVersion.WithKind("Fault"):
		return field.ErrorList{shape.Problem(path, "use a fault step, whose fault is checked for a hit and ends with the run")}
	case object.IsList():
		return field.ErrorList{shape.Problem(path, "give the items of a list themselves")}
	case kind == v1alpha1.GroupVersion.WithKind("Scenario"):
		return field.ErrorList{shape.Problem(path, "a scenario cannot run another")}
	}
	problems := v.kinds.Check(ctx, path, object)
	if len(problems) == 0 && object.GetName() == "" {
		return field.ErrorList{shape.Problem(path.Child("metadata"), "an object needs a name; for many alike, use generate")}
	}
	return problems
}

func (v validator) generate(ctx context.Context, path *field.Path, spec *v1alpha1.Generate) {
	made, problems := load.New(path, spec)
	if len(problems) > 0 {
		v.problems = append(v.problems, problems...)
		return
	}
	kind, _ := v.kinds.Shape(ctx, made.Template.GroupVersionKind())
	names := sets.New[string]()
	for i, item := range made.Items("", 0) {
		if i >= checkedItems && item.Line == 0 {
			return
		}
		object := made.Object(item, kind)
		problems := v.object(ctx, path.Child("template"), object)
		if names.Has(object.GetName()) {
			problems = append(problems, shape.Problem(path.Child("template", "metadata", "name"), "two objects would be named %q", object.GetName()))
		}
		names.Insert(object.GetName())
		for _, problem := range problems {
			if item.Line > 0 {
				problem.Detail += fmt.Sprintf(", with line %d of the trace", item.Line)
			}
		}
		if v.problems = append(v.problems, problems...); len(problems) > 0 {
			return
		}
	}
}

// victims checks the resource of a step that changes objects, where picking all by an oversight would do harm.
func (v validator) victims(ctx context.Context, path *field.Path, picked *v1alpha1.Resource) {
	if picked.Name == "" && picked.Selector == nil && picked.Where == "" {
		v.complain(path.Child("resource"), "give name, selector or where; for all, give selector: {}")
	}
	_, problems := newPicker(ctx, v.kinds, path.Child("resource"), picked)
	v.problems = append(v.problems, problems...)
}

func (v validator) patch(ctx context.Context, path *field.Path, patch *v1alpha1.PatchStep) {
	var fields map[string]any
	if err := json.Unmarshal(patch.With.Raw, &fields); err != nil || len(fields) == 0 {
		v.complain(path, "give the fields to change")
	}
	kind, _ := v.kinds.Shape(ctx, kindOf(&patch.Resource))
	// The directives of a strategic merge patch begin with $.
	v.problems = append(v.problems, slices.DeleteFunc(kind.Check(path, fields), func(problem *field.Error) bool {
		return strings.Contains(problem.Field, ".$") || strings.Contains(problem.Field, "[$")
	})...)
}

func (v validator) expectation(ctx context.Context, path *field.Path, s *step) {
	switch e := s.Expect; {
	case e.Resource != nil && e.Calls != nil:
		v.complain(path, "give resource or calls, not both")
	case e.Resource != nil:
		v.check(ctx, path, e.Resource, e.Assertion)
	case e.Calls != nil:
		_, problems := boundsOf(path, e.Assertion)
		if v.problems = append(v.problems, problems...); e.Condition != "" || e.CEL != "" {
			v.complain(path, "calls take count or absent, and no condition or cel")
		}
		v.calls(ctx, path.Child("calls"), e.Calls)
		if e.Calls.Fault != "" {
			v.earlierFault(path.Child("calls", "fault"), e.Calls.Fault, s)
		}
		if since := v.reference(path.Child("calls", "since"), e.Calls.Since); since != nil && (since.action == repeatAction || since.first > s.first) {
			v.complain(path.Child("calls", "since"), "%q must be this step or an earlier one, and no group", since.Name)
		}
	case e.CEL == "" || e.Condition != "" || e.Count != nil || e.Absent || !strings.Contains(e.CEL, string(expression.Scheduling)):
		v.complain(path, "give resource or calls, or only a cel about scheduling")
	default:
		if _, err := compileFigures(e.CEL); err != nil {
			v.complain(path.Child("cel"), "%v", err)
		}
	}
}

// calls refuses what could match no call, since an absence of those would pass.
func (v validator) calls(ctx context.Context, path *field.Path, calls *v1alpha1.Calls) {
	isVerb := new(journal.Query{Method: strings.ToLower(calls.Method)}).Check() == nil
	if err := new(queryOf(calls)).Check(); err != nil {
		v.complain(path.Child("method"), "%v", err)
	} else if isVerb && calls.Method != strings.ToLower(calls.Method) {
		v.complain(path.Child("method"), "a verb is in lower case")
	} else if !isVerb && slices.Contains([]journal.Layer{"", journal.API, journal.Cloud}, journal.Layer(calls.Layer)) {
		// The schema of a Fault lists the clouds' methods.
		probe := &v1alpha1.FaultStep{Cloud: &runtime.RawExtension{Raw: fmt.Appendf(nil, `{"error": "e", "methods": [%q]}`, calls.Method)}}
		if calls.Layer == string(journal.API) || len(v.kinds.Check(ctx, nil, faultOf(probe))) > 0 {
			v.complain(path.Child("method"), "%q is no verb of the API and, with the layer cloud or none, no method of a cloud", calls.Method)
		}
	}
	if calls.Caller == "main" {
		v.complain(path.Child("caller"), "the command main calls as %s", control.UserUnderTest)
	}
}

func (v validator) check(ctx context.Context, path *field.Path, picked *v1alpha1.Resource, assertion v1alpha1.Assertion) {
	_, problems := newCheck(ctx, v.kinds, path, picked, assertion)
	v.problems = append(v.problems, problems...)
}

func (v validator) selector(path *field.Path, selector *metav1.LabelSelector) {
	if _, err := metav1.LabelSelectorAsSelector(selector); err != nil {
		v.complain(path, "%v", err)
	}
}

// reference returns the step of a name, or nil for "".
func (v validator) reference(path *field.Path, name string) *step {
	if name != "" && v.named[name] == nil {
		v.complain(path, "no step is named %q", name)
	}
	return v.named[name]
}

func (v validator) earlierFault(path *field.Path, name string, user *step) {
	if named := v.reference(path, name); named != nil && (named.Fault == nil || named.first > user.first) {
		v.complain(path, "%q is not an earlier fault step", name)
	}
}
