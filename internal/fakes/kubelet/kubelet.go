// Package kubelet stands in for the kubelets of all fake Nodes. It serves whichever
// Nodes are Backlot's at the moment, and keeps nothing that it cannot read back
// from the API server.
package kubelet

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/network"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

// +kubebuilder:rbac:groups="",resources=nodes,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=nodes/status;pods/status,verbs=update;patch
// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch;delete
// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,verbs=get;create;update

// Kubelet is the kubelet of every fake Node.
type Kubelet struct {
	// Client makes all of the kubelet's writes.
	Client   kubernetes.Interface
	Cache    client.Reader
	Events   events.EventRecorder
	Clock    clock.PassiveClock
	Network  *network.Network
	Boundary ownership.Boundary
	// Version is the version that Nodes report.
	Version string
}

// SetupWithManager starts the kubelet's three loops. Each has its own queue and
// workers, so that a burst of pods cannot make a lease late.
func (k *Kubelet) SetupWithManager(mgr ctrl.Manager) error {
	return errors.Join(
		(&nodeReconciler{Kubelet: k}).setup(mgr),
		(&leaseReconciler{Kubelet: k}).setup(mgr),
		(&podReconciler{Kubelet: k}).setup(mgr),
	)
}

// servedNode returns the cache's own copy of a fake Node, or nil if there is none by that name.
func (k *Kubelet) servedNode(ctx context.Context, name string) (*corev1.Node, error) {
	node, err := index.Peek[corev1.Node](ctx, k.Cache, client.ObjectKey{Name: name})
	if node == nil || !k.Boundary.OwnsNode(node) {
		return nil, err
	}
	return node, nil
}

// poweredOn reports whether a Node's machine is there and switched on.
func (k *Kubelet) poweredOn(ctx context.Context, node *corev1.Node) (bool, error) {
	if ownership.CloudOf(node) == "" {
		return true, nil
	}
	instance, err := index.Peek[v1alpha1.FakeInstance](ctx, k.Cache, client.ObjectKey{Name: node.Name})
	return instance != nil && ownership.ProviderID(instance) == node.Spec.ProviderID &&
		instance.Spec.PowerState != v1alpha1.PowerStopped, err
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

// An instance has its Node's name, and only its spec bears on the kubelet.
var (
	nodeOfInstance = &handler.EnqueueRequestForObject{}
	powerChanged   = predicate.GenerationChangedPredicate{}
)
