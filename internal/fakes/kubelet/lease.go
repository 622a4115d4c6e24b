package kubelet

import (
	"context"
	"math"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/chance"
	"github.com/backlot-testbed/backlot/internal/enqueue"
)

const (
	// A lease lasts for four periods.
	renewPeriod     = 10 * time.Second
	shortestRenewal = 250 * time.Millisecond
	// renewCost holds a fast cluster to 100 renewals a second.
	renewCost   = 10 * time.Millisecond
	renewJitter = 0.04
)

// leaseReconciler renews the Lease of each running Node.
type leaseReconciler struct {
	*Kubelet
	// written holds the last Lease of each Node, which saves a read before each renewal.
	written sync.Map
}

func (r *leaseReconciler) setup(mgr ctrl.Manager) error {
	changedHands := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return e.ObjectOld.GetUID() != e.ObjectNew.GetUID() ||
			e.ObjectOld.GetAnnotations()[v1alpha1.AnnotationBootedAt] != e.ObjectNew.GetAnnotations()[v1alpha1.AnnotationBootedAt] ||
			r.Boundary.OwnsNode(e.ObjectOld.(*corev1.Node)) != r.Boundary.OwnsNode(e.ObjectNew.(*corev1.Node))
	}}
	return ctrl.NewControllerManagedBy(mgr).Named("kubelet-lease").
		For(&corev1.Node{}, builder.WithPredicates(changedHands)).
		Watches(&v1alpha1.FakeInstance{}, nodeOfInstance, builder.WithPredicates(powerChanged)).
		WatchesRawSource(&r.leaseBell).
		WithOptions(enqueue.Workers(32)).
		Complete(r)
}

func (r *leaseReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	node, err := r.runningNode(ctx, req.Name)
	last, known := r.written.LoadAndDelete(req.Name)
	if node == nil {
		return ctrl.Result{}, err
	}
	period := r.period()
	if r.troubleOf(node).silent {
		// Its labels may take it out of the fault's reach.
		return ctrl.Result{RequeueAfter: period}, nil
	}
	leases := r.Client.CoordinationV1().Leases(corev1.NamespaceNodeLease)
	var lease *coordinationv1.Lease
	if known {
		lease = last.(*coordinationv1.Lease)
	} else {
		lease, err = leases.Create(ctx, r.renewed(&coordinationv1.Lease{}, node, period), metav1.CreateOptions{})
		if known = apierrors.IsAlreadyExists(err); known {
			lease, err = leases.Get(ctx, node.Name, metav1.GetOptions{})
		}
	}
	if known && err == nil {
		lease, err = leases.Update(ctx, r.renewed(lease, node, period), metav1.UpdateOptions{})
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	lease.ManagedFields = nil
	r.written.Store(node.Name, lease)
	return ctrl.Result{RequeueAfter: period + chance.Part(period, renewJitter, node.Name)}, nil
}

// period follows the speed as far as that is cheap. In a fast cluster no Node's health rests on it.
func (r *leaseReconciler) period() time.Duration {
	return min(max(r.Speed.Wall(renewPeriod), time.Duration(r.hosts.count())*renewCost, shortestRenewal), renewPeriod)
}

func (r *leaseReconciler) renewed(lease *coordinationv1.Lease, node *corev1.Node, period time.Duration) *coordinationv1.Lease {
	lease.Name = node.Name
	lease.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Node", Name: node.Name, UID: node.UID}}
	lease.Spec.HolderIdentity = &node.Name
	lease.Spec.LeaseDurationSeconds = new(int32(math.Ceil(4 * period.Seconds())))
	lease.Spec.RenewTime = new(metav1.NewMicroTime(r.Clock.Now()))
	return lease
}
