package cloud

import (
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Hosts holds the backends that each Service's balancer was last given. They need
// no storing: the service controller gives them again whenever it starts.
type Hosts struct {
	// Changed is told of each balancer whose backends were set.
	Changed func(balancer types.NamespacedName)

	byBalancer sync.Map
}

// Of returns the names of a balancer's backends, and whether it has been given any list.
func (h *Hosts) Of(balancer types.NamespacedName) ([]string, bool) {
	names, ok := h.byBalancer.Load(balancer)
	if !ok {
		return nil, false
	}
	return names.([]string), true
}

func (h *Hosts) set(balancer types.NamespacedName, nodes []*corev1.Node) {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Name
	}
	h.byBalancer.Store(balancer, names)
	h.Changed(balancer)
}

func (h *Hosts) forget(balancer types.NamespacedName) { h.byBalancer.Delete(balancer) }
