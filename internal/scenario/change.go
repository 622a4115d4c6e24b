package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/manifest"
	"github.com/backlot-testbed/backlot/internal/scenario/feed"
)

// eachPicked changes the objects of a step side by side.
func (r *Run) eachPicked(ctx context.Context, t turn, picked *v1alpha1.Resource, change func(client.Object) error) error {
	objects, err := r.pick(ctx, t.path.Child(t.action), picked)
	// Before a restart the step may have done its work, and so taken the objects out of its own choice.
	if errors.Is(err, errNone) && r.resumed {
		return errors.New("it finds no objects after a restart, and cannot tell whether it had found some before")
	} else if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(workers)
	for _, object := range objects {
		group.Go(func() error {
			name := nameOf(object)
			// One that a selector picked may have gone by itself since.
			err := feed.Persist(ctx, func() error { return change(object) })
			if err == nil || apierrors.IsNotFound(err) && r.isGone(ctx, object) && picked.Name == "" {
				return nil
			}
			return fmt.Errorf("%s: %w", name, err)
		})
	}
	return group.Wait()
}

func (r *Run) isGone(ctx context.Context, object client.Object) bool {
	return apierrors.IsNotFound(r.Client.Get(ctx, client.ObjectKeyFromObject(object), object))
}

func (r *Run) patch(ctx context.Context, t turn) error {
	patchType := types.MergePatchType
	if manifest.TakesStrategicPatches(kindOf(&t.Patch.Resource)) {
		patchType = types.StrategicMergePatchType
	}
	patch, api := client.RawPatch(patchType, t.Patch.With.Raw), client.WithFieldValidation(r.Client, metav1.FieldValidationStrict)
	return r.eachPicked(ctx, t, &t.Patch.Resource, func(object client.Object) error {
		if t.Patch.Subresource != "" {
			return api.SubResource(t.Patch.Subresource).Patch(ctx, object, patch)
		}
		return api.Patch(ctx, object, patch)
	})
}

func (r *Run) scale(ctx context.Context, t turn) error {
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, t.Scale.Replicas))
	return r.eachPicked(ctx, t, &t.Scale.Resource, func(object client.Object) error {
		target := &unstructured.Unstructured{}
		target.SetGroupVersionKind(kindOf(&t.Scale.Resource))
		target.SetNamespace(object.GetNamespace())
		target.SetName(object.GetName())
		err := r.Client.SubResource("scale").Patch(ctx, target, patch)
		if apierrors.IsNotFound(err) && !r.isGone(ctx, object) {
			return errors.New("it has no scale subresource")
		}
		return err
	})
}

func (r *Run) delete(ctx context.Context, t turn) error {
	policy := cmp.Or(t.Delete.PropagationPolicy, metav1.DeletePropagationBackground)
	return r.eachPicked(ctx, t, &t.Delete.Resource, func(object client.Object) error {
		return ignoreGone(r.Client.Delete(ctx, object, &client.DeleteOptions{
			GracePeriodSeconds: t.Delete.GracePeriodSeconds, PropagationPolicy: &policy, Preconditions: metav1.NewUIDPreconditions(string(object.GetUID())),
		}))
	})
}

// ignoreGone is for a request that names a UID, which a successor fails with a conflict.
func ignoreGone(err error) error {
	if apierrors.IsConflict(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}
