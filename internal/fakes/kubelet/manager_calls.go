package kubelet

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/fault"
	"github.com/backlot-testbed/backlot/internal/journal"
)

// verdictLife is how long a call's result stands, in simulated time, before the call counts as made again.
const verdictLife = time.Second

// errHeld is the result of a call that a fault is still holding up.
var errHeld = errors.New("the container manager has not answered yet")

// managerCall is a call of a Node's container manager, about a pod or about the Node itself.
type managerCall struct {
	method v1alpha1.KubeletMethod
	node   *corev1.Node
	about  metav1.Object
	// container and run tell a pod's calls apart.
	container, run string
}

// verdict is what the faults have made of a call. No worker waits for it: the caller comes back.
type verdict struct {
	began, ends time.Time
	err         error
	fault       *fault.Armed
	recorded    bool
	// shown says that the pod's status has been stored since. A step that has to be repeated must not use a fault up.
	shown bool
}

// verdicts holds those of a Node and its pods.
type verdicts struct {
	mu       sync.Mutex
	byObject map[types.NamespacedName]map[string]*verdict
}

func (v *verdicts) forget(key types.NamespacedName) {
	v.mu.Lock()
	defer v.mu.Unlock()
	delete(v.byObject, key)
}

// show notes that a pod's status is stored, and reports whether a call about it has failed.
func (v *verdicts) show(key types.NamespacedName) (failed bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, known := range v.byObject[key] {
		known.shown = known.recorded
		failed = failed || known.err != nil && !known.fault.Gone()
	}
	return failed
}

func (c managerCall) concerns(armed *fault.Armed) bool {
	spec := armed.Spec.Kubelet
	hook := c.method == v1alpha1.MethodPreCreate || c.method == v1alpha1.MethodPreStart
	return spec != nil && (slices.Contains(spec.Methods, c.method) || hook && slices.Contains(spec.Methods, v1alpha1.MethodLifecycle)) && armed.Matches(c.node)
}

// judge returns the verdict of some faults on a call. h.verdicts must be locked.
func (k *Kubelet) judge(h *host, c managerCall, faults []*fault.Armed) *verdict {
	key, name, now := types.NamespacedName{Namespace: c.about.GetNamespace(), Name: c.about.GetName()}, fmt.Sprint(c.method, c.about.GetUID(), c.run), k.Clock.Now()
	if known := h.verdicts.byObject[key][name]; known != nil && (known.fault == nil || slices.ContainsFunc(faults, func(a *fault.Armed) bool { return a.UID == known.fault.UID })) {
		// A call that was only slow stays made, or two slow calls would each outlast the other's verdict.
		if now.Before(known.ends.Add(k.Speed.Wall(verdictLife))) || !known.shown || known.fault != nil && known.err == nil {
			return known
		}
	}
	next := &verdict{began: now, ends: now, shown: key.Namespace == ""}
	for _, armed := range faults {
		if !armed.Strikes() {
			continue
		}
		next.fault, next.ends = armed, next.ends.Add(k.Speed.Wall(armed.Spec.Kubelet.Delay.Or(0)))
		if message := armed.Spec.Kubelet.Error; message != "" {
			next.err = errors.New(message)
			break
		}
	}
	if h.verdicts.byObject[key] == nil {
		h.verdicts.byObject[key] = map[string]*verdict{}
	}
	h.verdicts.byObject[key][name] = next
	return next
}

// holds reports whether a fault is still holding a call up.
func (k *Kubelet) holds(h *host, c managerCall) bool {
	faults := k.Faults.InForce(c.concerns)
	if len(faults) == 0 {
		return false
	}
	h.verdicts.mu.Lock()
	defer h.verdicts.mu.Unlock()
	return k.Clock.Now().Before(k.judge(h, c, faults).ends)
}

// call makes a call and records it, unless a fault fails it or holds it up.
func (k *Kubelet) call(h *host, c managerCall, do func() error) (err error) {
	entry := journal.Call{
		Time: k.Clock.Now(), Layer: journal.Kubelet, Caller: h.name, Method: string(c.method),
		Namespace: c.about.GetNamespace(), Name: c.about.GetName(), Arguments: c.container,
	}
	repeated := false
	if faults := k.Faults.InForce(c.concerns); len(faults) > 0 {
		h.verdicts.mu.Lock()
		v := k.judge(h, c, faults)
		if k.Clock.Now().Before(v.ends) {
			h.verdicts.mu.Unlock()
			return errHeld
		}
		entry.Time, err, repeated, v.recorded = v.began, v.err, v.recorded, true
		if v.fault != nil {
			entry.Fault = v.fault.Name
		}
		h.verdicts.mu.Unlock()
	}
	if err == nil {
		err = do()
	}
	if k.Journal != nil && !repeated {
		if entry.Duration = k.Clock.Since(entry.Time); err != nil {
			entry.Error = err.Error()
		}
		k.Journal.Record(entry)
	}
	return err
}

// callRecheck is how soon a call that a fault has failed or held up is looked at again.
func (k *Kubelet) callRecheck() time.Duration {
	return max(k.Speed.Wall(verdictLife/10), 10*time.Millisecond)
}
