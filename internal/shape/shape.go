// Package shape says which fields a kind has, and of what types, whether that is known from Go or from a CRD.
package shape

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// Class is what sort of value a type holds.
type Class string

// The classes, as messages name them.
const (
	Any      Class = "anything"
	Object   Class = "an object"
	Map      Class = "a map"
	List     Class = "a list"
	String   Class = "text"
	Int      Class = "a whole number"
	Float    Class = "a number"
	Bool     Class = "true or false"
	Time     Class = "a time"
	Duration Class = "a duration"
	Quantity Class = "a quantity"
	// IntOrString is text for any number that is not whole.
	IntOrString Class = "a whole number, or text in quotes"
)

// Type is the type of an object or a field. It may contain itself.
type Type struct {
	Class Class
	// Name, Fields and Open are an Object's. An open one may have further fields.
	Name   string
	Fields map[string]*Type
	Open   bool
	// Element is that of a Map or a List.
	Element *Type
}

// Unknown is the type of what nothing is known about.
var Unknown = &Type{Class: Any}

// Field returns the type of a field or of a map's value, and whether there can be one of that name.
func (t *Type) Field(name string) (*Type, bool) {
	if t.Class == Map {
		return t.Element, true
	}
	if known, ok := t.Fields[name]; ok {
		return known, true
	}
	return Unknown, t.Open || t.Class == Any
}

// Item returns the type of a list's items.
func (t *Type) Item() *Type {
	if t.Class == List {
		return t.Element
	}
	return Unknown
}

// Of returns the type of a Go value's JSON.
func Of(value any) *Type { return ofGo(reflect.TypeOf(value), map[reflect.Type]*Type{}) }

var textual = map[reflect.Type]Class{
	reflect.TypeFor[metav1.Time](): Time, reflect.TypeFor[metav1.MicroTime](): Time,
	reflect.TypeFor[metav1.Duration](): Duration, reflect.TypeFor[v1alpha1.Duration](): Duration,
	reflect.TypeFor[resource.Quantity](): Quantity, reflect.TypeFor[[]byte](): String, reflect.TypeFor[intstr.IntOrString](): IntOrString,
}

func ofGo(goType reflect.Type, known map[reflect.Type]*Type) *Type {
	if goType.Kind() == reflect.Pointer {
		return ofGo(goType.Elem(), known)
	}
	if t, ok := known[goType]; ok {
		return t
	}
	t := &Type{Class: Any}
	known[goType] = t
	switch zero := reflect.Zero(goType); {
	case textual[goType] != "":
		t.Class = textual[goType]
	case reflect.PointerTo(goType).Implements(reflect.TypeFor[json.Marshaler]()):
	case zero.Kind() == reflect.Struct:
		version := goType.PkgPath()
		t.Class, t.Name, t.Fields = Object, path.Base(path.Dir(version))+"."+path.Base(version)+"."+goType.Name(), map[string]*Type{}
		addFields(t, goType, known)
	case zero.Kind() == reflect.Map:
		t.Class, t.Element = Map, ofGo(goType.Elem(), known)
	case zero.Kind() == reflect.Slice:
		t.Class, t.Element = List, ofGo(goType.Elem(), known)
	case zero.Kind() == reflect.String:
		t.Class = String
	case zero.Kind() == reflect.Bool:
		t.Class = Bool
	case zero.CanInt() || zero.CanUint():
		t.Class = Int
	case zero.CanFloat():
		t.Class = Float
	}
	return t
}

func addFields(t *Type, goType reflect.Type, known map[reflect.Type]*Type) {
	for member := range goType.Fields() {
		switch name, _, _ := strings.Cut(member.Tag.Get("json"), ","); {
		case name == "" && member.Anonymous && member.Type.Kind() == reflect.Struct:
			addFields(t, member.Type, known)
		case name != "-" && member.IsExported():
			t.Fields[cmp.Or(name, member.Name)] = ofGo(member.Type, known)
		}
	}
}

// OfCustom returns the type of a custom resource.
func OfCustom(kind string, schema *structural.Structural) *Type {
	root := *schema
	root.XEmbeddedResource = true
	return ofSchema(kind, &root)
}

func ofSchema(name string, schema *structural.Structural) *Type {
	switch {
	case schema == nil || schema.XIntOrString:
		return Unknown
	case schema.Type == "array":
		return &Type{Class: List, Element: ofSchema(name+"[]", schema.Items)}
	case schema.AdditionalProperties != nil:
		return &Type{Class: Map, Element: ofSchema(name+"[]", schema.AdditionalProperties.Structural)}
	case schema.Type == "string" && schema.ValueValidation != nil && schema.ValueValidation.Format == "date-time":
		return &Type{Class: Time}
	case schema.Type != "object":
		return &Type{Class: cmp.Or(map[string]Class{"string": String, "integer": Int, "number": Float, "boolean": Bool}[schema.Type], Any)}
	case schema.XPreserveUnknownFields && len(schema.Properties) == 0 && !schema.XEmbeddedResource:
		return Unknown
	}
	t := &Type{Class: Object, Name: name, Fields: map[string]*Type{}, Open: schema.XPreserveUnknownFields}
	for key, property := range schema.Properties {
		t.Fields[key] = ofSchema(name+"."+key, &property)
	}
	if schema.XEmbeddedResource {
		maps.Copy(t.Fields, Of(metav1.PartialObjectMetadata{}).Fields)
	}
	return t
}
