package kubelet

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/behavior"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
	"github.com/backlot-testbed/backlot/internal/fakes/network"
)

// turnRecheck is how soon a pod that waits for others to end looks again.
const turnRecheck = 50 * time.Millisecond

// podReconciler gathers what the lifecycle needs, and stores what it returns.
type podReconciler struct {
	*Kubelet
	behaviors behavior.Barrier
}

func (r *podReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	pod, err := index.Peek[corev1.Pod](ctx, r.Cache, req.NamespacedName)
	if err != nil {
		return ctrl.Result{}, err
	}
	r.track(req.NamespacedName, pod)
	if pod == nil {
		return ctrl.Result{}, nil
	}
	h, node, err := r.hostOf(ctx, pod.Spec.NodeName)
	if h == nil {
		return ctrl.Result{}, err
	}
	hostIPs := network.HostIPs(node.Status.Addresses)
	if _, hasRange := network.PodRange(node); !hasRange || len(hostIPs) == 0 || h.bootID == "" {
		return ctrl.Result{}, nil
	}
	trouble, faults := r.troubleOf(node), r.Faults.OnPod(pod)
	if trouble.frozen() || stuck(pod, faults) {
		return ctrl.Result{}, nil
	}
	if pod.Status.StartTime == nil {
		if err := r.behaviors.Await(ctx, pod); err != nil {
			return ctrl.Result{}, err
		}
	}
	declared, err := behavior.Of(ctx, r.Cache, pod)
	if err != nil {
		return ctrl.Result{}, err
	}

	world := &world{kubelet: r.Kubelet, host: h, node: node, declared: declared, faults: faults}
	in := &world.in
	*in = lifecycle.Input{Pod: pod, Record: lifecycle.RecordOf(pod), Now: r.Clock.Now(), World: world, Speed: r.Speed, HostIPs: hostIPs, BootID: h.bootID}
	waiting, err := r.consultBooks(ctx, h, node, trouble, declared, in)
	if errors.Is(err, errHeld) {
		return ctrl.Result{RequeueAfter: r.callRecheck()}, nil
	}
	if err != nil || waiting && pod.Status.StartTime == nil {
		return ctrl.Result{RequeueAfter: turnRecheck}, err
	}
	if !in.HostDown && in.Rejection == nil && in.Ending == nil && !lifecycle.Terminal(pod.Status.Phase) && pod.DeletionTimestamp == nil {
		if err := r.prepareSandbox(ctx, world); err != nil {
			return ctrl.Result{}, err
		}
	}
	out := lifecycle.Step(*in)
	if world.err != nil {
		return ctrl.Result{}, world.err
	}
	if err := r.store(ctx, h, pod, out); err != nil {
		return ctrl.Result{}, ignoreStale(err)
	}

	switch failed := h.verdicts.show(req.NamespacedName); {
	case world.held || failed && !lifecycle.Terminal(out.Status.Phase) && (in.NoSandbox != nil || world.refused):
		return ctrl.Result{RequeueAfter: r.callRecheck()}, nil
	case waiting:
		return ctrl.Result{RequeueAfter: turnRecheck}, nil
	case in.NoSandbox != nil:
		return ctrl.Result{RequeueAfter: lifecycle.Recheck(&out.Status, in.Now)}, nil
	case out.Wake.IsZero():
		return ctrl.Result{}, nil
	default:
		return ctrl.Result{RequeueAfter: max(out.Wake.Sub(r.Clock.Now()), time.Millisecond)}, nil
	}
}

// track frees what a pod held once it is gone, has ended, or has given its name to a pod elsewhere.
func (r *podReconciler) track(key client.ObjectKey, pod *corev1.Pod) {
	node := ""
	if pod == nil {
		r.scripts.Delete(key)
	} else if !lifecycle.Terminal(pod.Status.Phase) {
		node = pod.Spec.NodeName
	}
	if left := r.hosts.move(key, node); left != nil {
		left.mu.Lock()
		defer left.mu.Unlock()
		r.vacate(left, key)
	}
}

// consultBooks fills in the kubelet's decisions on a pod, and reports whether it waits for other pods to end.
func (r *podReconciler) consultBooks(ctx context.Context, h *host, node *corev1.Node, trouble trouble, declared behavior.Pod, in *lifecycle.Input) (waiting bool, err error) {
	pod := in.Pod
	stopped, isStopped := stoppedAt(node)
	grace := r.shutdownGrace(h, node)
	graceLeft := stopped.Add(grace).Sub(in.Now)
	fresh := pod.Status.StartTime == nil
	in.HostDown = isStopped && (grace == 0 || fresh && graceLeft <= 0)
	if in.HostDown || lifecycle.Terminal(pod.Status.Phase) || fresh && pod.DeletionTimestamp != nil {
		return false, nil
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	h.suffer(trouble)
	t, err := r.admit(ctx, h, node, pod)
	if err != nil {
		return false, err
	}
	if in.Rejection = t.rejection; t.rejection != nil {
		return false, nil
	}
	if in.Record.Empty() && !t.record.Empty() {
		in.Record = t.record
	}
	r.weigh(h, node, declared, t)
	if isStopped && t.ending == nil {
		if waiting = graceLeft > 0 && h.hasLowerPriority(t); !waiting {
			t.ending = shutdown(max(graceLeft, 0))
		}
	}
	in.Ending, in.Record.Allocation = t.ending, t.allocation
	if lifecycle.WantsResize(pod) {
		in.Resize, err = r.resize(ctx, h, node, pod, t)
	}
	t.displaced = slices.DeleteFunc(t.displaced, func(key client.ObjectKey) bool { return h.tenants[key] == nil || h.tenants[key].ending == nil })
	return waiting || len(t.displaced) > 0, err
}

func (h *host) hasLowerPriority(than *tenant) bool {
	for _, t := range h.tenants {
		if t.rejection == nil && t.claim.Priority < than.claim.Priority {
			return true
		}
	}
	return false
}

func shutdown(grace time.Duration) *lifecycle.Ending {
	const message = "Pod was terminated in response to imminent node shutdown."
	return &lifecycle.Ending{Cause: lifecycle.Cause{Reason: "Terminated", Message: message}, Disruption: message, Grace: &grace, MaySucceed: true}
}

// store writes on top of the version that was read, so it never undoes another's write.
func (r *podReconciler) store(ctx context.Context, h *host, pod *corev1.Pod, out lifecycle.Output) error {
	pods := r.Client.CoreV1().Pods(pod.Namespace)
	if next, changed := out.Apply(pod); changed {
		if _, err := pods.UpdateStatus(ctx, next, metav1.UpdateOptions{}); err != nil {
			return err
		}
		h.remember(pod, out.Record)
	}
	r.recordPodEvents(h, pod, out.Events)
	// With no grace left, only finalizers hold the pod, and those are not the kubelet's.
	// A pod that has only just ended comes round again, by the event of that write.
	if grace := pod.DeletionGracePeriodSeconds; !out.Delete || !lifecycle.Terminal(pod.Status.Phase) || grace == nil || *grace == 0 {
		return nil
	}
	return pods.Delete(ctx, pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)),
		Preconditions:      metav1.NewUIDPreconditions(string(pod.UID)),
	})
}
