package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// status is what the statuses of all kinds have in common.
type status struct {
	ObservedGeneration int64
	conditions         value.Value
}

// statusOf reads only what is asked for, since it is called at every change.
func statusOf(object client.Object) status {
	var root value.Value
	if generic, ok := object.(*unstructured.Unstructured); ok {
		root = value.NewValueInterface(generic.Object)
	} else {
		root, _ = value.NewValueReflect(object)
	}
	fields := member(root, "status")
	return status{number(member(fields, "observedGeneration")), member(fields, "conditions")}
}

func (s status) all() (conditions []metav1.Condition) {
	if s.conditions == nil || !s.conditions.IsList() {
		return nil
	}
	for i, list := 0, s.conditions.AsList(); i < list.Length(); i++ {
		item := list.At(i)
		conditions = append(conditions, metav1.Condition{
			Type: text(member(item, "type")), Status: metav1.ConditionStatus(text(member(item, "status"))),
			Reason: text(member(item, "reason")), Message: text(member(item, "message")), ObservedGeneration: number(member(item, "observedGeneration")),
		})
	}
	return conditions
}

// condition ignores case, as `kubectl wait` does.
func (s status) condition(conditionType string) *metav1.Condition {
	if conditionType == "" {
		return nil
	}
	for _, condition := range s.all() {
		if strings.EqualFold(condition.Type, conditionType) {
			return &condition
		}
	}
	return nil
}

func (s status) describe(conditionType string) string {
	if found := s.condition(conditionType); found != nil {
		return strings.Join(slices.DeleteFunc([]string{found.Type + " is " + string(found.Status), found.Reason, found.Message}, func(part string) bool { return part == "" }), ": ")
	}
	var others []string
	for _, condition := range s.all() {
		others = append(others, condition.Type+"="+string(condition.Status))
	}
	return fmt.Sprintf("no condition %s; it has %s", conditionType, cmp.Or(strings.Join(others, ", "), "none"))
}

func member(of value.Value, name string) value.Value {
	if of == nil || !of.IsMap() {
		return nil
	}
	found, _ := of.AsMap().Get(name)
	return found
}

func text(v value.Value) string {
	if v == nil || !v.IsString() {
		return ""
	}
	return v.AsString()
}

func number(v value.Value) int64 {
	if v == nil || !v.IsInt() {
		return 0
	}
	return v.AsInt()
}
