package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/scenario/feed"
)

const (
	// foregroundPatience is how long an object waits for its dependents, which needs a garbage collector.
	foregroundPatience = 10 * time.Second
	// sweepPatience is how long a clean-up waits for anything to go, as when no controller lifts a finalizer.
	sweepPatience = 30 * time.Second
)

// Sweep deletes a scenario's Faults and, with created, the objects that it created. It says which of those will not go.
func (c *Cluster) Sweep(ctx context.Context, scenario *v1alpha1.Scenario, created bool) (left string, err error) {
	faults := v1alpha1.Place{APIVersion: v1alpha1.GroupVersion.String(), Kind: "Fault"}
	left, err = Remove(ctx, c.Client, []v1alpha1.Place{faults}, func(fault client.Object) bool {
		return fault.GetLabels()[v1alpha1.LabelScenario] == string(scenario.UID)
	})
	if err != nil || left != "" {
		return "", cmp.Or(err, errors.New(left))
	}
	if !created {
		return "", nil
	}
	applied := sets.New(scenario.Status.Applied...)
	return Remove(ctx, c.Client, scenario.Status.Created, func(object client.Object) bool {
		return object.GetAnnotations()[v1alpha1.AnnotationCreatedBy] == signature(scenario, object) || applied.Has(object.GetUID())
	})
}

// Remove deletes the objects in some places that are ours, and waits for them. It says which will not go.
func Remove(ctx context.Context, api client.Client, places []v1alpha1.Place, ours func(client.Object) bool) (left string, err error) {
	// What others stand on goes last: a finalizer may need its controller's rights, and a pod its Node.
	var first, last []v1alpha1.Place
	for _, place := range places {
		switch {
		case slices.Contains([]string{"Namespace", "CustomResourceDefinition", "ServiceAccount", "Node"}, place.Kind),
			place.APIVersion == rbacv1.SchemeGroupVersion.String(),
			place.APIVersion == v1alpha1.GroupVersion.String() && place.Namespace == "":
			last = append(last, place)
		default:
			first = append(first, place)
		}
	}
	for _, places := range [][]v1alpha1.Place{first, last} {
		stuck, err := removeTogether(ctx, api, places, ours)
		if err != nil {
			return "", err
		}
		left = cmp.Or(left, stuck)
	}
	return left, nil
}

func removeTogether(ctx context.Context, api client.Client, places []v1alpha1.Place, ours func(client.Object) bool) (string, error) {
	fewest, progressed := math.MaxInt, time.Now()
	for {
		began := time.Now()
		objects, err := findOurs(ctx, api, places, ours)
		if err != nil || len(objects) == 0 {
			return "", err
		}
		rest := pollPeriod + 4*time.Since(began)
		if len(objects) < fewest {
			fewest, progressed = len(objects), time.Now()
		}
		stalled := time.Since(progressed)
		var group errgroup.Group
		group.SetLimit(workers)
		for _, object := range objects {
			policy := metav1.DeletePropagationBackground
			if stalled < foregroundPatience && mayOwnPods(object) {
				policy = metav1.DeletePropagationForeground
			}
			if object.GetDeletionTimestamp() == nil || stalled >= foregroundPatience && slices.Contains(object.GetFinalizers(), metav1.FinalizerDeleteDependents) {
				group.Go(func() error {
					return ignoreGone(api.Delete(ctx, object, client.PropagationPolicy(policy), client.Preconditions{UID: new(object.GetUID())}))
				})
			}
		}
		if refusal := group.Wait(); stalled > sweepPatience {
			cause := cmp.Or(refusal, fmt.Errorf("its finalizers are %q", objects[0].GetFinalizers()))
			return fmt.Sprintf("%d objects will not go, such as %s: %v", len(objects), nameOf(objects[0]), cause), nil
		}
		if err := feed.Pause(ctx, rest); err != nil {
			return "", err
		}
	}
}

// mayOwnPods picks the objects whose dependents a later scenario could take for its own.
func mayOwnPods(object client.Object) bool {
	kind := object.GetObjectKind().GroupVersionKind()
	return kind.Group != "" && object.GetNamespace() != "" && kind.Group != rbacv1.GroupName
}

func findOurs(ctx context.Context, api client.Client, places []v1alpha1.Place, ours func(client.Object) bool) (objects []client.Object, err error) {
	for _, place := range places {
		list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: place.APIVersion, Kind: place.Kind + "List"}}
		// The kind may have gone, with its CRD.
		err := feed.Persist(ctx, func() error { return api.List(ctx, list, client.InNamespace(place.Namespace)) })
		if client.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err) && !apierrors.IsForbidden(err) && !apierrors.IsMethodNotSupported(err) {
			return nil, err
		}
		for i := range list.Items {
			if item := &list.Items[i]; ours(item) {
				item.TypeMeta = metav1.TypeMeta{APIVersion: place.APIVersion, Kind: place.Kind}
				objects = append(objects, item)
			}
		}
	}
	return objects, nil
}
