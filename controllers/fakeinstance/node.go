package fakeinstance

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

// +kubebuilder:rbac:groups=storage.k8s.io,resources=csinodes,verbs=get;create;delete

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
		if err := r.declareDisks(ctx, instance); err != nil {
			return nil, err
		}
		node, err = r.Kubelet.Register(ctx, kubelet.Machine{
			Meta:           metav1.ObjectMeta{Name: instance.Name, Labels: labels},
			ProviderID:     instance.Status.ProviderID,
			Template:       instance.Spec.NodeTemplate,
			Capacity:       cloud.Capacity(instance.Status.InstanceType, instance.Spec.Capacity),
			CloudAddresses: instance.Status.Addresses,
		})
	}
	// Most Nodes are in service at once, and then this costs no write of its own.
	if err == nil && (lookup.NodeInService(node) || r.Kubelet.Clock.Since(node.CreationTimestamp.Time) > 5*time.Second) {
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

// declareDisks tells the scheduler how many disks the machine takes, before there is a Node to put pods on.
func (r *Reconciler) declareDisks(ctx context.Context, instance *v1alpha1.FakeInstance) error {
	declared := &storagev1.CSINode{
		ObjectMeta: metav1.ObjectMeta{Name: instance.Name, OwnerReferences: []metav1.OwnerReference{ownership.Reference("FakeInstance", instance)}},
		Spec: storagev1.CSINodeSpec{Drivers: []storagev1.CSINodeDriver{{
			Name: v1alpha1.DiskDriver, NodeID: instance.Name, TopologyKeys: []string{v1alpha1.LabelCloud, corev1.LabelTopologyZone},
			Allocatable: &storagev1.VolumeNodeResources{Count: &instance.Status.MaxDisks},
		}}},
	}
	if err := r.Client.Create(ctx, declared); !apierrors.IsAlreadyExists(err) {
		return err
	}
	old, err := index.Peek[storagev1.CSINode](ctx, r.Live, client.ObjectKeyFromObject(instance))
	if err != nil {
		return err
	}
	if old != nil {
		// Only one that is left from an earlier machine of this name is Backlot's to replace.
		if owner := metav1.GetControllerOfNoCopy(old); owner == nil || owner.Kind != "FakeInstance" || owner.UID == instance.UID {
			return nil
		}
		if err := r.Client.Delete(ctx, old, client.Preconditions{UID: &old.UID}); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return r.Client.Create(ctx, declared)
}
