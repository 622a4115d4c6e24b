// Package kubelet stands in for the kubelets of all fake Nodes. It serves whichever
// Nodes are Backlot's at the moment, and keeps nothing that it cannot read back
// from the API server.
package kubelet

import (
	"context"
	"errors"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/fault"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/behavior"
	"github.com/backlot-testbed/backlot/internal/fakes/network"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
	"github.com/backlot-testbed/backlot/internal/journal"
	"github.com/backlot-testbed/backlot/internal/speed"
)

// +kubebuilder:rbac:groups="",resources=nodes,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=nodes/status;pods/status,verbs=update;patch
// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch;delete
// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,verbs=get;create;update

// Kubelet is the kubelet of every fake Node.
type Kubelet struct {
	// Client makes all of the kubelet's writes. Live reads past the cache.
	Client      kubernetes.Interface
	Cache, Live client.Reader
	Clock       clock.PassiveClock
	Network     *network.Network
	Boundary    ownership.Boundary
	Hooks       *Hooks
	Faults      *fault.Board
	// Journal may be nil.
	Journal journal.Recorder
	Speed   speed.Factor
	// Version is the version that Nodes report.
	Version string

	hosts hosts
	// scripts holds, by pod, what its containers' commands print.
	scripts                      sync.Map
	events                       record.EventBroadcaster
	nodeBell, podBell, leaseBell enqueue.Bell
}

// SetupWithManager starts the kubelet's three loops. Each has its own queue and
// workers, so that a burst of pods cannot make a lease late. Events are sent until ctx ends.
func (k *Kubelet) SetupWithManager(ctx context.Context, mgr ctrl.Manager) error {
	k.hosts = hosts{byName: map[string]*host{}, nodeOf: map[types.NamespacedName]string{}, arrivals: map[string][]types.NamespacedName{}}
	k.events = record.NewBroadcaster(record.WithContext(ctx))
	k.events.StartRecordingToSink(&corev1client.EventSinkImpl{Interface: k.Client.CoreV1().Events("")})
	k.listenToFaults()
	return errors.Join(
		(&nodeReconciler{Kubelet: k}).setup(mgr),
		(&leaseReconciler{Kubelet: k}).setup(mgr),
		(&podReconciler{Kubelet: k, behaviors: behavior.Barrier{Cache: k.Cache, Live: k.Live}}).setup(mgr),
	)
}

func (k *Kubelet) wakeNode(h *host) { k.nodeBell.Ring(0, enqueue.Named(h.name)...) }

// servedNode returns the cache's own copy of a fake Node, or nil if there is none by that name.
func (k *Kubelet) servedNode(ctx context.Context, name string) (*corev1.Node, error) {
	node, err := index.Peek[corev1.Node](ctx, k.Cache, client.ObjectKey{Name: name})
	if node == nil || !k.Boundary.OwnsNode(node) {
		return nil, err
	}
	return node, nil
}

// poweredOn reports whether a Node's machine is there and up.
func (k *Kubelet) poweredOn(ctx context.Context, node *corev1.Node) (bool, error) {
	if k.StoppedByFault(node) || k.rebootLeft(node) > 0 {
		return false, nil
	}
	if ownership.CloudOf(node) == "" {
		return true, nil
	}
	instance, err := index.Peek[v1alpha1.FakeInstance](ctx, k.Cache, client.ObjectKey{Name: node.Name})
	return instance != nil && ownership.ProviderID(instance) == node.Spec.ProviderID && instance.Running(), err
}

// runningNode is servedNode for a Node whose machine is switched on.
func (k *Kubelet) runningNode(ctx context.Context, name string) (*corev1.Node, error) {
	node, err := k.servedNode(ctx, name)
	if node == nil {
		return nil, err
	}
	if on, err := k.poweredOn(ctx, node); !on {
		return nil, err
	}
	return node, nil
}

// An instance has its Node's name, and only its power bears on the kubelet.
var (
	nodeOfInstance = &handler.EnqueueRequestForObject{}
	powerChanged   = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		old, next := e.ObjectOld.(*v1alpha1.FakeInstance), e.ObjectNew.(*v1alpha1.FakeInstance)
		return old.UID != next.UID || old.Running() != next.Running()
	}}
)
