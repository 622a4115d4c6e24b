package kubelet

import (
	"cmp"
	"context"
	"net/netip"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/admission"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/containermanager"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
	"github.com/backlot-testbed/backlot/internal/ipam"
)

// host is the books of one Node for one boot. They are loaded from the Node and its pods.
type host struct {
	name       string
	uid        types.UID
	bootID     string
	machine    machineRecord
	registered bool
	manager    containermanager.Manager
	addresses  ipam.Book[types.NamespacedName]

	mu      sync.Mutex
	tenants map[types.NamespacedName]*tenant
	load    admission.Load
	// usage sums the tenants'. pressureUntil holds how long each condition lingers.
	usage           admission.Amounts
	pressureUntil   map[corev1.NodeConditionType]time.Time
	lastEviction    time.Time
	meters          meters
	slicesPublished bool
	// forcedPressures and devicesAfflicted are the faults' doing.
	forcedPressures  []corev1.NodeConditionType
	devicesAfflicted bool
	verdicts         verdicts
}

// tenant is a pod on which admission has decided.
type tenant struct {
	uid        types.UID
	rejection  *lifecycle.Cause
	claim      admission.Claim
	allocation containermanager.Allocation
	volumes    []corev1.UniqueVolumeName
	usage      admission.Amounts
	// record is the last that was stored, in case someone removes it from the pod.
	record lifecycle.Record
	// ending is an order to end it. displaced are the pods that must end before it starts.
	ending    *lifecycle.Ending
	displaced []types.NamespacedName
}

// hosts holds the books of the Nodes that are being served.
type hosts struct {
	mu     sync.Mutex
	byName map[string]*host
	// nodeOf finds the books of a pod that is gone.
	nodeOf map[types.NamespacedName]string
	// arrivals holds, by Node, the pods that have come since admission last looked.
	arrivals map[string][]types.NamespacedName
}

// hostOf returns a served Node, as cached, and its books. Both are nil for any other Node.
func (k *Kubelet) hostOf(ctx context.Context, name string) (*host, *corev1.Node, error) {
	// The Node is read under the lock, so that an older copy never replaces newer books.
	k.hosts.mu.Lock()
	defer k.hosts.mu.Unlock()
	node, err := k.servedNode(ctx, name)
	if node == nil {
		delete(k.hosts.byName, name)
		delete(k.hosts.arrivals, name)
		return nil, nil, err
	}
	h := k.hosts.byName[name]
	if h == nil || h.uid != node.UID || h.bootID != node.Status.NodeInfo.BootID {
		if h, err = k.loadHost(ctx, node); err != nil {
			return nil, nil, err
		}
		k.hosts.byName[name] = h
	}
	return h, node, nil
}

func newHost(node *corev1.Node) (*host, error) {
	h := &host{
		name: node.Name, uid: node.UID, bootID: node.Status.NodeInfo.BootID,
		tenants: map[types.NamespacedName]*tenant{}, usage: admission.Amounts{}, pressureUntil: map[corev1.NodeConditionType]time.Time{},
	}
	h.verdicts.byObject = map[types.NamespacedName]map[string]*verdict{}
	h.machine, h.registered = machineOf(node)
	var err error
	h.manager, err = h.machine.startManager(node.Name)
	return h, err
}

// loadHost books all that the Node's pods hold, before anything is given out.
func (k *Kubelet) loadHost(ctx context.Context, node *corev1.Node) (*host, error) {
	h, err := newHost(node)
	if err != nil {
		return nil, err
	}
	var pods corev1.PodList
	if err := k.Cache.List(ctx, &pods, index.OnNode(node.Name), client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	for i := range pods.Items {
		if pod := &pods.Items[i]; !lifecycle.Terminal(pod.Status.Phase) {
			k.hosts.nodeOf[client.ObjectKeyFromObject(pod)] = node.Name
			h.restore(pod)
			if h.awaitsAdmission(pod) {
				k.hosts.arrivals[node.Name] = append(k.hosts.arrivals[node.Name], client.ObjectKeyFromObject(pod))
			}
		}
	}
	h.rememberPressure(node, k.Clock.Now().Add(k.Speed.Wall(pressureLinger)))
	return h, nil
}

// restore books a pod that has been admitted. After a reboot only its address is kept for it.
func (h *host) restore(pod *corev1.Pod) {
	key := client.ObjectKeyFromObject(pod)
	if addr, err := netip.ParseAddr(pod.Status.PodIP); err == nil && !pod.Spec.HostNetwork {
		// If another pod has it, this one gets a new address.
		_ = h.addresses.Claim(key, ipam.Single(addr))
	}
	if h.awaitsAdmission(pod) {
		return
	}
	record := lifecycle.RecordOf(pod)
	// With a record that someone has mangled, the pod faces admission again.
	if h.manager.Restore(pod, record.Allocation) == nil {
		h.enter(key, &tenant{
			uid: pod.UID, claim: admission.ClaimOf(lifecycle.AsAllocated(pod)), allocation: record.Allocation, volumes: record.Volumes,
			record: record, ending: record.Ending,
		})
	}
}

func (h *host) awaitsAdmission(pod *corev1.Pod) bool {
	return pod.Status.StartTime == nil || lifecycle.Rebooted(pod, lifecycle.RecordOf(pod), h.bootID)
}

func (h *host) enter(key types.NamespacedName, t *tenant) {
	h.tenants[key] = t
	if t.rejection == nil {
		h.load.Add(t.claim)
	}
}

func (h *host) remember(pod *corev1.Pod, record lifecycle.Record) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if t := h.tenants[client.ObjectKeyFromObject(pod)]; t != nil && t.uid == pod.UID {
		t.record = record
	}
}

// vacate frees all that a pod held, and reports whether the Node's status shows any of it.
func (h *host) vacate(key types.NamespacedName) bool {
	h.addresses.Release(key)
	h.verdicts.forget(key)
	t := h.tenants[key]
	if t == nil {
		return false
	}
	delete(h.tenants, key)
	if t.rejection == nil {
		h.load.Remove(t.claim)
	}
	h.manager.Release(t.uid)
	h.setUsage(t, nil)
	return len(t.volumes) > 0
}

// arrive notes a new pod. It is called in the order of the watch, which the workers do not keep.
func (hs *hosts) arrive(pod *corev1.Pod) {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	key, node := client.ObjectKeyFromObject(pod), pod.Spec.NodeName
	hs.arrivals[node] = append(hs.arrivals[node], key)
	// Another pod's worker may book it, so its end must find the books even if its own never saw it.
	hs.nodeOf[key] = cmp.Or(hs.nodeOf[key], node)
}

func (hs *hosts) count() int {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	return len(hs.byName)
}

func (hs *hosts) takeArrivals(node string) []types.NamespacedName {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	defer delete(hs.arrivals, node)
	return hs.arrivals[node]
}

// move notes which Node a pod is on, or "" for none, and returns the books that it has left, if any.
func (hs *hosts) move(pod types.NamespacedName, node string) *host {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	from := hs.nodeOf[pod]
	if hs.nodeOf[pod] = node; node == "" {
		delete(hs.nodeOf, pod)
	}
	if from == node {
		return nil
	}
	return hs.byName[from]
}
