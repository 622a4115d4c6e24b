package kubelet

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
	"github.com/backlot-testbed/backlot/internal/fakes/network"
	"github.com/backlot-testbed/backlot/internal/ipam"
)

// sandboxRetry is how soon a pod that got no address tries again.
const sandboxRetry = time.Second

// podReconciler gathers what the lifecycle needs, and stores what it returns.
type podReconciler struct {
	*Kubelet
	addresses podAddresses
}

func (r *podReconciler) setup(mgr ctrl.Manager) error {
	bound := predicate.NewPredicateFuncs(func(o client.Object) bool { return o.(*corev1.Pod).Spec.NodeName != "" })
	podsAffected := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		old, next := e.ObjectOld.(*corev1.Node), e.ObjectNew.(*corev1.Node)
		return old.UID != next.UID || r.Boundary.OwnsNode(old) != r.Boundary.OwnsNode(next) ||
			old.Annotations[v1alpha1.AnnotationPodRange] != next.Annotations[v1alpha1.AnnotationPodRange] ||
			!equality.Semantic.DeepEqual(old.Status.Addresses, next.Status.Addresses)
	}}
	podsOfNode := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, node client.Object) []ctrl.Request {
		return index.Requests(ctx, r.Cache, &corev1.PodList{}, index.OnNode(node.GetName()))
	})
	return ctrl.NewControllerManagedBy(mgr).Named("kubelet-pod").
		For(&corev1.Pod{}, builder.WithPredicates(bound)).
		Watches(&corev1.Node{}, podsOfNode, builder.WithPredicates(podsAffected)).
		Watches(&v1alpha1.FakeInstance{}, podsOfNode, builder.WithPredicates(powerChanged)).
		WithOptions(controller.Options{MaxConcurrentReconciles: 32}).
		Complete(r)
}

func (r *podReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	pod, err := index.Peek[corev1.Pod](ctx, r.Cache, req.NamespacedName)
	if err != nil {
		return ctrl.Result{}, err
	}
	if pod == nil || lifecycle.Terminal(pod.Status.Phase) {
		r.addresses.release(req.NamespacedName)
	}
	if pod == nil {
		return ctrl.Result{}, nil
	}
	node, err := r.servedNode(ctx, pod.Spec.NodeName)
	if node == nil {
		return ctrl.Result{}, err
	}
	on, err := r.poweredOn(ctx, node)
	if err != nil {
		return ctrl.Result{}, err
	}
	podRange, hasRange := network.PodRange(node)
	hostIP, hasAddress := network.InternalIP(node.Status.Addresses)
	if !hasRange || !hasAddress {
		return ctrl.Result{}, nil
	}

	var result ctrl.Result
	in := lifecycle.Input{Pod: pod, Now: r.Clock.Now(), HostIP: hostIP, PodIP: hostIP, HostDown: !on}
	if !pod.Spec.HostNetwork && !lifecycle.Terminal(pod.Status.Phase) {
		in.PodIP, err = r.addresses.assign(ctx, r.Cache, pod, podRange)
		if errors.Is(err, ipam.ErrExhausted) {
			r.Events.Eventf(pod, nil, corev1.EventTypeWarning, "FailedCreatePodSandBox", "CreateSandbox",
				"Failed to create pod sandbox: no address is free in %s", podRange)
			result.RequeueAfter = sandboxRetry
		} else if err != nil {
			return ctrl.Result{}, err
		}
	}
	out := lifecycle.Step(in)
	if !out.Wake.IsZero() {
		result.RequeueAfter = out.Wake.Sub(in.Now)
	}
	if err := r.store(ctx, pod, out); ignoreStale(err) != nil {
		return ctrl.Result{}, err
	}
	return result, nil
}

// store writes on top of the version that was read, so it never undoes another's write.
func (r *podReconciler) store(ctx context.Context, pod *corev1.Pod, out lifecycle.Output) error {
	pods := r.Client.CoreV1().Pods(pod.Namespace)
	if !equality.Semantic.DeepEqual(out.Status, pod.Status) {
		next := *pod
		next.Status = out.Status
		if _, err := pods.UpdateStatus(ctx, &next, metav1.UpdateOptions{}); err != nil {
			return err
		}
	}
	// With no grace left, only finalizers hold the pod, and those are not the kubelet's.
	if grace := pod.DeletionGracePeriodSeconds; !out.Delete || grace == nil || *grace == 0 {
		return nil
	}
	return pods.Delete(ctx, pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)),
		Preconditions:      metav1.NewUIDPreconditions(string(pod.UID)),
	})
}
