// Package fault holds the faults that are in force, as data for the fakes to consult. Such
// a fault edits no victim, so ending it is only forgetting it, and faults overlap in any order.
package fault

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// Board holds armed faults. A nil Board has none. Consulting an empty one costs two loads.
type Board struct {
	// Store, if set, keeps the faults' counts.
	Store Store
	// Load, if set, returns the stored faults. It is asked before the first answer, so
	// that after a restart no fake acts as if a fault had ended.
	Load func() ([]*v1alpha1.Fault, error)

	loaded     atomic.Bool
	faults     atomic.Pointer[[]*Armed]
	mu         sync.Mutex
	forwarding sync.Mutex
	listeners  []func(*Armed)
}

// All returns the faults by name, in force or not. The list must not be changed.
func (b *Board) All() []*Armed {
	if b == nil {
		return nil
	}
	if b.Load != nil && !b.loaded.Load() {
		b.load()
	}
	return ptr.Deref(b.faults.Load(), nil)
}

func (b *Board) load() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.loaded.Load() {
		return
	}
	stored, err := b.Load()
	for _, fault := range stored {
		if fault.Status.Phase != v1alpha1.FaultEnded && fault.Status.BeginsAt != nil {
			// One that cannot be armed is for its reconciler to report.
			_, _ = b.put(fault)
		}
	}
	b.loaded.Store(err == nil)
}

// InForce returns the faults that hold now and that concern the caller.
func (b *Board) InForce(concerns func(*Armed) bool) (faults []*Armed) {
	for _, armed := range b.All() {
		if concerns(armed) && armed.InForce(time.Now()) {
			faults = append(faults, armed)
		}
	}
	return faults
}

// OnNode returns the faults that hold on a Node.
func (b *Board) OnNode(node *corev1.Node) []*Armed {
	return b.InForce(func(a *Armed) bool { return a.Spec.Node != nil && !Once(&a.Spec) && a.Covers(node) })
}

// OnPod returns the faults that hold on a pod.
func (b *Board) OnPod(pod *corev1.Pod) []*Armed {
	return b.InForce(func(a *Armed) bool { return a.Spec.Pod != nil && !Once(&a.Spec) && a.Covers(pod) })
}

// Put arms a fault in place of any of its name. The fault must not be changed afterwards.
func (b *Board) Put(fault *v1alpha1.Fault) (*Armed, error) {
	b.All()
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.put(fault)
}

func (b *Board) put(fault *v1alpha1.Fault) (*Armed, error) {
	armed, err := Arm(fault)
	if err != nil {
		return nil, err
	}
	faults := slices.Clone(ptr.Deref(b.faults.Load(), nil))
	i, found := slices.BinarySearchFunc(faults, fault.Name, func(a *Armed, name string) int { return cmp.Compare(a.Name, name) })
	switch {
	case !found:
		armed.Tally, faults = newTally(fault, b.Store), slices.Insert(faults, i, armed)
	case faults[i].UID == fault.UID:
		armed.Tally, faults[i] = faults[i].Tally, armed
	default:
		close(faults[i].removed)
		armed.Tally, faults[i] = newTally(fault, b.Store), armed
	}
	b.faults.Store(&faults)
	return armed, nil
}

// Remove forgets the fault of a name, if there is one, and stores its last count.
func (b *Board) Remove(name string) {
	b.All()
	b.mu.Lock()
	faults := ptr.Deref(b.faults.Load(), nil)
	i := slices.IndexFunc(faults, func(a *Armed) bool { return a.Name == name })
	if i >= 0 {
		b.faults.Store(new(slices.Delete(slices.Clone(faults), i, i+1)))
		close(faults[i].removed)
	}
	b.mu.Unlock()
	if i >= 0 {
		faults[i].flush()
	}
}

// Forward gives an API server the faults that are its own. An older set never follows a newer.
func (b *Board) Forward(ctx context.Context, set func(context.Context, []*v1alpha1.Fault) error) error {
	b.forwarding.Lock()
	defer b.forwarding.Unlock()
	var own []*v1alpha1.Fault
	for _, armed := range b.All() {
		if armed.Spec.API != nil {
			own = append(own, armed.Fault)
		}
	}
	return set(ctx, own)
}

// Listen has wake told of each fault that begins or ends. It must be called before the Board is used.
func (b *Board) Listen(wake func(*Armed)) { b.listeners = append(b.listeners, wake) }

// Announce has the fakes look at a fault's targets again.
func (b *Board) Announce(armed *Armed) {
	for _, wake := range b.listeners {
		wake(armed)
	}
}
