package kubelet

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/admission"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/containermanager"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
)

// admit returns the decision on a pod. It decides on all that are waiting, oldest first. h must be locked.
func (k *Kubelet) admit(ctx context.Context, h *host, node *corev1.Node, pod *corev1.Pod) (*tenant, error) {
	key := client.ObjectKeyFromObject(pod)
	if t := h.tenants[key]; t != nil && t.uid == pod.UID {
		return t, nil
	}
	var batch []*corev1.Pod
	for _, arrival := range k.hosts.takeArrivals(h.name) {
		other, err := index.Peek[corev1.Pod](ctx, k.Cache, arrival)
		if err != nil {
			return nil, err
		}
		if arrival != key && other != nil && other.Spec.NodeName == h.name && h.awaitsAdmission(other) &&
			other.DeletionTimestamp == nil && !lifecycle.Terminal(other.Status.Phase) {
			batch = append(batch, other)
		}
	}
	batch = append(batch, pod)
	slices.SortFunc(batch, func(a, b *corev1.Pod) int {
		// Timestamps have whole seconds; within one, the version tells.
		written, _ := resourceversion.CompareResourceVersion(a.ResourceVersion, b.ResourceVersion)
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), written)
	})
	for _, next := range batch {
		if k.holds(h, managerCall{method: v1alpha1.MethodAdmit, node: node, about: next}) ||
			k.holds(h, managerCall{method: v1alpha1.MethodUpdatePluginResources, node: node, about: next}) {
			continue
		}
		if err := k.decide(ctx, h, node, next); err != nil {
			return nil, err
		}
	}
	if t := h.tenants[key]; t == nil || t.uid != pod.UID {
		return nil, errHeld
	}
	return h.tenants[key], nil
}

func (k *Kubelet) decide(ctx context.Context, h *host, node *corev1.Node, pod *corev1.Pod) error {
	key := client.ObjectKeyFromObject(pod)
	if old := h.tenants[key]; old != nil && old.uid == pod.UID {
		return nil
	} else if old != nil {
		k.vacate(h, key)
	}
	t := &tenant{uid: pod.UID, claim: admission.ClaimOf(lifecycle.AsAllocated(pod))}
	if t.rejection = k.examine(h, node, pod, t, false); t.rejection != nil {
		// A refusal is final, so it must not rest on books or a Node that trail the scheduler's.
		current, err := k.Client.CoreV1().Nodes().Get(ctx, h.name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if err := k.sweep(ctx, h); err != nil {
			return err
		}
		t.rejection = k.examine(h, current, pod, t, true)
	}
	h.enter(key, t)
	return nil
}

// examine runs a kubelet's checks in its order. The pod holds its allocation only if it passes.
func (k *Kubelet) examine(h *host, node *corev1.Node, pod *corev1.Pod, t *tenant, mayDisplace bool) (rejection *lifecycle.Cause) {
	if rejection := admission.Screen(pod, t.claim, h.pressures(k.Clock.Now())); rejection != nil {
		return rejection
	}
	defer func() {
		if rejection != nil {
			h.manager.Release(pod.UID)
		}
	}()
	var allocatable corev1.ResourceList
	err := k.call(h, managerCall{method: v1alpha1.MethodAdmit, node: node, about: pod}, func() (err error) {
		t.allocation, err = h.manager.GetAllocateResourcesPodAdmitHandler().Admit(pod)
		return err
	})
	if err == nil {
		err = k.call(h, managerCall{method: v1alpha1.MethodUpdatePluginResources, node: node, about: pod}, func() (err error) {
			allocatable, err = h.manager.UpdatePluginResources(pod.UID, node.Status.Allocatable)
			return err
		})
	}
	if err != nil {
		return (*lifecycle.Cause)(containermanager.AsAdmissionError(err))
	}
	if rejection := admission.OperatingSystem(pod, node); rejection != nil {
		return rejection
	}
	shortages := admission.Shortages(t.claim, &h.load, allocatable)
	rest := cmp.Or(admission.Placement(pod, t.claim, &h.load, node), admission.Features(pod, node), shuttingDownRejection(node))
	if len(shortages) == 0 || t.claim.Critical && rest != nil {
		return rest
	}
	if !t.claim.Critical || !mayDisplace {
		return shortages[0].Cause()
	}
	for _, victim := range admission.Displace(t.claim, shortages, h.candidates()) {
		t.displaced = append(t.displaced, victim.Key)
		k.end(h, victim.Key, admission.Preempted)
	}
	if len(t.displaced) == 0 {
		return &lifecycle.Cause{Reason: containermanager.ReasonUnexpected, Message: "No pods can be preempted to make room. " + shortages[0].Cause().Message}
	}
	return nil
}

func shuttingDownRejection(node *corev1.Node) *lifecycle.Cause {
	if _, stopped := stoppedAt(node); stopped {
		return &lifecycle.Cause{Reason: "NodeShutdown", Message: "Pod was rejected as the node is shutting down."}
	}
	return nil
}

// sweep vacates the pods whose end the cache has seen, and their own reconciles have not.
func (k *Kubelet) sweep(ctx context.Context, h *host) error {
	for key, t := range h.tenants {
		pod, err := index.Peek[corev1.Pod](ctx, k.Cache, key)
		if err != nil {
			return err
		}
		if pod == nil || pod.UID != t.uid || lifecycle.Terminal(pod.Status.Phase) {
			k.vacate(h, key)
		}
	}
	return nil
}

func (k *Kubelet) vacate(h *host, key types.NamespacedName) {
	if h.vacate(key) {
		k.wakeNode(h)
	}
}

// end orders a tenant to end.
func (k *Kubelet) end(h *host, key types.NamespacedName, ending *lifecycle.Ending) {
	if t := h.tenants[key]; t.ending == nil {
		t.ending = ending
		k.podBell.Ring(0, ctrl.Request{NamespacedName: key})
	}
}

func (h *host) candidates() (candidates []admission.Candidate) {
	for key, t := range h.tenants {
		if t.rejection == nil {
			candidates = append(candidates, admission.Candidate{Key: key, Claim: t.claim, Usage: t.usage})
		}
	}
	return candidates
}

// resize decides on a pod whose spec asks for other resources than it has, and books them if it may have them.
func (k *Kubelet) resize(ctx context.Context, h *host, node *corev1.Node, pod *corev1.Pod, t *tenant) (*lifecycle.Cause, error) {
	if err := h.manager.CheckResize(pod); err != nil {
		return (*lifecycle.Cause)(containermanager.AsAdmissionError(err)), nil
	}
	if err := k.sweep(ctx, h); err != nil || h.tenants[client.ObjectKeyFromObject(pod)] != t {
		return nil, err
	}
	h.load.Remove(t.claim)
	defer func() { h.load.Add(t.claim) }()
	wanted := admission.ClaimOf(pod)
	for _, shortage := range admission.Shortages(wanted, &h.load, node.Status.Allocatable) {
		if shortage.Requested > t.claim.Requests[shortage.Resource] {
			return &lifecycle.Cause{Reason: corev1.PodReasonDeferred, Message: shortage.Cause().Message}, nil
		}
	}
	t.claim = wanted
	return nil, nil
}
