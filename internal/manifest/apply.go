package manifest

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// maxRecord keeps the record of what was applied within the limit on annotations.
const maxRecord = 128 << 10

// Applier creates or updates objects. It keeps kubectl's record of what was
// applied, so that it and `kubectl apply` can take turns.
type Applier struct {
	Client client.Client
	// SoleServer says that the cluster has one API server; see AwaitCRDs.
	SoleServer bool
	// Creating, if set, may change an object that is about to be created. kubectl's record leaves that out, so no later apply undoes it.
	Creating func(*unstructured.Unstructured) error
}

// Apply applies the documents, what others depend on first, and stops at the first
// that fails. Each document's object is replaced by the server's answer.
func (a Applier) Apply(ctx context.Context, documents []Document) error {
	documents = slices.Clone(documents)
	slices.SortStableFunc(documents, func(x, y Document) int { return cmp.Compare(rank(x.Object), rank(y.Object)) })
	var crds []string
	for _, document := range documents {
		if rank(document.Object) > rankCRD && len(crds) > 0 {
			if err := a.AwaitCRDs(ctx, crds...); err != nil {
				return err
			}
			crds = nil
		}
		if err := a.apply(ctx, document.Object); err != nil {
			return fmt.Errorf("%s: %w", document, err)
		}
		if rank(document.Object) == rankCRD {
			crds = append(crds, document.Object.GetName())
		}
	}
	return a.AwaitCRDs(ctx, crds...)
}

const (
	rankCRD = iota
	rankNamespace
	rankPrerequisite
	rankOrdinary
	// Webhooks come last: nothing runs behind them that could admit the rest.
	rankWebhook
)

func rank(object *unstructured.Unstructured) int {
	switch object.GroupVersionKind().GroupKind().String() {
	case "CustomResourceDefinition.apiextensions.k8s.io":
		return rankCRD
	case "Namespace":
		return rankNamespace
	case "ServiceAccount", "PriorityClass.scheduling.k8s.io", "RuntimeClass.node.k8s.io":
		return rankPrerequisite
	case "MutatingWebhookConfiguration.admissionregistration.k8s.io", "ValidatingWebhookConfiguration.admissionregistration.k8s.io":
		return rankWebhook
	default:
		return rankOrdinary
	}
}

func (a Applier) apply(ctx context.Context, object *unstructured.Unstructured) error {
	namespaced, err := a.Client.IsObjectNamespaced(object)
	if err != nil {
		return err
	}
	if namespaced {
		object.SetNamespace(cmp.Or(object.GetNamespace(), metav1.NamespaceDefault))
	} else {
		object.SetNamespace("")
	}
	if err := record(object); err != nil {
		return err
	}

	strict := client.WithFieldValidation(client.WithFieldOwner(a.Client, "kubectl-client-side-apply"), metav1.FieldValidationStrict)
	current := &unstructured.Unstructured{}
	current.SetGroupVersionKind(object.GroupVersionKind())
	if object.GetName() == "" {
		return a.create(ctx, strict, object)
	}
	// A create would be charged to quotas, and claim ports, before it found the object there.
	if err := a.Client.Get(ctx, client.ObjectKeyFromObject(object), current); apierrors.IsNotFound(err) {
		if err := a.create(ctx, strict, object); !apierrors.IsAlreadyExists(err) {
			return err
		}
		return a.apply(ctx, object)
	} else if err != nil {
		return err
	}
	patch, err := threeWayPatch(current, object)
	if err != nil {
		return err
	}
	// An empty patch would still go through admission, where a webhook that is down refuses it.
	if data, _ := patch.Data(object); string(data) == "{}" {
		object.Object = current.Object
		return nil
	}
	return strict.Patch(ctx, object, patch)
}

// create leaves the object as it was if it fails, since it may be applied to another's next.
func (a Applier) create(ctx context.Context, api client.Client, object *unstructured.Unstructured) error {
	created := object.DeepCopy()
	if a.Creating != nil {
		if err := a.Creating(created); err != nil {
			return err
		}
	}
	if err := api.Create(ctx, created); err != nil {
		return err
	}
	object.Object = created.Object
	return nil
}

// TakesStrategicPatches reports whether a kind is one of Kubernetes' own, as only those do.
func TakesStrategicPatches(kind runtimeschema.GroupVersionKind) bool {
	// Users add their kinds to this scheme too.
	typed, _ := clientgoscheme.Scheme.New(kind)
	return typed != nil && strings.HasPrefix(reflect.TypeOf(typed).Elem().PkgPath(), "k8s.io/api/")
}

// record drops what a server filled in, as in the output of `kubectl get`, and notes the rest as applied.
func record(object *unstructured.Unstructured) error {
	for _, field := range []string{"resourceVersion", "uid", "generation", "creationTimestamp", "managedFields"} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	unstructured.RemoveNestedField(object.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	applied, err := object.MarshalJSON()
	if err != nil || len(applied) > maxRecord {
		return err
	}
	annotations := object.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	annotations[corev1.LastAppliedConfigAnnotation] = string(applied)
	object.SetAnnotations(annotations)
	return nil
}

func threeWayPatch(current, wanted *unstructured.Unstructured) (client.Patch, error) {
	previous := []byte(current.GetAnnotations()[corev1.LastAppliedConfigAnnotation])
	currentJSON, err := current.MarshalJSON()
	if err != nil {
		return nil, err
	}
	wantedJSON, err := wanted.MarshalJSON()
	if err != nil {
		return nil, err
	}
	if !TakesStrategicPatches(wanted.GroupVersionKind()) {
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(previous, wantedJSON, currentJSON)
		return client.RawPatch(types.MergePatchType, patch), err
	}
	typed, _ := clientgoscheme.Scheme.New(wanted.GroupVersionKind())
	schema, err := strategicpatch.NewPatchMetaFromStruct(typed)
	if err != nil {
		return nil, err
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(previous, wantedJSON, currentJSON, schema, true)
	return client.RawPatch(types.StrategicMergePatchType, patch), err
}
