package testbed

import (
	"context"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/internal/manifest"
)

// Apply creates or updates objects as `kubectl apply` does, CRDs and namespaces first.
// Each item is a client.Object, a builder, or the path of a YAML file or of a
// directory of them. Objects are updated with the server's answer; those that
// name no namespace go in "default".
func (tb *Testbed) Apply(ctx context.Context, items ...any) error {
	var documents []manifest.Document
	answers := map[*unstructured.Unstructured]client.Object{}
	for _, item := range items {
		if path, ok := item.(string); ok {
			read, err := manifest.ReadPath(path)
			if err != nil {
				return err
			}
			documents = append(documents, read...)
			continue
		}
		object, err := objectOf(item)
		if err != nil {
			return err
		}
		document, err := tb.document(object)
		if err != nil {
			return err
		}
		documents, answers[document.Object] = append(documents, document), object
	}
	if err := (manifest.Applier{Client: tb.client, SoleServer: tb.ownServer}).Apply(ctx, documents); err != nil {
		return err
	}
	for answer, object := range answers {
		if generic, ok := object.(*unstructured.Unstructured); ok {
			generic.Object = answer.Object
			continue
		}
		reflect.ValueOf(object).Elem().SetZero()
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(answer.Object, object); err != nil {
			return err
		}
	}
	return nil
}

func (tb *Testbed) document(object client.Object) (manifest.Document, error) {
	kind, err := tb.client.GroupVersionKindFor(object)
	if err != nil {
		return manifest.Document{}, fmt.Errorf("%w; give its scheme to testbed.WithScheme", err)
	}
	// The way through JSON also takes the plain ints and string maps that tests put in an Unstructured.
	data, err := json.Marshal(object)
	if err != nil {
		return manifest.Document{}, err
	}
	generic := &unstructured.Unstructured{}
	err = json.Unmarshal(data, &generic.Object)
	generic.SetGroupVersionKind(kind)
	return manifest.Document{Object: generic}, err
}

type builder interface{ built() (client.Object, error) }

func objectOf(item any) (client.Object, error) {
	switch item := item.(type) {
	case builder:
		return item.built()
	case client.Object:
		return item, nil
	default:
		return nil, fmt.Errorf("%T is neither a pointer to a Kubernetes object nor a builder", item)
	}
}
