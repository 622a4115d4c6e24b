package shape

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Check returns the unknown fields of a JSON value, and those of the wrong type. It never shows a value, which may be a secret.
func (t *Type) Check(path *field.Path, value any) (problems field.ErrorList) {
	if value == nil {
		return nil
	}
	if !t.takes(value) {
		hint := ""
		if _, isText := value.(string); t.Class == String && !isText {
			hint = "; put it in quotes"
		}
		return field.ErrorList{Problem(path, "must be %s%s", t.Class, hint)}
	}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if inner, ok := t.Field(key); !ok {
				problems = append(problems, Problem(path.Child(key), "unknown field"))
			} else if t.Class == Map {
				problems = append(problems, inner.Check(path.Key(key), value[key])...)
			} else if inner.Class != Any {
				problems = append(problems, inner.Check(path.Child(key), value[key])...)
			}
		}
	case []any:
		for i, item := range value {
			problems = append(problems, t.Item().Check(path.Index(i), item)...)
		}
	}
	return problems
}

func (t *Type) takes(value any) bool {
	var err error
	switch value := value.(type) {
	case map[string]any:
		return t.is(Object, Map)
	case []any:
		return t.is(List)
	case bool:
		return t.is(Bool)
	case int64:
		return t.is(Int, Float, Quantity, IntOrString)
	case float64:
		return t.is(Float, Quantity) || t.is(Int, IntOrString) && value == math.Trunc(value)
	case string:
		switch t.Class {
		case Time:
			_, err = time.Parse(time.RFC3339, value)
		case Duration:
			_, err = time.ParseDuration(value)
		case Quantity:
			_, err = resource.ParseQuantity(strings.TrimSpace(value))
		default:
			return t.is(String, IntOrString)
		}
	}
	return err == nil
}

func (t *Type) is(classes ...Class) bool { return t.Class == Any || slices.Contains(classes, t.Class) }

// Problem returns a complaint about a field, which [Describe] shows without Kubernetes' preamble.
func Problem(path *field.Path, format string, args ...any) *field.Error {
	return field.Invalid(path, field.OmitValueType{}, fmt.Sprintf(format, args...))
}

// Describe returns the field of a complaint, and what is wrong with it.
func Describe(problem *field.Error) string {
	body := problem.ErrorBody()
	// A rule about an object gives its type for the value, and a rule of the schema repeats the field.
	if _, detail, ok := strings.Cut(problem.Detail, " in body "); ok {
		body = detail
	} else if _, omitted := problem.BadValue.(field.OmitValueType); omitted || problem.BadValue == "object" {
		body = cmp.Or(problem.Detail, body)
	}
	if problem.Field == "" || problem.Field == (*field.Path)(nil).String() {
		return body
	}
	return problem.Field + ": " + body
}
