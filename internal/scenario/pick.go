package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/scenario/feed"
)

// findCRD returns nil for a kind that has none, or whose CRD may not be read.
func (r *Run) findCRD(ctx context.Context, kind runtimeschema.GroupVersionKind) (*apiextensionsv1.CustomResourceDefinition, error) {
	mapping, err := r.Client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if err == nil {
		err = r.Client.Get(ctx, client.ObjectKey{Name: mapping.Resource.GroupResource().String()}, crd)
	}
	if err == nil {
		return crd, nil
	} else if meta.IsNoMatchError(err) || apierrors.IsForbidden(err) {
		return nil, nil
	}
	return nil, client.IgnoreNotFound(err)
}

// namespaceOf returns the namespace to look in, or "" for all. It waits for the kind, which the code under test may be installing.
func (r *Run) namespaceOf(ctx context.Context, picked *v1alpha1.Resource, by time.Time) (string, error) {
	kind := kindOf(picked)
	for {
		mapping, err := r.Client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
		switch {
		case meta.IsNoMatchError(err) && time.Now().Before(by):
			if err := feed.Pause(ctx, 10*pollPeriod); err != nil {
				return "", err
			}
		case meta.IsNoMatchError(err):
			return "", fmt.Errorf("%w; its CRD must be applied first, and an invariant then needs after", err)
		case err != nil:
			return "", err
		case picked.Namespace == allNamespaces:
			return "", nil
		case mapping.Scope.Name() == meta.RESTScopeNameNamespace:
			return cmp.Or(picked.Namespace, metav1.NamespaceDefault), nil
		case picked.Namespace != "":
			return "", fmt.Errorf("a %s has no namespace", kind.Kind)
		default:
			return "", nil
		}
	}
}

// watched is a check with the feed of its objects.
type watched struct {
	*judge
	feed *feed.Feed
}

// watch returns a judge that has seen the objects as they are now. The check lies at a path.
func (r *Run) watch(ctx context.Context, path *field.Path, picked *v1alpha1.Resource, assertion v1alpha1.Assertion, by time.Time) (watched, error) {
	namespace, err := r.namespaceOf(ctx, picked, by)
	if err != nil {
		return watched{}, err
	}
	// The kind's fields may not have been known when the run began.
	c, problems := newCheck(ctx, r.kinds, path, picked, assertion)
	if err := invalid(problems); err != nil {
		return watched{}, err
	}
	changes, objects, err := feed.Open(ctx, r.Client, feed.Query{Kind: kindOf(picked), Namespace: namespace, Name: picked.Name, Labels: c.labels})
	w := watched{newJudge(c, namespace, &r.secrets), changes}
	for _, object := range objects {
		if err := w.see(ctx, feed.Change{Object: object}); err != nil {
			return w, err
		}
	}
	return w, err
}

// pick returns the objects that a step is to change, in the order of their names. To find none is a failure.
func (r *Run) pick(ctx context.Context, path *field.Path, picked *v1alpha1.Resource) ([]client.Object, error) {
	w, err := r.watch(ctx, path, picked, v1alpha1.Assertion{}, time.Time{})
	if err != nil {
		return nil, err
	}
	if broken, err := w.verdict(ctx); err != nil {
		return nil, err
	} else if broken != nil && len(w.picked) == 0 {
		return nil, errors.Join(errNone, broken().because("there was nothing to act on"))
	} else if broken != nil {
		return nil, broken().because("it could not be told which objects to act on")
	}
	var objects []client.Object
	for _, key := range slices.Sorted(maps.Keys(w.picked)) {
		objects = append(objects, w.picked[key])
	}
	return objects, nil
}

// errNone marks the failure of a step that has picked no objects.
var errNone = errors.New("no objects")
