package cloud

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	cloudprovider "k8s.io/cloud-provider"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

type instancesV2 struct{ *Provider }

// InstanceExists answers false only for the cloud's own Nodes, since false has the Node deleted.
func (p instancesV2) InstanceExists(ctx context.Context, node *corev1.Node) (bool, error) {
	return serve(ctx, p.Provider, v1alpha1.PartInstancesV2, Call{Method: "InstanceExists", Object: node.Name}, func(*v1alpha1.FakeCloud) (bool, error) {
		return p.exists(ctx, machineOf(node))
	})
}

func (p instancesV2) InstanceShutdown(ctx context.Context, node *corev1.Node) (bool, error) {
	return describe(ctx, p.Provider, v1alpha1.PartInstancesV2, "InstanceShutdown", machineOf(node), isStopped)
}

func (p instancesV2) InstanceMetadata(ctx context.Context, node *corev1.Node) (*cloudprovider.InstanceMetadata, error) {
	return describe(ctx, p.Provider, v1alpha1.PartInstancesV2, "InstanceMetadata", machineOf(node),
		func(cloud *v1alpha1.FakeCloud, instance *v1alpha1.FakeInstance) *cloudprovider.InstanceMetadata {
			return &cloudprovider.InstanceMetadata{
				ProviderID:       instance.Status.ProviderID,
				InstanceType:     instance.Status.InstanceType,
				NodeAddresses:    addressesOf(cloud, instance),
				Zone:             instance.Status.Zone,
				Region:           cloud.Spec.Region,
				AdditionalLabels: maps.Clone(instance.Status.Labels),
			}
		})
}

// machine is how a call names an instance. The provider ID, if there is one, decides.
type machine struct{ name, providerID string }

func machineOf(node *corev1.Node) machine    { return machine{node.Name, node.Spec.ProviderID} }
func byName(name types.NodeName) machine     { return machine{name: string(name)} }
func byProviderID(providerID string) machine { return machine{providerID: providerID} }

// describe makes a call that reads something off one instance.
func describe[T any](ctx context.Context, p *Provider, part v1alpha1.CloudPart, method v1alpha1.CloudMethod, m machine,
	read func(*v1alpha1.FakeCloud, *v1alpha1.FakeInstance) T,
) (T, error) {
	return serve(ctx, p, part, Call{Method: method, Object: cmp.Or(m.name, m.providerID)}, func(cloud *v1alpha1.FakeCloud) (result T, err error) {
		instance, err := p.instance(ctx, m)
		if err != nil {
			return result, err
		}
		return read(cloud, instance), nil
	})
}

func isStopped(_ *v1alpha1.FakeCloud, instance *v1alpha1.FakeInstance) bool {
	return instance.Stopped()
}

func addressesOf(_ *v1alpha1.FakeCloud, instance *v1alpha1.FakeInstance) []corev1.NodeAddress {
	return slices.Clone(instance.Status.Addresses)
}

// exists leaves an unknown name an error: only a provider ID shows that the machine was this cloud's.
func (p *Provider) exists(ctx context.Context, m machine) (bool, error) {
	_, err := p.instance(ctx, m)
	if m.providerID != "" && errors.Is(err, cloudprovider.InstanceNotFound) {
		return false, nil
	}
	return err == nil, err
}

// instance finds a launched machine. Absence is never taken from the cache, which may trail.
func (p *Provider) instance(ctx context.Context, m machine) (*v1alpha1.FakeInstance, error) {
	name := m.name
	if m.providerID != "" {
		var cloud string
		if cloud, name = ownership.ParseProviderID(m.providerID); cloud != p.name {
			return nil, refuse(ErrInvalid, "%q is not the ID of a machine in cloud %s", m.providerID, p.name)
		}
	}
	for _, reader := range []client.Reader{p.client, p.live} {
		instance, err := index.Peek[v1alpha1.FakeInstance](ctx, reader, client.ObjectKey{Name: name})
		if err != nil {
			return nil, err
		}
		if instance != nil && instance.Spec.Cloud == p.name && instance.Status.ProviderID == cmp.Or(m.providerID, ownership.ProviderID(instance)) {
			return instance, nil
		}
	}
	return nil, cloudprovider.InstanceNotFound
}
