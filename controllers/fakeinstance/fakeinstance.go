// Package fakeinstance reconciles FakeInstances: it launches each in its cloud and
// has the kubelet register its Node.
package fakeinstance

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

// +kubebuilder:rbac:groups=backlot.test,resources=fakeinstances,verbs=get;list;watch
// +kubebuilder:rbac:groups=backlot.test,resources=fakeinstances/status,verbs=update

// Reconciler reconciles FakeInstances.
type Reconciler struct {
	outcome.Reporter
	// Live reads past the cache.
	Live    client.Reader
	Kubelet *kubelet.Kubelet
}

// SetupWithManager registers the reconciler.
func (r *Reconciler) SetupWithManager(mgr ctrl.Manager) error {
	instancesOfCloud := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, cloud client.Object) []ctrl.Request {
		return index.Requests(ctx, r.Client, &v1alpha1.FakeInstanceList{}, index.InCloud(cloud.GetName()))
	})
	return ctrl.NewControllerManagedBy(mgr).
		For(&v1alpha1.FakeInstance{}).
		Watches(&corev1.Node{}, &handler.EnqueueRequestForObject{}).
		Watches(&v1alpha1.FakeCloud{}, instancesOfCloud, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WithOptions(enqueue.Workers(16)).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler. A deleted instance needs nothing: its
// Node stops being ready, and the cloud's lifecycle controller removes it.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var instance v1alpha1.FakeInstance
	if err := r.Client.Get(ctx, req.NamespacedName, &instance); err != nil || instance.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	before := instance.DeepCopy()
	return r.Report(ctx, before, &instance, r.sync(ctx, &instance))
}

func (r *Reconciler) sync(ctx context.Context, instance *v1alpha1.FakeInstance) error {
	cloud, err := lookup.FindCloud(ctx, r.Client, instance.Spec.Cloud)
	if err != nil {
		return err
	}
	if instance.Status.ProviderID == "" {
		// The launch is stored before the Node exists, since the cloud is then asked about it.
		if err := r.launch(ctx, cloud, instance); err != nil {
			return err
		}
		return outcome.Waiting(v1alpha1.ReasonInitializing, "the machine is starting")
	}
	if instance.Spec.PowerState == v1alpha1.PowerStopped {
		instance.Status.Registered = false
		return outcome.Waiting(v1alpha1.ReasonStopped, "the machine is stopped")
	}
	node, err := r.ensureNode(ctx, cloud, instance)
	if err != nil {
		return err
	}
	if err := r.Kubelet.Redeclare(ctx, node, instance.Spec.NodeTemplate); err != nil {
		return err
	}
	if !lookup.NodeInService(node) {
		return outcome.Waiting(v1alpha1.ReasonInitializing, "the node is not ready, or has start-up taints")
	}
	return nil
}

func (r *Reconciler) launch(ctx context.Context, cloud lookup.Cloud, instance *v1alpha1.FakeInstance) error {
	zone := cmp.Or(instance.Spec.Zone, cloud.Zones[0])
	instanceType, err := cloud.FindInstanceType(instance.Spec.InstanceType)
	if err := cmp.Or(cloud.Open(), cloud.CheckZones(zone), err); err != nil {
		return err
	}
	if err := lookup.CheckMachine(instance.Spec.NodeTemplate, cloud.Capacity(instanceType, instance.Spec.Capacity)); err != nil {
		return err
	}
	// The name is the key of the address too, so a Node that has it must go first.
	if _, err := r.ownNode(ctx, r.Client, instance); err != nil {
		return err
	}
	books, err := r.Kubelet.Network.Books(ctx)
	if err != nil {
		return err
	}
	status := &instance.Status
	if status.Addresses, err = books.AddressMachine(instance.Name); err != nil {
		return err
	}
	status.ProviderID, status.Zone, status.InstanceType = ownership.ProviderID(instance), zone, instanceType
	return nil
}

func (r *Reconciler) ensureNode(ctx context.Context, cloud lookup.Cloud, instance *v1alpha1.FakeInstance) (*corev1.Node, error) {
	node, err := r.ownNode(ctx, r.Client, instance)
	if node == nil && err == nil && instance.Status.Registered {
		if node, err = r.ownNode(ctx, r.Live, instance); node == nil && err == nil {
			err = outcome.Stalled(v1alpha1.ReasonNodeDeleted, "the node was deleted; stop and start the machine to register it again")
		}
	}
	if node == nil && err == nil {
		labels := map[string]string{v1alpha1.LabelCloud: cloud.Name}
		if pool, ok := instance.Labels[v1alpha1.LabelPool]; ok {
			labels[v1alpha1.LabelPool] = pool
		}
		node, err = r.Kubelet.Register(ctx, kubelet.Machine{
			Meta:           metav1.ObjectMeta{Name: instance.Name, Labels: labels},
			ProviderID:     instance.Status.ProviderID,
			Template:       instance.Spec.NodeTemplate,
			Capacity:       cloud.Capacity(instance.Status.InstanceType, instance.Spec.Capacity),
			CloudAddresses: instance.Status.Addresses,
		})
	}
	if err == nil {
		instance.Status.Registered = true
	}
	return node, err
}

// ownNode returns the instance's Node, nil if the name is free, or an error if another Node has it.
func (r *Reconciler) ownNode(ctx context.Context, reader client.Reader, instance *v1alpha1.FakeInstance) (*corev1.Node, error) {
	node, err := index.Peek[corev1.Node](ctx, reader, client.ObjectKey{Name: instance.Name})
	if node != nil && node.Spec.ProviderID != ownership.ProviderID(instance) {
		return nil, outcome.Stalled(v1alpha1.ReasonNodeNameTaken, "another machine's node is named %s", instance.Name)
	}
	return node, err
}
