// Package cloud implements Kubernetes' cloud provider interface on Backlot's objects,
// and runs Kubernetes' own cloud controllers against it.
package cloud

import (
	"context"
	"slices"

	cloudprovider "k8s.io/cloud-provider"
	"k8s.io/utils/keymutex"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

// Provider is the API of one FakeCloud. Its state is in the API server.
type Provider struct {
	name string
	// client may read from a cache, and live does not.
	client client.Client
	live   client.Reader
	// hosts is set for Kubernetes' controllers, whose client has the cache and its indexes.
	hosts    *Hosts
	observer Observer
	// caller is its name in the journal.
	caller       string
	surroundings Surroundings
	// destinations keeps two calls from routing one range to two machines.
	destinations keymutex.KeyMutex
}

var (
	_ cloudprovider.Interface = (*Provider)(nil)
	_ cloudprovider.PVLabeler = (*Provider)(nil)
)

// NewProvider returns the API of a cloud for a caller outside the operator. live must not
// read from a cache, so that each call sees what earlier ones did.
func NewProvider(name string, live client.Client, surroundings Surroundings, observer Observer) *Provider {
	return &Provider{name: name, client: live, live: live, caller: "test", surroundings: surroundings, observer: observer, destinations: keymutex.NewHashed(256)}
}

// Initialize has nothing to do: the provider has its clients from the start.
func (p *Provider) Initialize(cloudprovider.ControllerClientBuilder, <-chan struct{}) {}

// ProviderName returns the scheme of the cloud's provider IDs.
func (p *Provider) ProviderName() string { return "backlot" }

// HasClusterID is always true: a cloud exists within one cluster.
func (p *Provider) HasClusterID() bool { return true }

// InstancesV2 returns the cloud's machines.
func (p *Provider) InstancesV2() (cloudprovider.InstancesV2, bool) {
	return offer[cloudprovider.InstancesV2](p, v1alpha1.PartInstancesV2, instancesV2{p})
}

// Instances returns the cloud's machines, through the older interface.
func (p *Provider) Instances() (cloudprovider.Instances, bool) {
	return offer[cloudprovider.Instances](p, v1alpha1.PartInstances, instances{p})
}

// Zones returns where the machines run.
func (p *Provider) Zones() (cloudprovider.Zones, bool) {
	return offer[cloudprovider.Zones](p, v1alpha1.PartZones, zones{p})
}

// Clusters returns the clusters that the cloud knows of.
func (p *Provider) Clusters() (cloudprovider.Clusters, bool) {
	return offer[cloudprovider.Clusters](p, v1alpha1.PartClusters, clusters{p})
}

// LoadBalancer returns the cloud's balancers.
func (p *Provider) LoadBalancer() (cloudprovider.LoadBalancer, bool) {
	return offer[cloudprovider.LoadBalancer](p, v1alpha1.PartLoadBalancer, balancers{p})
}

// Routes returns the cloud's routes.
func (p *Provider) Routes() (cloudprovider.Routes, bool) {
	return offer[cloudprovider.Routes](p, v1alpha1.PartRoutes, routes{p})
}

// offer returns a part unless it is known to be off. If the cloud cannot be read, the part's calls say so.
func offer[T any](p *Provider, part v1alpha1.CloudPart, implementation T) (T, bool) {
	if cloud, err := p.cloud(context.Background()); err == nil && !Offers(cloud, part) {
		var none T
		return none, false
	}
	return implementation, true
}

// Offers reports whether a part of a cloud is switched on.
func Offers(cloud *v1alpha1.FakeCloud, part v1alpha1.CloudPart) bool {
	return !slices.Contains(cloud.Spec.Disabled, part)
}

func (p *Provider) cloud(ctx context.Context) (*v1alpha1.FakeCloud, error) {
	cloud, err := index.Peek[v1alpha1.FakeCloud](ctx, p.client, client.ObjectKey{Name: p.name})
	if cloud == nil && err == nil {
		err = refuse(ErrNotFound, "there is no FakeCloud named %q", p.name)
	}
	return cloud, err
}
