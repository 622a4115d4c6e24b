// Package load makes the objects of a generate step, from its template and its distributions or its trace.
package load

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/chance"
	"github.com/backlot-testbed/backlot/internal/shape"
)

// The values that mean something by themselves. Names are compared in lower case.
const (
	arrival = "arrival"
	runTime = "runtime"
	size    = "size"
	index   = "index"
)

// Load is a generate step that has been checked.
type Load struct {
	Template *unstructured.Unstructured

	count int
	draws map[string]draw
	trace *table
}

// Item is one object to make.
type Item struct {
	// At is the simulated time since the step began.
	At time.Duration
	// Line is that of its row, if it has one.
	Line   int
	values map[string]string
}

// New checks a step, which lies at a path.
func New(path *field.Path, spec *v1alpha1.Generate) (*Load, field.ErrorList) {
	l := &Load{Template: &unstructured.Unstructured{}, count: int(spec.Count), draws: map[string]draw{}, trace: &table{}}
	var problems field.ErrorList
	complain := func(path *field.Path, format string, args ...any) {
		problems = append(problems, shape.Problem(path, format, args...))
	}
	if err := json.Unmarshal(spec.Template.Raw, &l.Template.Object); err != nil || l.Template.GetName() == "" {
		return nil, field.ErrorList{shape.Problem(path.Child("template"), "must be an object with a metadata.name")}
	}
	if spec.Trace != nil {
		var err error
		if spec.Trace.File != "" {
			return nil, field.ErrorList{shape.Problem(path.Child("trace", "file"), "a cluster cannot read a file; use `backlot run`, or give csv")}
		} else if l.trace, err = readTrace(spec.Trace.CSV); err != nil {
			return nil, field.ErrorList{shape.Problem(path.Child("trace"), "%v", err)}
		} else if l.count = cmp.Or(l.count, len(l.trace.rows)); l.count > len(l.trace.rows) {
			complain(path.Child("count"), "the trace has only %d rows", len(l.trace.rows))
		}
	} else if l.count == 0 {
		complain(path, "give count or trace")
	}
	used := placeholdersIn(string(spec.Template.Raw))
	known := sets.New(l.trace.columns...).Insert(index)
	add := func(path *field.Path, given string, d *v1alpha1.Distribution) {
		name := strings.ToLower(given)
		if d == nil {
			return
		} else if known.Has(name) {
			complain(path, "the trace or another field gives %s already", given)
		} else if name != arrival && name != runTime && !used.Has(name) {
			complain(path, "the template never uses {{%s}}", given)
		}
		drawn, more := distribution(path, *d, name == arrival || name == runTime)
		l.draws[name], problems, known = drawn, append(problems, more...), known.Insert(name)
	}
	add(path.Child("arrival"), "arrival", spec.Arrival)
	add(path.Child("runTime"), "runTime", spec.RunTime)
	add(path.Child("size"), size, spec.Size)
	for _, name := range slices.Sorted(maps.Keys(spec.Values)) {
		add(path.Child("values").Key(name), name, new(spec.Values[name]))
	}
	for _, name := range sets.List(used.Difference(known)) {
		complain(path.Child("template"), "nothing gives {{%s}}; there are: %s", name, strings.Join(sets.List(known), ", "))
	}
	// A misspelt header would otherwise make every object at once, or have it run for ever.
	for _, column := range l.trace.columns {
		if column != "" && column != arrival && column != runTime && !used.Has(column) && looksTimed.MatchString(column) {
			complain(path.Child("trace"), "the column %q is not used; name it arrival or runTime, or remove it", column)
		}
	}
	if known.Has(runTime) && !used.Has(runTime) && podMetadata(l.Template) == nil {
		complain(path.Child("template"), "runTime needs a Pod, an object with a pod template in spec.template, or {{runTime}}")
	}
	return l, problems
}

var looksTimed = regexp.MustCompile(`arriv|run.?time`)

// Items returns those of one run of the step, in the order of their arrival. The same seed and run give the same.
func (l *Load) Items(seed string, run int) []Item {
	items := make([]Item, l.count)
	var clock time.Duration
	for i := range items {
		item, number := &items[i], strconv.Itoa(run*l.count+i)
		item.values = map[string]string{index: number}
		for column, name := range l.trace.columns {
			item.values[name], item.Line = l.trace.rows[i][column], l.trace.lines[i]
		}
		for name, drawn := range l.draws {
			item.values[name] = drawn(chance.Fraction(seed, name, number))
		}
		item.At, _ = time.ParseDuration(item.values[arrival])
		if l.draws[arrival] != nil {
			item.At, clock = clock, min(clock+item.At, 100*maxTime)
		}
	}
	slices.SortStableFunc(items, func(a, b Item) int { return cmp.Compare(a.At, b.At) })
	return items
}
