package fakecloud

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

// nodeRouter shows each Node to its cloud.
type nodeRouter struct{ *Reconciler }

func (r *nodeRouter) setup(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).Named("cloud-nodes").For(&corev1.Node{}).WatchesRawSource(&r.nodes).WithOptions(enqueue.Workers(1)).Complete(r)
}

func (r *nodeRouter) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	node, err := index.Peek[corev1.Node](ctx, r.Client, req.NamespacedName)
	if err == nil {
		r.Clouds.ShowNode(req.NamespacedName, node)
	}
	return ctrl.Result{}, err
}
