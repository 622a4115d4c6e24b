package scenario

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/scenario/expression"
	"github.com/backlot-testbed/backlot/internal/schema"
	"github.com/backlot-testbed/backlot/internal/shape"
)

const allNamespaces = "*"

// picker is a Resource, compiled.
type picker struct {
	*v1alpha1.Resource
	shape  *shape.Type
	labels labels.Selector
	// where may be nil.
	where *expression.Expression
}

func kindOf(picked *v1alpha1.Resource) runtimeschema.GroupVersionKind {
	return runtimeschema.FromAPIVersionAndKind(picked.APIVersion, picked.Kind)
}

func newPicker(ctx context.Context, kinds *schema.Catalog, path *field.Path, picked *v1alpha1.Resource) (p picker, problems field.ErrorList) {
	var err error
	p.Resource = picked
	if p.shape, err = kinds.Shape(ctx, kindOf(picked)); err != nil {
		problems = append(problems, shape.Problem(path.Child("kind"), "%v", err))
	}
	if p.labels, err = metav1.LabelSelectorAsSelector(cmp.Or(picked.Selector, &metav1.LabelSelector{})); err != nil {
		problems = append(problems, shape.Problem(path.Child("selector"), "%v", err))
	}
	if strings.ContainsAny(picked.Name, "/*?% ") {
		problems = append(problems, shape.Problem(path.Child("name"), "must be one object's name; see namespace, selector and where"))
	}
	if picked.Where != "" {
		if p.where, err = expression.Compile(picked.Where, p.shape, expression.Object); err != nil {
			problems = append(problems, shape.Problem(path.Child("where"), "%v", err))
		}
	}
	return p, problems
}

// describe says what is picked, in the namespace that applies.
func (p picker) describe(namespace string) string {
	text := p.Kind + " " + path.Join(namespace, p.Name)
	if p.Name == "" {
		if text = p.Kind + " objects"; namespace != "" {
			text += " in " + namespace
		}
	}
	if !p.labels.Empty() {
		text += " with " + p.labels.String()
	}
	if p.where != nil {
		text += " where " + p.where.Text
	}
	return text
}

func nameOf(object client.Object) string {
	return object.GetObjectKind().GroupVersionKind().Kind + " " + path.Join(object.GetNamespace(), object.GetName())
}

// check is an assertion about objects, compiled.
type check struct {
	picker
	bounds
	// conditionType is empty, and each and list are nil, where the assertion has none.
	conditionType   string
	conditionStatus metav1.ConditionStatus
	each, list      *expression.Expression
	readsStatus     bool
}

func newCheck(ctx context.Context, kinds *schema.Catalog, path *field.Path, picked *v1alpha1.Resource, assertion v1alpha1.Assertion) (*check, field.ErrorList) {
	chosen, problems := newPicker(ctx, kinds, path.Child("resource"), picked)
	limits, more := boundsOf(path, assertion)
	c, problems := &check{picker: chosen, bounds: limits}, append(problems, more...)
	if assertion.CEL != "" {
		if compiled, err := expression.Compile(assertion.CEL, c.shape, expression.Object, expression.Objects); err != nil {
			problems = append(problems, shape.Problem(path.Child("cel"), "%v", err))
		} else if compiled.Subject == expression.Object {
			c.each = compiled
		} else if c.list = compiled; compiled.AsksForNone() && assertion.Count == nil {
			c.least = 0
		}
	}
	if name, status, _ := strings.Cut(assertion.Condition, "="); name != "" {
		status = cmp.Or(status, string(metav1.ConditionTrue))
		c.conditionType, c.conditionStatus = name, metav1.ConditionStatus(strings.ToUpper(status[:1])+status[1:])
		if !c.mayHave("status", "conditions") {
			problems = append(problems, shape.Problem(path.Child("condition"), "a %s has no conditions; use cel", picked.Kind))
		}
	}
	c.readsStatus = c.conditionType != "" || c.where.Reads("status") || c.each.Reads("status") || c.list.Reads("status")
	return c, problems
}

func (c *check) mayHave(names ...string) bool {
	t := c.shape
	for _, name := range names {
		var ok bool
		if t, ok = t.Field(name); !ok {
			return false
		}
	}
	return true
}

// bounds are those of a number of objects or calls.
type bounds struct{ least, most int }

func boundsOf(path *field.Path, assertion v1alpha1.Assertion) (bounds, field.ErrorList) {
	b, count := bounds{1, math.MaxInt}, ptr.Deref(assertion.Count, v1alpha1.Count{})
	if count.Max != nil {
		b = bounds{min(1, int(*count.Max)), int(*count.Max)}
	}
	if count.Min != nil {
		b.least = int(*count.Min)
	}
	if assertion.Absent {
		b = bounds{}
	}
	aboutEach := assertion.Condition != "" || assertion.CEL != ""
	switch {
	case assertion.Absent && assertion.Count != nil:
		return b, field.ErrorList{shape.Problem(path.Child("absent"), "give absent or count, not both")}
	case b.most == 0 && aboutEach:
		return b, field.ErrorList{shape.Problem(path, "it asks for no objects, so condition and cel would check none; to ask that none be so, use resource.where")}
	case b.least > b.most:
		return b, field.ErrorList{shape.Problem(path.Child("count"), "min is more than max")}
	case assertion.Count != nil && count.Max == nil && (count.Min == nil || b.least == 0 && !aboutEach):
		return b, field.ErrorList{shape.Problem(path.Child("count"), "it asserts nothing; give max, or a min of 1 or more")}
	}
	return b, nil
}

func (b bounds) allow(count int) bool { return b.least <= count && count <= b.most }

func (b bounds) inWords() string {
	switch {
	case b.most == 0:
		return "none"
	case b.least == b.most:
		return fmt.Sprint("exactly ", b.least)
	case b.most == math.MaxInt:
		return fmt.Sprint("at least ", b.least)
	case b.least == 0:
		return fmt.Sprint("at most ", b.most)
	default:
		return fmt.Sprintf("from %d to %d", b.least, b.most)
	}
}

// PickedKinds returns the kinds whose fields a scenario's checks and patches name.
func PickedKinds(spec *v1alpha1.ScenarioSpec) (kinds []runtimeschema.GroupVersionKind) {
	for _, s := range Steps(spec) {
		switch {
		case s.Expect != nil && s.Expect.Resource != nil:
			kinds = append(kinds, kindOf(s.Expect.Resource))
		case s.Patch != nil:
			kinds = append(kinds, kindOf(&s.Patch.Resource))
		}
	}
	for _, invariant := range spec.Always {
		kinds = append(kinds, kindOf(&invariant.Resource))
	}
	return kinds
}
