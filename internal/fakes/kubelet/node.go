package kubelet

import (
	"context"
	"fmt"
	"maps"
	"math/bits"
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/enqueue"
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
		WatchesRawSource(&r.nodeBell).
		WithOptions(enqueue.Workers(8)).
		Complete(r)
}

func (r *nodeReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	books, err := r.Network.Books(ctx)
	if err != nil {
		return ctrl.Result{}, err
	}
	h, cached, err := r.hostOf(ctx, req.Name)
	if err != nil {
		return ctrl.Result{}, err
	}
	if h == nil {
		return ctrl.Result{}, r.forget(ctx, books, req)
	}
	trouble := r.troubleOf(cached)
	if trouble.silent {
		return ctrl.Result{}, ignoreStale(r.fallSilent(ctx, cached))
	}
	on, err := r.poweredOn(ctx, cached)
	if err != nil {
		return ctrl.Result{}, err
	}
	node, err := r.adopt(ctx, books, h, cached)
	if err == nil {
		node, err = r.report(ctx, books, h, node, on, trouble)
	}
	if err != nil {
		return ctrl.Result{}, ignoreStale(err)
	} else if !on {
		return ctrl.Result{RequeueAfter: max(r.rebootLeft(cached), 0)}, nil
	}
	if !h.slicesPublished {
		if err := r.publishSlices(ctx, h, node); err != nil {
			return ctrl.Result{}, err
		}
		h.slicesPublished = true
	}

	now := r.Clock.Now()
	next := max(nextReport(node).Sub(now), time.Millisecond)
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.pressures(now)) > 0 {
		next = min(next, r.Speed.Wall(evictionPeriod))
	}
	for _, method := range []v1alpha1.KubeletMethod{v1alpha1.MethodStart, v1alpha1.MethodStatus} {
		if len(r.Faults.InForce(managerCall{method: method, node: node}.concerns)) > 0 {
			next = min(next, r.callRecheck())
		}
	}
	return ctrl.Result{RequeueAfter: next}, nil
}

// adopt gives a Node the labels and the pod range that it lacks.
func (r *nodeReconciler) adopt(ctx context.Context, books *network.Books, h *host, stored *corev1.Node) (*corev1.Node, error) {
	node := *stored
	node.ObjectMeta = *stored.ObjectMeta.DeepCopy()
	if err := r.completeObject(books, h, &node); err != nil {
		r.warnOfNode(stored, v1alpha1.ReasonAddressUnavailable, "%v", err)
		return nil, err
	}
	if maps.Equal(node.Labels, stored.Labels) && maps.Equal(node.Annotations, stored.Annotations) && node.Spec.PodCIDR == stored.Spec.PodCIDR {
		return stored, nil
	}
	return r.Client.CoreV1().Nodes().Update(ctx, &node, metav1.UpdateOptions{})
}

func (r *nodeReconciler) report(ctx context.Context, books *network.Books, h *host, stored *corev1.Node, on bool, trouble trouble) (*corev1.Node, error) {
	node, now := stored.DeepCopy(), r.Clock.Now()
	delete(node.Annotations, v1alpha1.AnnotationSilent)
	if grace, given := r.graceOfStop(h, node, trouble); given && !metav1.HasAnnotation(node.ObjectMeta, v1alpha1.AnnotationStoppedAt) {
		node.Annotations[v1alpha1.AnnotationShutdownGrace] = grace.String()
	}
	rebooted := h.notePower(node, on, now)
	h.mu.Lock()
	h.suffer(trouble)
	if rebooted {
		clear(h.pressureUntil)
	} else if on {
		r.relieve(h, stored, now)
	}
	err := r.completeStatus(books, h, node, on)
	h.mu.Unlock()
	if err != nil || maps.Equal(node.Annotations, stored.Annotations) && equality.Semantic.DeepEqual(node.Status, stored.Status) {
		return stored, err
	}
	if node, err = r.Client.CoreV1().Nodes().UpdateStatus(ctx, node, metav1.UpdateOptions{}); err == nil && rebooted {
		r.warnOfNode(node, "Rebooted", "Node %s has been rebooted, boot id: %s", node.Name, node.Status.NodeInfo.BootID)
	}
	return node, err
}

// forget frees what a Node held, if it is deleted. Its address stays with its instance.
func (r *nodeReconciler) forget(ctx context.Context, books *network.Books, req ctrl.Request) error {
	if node, err := index.Peek[corev1.Node](ctx, r.Cache, req.NamespacedName); node != nil || err != nil {
		return err
	}
	instance, err := index.Peek[v1alpha1.FakeInstance](ctx, r.Cache, req.NamespacedName)
	if err == nil && instance == nil {
		books.Machines.Release(req.Name)
	}
	books.PodRanges.Release(req.Name)
	return err
}

func completeLabels(node *corev1.Node) {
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
}

// completeObject gives a Node the standard labels and a pod range, where it lacks them.
func (k *Kubelet) completeObject(books *network.Books, h *host, node *corev1.Node) error {
	completeLabels(node)

	podRange, err := k.podRange(books, h, node)
	if err != nil {
		return fmt.Errorf("finding a pod range in %s: %w", ipam.Pods, err)
	}
	metav1.SetMetaDataAnnotation(&node.ObjectMeta, v1alpha1.AnnotationPodRange, podRange.String())
	if k.Boundary.Dedicated && node.Spec.PodCIDR == "" {
		node.Spec.PodCIDR, node.Spec.PodCIDRs = podRange.String(), network.Strings(network.PodRanges(node))
	}
	return nil
}

// podRange keeps the range that a Node has, unless another Node has it too, as
// happens when many are made from one template.
func (k *Kubelet) podRange(books *network.Books, h *host, node *corev1.Node) (netip.Prefix, error) {
	wanted, ok := network.PodRange(node)
	if !ok && k.Boundary.Dedicated {
		wanted, _ = netip.ParsePrefix(node.Spec.PodCIDR)
	}
	if wanted.IsValid() {
		err := books.PodRanges.Claim(node.Name, wanted)
		if err == nil {
			return wanted.Masked(), nil
		}
		k.warnOfNode(node, "PodRangeTaken", "Pods get addresses from another range than %s: %v", wanted, err)
	}
	// Room for every pod and the range's two ends, from a /24 up to a /16.
	capacity := h.manager.GetCapacity()
	hostBits := bits.Len64(uint64(capacity.Pods().Value() + 1))
	return books.PodRanges.Range(node.Name, ipam.Pods, 32-min(max(hostBits, 8), 16))
}

// ignoreStale drops the errors that mean that a newer event is on its way.
func ignoreStale(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
