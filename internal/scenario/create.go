package scenario

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/manifest"
	"github.com/backlot-testbed/backlot/internal/scenario/feed"
	"github.com/backlot-testbed/backlot/internal/scenario/load"
)

// workers is how many requests a step has under way at once.
const workers = 16

func (r *Run) apply(ctx context.Context, t turn) error {
	var created []*unstructured.Unstructured
	defer func() {
		for _, object := range created {
			if object.GetUID() != "" && len(r.status.Applied) < maxApplied {
				r.status.Applied = append(r.status.Applied, object.GetUID())
			}
		}
	}()
	claim := func(object *unstructured.Unstructured) error {
		created = append(created, object)
		return r.claim(object)
	}
	return feed.Persist(ctx, func() error {
		var documents []manifest.Document
		for _, object := range t.objects() {
			documents = append(documents, manifest.Document{Object: object})
		}
		// Only Backlot's own control plane has a journal, and it has one server.
		return manifest.Applier{Client: r.Client, SoleServer: r.Calls != nil, Creating: claim}.Apply(ctx, documents)
	})
}

// claim marks an object that is about to be created. Its place is stored first, so that no crash can leak it.
func (r *Run) claim(object *unstructured.Unstructured) error {
	annotations := labels.Merge(object.GetAnnotations(), labels.Set{v1alpha1.AnnotationCreatedBy: signature(r.scenario, object)})
	object.SetAnnotations(annotations)
	place := v1alpha1.Place{APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Namespace: object.GetNamespace()}
	r.creating.Lock()
	defer r.creating.Unlock()
	anywhere := v1alpha1.Place{APIVersion: place.APIVersion, Kind: place.Kind}
	if slices.Contains(r.status.Created, place) || slices.Contains(r.status.Created, anywhere) {
		return nil
	}
	if len(r.status.Created) >= maxPlaces {
		place = anywhere
	}
	r.status.Created = append(r.status.Created, place)
	return r.save()
}

// These bound the status. Past maxPlaces, a kind is listed for all namespaces at once.
const maxPlaces, maxApplied = 100, 1000

// signature names the object too, since controllers copy annotations to objects of their own.
func signature(scenario *v1alpha1.Scenario, object client.Object) string {
	return path.Join(string(scenario.UID), object.GetNamespace(), object.GetName())
}

func (r *Run) generate(ctx context.Context, t turn) error {
	made, problems := load.New(t.path.Child(t.action), t.Generate)
	if err := invalid(problems); err != nil {
		return err
	}
	namespaced, err := r.Client.IsObjectNamespaced(made.Template)
	if err != nil {
		return err
	}
	kind, _ := r.kinds.Shape(ctx, made.Template.GroupVersionKind())
	group, creating := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	began := r.began(t)
	for _, item := range made.Items(r.seedOf(t.step), t.run) {
		if feed.Pause(creating, time.Until(began.Add(r.Speed.Wall(item.At)))) != nil {
			break
		}
		group.Go(func() error {
			object := made.Object(item, kind)
			if object.SetNamespace(cmp.Or(object.GetNamespace(), metav1.NamespaceDefault)); !namespaced {
				object.SetNamespace("")
			}
			if err := r.createOnce(creating, object); err != nil {
				return fmt.Errorf("creating %s: %w", nameOf(object), err)
			}
			return nil
		})
	}
	return cmp.Or(group.Wait(), context.Cause(ctx))
}

// createOnce takes an object that is there already for its own only if it is, as after a reply that was lost.
func (r *Run) createOnce(ctx context.Context, object *unstructured.Unstructured) error {
	if err := r.claim(object); err != nil {
		return err
	}
	tries := 0
	err := feed.Persist(ctx, func() error {
		tries++
		return r.Client.Create(ctx, object, client.FieldValidation(metav1.FieldValidationStrict))
	})
	if apierrors.IsAlreadyExists(err) && tries > 1 && r.Client.Get(ctx, client.ObjectKeyFromObject(object), object) == nil &&
		object.GetAnnotations()[v1alpha1.AnnotationCreatedBy] == signature(r.scenario, object) {
		return nil
	}
	return err
}

// seedOf depends on the step's name, so that adding another step changes nothing that a named one draws.
func (r *Run) seedOf(s *step) string { return fmt.Sprint(r.scenario.Spec.Seed, "/", s.Name) }
