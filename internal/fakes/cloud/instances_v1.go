package cloud

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

type instances struct{ *Provider }

func (p instances) NodeAddresses(ctx context.Context, name types.NodeName) ([]corev1.NodeAddress, error) {
	return describe(ctx, p.Provider, v1alpha1.PartInstances, "NodeAddresses", byName(name), addressesOf)
}

func (p instances) NodeAddressesByProviderID(ctx context.Context, providerID string) ([]corev1.NodeAddress, error) {
	return describe(ctx, p.Provider, v1alpha1.PartInstances, "NodeAddressesByProviderID", byProviderID(providerID), addressesOf)
}

// InstanceID returns the provider ID without its scheme, which the caller puts back.
func (p instances) InstanceID(ctx context.Context, name types.NodeName) (string, error) {
	return describe(ctx, p.Provider, v1alpha1.PartInstances, "InstanceID", byName(name), func(_ *v1alpha1.FakeCloud, instance *v1alpha1.FakeInstance) string {
		return strings.TrimPrefix(instance.Status.ProviderID, v1alpha1.ProviderIDPrefix)
	})
}

func (p instances) InstanceType(ctx context.Context, name types.NodeName) (string, error) {
	return describe(ctx, p.Provider, v1alpha1.PartInstances, "InstanceType", byName(name), typeOf)
}

func (p instances) InstanceTypeByProviderID(ctx context.Context, providerID string) (string, error) {
	return describe(ctx, p.Provider, v1alpha1.PartInstances, "InstanceTypeByProviderID", byProviderID(providerID), typeOf)
}

func typeOf(_ *v1alpha1.FakeCloud, instance *v1alpha1.FakeInstance) string {
	return instance.Status.InstanceType
}

func (p instances) CurrentNodeName(ctx context.Context, hostname string) (types.NodeName, error) {
	return describe(ctx, p.Provider, v1alpha1.PartInstances, "CurrentNodeName", machine{name: hostname},
		func(_ *v1alpha1.FakeCloud, instance *v1alpha1.FakeInstance) types.NodeName {
			return types.NodeName(instance.Name)
		})
}

func (p instances) InstanceExistsByProviderID(ctx context.Context, providerID string) (bool, error) {
	call := Call{Method: "InstanceExistsByProviderID", Object: providerID}
	return serve(ctx, p.Provider, v1alpha1.PartInstances, call, func(*v1alpha1.FakeCloud) (bool, error) {
		return p.exists(ctx, byProviderID(providerID))
	})
}

func (p instances) InstanceShutdownByProviderID(ctx context.Context, providerID string) (bool, error) {
	return describe(ctx, p.Provider, v1alpha1.PartInstances, "InstanceShutdownByProviderID", byProviderID(providerID), isStopped)
}

// AddSSHKeyToAllInstances keeps the key in the cloud's status, where it holds for later machines too.
func (p instances) AddSSHKeyToAllInstances(ctx context.Context, user string, keyData []byte) error {
	key := v1alpha1.SSHKey{User: user, Key: string(keyData)}
	return perform(ctx, p.Provider, v1alpha1.PartInstances, Call{Method: "AddSSHKeyToAllInstances", Object: user}, func() error {
		return untilStored(func() error {
			var cloud v1alpha1.FakeCloud
			if err := p.live.Get(ctx, client.ObjectKey{Name: p.name}, &cloud); err != nil || slices.Contains(cloud.Status.SSHKeys, key) {
				return err
			}
			cloud.Status.SSHKeys = append(cloud.Status.SSHKeys, key)
			return p.client.Status().Update(ctx, &cloud)
		})
	})
}
