// Package karmada stands in for Karmada's controller manager and its members' estimators, for as long as
// Karmada's CRDs are present. It mirrors FakeClusters as Clusters, and runs what ResourceBindings assign to them.
package karmada

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/estimator"
)

// Reasons of the mirror's Warning events.
const (
	reasonNameTaken = "KarmadaNameTaken"
	reasonInvalid   = "KarmadaInvalid"
	reasonPortTaken = "EstimatorPortTaken"
)

// statusDelay gathers the steps by which replicas start into one write of a ResourceBinding, whose schema makes that dear.
const statusDelay = 200 * time.Millisecond

// Mirror is three reconcilers: of Karmada's presence, of Clusters and of ResourceBindings.
type Mirror struct {
	outcome.Reporter
	// Estimator needs no BindingOf.
	Estimator estimator.Estimator

	mgr ctrl.Manager
	// session is nil until it is known whether Karmada is present, and absent if it is not.
	session atomic.Pointer[session]
	// changing is held while a session begins or ends.
	changing                     sync.Mutex
	presence, clusters, bindings enqueue.Bell
}

// SetupWithManager registers the reconcilers. They get Karmada's kinds from a session, through their bells.
func (m *Mirror) SetupWithManager(mgr ctrl.Manager) error {
	m.mgr, m.Estimator.BindingOf = mgr, m.bindingOf
	comesOrGoes := builder.WithPredicates(predicate.Funcs{UpdateFunc: func(event.UpdateEvent) bool { return false }})
	return errors.Join(
		ctrl.NewControllerManagedBy(mgr).Named("karmada").
			// Backlot's own definitions bring the first look.
			WatchesMetadata(&apiextensionsv1.CustomResourceDefinition{}, handler.EnqueueRequestsFromMapFunc(thePresence)).
			WatchesRawSource(&m.presence).
			WithOptions(enqueue.Workers(1)).
			Complete(reconcile.Func(m.reconcilePresence)),
		ctrl.NewControllerManagedBy(mgr).Named("karmada-cluster").
			For(&v1alpha1.FakeCluster{}).
			Watches(&corev1.Service{}, handler.EnqueueRequestsFromMapFunc(servedMember)).
			WatchesRawSource(&m.clusters).
			WithOptions(enqueue.Workers(4)).
			Complete(reconcile.Func(m.reconcileCluster)),
		ctrl.NewControllerManagedBy(mgr).Named("karmada-binding").
			Watches(&v1alpha1.FakeBinding{}, enqueue.Batched(statusDelay, m.runFor)).
			Watches(&v1alpha1.FakeCluster{}, handler.EnqueueRequestsFromMapFunc(m.assignedTo), comesOrGoes).
			WatchesRawSource(&m.bindings).
			WithOptions(enqueue.Workers(8)).
			Complete(reconcile.Func(m.reconcileBinding)),
		// The port must be free when the manager has stopped, for the next one.
		mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
			<-ctx.Done()
			m.changing.Lock()
			defer m.changing.Unlock()
			m.session.Swap(nil).end()
			return nil
		})),
	)
}

func thePresence(context.Context, client.Object) []ctrl.Request { return enqueue.Named("karmada") }

func namesake(_ context.Context, object client.Object) []ctrl.Request {
	return []ctrl.Request{{NamespacedName: client.ObjectKeyFromObject(object)}}
}

func servedMember(_ context.Context, service client.Object) []ctrl.Request {
	return memberOf(client.ObjectKeyFromObject(service))
}

// memberOf returns the member whose estimator Karmada would look for under a Service's name.
func memberOf(service client.ObjectKey) []ctrl.Request {
	if name, ok := strings.CutPrefix(service.Name, servicePrefix); ok && service.Namespace == namespace {
		return enqueue.Named(name)
	}
	return nil
}

// madeFor reports whether the mirror made an object for something of this kind, which may have been deleted since.
func madeFor(kind schema.GroupVersionKind, object metav1.Object) bool {
	owner := metav1.GetControllerOfNoCopy(object)
	return owner != nil && schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind) == kind
}

// claim makes an object the owner's, unless it exists and is someone else's.
func claim(object client.Object, what string, owner metav1.Object, kind schema.GroupVersionKind) error {
	if object.GetUID() != "" && !madeFor(kind, object) {
		return outcome.Stalled(reasonNameTaken, "the %s %s exists, and was not made for this %s", what, object.GetName(), kind.Kind)
	}
	object.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, kind)})
	return nil
}

// discard deletes an object if the mirror made it.
func (m *Mirror) discard(ctx context.Context, object client.Object, ownerKind schema.GroupVersionKind) error {
	if !madeFor(ownerKind, object) || object.GetDeletionTimestamp() != nil {
		return nil
	}
	return client.IgnoreNotFound(m.Client.Delete(ctx, object, client.Preconditions{UID: new(object.GetUID())}))
}
