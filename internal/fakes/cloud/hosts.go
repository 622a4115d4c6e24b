package cloud

import (
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Crowd is the most balancers that a cloud can have for each to count and announce its
// backends. Beyond it they do neither, so that a new Node does not cost a write for each.
const Crowd = 50

// Hosts holds the backends that the service controller last gave each balancer. They
// need no storing: it gives them again whenever it starts.
type Hosts struct {
	// Changed is told of each balancer whose backends have changed.
	Changed func(balancer types.NamespacedName)

	byBalancer sync.Map
	// latest lets the balancers that have the same backends share one set.
	latest atomic.Pointer[sets.Set[string]]
}

// Of returns the names of a balancer's backends, read-only, and whether it has been given any list.
func (h *Hosts) Of(balancer types.NamespacedName) (sets.Set[string], bool) {
	names, ok := h.byBalancer.Load(balancer)
	if !ok {
		return nil, false
	}
	return *names.(*sets.Set[string]), true
}

// Forget drops the backends of a balancer that is gone.
func (h *Hosts) Forget(balancer types.NamespacedName) { h.byBalancer.Delete(balancer) }

func (h *Hosts) set(balancer types.NamespacedName, nodes []string) {
	if h == nil {
		return
	}
	names := h.latest.Load()
	if names == nil || names.Len() != len(nodes) || !names.HasAll(nodes...) {
		names = new(sets.New(nodes...))
		h.latest.Store(names)
	}
	if old, _ := h.byBalancer.Swap(balancer, names); old != names {
		h.Changed(balancer)
	}
}
