package schema

import (
	"context"
	"errors"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
)

// rules is the validation of one version of a CRD.
type rules struct {
	structure *structural.Structural
	schema    validation.SchemaValidator
	cel       *cel.Validator
}

func structureOf(version apiextensionsv1.CustomResourceDefinitionVersion) (*structural.Structural, *apiextensions.JSONSchemaProps, error) {
	if version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
		return nil, nil, errors.New("the version has no schema")
	}
	properties := &apiextensions.JSONSchemaProps{}
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(version.Schema.OpenAPIV3Schema, properties, nil); err != nil {
		return nil, nil, err
	}
	structure, err := structural.NewStructural(properties)
	return structure, properties, err
}

func rulesOf(version apiextensionsv1.CustomResourceDefinitionVersion) (*rules, error) {
	structure, properties, err := structureOf(version)
	if err != nil {
		return nil, err
	}
	validator, _, err := validation.NewSchemaValidator(properties)
	return &rules{structure, validator, cel.NewValidator(structure, true, celconfig.PerCallLimit)}, err
}

func (r *rules) check(ctx context.Context, path *field.Path, object *unstructured.Unstructured) field.ErrorList {
	fields := object.DeepCopy().Object
	delete(fields, "status")
	defaulting.PruneNonNullableNullsWithoutDefaults(fields, r.structure)
	defaulting.Default(fields, r.structure)
	problems := append(validation.ValidateCustomResource(path, fields, r.schema), listtype.ValidateListSetsAndMaps(path, r.structure, fields)...)
	if len(problems) == 0 {
		problems, _ = r.cel.Validate(ctx, path, r.structure, fields, nil, celconfig.RuntimeCELCostBudget)
	}
	return problems
}
