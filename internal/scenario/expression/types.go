package expression

import (
	"github.com/google/cel-go/common/types"

	"github.com/backlot-testbed/backlot/internal/shape"
)

func typeOf(t *shape.Type) *types.Type {
	switch t.Class {
	case shape.Object:
		return types.NewObjectType(t.Name)
	case shape.Map:
		return types.NewMapType(types.StringType, typeOf(t.Element))
	case shape.List:
		return types.NewListType(typeOf(t.Element))
	case shape.String, shape.Quantity:
		return types.StringType
	case shape.Int:
		return types.IntType
	case shape.Float:
		return types.DoubleType
	case shape.Bool:
		return types.BoolType
	case shape.Time:
		return types.TimestampType
	case shape.Duration:
		return types.DurationType
	default:
		return types.DynType
	}
}

// provider tells the type checker the fields of a kind, so that it refuses a misspelt one.
type provider struct {
	types.Provider
	objects map[string]*shape.Type
}

func (p provider) add(t *shape.Type) {
	if t == nil || p.objects[t.Name] != nil {
		return
	}
	if t.Class == shape.Object {
		p.objects[t.Name] = t
	}
	p.add(t.Element)
	for _, inner := range t.Fields {
		p.add(inner)
	}
}

func (p provider) FindStructType(name string) (*types.Type, bool) {
	if t := p.objects[name]; t != nil {
		return types.NewTypeTypeWithParam(typeOf(t)), true
	}
	return p.Provider.FindStructType(name)
}

func (p provider) FindStructFieldType(name, member string) (*types.FieldType, bool) {
	if t := p.objects[name]; t != nil {
		inner, ok := t.Field(member)
		return &types.FieldType{Type: typeOf(inner)}, ok
	}
	return p.Provider.FindStructFieldType(name, member)
}
