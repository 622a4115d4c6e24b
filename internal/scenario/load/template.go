package load

import (
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/shape"
)

// Go's and Helm's templates, which an object may hold as data, do not match.
var placeholder = regexp.MustCompile(`\{\{ *([\pL_][\pL\pN_-]*) *\}\}`)

func placeholdersIn(text string) sets.Set[string] {
	names := sets.New[string]()
	for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
		names.Insert(strings.ToLower(match[1]))
	}
	return names
}

// Object fills the template in. A value becomes a number or a truth where the kind's shape has one.
func (l *Load) Object(item Item, kind *shape.Type) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: fill(l.Template.Object, kind, item.values).(map[string]any)}
	if !placeholdersIn(l.Template.GetName()).Has(index) {
		object.SetName(object.GetName() + "-" + item.values[index])
	}
	if length, ok := item.values[runTime]; ok {
		if path := podMetadata(object); path != nil {
			// Annotations that are no map are reported when the object is checked.
			_ = unstructured.SetNestedField(object.Object, length, append(path, "annotations", v1alpha1.AnnotationRunFor)...)
		}
	}
	return object
}

// podMetadata returns the path of the metadata that the object's pods get, or nil.
func podMetadata(object *unstructured.Unstructured) []string {
	for _, pod := range [][]string{{}, {"spec", "template"}} {
		if _, found, _ := unstructured.NestedFieldNoCopy(object.Object, append(pod, "spec", "containers")...); found {
			return append(pod, "metadata")
		}
	}
	return nil
}

func fill(template any, t *shape.Type, values map[string]string) any {
	switch template := template.(type) {
	case map[string]any:
		filled := make(map[string]any, len(template))
		for key, value := range template {
			inner, _ := t.Field(key)
			filled[fillText(key, values)] = fill(value, inner, values)
		}
		return filled
	case []any:
		filled := make([]any, len(template))
		for i, item := range template {
			filled[i] = fill(item, t.Item(), values)
		}
		return filled
	case string:
		if text := fillText(template, values); text != template {
			return typed(text, t.Class)
		}
	}
	return template
}

func fillText(text string, values map[string]string) string {
	if !strings.Contains(text, "{{") {
		return text
	}
	return placeholder.ReplaceAllStringFunc(text, func(match string) string { return values[strings.ToLower(strings.Trim(match, "{ }"))] })
}

func typed(text string, class shape.Class) any {
	// Spreadsheets and data frames write 4 as 4.0.
	if number, err := strconv.ParseInt(strings.TrimSuffix(text, ".0"), 10, 64); err == nil && (class == shape.Int || class == shape.IntOrString || class == shape.Any) {
		return number
	} else if number, err := strconv.ParseFloat(text, 64); err == nil && class == shape.Float {
		return number
	} else if truth, err := strconv.ParseBool(text); err == nil && class == shape.Bool {
		return truth
	}
	return text
}
