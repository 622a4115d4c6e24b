package karmada

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

// installation identifies one life of Karmada's definitions. The zero value is their absence.
type installation [len(definitions)]types.UID

// reconcilePresence begins a session when the definitions are served, and ends it when one goes.
func (m *Mirror) reconcilePresence(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	m.changing.Lock()
	defer m.changing.Unlock()
	found, err := m.findInstallation(ctx)
	if err != nil || ctx.Err() != nil {
		return ctrl.Result{}, err
	}
	current := m.session.Load()
	if current == nil || current.installation != found {
		m.session.Swap(nil).end()
		if current = absent; found != absent.installation {
			if current, err = m.begin(ctx, found); err != nil {
				return ctrl.Result{}, err
			}
		}
		m.session.Store(current)
		// Members wait for the namespace that is made below.
		defer m.wakeAll(ctx)
	}
	if current == absent {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, m.publish(ctx, current, current.endpoint)
}

// current returns the session, or nil. While Karmada's presence is not known, nothing may be made or taken away.
func (m *Mirror) current() (s *session, known bool) {
	if s = m.session.Load(); s == absent {
		return nil, true
	}
	return s, s != nil
}

func (m *Mirror) findInstallation(ctx context.Context) (found installation, err error) {
	for i, name := range definitions {
		definition := &metav1.PartialObjectMetadata{}
		definition.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
		if err := m.Client.Get(ctx, client.ObjectKey{Name: name}, definition); err != nil || definition.DeletionTimestamp != nil {
			return installation{}, client.IgnoreNotFound(err)
		}
		found[i] = definition.UID
	}
	if current := m.session.Load(); current != nil && current.installation == found {
		return found, nil
	}
	// The cache holds only metadata, since some definitions are large.
	for _, name := range definitions {
		definition, err := index.Peek[apiextensionsv1.CustomResourceDefinition](ctx, m.mgr.GetAPIReader(), client.ObjectKey{Name: name})
		if definition == nil || !apihelpers.IsCRDConditionTrue(definition, apiextensionsv1.Established) {
			return installation{}, err
		}
	}
	return found, nil
}

// wakeAll has everything that is to be mirrored, or was, looked at again.
func (m *Mirror) wakeAll(ctx context.Context) {
	m.clusters.Ring(0, index.Requests(ctx, m.Client, &v1alpha1.FakeClusterList{})...)
	m.bindings.Ring(0, index.Requests(ctx, m.Client, &v1alpha1.FakeBindingList{})...)
	if s, _ := m.current(); s != nil {
		m.clusters.Ring(0, index.Requests(ctx, s, listOf(clusterKind))...)
		m.bindings.Ring(0, index.Requests(ctx, s, listOf(bindingKind))...)
	}
	for _, service := range index.Requests(ctx, m.Client, &corev1.ServiceList{}, client.InNamespace(namespace)) {
		m.clusters.Ring(0, memberOf(service.NamespacedName)...)
	}
}
