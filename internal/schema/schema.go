// Package schema checks one of Backlot's objects as an API server would, with no server.
package schema

import (
	"context"
	"errors"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"

	"github.com/backlot-testbed/backlot/config"
)

// Decode checks an object against the CRD of a resource, such as faults, and reads it with its defaults.
func Decode(ctx context.Context, object *unstructured.Unstructured, resource string, into runtime.Object) error {
	properties, err := propertiesOf(resource)
	if err != nil {
		return err
	}
	shape, shapeErr := structural.NewStructural(properties)
	validator, _, err := validation.NewSchemaValidator(properties)
	if err := errors.Join(shapeErr, err); err != nil {
		return err
	}
	fields := object.DeepCopy().Object
	defaulting.PruneNonNullableNullsWithoutDefaults(fields, shape)
	defaulting.Default(fields, shape)
	problems := validation.ValidateCustomResource(nil, fields, validator)
	if len(problems) == 0 {
		problems, _ = cel.NewValidator(shape, true, celconfig.PerCallLimit).Validate(ctx, nil, shape, fields, nil, celconfig.RuntimeCELCostBudget)
	}
	return errors.Join(runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(fields, into, true), problems.ToAggregate())
}

func propertiesOf(resource string) (*apiextensions.JSONSchemaProps, error) {
	text, err := config.CRDs.ReadFile("crd/bases/backlot.test_" + resource + ".yaml")
	if err != nil {
		return nil, err
	}
	var crd apiextensionsv1.CustomResourceDefinition
	if err := yaml.Unmarshal(text, &crd); err != nil {
		return nil, err
	}
	properties := &apiextensions.JSONSchemaProps{}
	return properties, apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(crd.Spec.Versions[0].Schema.OpenAPIV3Schema, properties, nil)
}
