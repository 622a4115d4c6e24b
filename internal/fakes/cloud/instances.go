package cloud

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	cloudprovider "k8s.io/cloud-provider"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

type instances struct{ *Provider }

// InstanceExists answers false only for the cloud's own Nodes, since false has the Node deleted.
func (p instances) InstanceExists(ctx context.Context, node *corev1.Node) (bool, error) {
	_, err := p.instance(ctx, node)
	if errors.Is(err, cloudprovider.InstanceNotFound) {
		return false, nil
	}
	return err == nil, err
}

func (p instances) InstanceShutdown(ctx context.Context, node *corev1.Node) (bool, error) {
	instance, err := p.instance(ctx, node)
	return err == nil && instance.Spec.PowerState == v1alpha1.PowerStopped, err
}

func (p instances) InstanceMetadata(ctx context.Context, node *corev1.Node) (*cloudprovider.InstanceMetadata, error) {
	instance, err := p.instance(ctx, node)
	if err != nil {
		return nil, err
	}
	var cloud v1alpha1.FakeCloud
	if err := p.client.Get(ctx, client.ObjectKey{Name: p.name}, &cloud, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	return &cloudprovider.InstanceMetadata{
		ProviderID:    instance.Status.ProviderID,
		InstanceType:  instance.Status.InstanceType,
		NodeAddresses: slices.Clone(instance.Status.Addresses),
		Zone:          instance.Status.Zone,
		Region:        cloud.Spec.Region,
	}, nil
}

// instance finds a Node's machine. Absence is never taken from the cache, which may trail.
func (p instances) instance(ctx context.Context, node *corev1.Node) (*v1alpha1.FakeInstance, error) {
	if ownership.CloudOf(node) != p.name {
		return nil, fmt.Errorf("node %s is not in cloud %s", node.Name, p.name)
	}
	for _, reader := range []client.Reader{p.client, p.live} {
		instance, err := index.Peek[v1alpha1.FakeInstance](ctx, reader, client.ObjectKey{Name: node.Name})
		if err != nil || instance != nil && instance.Status.ProviderID == node.Spec.ProviderID {
			return instance, err
		}
	}
	return nil, cloudprovider.InstanceNotFound
}
