package kubelet

import (
	"context"
	"net/netip"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
	"github.com/backlot-testbed/backlot/internal/ipam"
)

// podAddresses keeps one book for each Node that has pods.
type podAddresses struct {
	mu     sync.Mutex
	byNode map[string]*nodeAddresses
	nodeOf map[types.NamespacedName]string
}

type nodeAddresses struct {
	book    ipam.Book[types.NamespacedName]
	holders int
}

// assign returns the address that a pod has in podRange, or gives it one.
func (a *podAddresses) assign(ctx context.Context, cache client.Reader, pod *corev1.Pod, podRange netip.Prefix) (netip.Addr, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.byNode[pod.Spec.NodeName] == nil {
		// Know every address in use on the Node before giving one out.
		var neighbours corev1.PodList
		if err := cache.List(ctx, &neighbours, index.OnNode(pod.Spec.NodeName), client.UnsafeDisableDeepCopy); err != nil {
			return netip.Addr{}, err
		}
		for i := range neighbours.Items {
			if p := &neighbours.Items[i]; p.Status.PodIP != "" && !p.Spec.HostNetwork && !lifecycle.Terminal(p.Status.Phase) {
				a.enter(p)
			}
		}
	}
	return a.enter(pod).book.Address(client.ObjectKeyFromObject(pod), podRange)
}

// enter makes a pod a holder in its Node's book, with the address that its status shows.
func (a *podAddresses) enter(pod *corev1.Pod) *nodeAddresses {
	key := client.ObjectKeyFromObject(pod)
	if a.byNode == nil {
		a.byNode, a.nodeOf = map[string]*nodeAddresses{}, map[types.NamespacedName]string{}
	}
	if a.nodeOf[key] == pod.Spec.NodeName {
		return a.byNode[pod.Spec.NodeName]
	}
	a.leave(key)
	node := a.byNode[pod.Spec.NodeName]
	if node == nil {
		node = &nodeAddresses{}
		a.byNode[pod.Spec.NodeName] = node
	}
	node.holders++
	a.nodeOf[key] = pod.Spec.NodeName
	if addr, err := netip.ParseAddr(pod.Status.PodIP); err == nil {
		// If another pod has it, this one gets a new address.
		_ = node.book.Claim(key, ipam.Single(addr))
	}
	return node
}

func (a *podAddresses) release(pod types.NamespacedName) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.leave(pod)
}

func (a *podAddresses) leave(pod types.NamespacedName) {
	name, ok := a.nodeOf[pod]
	if !ok {
		return
	}
	delete(a.nodeOf, pod)
	node := a.byNode[name]
	node.book.Release(pod)
	if node.holders--; node.holders == 0 {
		delete(a.byNode, name)
	}
}
