// Package feed hands out every change of some objects, in order, and can prove that it has missed none.
package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	eventsv1 "k8s.io/api/events/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A server sends a bookmark two seconds before a watch's time is up. So a long watch keeps its place
// within the server's history, and the shortest that gets a bookmark tells soon that nothing else is coming.
const (
	longWatch  int64 = 30
	shortWatch int64 = 3
)

// patience is how long a server may be out of reach, or a catching up make no progress.
const patience = 15 * time.Second

// ErrGap means that changes may have been missed.
var ErrGap = errors.New("the watch has a gap")

// Query picks objects.
type Query struct {
	Kind schema.GroupVersionKind
	// Namespace, Name and Labels may be left out.
	Namespace, Name string
	Labels          labels.Selector
}

// Change is a new state of an object, or with Gone its last.
type Change struct {
	Object client.Object
	Gone   bool
}

// Feed is not safe for concurrent use.
type Feed struct {
	api   client.WithWatch
	query Query
	// lifetime bounds the watch, which outlives a call of Next.
	lifetime context.Context
	// version is that of the last event which was handed out.
	version string
	watch   watch.Interface
}

// Open returns the objects as they are now, with all earlier writes, and the feed of their changes from there on.
func Open(ctx context.Context, api client.WithWatch, query Query) (*Feed, []client.Object, error) {
	f := &Feed{api: api, query: query, lifetime: ctx}
	objects, version, err := f.list(ctx, 0)
	f.version = version
	return f, objects, err
}

// Close ends the watch. Next opens it again.
func (f *Feed) Close() {
	if f.watch != nil {
		f.watch.Stop()
		f.watch = nil
	}
}

// newList returns a typed list where there is one, which takes a fraction of the time and the memory.
func (f *Feed) newList() client.ObjectList {
	kind := f.query.Kind.GroupVersion().WithKind(f.query.Kind.Kind + "List")
	if typed, err := f.api.Scheme().New(kind); err == nil {
		return typed.(client.ObjectList)
	}
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind)
	return list
}

func (f *Feed) options(raw *metav1.ListOptions) *client.ListOptions {
	options := &client.ListOptions{Namespace: f.query.Namespace, LabelSelector: f.query.Labels, Limit: raw.Limit, Raw: raw}
	if f.query.Name != "" {
		options.FieldSelector = fields.OneTermEqualSelector("metadata.name", f.query.Name)
	}
	return options
}

func (f *Feed) list(ctx context.Context, limit int64) (objects []client.Object, version string, err error) {
	list := f.newList()
	if err := Persist(ctx, func() error { return f.api.List(ctx, list, f.options(&metav1.ListOptions{Limit: limit})) }); err != nil {
		return nil, "", err
	}
	err = meta.EachListItemWithAlloc(list, func(item runtime.Object) error {
		objects = append(objects, f.tidy(item))
		return nil
	})
	return objects, list.GetResourceVersion(), err
}

func (f *Feed) tidy(item runtime.Object) client.Object {
	object := item.(client.Object)
	object.SetManagedFields(nil)
	object.GetObjectKind().SetGroupVersionKind(f.query.Kind)
	return object
}

// Next returns the next change, or nil if there is none by a time. The zero time is never.
func (f *Feed) Next(ctx context.Context, by time.Time) (*Change, error) {
	for {
		event, err := f.receive(ctx, by, longWatch)
		if event == nil {
			return nil, err
		}
		if f.version = event.Object.(client.Object).GetResourceVersion(); event.Type != watch.Bookmark {
			return &Change{f.tidy(event.Object), event.Type == watch.Deleted}, nil
		}
	}
}

// Follow hands out each change, until a time or an error.
func (f *Feed) Follow(ctx context.Context, until time.Time, handle func(Change) error) error {
	for {
		change, err := f.Next(ctx, until)
		if change == nil {
			return err
		}
		if err := handle(*change); err != nil {
			return err
		}
	}
}

// CatchUp hands out the changes up to the present, and no later one.
func (f *Feed) CatchUp(ctx context.Context, handle func(Change) error) error {
	present, err := f.present(ctx)
	if err != nil {
		return err
	}
	f.Close()
	defer f.Close()
	for by := time.Now().Add(patience); ; {
		if order, err := resourceversion.CompareResourceVersion(f.version, present); err != nil || order >= 0 {
			return err
		}
		event, err := f.receive(ctx, by, shortWatch)
		if event == nil {
			return cmp.Or(err, fmt.Errorf("%w: it does not catch up with the server", ErrGap))
		}
		version := event.Object.(client.Object).GetResourceVersion()
		if order, err := resourceversion.CompareResourceVersion(version, present); err != nil || order > 0 {
			f.version = present
			return err
		}
		if f.version = version; event.Type != watch.Bookmark {
			if err := handle(Change{f.tidy(event.Object), event.Type == watch.Deleted}); err != nil {
				return err
			}
			by = time.Now().Add(patience)
		}
	}
}

// present returns a version that the watch will reach, and by which it has had every change so far.
func (f *Feed) present(ctx context.Context) (string, error) {
	// A server keeps no cache of Events, and so sends no bookmarks for them. They go only when they are an hour old.
	uncached, limit := f.query.Kind.Kind == "Event" && (f.query.Kind.Group == "" || f.query.Kind.Group == eventsv1.GroupName), int64(1)
	if uncached {
		limit = 0
	}
	objects, version, err := f.list(ctx, limit)
	// Nothing can have befallen a name since the last change of the object that has it.
	named := f.query.Name != "" && len(objects) == 1 && objects[0].GetNamespace() == f.query.Namespace
	if err != nil || !named && !uncached {
		return version, err
	}
	version = f.version
	for _, object := range objects {
		if order, _ := resourceversion.CompareResourceVersion(object.GetResourceVersion(), version); order > 0 {
			version = object.GetResourceVersion()
		}
	}
	return version, nil
}

// receive opens the watch as often as it closes, each time from where it was.
func (f *Feed) receive(ctx context.Context, by time.Time, seconds int64) (*watch.Event, error) {
	var due <-chan time.Time
	if !by.IsZero() {
		if !time.Now().Before(by) {
			return nil, nil
		}
		due = time.After(time.Until(by))
	}
	var received *watch.Event
	err := Persist(ctx, func() (err error) {
		for {
			if f.watch == nil {
				raw := &metav1.ListOptions{ResourceVersion: f.version, AllowWatchBookmarks: true, TimeoutSeconds: &seconds}
				if f.watch, err = f.api.Watch(f.lifetime, f.newList(), f.options(raw)); err != nil {
					f.watch = nil
					return err
				}
			}
			select {
			case <-ctx.Done():
				return context.Cause(ctx)
			case <-due:
				return nil
			case event, open := <-f.watch.ResultChan():
				if open && event.Type != watch.Error {
					received = &event
					return nil
				}
				if f.Close(); open {
					return apierrors.FromObject(event.Object)
				}
			}
		}
	})
	if apierrors.IsResourceExpired(err) || apierrors.IsGone(err) {
		err = fmt.Errorf("%w: %w", ErrGap, err)
	}
	return received, err
}
