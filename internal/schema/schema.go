// Package schema checks objects as an API server would, with no server.
package schema

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/config"
	"github.com/backlot-testbed/backlot/internal/manifest"
	"github.com/backlot-testbed/backlot/internal/shape"
)

// NewScheme returns a scheme of Kubernetes' kinds and Backlot's.
func NewScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(errors.Join(clientgoscheme.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)))
	return scheme
}

var known = sync.OnceValue(NewScheme)

// Catalog knows kinds. The zero value has those of NewScheme.
type Catalog struct {
	// Find, if set, is asked for the CRD of any other kind. It returns nil if there is none.
	Find func(context.Context, schema.GroupVersionKind) (*apiextensionsv1.CustomResourceDefinition, error)

	// custom holds a *definition by its GroupVersionKind.
	custom sync.Map
}

// definition is what is known of one version of a kind.
type definition struct {
	shape *shape.Type
	// rules is nil for Kubernetes' own kinds, whose validation only a server has.
	rules func() (*rules, error)
}

var (
	// builtIn is Catalog.custom for the kinds of NewScheme.
	builtIn sync.Map
	unknown = &definition{shape: shape.Unknown}
)

// Learn adds the kinds of an object that is a CRD.
func (c *Catalog) Learn(object *unstructured.Unstructured) {
	var crd apiextensionsv1.CustomResourceDefinition
	// Check reports one that is malformed.
	if object.GroupVersionKind() == apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition") &&
		runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crd) == nil {
		c.add(&crd)
	}
}

func (c *Catalog) add(crd *apiextensionsv1.CustomResourceDefinition) {
	for _, version := range crd.Spec.Versions {
		if structure, _, err := structureOf(version); err == nil {
			c.custom.Store(schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}, &definition{
				shape: shape.OfCustom(crd.Spec.Names.Kind, structure),
				rules: sync.OnceValues(func() (*rules, error) { return rulesOf(version) }),
			})
		}
	}
}

// Shape returns a kind's, or shape.Unknown if a CRD may yet bring it. It is an error if none can.
func (c *Catalog) Shape(ctx context.Context, kind schema.GroupVersionKind) (*shape.Type, error) {
	found, err := c.define(ctx, kind)
	return found.shape, err
}

func (c *Catalog) define(ctx context.Context, kind schema.GroupVersionKind) (*definition, error) {
	for _, table := range []*sync.Map{&builtIn, &c.custom} {
		if found, ok := table.Load(kind); ok {
			return found.(*definition), nil
		}
	}
	if object, err := known().New(kind); err == nil && kind.Version != runtime.APIVersionInternal {
		found := &definition{shape: shape.Of(object)}
		if kind.Group == v1alpha1.GroupVersion.Group {
			found.rules = sync.OnceValues(func() (*rules, error) { return ownRules(kind) })
		}
		builtIn.Store(kind, found)
		return found, nil
	}
	if known().IsGroupRegistered(kind.Group) || !strings.Contains(kind.Group, ".") {
		return unknown, fmt.Errorf("there is no kind %q in %q", kind.Kind, kind.GroupVersion())
	}
	if c.Find == nil {
		return unknown, nil
	}
	crd, err := c.Find(ctx, kind)
	if crd != nil {
		c.add(crd)
	}
	if found, ok := c.custom.Load(kind); ok {
		return found.(*definition), nil
	}
	return unknown, err
}

func ownRules(kind schema.GroupVersionKind) (*rules, error) {
	for _, own := range config.Definitions() {
		if own.Name == strings.ToLower(kind.Kind)+"s."+kind.Group {
			crd, err := own.Read()
			if err != nil {
				return nil, err
			}
			return rulesOf(crd.Spec.Versions[0])
		}
	}
	return nil, fmt.Errorf("%s has no CRD", kind.Kind)
}

// Check returns what is wrong with an object, which lies at a path, or at nil on its own.
func (c *Catalog) Check(ctx context.Context, path *field.Path, object *unstructured.Unstructured) field.ErrorList {
	found, err := c.define(ctx, object.GroupVersionKind())
	if err != nil {
		return field.ErrorList{shape.Problem(path.Child("kind"), "%v", err)}
	}
	if problems := found.shape.Check(path, object.Object); len(problems) > 0 || found.rules == nil {
		return problems
	}
	rules, err := found.rules()
	if err != nil {
		return field.ErrorList{field.InternalError(path, err)}
	}
	return rules.check(ctx, path, object)
}

// Decode checks one of Backlot's objects, and reads it.
func Decode(ctx context.Context, object *unstructured.Unstructured, into runtime.Object) field.ErrorList {
	if problems := new(Catalog).Check(ctx, nil, object); len(problems) > 0 {
		return problems
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, into); err != nil {
		return field.ErrorList{shape.Problem(nil, "%v", err)}
	}
	return nil
}

// Explain returns an error with a line for each problem of a document, which begins with its place. It is nil for none.
func Explain(document manifest.Document, problems field.ErrorList) (err error) {
	for _, problem := range problems {
		err = errors.Join(err, fmt.Errorf("%s: %s", document.Place(problem.Field), shape.Describe(problem)))
	}
	return err
}
