package kubelet

import (
	"context"
	"fmt"
	"math/bits"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/controller"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/network"
	"github.com/backlot-testbed/backlot/internal/ipam"
)

// nodeReconciler keeps each fake Node complete and its status true.
type nodeReconciler struct{ *Kubelet }

func (r *nodeReconciler) setup(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).Named("kubelet-node").
		For(&corev1.Node{}).
		Watches(&v1alpha1.FakeInstance{}, nodeOfInstance, builder.WithPredicates(powerChanged)).
		WithOptions(controller.Options{MaxConcurrentReconciles: 8}).
		Complete(r)
}

func (r *nodeReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	books, err := r.Network.Books(ctx)
	if err != nil {
		return ctrl.Result{}, err
	}
	cached, err := index.Peek[corev1.Node](ctx, r.Cache, req.NamespacedName)
	if err != nil {
		return ctrl.Result{}, err
	}
	if cached == nil {
		return ctrl.Result{}, r.forget(ctx, books, req)
	}
	if !r.Boundary.OwnsNode(cached) {
		return ctrl.Result{}, nil
	}
	on, err := r.poweredOn(ctx, cached)
	if err != nil {
		return ctrl.Result{}, err
	}

	node, err := r.sync(ctx, books, cached, on)
	if err != nil || !on {
		return ctrl.Result{}, ignoreStale(err)
	}
	return ctrl.Result{RequeueAfter: max(nextReport(node).Sub(r.Clock.Now()), 1)}, nil
}

func (r *nodeReconciler) sync(ctx context.Context, books *network.Books, stored *corev1.Node, on bool) (*corev1.Node, error) {
	nodes := r.Client.CoreV1().Nodes()
	node := stored.DeepCopy()
	completeCapacity(&node.Status)
	err := r.completeObject(books, node)
	if err != nil {
		r.Events.Eventf(stored, nil, corev1.EventTypeWarning, v1alpha1.ReasonAddressUnavailable, "Adopt", "%v", err)
		return nil, err
	}
	if !equality.Semantic.DeepEqual(node.ObjectMeta, stored.ObjectMeta) || node.Spec.PodCIDR != stored.Spec.PodCIDR {
		if stored, err = nodes.Update(ctx, node, metav1.UpdateOptions{}); err != nil {
			return nil, err
		}
		node = stored.DeepCopy()
		completeCapacity(&node.Status)
	}
	if err := r.completeStatus(books, node, on); err != nil {
		return nil, err
	}
	if equality.Semantic.DeepEqual(node.Status, stored.Status) {
		return stored, nil
	}
	return nodes.UpdateStatus(ctx, node, metav1.UpdateOptions{})
}

// forget frees what a deleted Node held. Its address stays with its instance.
func (r *nodeReconciler) forget(ctx context.Context, books *network.Books, req ctrl.Request) error {
	instance, err := index.Peek[v1alpha1.FakeInstance](ctx, r.Cache, req.NamespacedName)
	if err == nil && instance == nil {
		books.Machines.Release(req.Name)
	}
	books.PodRanges.Release(req.Name)
	return err
}

// completeObject gives a Node the standard labels and a pod range, where it lacks them.
func (k *Kubelet) completeObject(books *network.Books, node *corev1.Node) error {
	setDefault := func(key, value string) {
		if _, ok := node.Labels[key]; !ok {
			metav1.SetMetaDataLabel(&node.ObjectMeta, key, value)
		}
	}
	if len(node.Name) <= 63 {
		setDefault(corev1.LabelHostname, node.Name)
	}
	setDefault(corev1.LabelOSStable, "linux")
	setDefault(corev1.LabelArchStable, "amd64")
	setDefault("beta.kubernetes.io/os", node.Labels[corev1.LabelOSStable])
	setDefault("beta.kubernetes.io/arch", node.Labels[corev1.LabelArchStable])

	podRange, err := k.podRange(books, node)
	if err != nil {
		return fmt.Errorf("finding a pod range in %s: %w", ipam.Pods, err)
	}
	metav1.SetMetaDataAnnotation(&node.ObjectMeta, v1alpha1.AnnotationPodRange, podRange.String())
	if k.Boundary.Dedicated && node.Spec.PodCIDR == "" {
		node.Spec.PodCIDR, node.Spec.PodCIDRs = podRange.String(), []string{podRange.String()}
	}
	return nil
}

// podRange keeps the range that a Node has, unless another Node has it too, as
// happens when many are made from one template.
func (k *Kubelet) podRange(books *network.Books, node *corev1.Node) (netip.Prefix, error) {
	wanted, ok := network.PodRange(node)
	if !ok && k.Boundary.Dedicated {
		wanted, _ = netip.ParsePrefix(node.Spec.PodCIDR)
	}
	if wanted.IsValid() {
		err := books.PodRanges.Claim(node.Name, wanted)
		if err == nil {
			return wanted.Masked(), nil
		}
		k.Events.Eventf(node, nil, corev1.EventTypeWarning, "PodRangeTaken", "Adopt",
			"Pods get addresses from another range than %s: %v", wanted, err)
	}
	// Room for every pod and the range's two ends, from a /24 up to a /16.
	hostBits := bits.Len64(uint64(node.Status.Capacity.Pods().Value() + 1))
	return books.PodRanges.Range(node.Name, ipam.Pods, 32-min(max(hostBits, 8), 16))
}

// ignoreStale drops the errors that mean that a newer event is on its way.
func ignoreStale(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
