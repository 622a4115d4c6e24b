// Package cloud implements Kubernetes' cloud provider interface on FakeInstances
// and FakeBalancers, and runs Kubernetes' own cloud controllers against it.
package cloud

import (
	cloudprovider "k8s.io/cloud-provider"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Provider is the API of one FakeCloud. Its state is in the API server.
type Provider struct {
	name string
	// client reads from the cache, and live does not.
	client client.Client
	live   client.Reader
	hosts  *Hosts
}

var _ cloudprovider.Interface = (*Provider)(nil)

// Initialize has nothing to do: the provider has its clients from the start.
func (p *Provider) Initialize(cloudprovider.ControllerClientBuilder, <-chan struct{}) {}

// ProviderName returns the scheme of the cloud's provider IDs.
func (p *Provider) ProviderName() string { return "backlot" }

// HasClusterID is always true: a cloud exists within one cluster.
func (p *Provider) HasClusterID() bool { return true }

// InstancesV2 returns the cloud's machines.
func (p *Provider) InstancesV2() (cloudprovider.InstancesV2, bool) { return instances{p}, true }

// LoadBalancer returns the cloud's balancers.
func (p *Provider) LoadBalancer() (cloudprovider.LoadBalancer, bool) { return balancers{p}, true }

// Instances is unsupported: InstancesV2 takes its place.
func (p *Provider) Instances() (cloudprovider.Instances, bool) { return nil, false }

// Zones is unsupported: InstancesV2 takes its place.
func (p *Provider) Zones() (cloudprovider.Zones, bool) { return nil, false }

// Clusters is unsupported.
func (p *Provider) Clusters() (cloudprovider.Clusters, bool) { return nil, false }

// Routes is unsupported.
func (p *Provider) Routes() (cloudprovider.Routes, bool) { return nil, false }
