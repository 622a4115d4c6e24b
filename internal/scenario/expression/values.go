package expression

import (
	"fmt"
	"reflect"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/backlot-testbed/backlot/internal/shape"
)

// Value is an object as expressions see it.
type Value = ref.Val

// ValueOf wraps a pointer to a struct, or an Unstructured. Fields are read only as they are asked for.
func ValueOf(object any, t *shape.Type) Value {
	if generic, ok := object.(runtime.Unstructured); ok {
		return wrap(value.NewValueInterface(generic.UnstructuredContent()), t)
	}
	reflected, err := value.NewValueReflect(object)
	if err != nil {
		return types.WrapErr(err)
	}
	return wrap(reflected, t)
}

// ListOf returns a list of values.
func ListOf(items []Value) Value { return types.NewRefValList(types.DefaultTypeAdapter, items) }

func wrap(v value.Value, t *shape.Type) Value {
	switch {
	case v == nil || v.IsNull():
		return zero(t)
	case v.IsMap() && t.Class == shape.Object:
		return record{v, t}
	case v.IsMap() && t.Class == shape.Map:
		entries := map[Value]Value{}
		v.AsMap().Iterate(func(key string, _ value.Value) bool {
			// Iterate hands out the same value again for each entry.
			entry, _ := v.AsMap().Get(key)
			entries[types.String(key)] = wrap(entry, t.Element)
			return true
		})
		return types.NewRefValMap(types.DefaultTypeAdapter, entries)
	case v.IsList() && t.Class == shape.List:
		list := v.AsList()
		items := make([]Value, list.Length())
		for i := range items {
			items[i] = wrap(list.At(i), t.Element)
		}
		return ListOf(items)
	case v.IsString() && (t.Class == shape.Time || t.Class == shape.Duration):
		return types.String(v.AsString()).ConvertToType(typeOf(t))
	case v.IsInt() && t.Class == shape.Float:
		return types.Double(v.AsInt())
	default:
		return types.DefaultTypeAdapter.NativeToValue(v.Unstructured())
	}
}

// zero is the value of a field that is left out, as Kubernetes leaves out those that are zero.
func zero(t *shape.Type) Value {
	switch t.Class {
	case shape.Object, shape.Map:
		return wrap(value.NewValueInterface(map[string]any{}), t)
	case shape.List:
		return ListOf(nil)
	case shape.String:
		return types.String("")
	case shape.Quantity:
		return types.String("0")
	case shape.Int:
		return types.IntZero
	case shape.Float:
		return types.Double(0)
	case shape.Bool:
		return types.False
	case shape.Duration:
		return types.Duration{}
	default:
		return types.NullValue
	}
}

// record is a value of a shape.Object.
type record struct {
	fields value.Value
	shape  *shape.Type
}

func (r record) Get(key Value) Value {
	name := fmt.Sprint(key.Value())
	found, present := r.fields.AsMap().Get(name)
	if _, declared := r.shape.Fields[name]; !declared && !present {
		return types.NewErr("no such field: %s", name)
	}
	t, _ := r.shape.Field(name)
	return wrap(found, t)
}

func (r record) IsSet(key Value) Value {
	found, present := r.fields.AsMap().Get(fmt.Sprint(key.Value()))
	return types.Bool(present && !found.IsNull())
}

func (r record) Equal(other Value) Value {
	same, ok := other.(record)
	return types.Bool(ok && value.Equals(r.fields, same.fields))
}

func (r record) ConvertToNative(target reflect.Type) (any, error) {
	return types.DefaultTypeAdapter.NativeToValue(r.Value()).ConvertToNative(target)
}

func (r record) ConvertToType(target ref.Type) Value {
	if target == types.TypeType {
		return typeOf(r.shape)
	}
	return types.NewErr("%s cannot become a %s", r.shape.Name, target.TypeName())
}

func (r record) Type() ref.Type { return typeOf(r.shape) }
func (r record) Value() any     { return r.fields.Unstructured() }
