package cloud

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
)

// Crowd is the most balancers that a cloud can have for each to count and announce its
// backends. Beyond it they do neither, so that a new Node does not cost a write for each.
const Crowd = 50

// Hosts holds the backends that the service controller last gave each balancer. They
// need no storing: it gives them again whenever it starts.
type Hosts struct {
	// Changed is told of each balancer whose backends have changed.
	Changed func(balancer types.NamespacedName)

	mu         sync.Mutex
	byBalancer map[types.NamespacedName]givenHosts
	// latest lets the balancers that have the same backends share one set.
	latest *sets.Set[string]
}

type givenHosts struct {
	names *sets.Set[string]
	at    time.Time
}

// Of returns the names of a balancer's backends, read-only, and whether it has been given any list.
func (h *Hosts) Of(balancer types.NamespacedName) (sets.Set[string], bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	given, ok := h.byBalancer[balancer]
	return ptr.Deref(given.names, nil), ok
}

// Forget drops the backends of a balancer that is gone.
func (h *Hosts) Forget(balancer types.NamespacedName) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.byBalancer, balancer)
}

// set keeps the list of the call that began last, since a slow call may end after a later one.
func (h *Hosts) set(balancer types.NamespacedName, nodes []string, at time.Time) {
	if h == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	old := h.byBalancer[balancer]
	if at.Before(old.at) {
		return
	}
	if h.latest == nil || h.latest.Len() != len(nodes) || !h.latest.HasAll(nodes...) {
		h.latest = new(sets.New(nodes...))
	}
	if h.byBalancer == nil {
		h.byBalancer = map[types.NamespacedName]givenHosts{}
	}
	if h.byBalancer[balancer] = (givenHosts{h.latest, at}); old.names != h.latest {
		h.Changed(balancer)
	}
}
