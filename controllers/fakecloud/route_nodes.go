package fakecloud

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

// nodeRouter shows each Node to its cloud.
type nodeRouter struct{ *Reconciler }

func (r *nodeRouter) setup(mgr ctrl.Manager) error {
	wakeRoutes := handler.Funcs{UpdateFunc: func(_ context.Context, e event.UpdateEvent, _ enqueue.Queue) {
		old, next := e.ObjectOld.(*v1alpha1.FakeInstance), e.ObjectNew.(*v1alpha1.FakeInstance)
		if old.Stopped() != next.Stopped() || !slices.Equal(old.Status.Routes, next.Status.Routes) {
			r.Clouds.WakeRoutes(next.Spec.Cloud)
		}
	}}
	return ctrl.NewControllerManagedBy(mgr).Named("cloud-nodes").
		For(&corev1.Node{}).
		Watches(&v1alpha1.FakeInstance{}, wakeRoutes).
		WithOptions(enqueue.Workers(1)).
		Complete(r)
}

func (r *nodeRouter) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	node, err := index.Peek[corev1.Node](ctx, r.Client, req.NamespacedName)
	if err == nil {
		r.Clouds.ShowNode(req.NamespacedName, node)
	}
	return ctrl.Result{}, err
}
