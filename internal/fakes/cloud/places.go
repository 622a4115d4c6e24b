package cloud

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	cloudprovider "k8s.io/cloud-provider"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
	"github.com/backlot-testbed/backlot/internal/ipam"
)

// ClusterName is what Kubernetes' cloud controllers call the cluster.
const ClusterName = "backlot"

type zones struct{ *Provider }

// GetZone answers for the caller's own machine, which is taken to run in the first zone.
func (p zones) GetZone(ctx context.Context) (cloudprovider.Zone, error) {
	return serve(ctx, p.Provider, v1alpha1.PartZones, Call{Method: "GetZone"}, func(cloud *v1alpha1.FakeCloud) (cloudprovider.Zone, error) {
		return cloudprovider.Zone{FailureDomain: CatalogOf(cloud).Zones[0], Region: cloud.Spec.Region}, nil
	})
}

func (p zones) GetZoneByProviderID(ctx context.Context, providerID string) (cloudprovider.Zone, error) {
	return describe(ctx, p.Provider, v1alpha1.PartZones, "GetZoneByProviderID", byProviderID(providerID), zoneOf)
}

func (p zones) GetZoneByNodeName(ctx context.Context, name types.NodeName) (cloudprovider.Zone, error) {
	return describe(ctx, p.Provider, v1alpha1.PartZones, "GetZoneByNodeName", byName(name), zoneOf)
}

func zoneOf(cloud *v1alpha1.FakeCloud, instance *v1alpha1.FakeInstance) cloudprovider.Zone {
	return cloudprovider.Zone{FailureDomain: instance.Status.Zone, Region: cloud.Spec.Region}
}

// GetLabelsForVolume returns the zone and region of one of the cloud's disks, and nothing for another kind of volume.
func (p *Provider) GetLabelsForVolume(ctx context.Context, volume *corev1.PersistentVolume) (map[string]string, error) {
	call := Call{Method: "GetLabelsForVolume", Object: volume.Name}
	return serve(ctx, p, v1alpha1.PartVolumeLabels, call, func(cloud *v1alpha1.FakeCloud) (map[string]string, error) {
		if source := volume.Spec.CSI; source == nil || source.Driver != v1alpha1.DiskDriver {
			return nil, nil
		}
		disk, _ := ownership.DiskOf(volume)
		if disk.Cloud != p.name || !slices.Contains(CatalogOf(cloud).Zones, disk.Zone) {
			return nil, cloudprovider.DiskNotFound
		}
		return map[string]string{corev1.LabelTopologyZone: disk.Zone, corev1.LabelTopologyRegion: cloud.Spec.Region}, nil
	})
}

type clusters struct{ *Provider }

func (p clusters) ListClusters(ctx context.Context) ([]string, error) {
	return serve(ctx, p.Provider, v1alpha1.PartClusters, Call{Method: "ListClusters"}, func(cloud *v1alpha1.FakeCloud) (names []string, _ error) {
		for _, cluster := range clustersOf(cloud) {
			names = append(names, cluster.Name)
		}
		return names, nil
	})
}

func (p clusters) Master(ctx context.Context, name string) (string, error) {
	return serve(ctx, p.Provider, v1alpha1.PartClusters, Call{Method: "Master", Object: name}, func(cloud *v1alpha1.FakeCloud) (string, error) {
		for _, cluster := range clustersOf(cloud) {
			if cluster.Name == name {
				return cluster.Master, nil
			}
		}
		return "", refuse(ErrNotFound, "cloud %s has no cluster named %q", p.name, name)
	})
}

func clustersOf(cloud *v1alpha1.FakeCloud) []v1alpha1.ListedCluster {
	if len(cloud.Spec.Clusters) > 0 {
		return cloud.Spec.Clusters
	}
	return []v1alpha1.ListedCluster{{Name: ClusterName, Master: ipam.APIServer.String()}}
}
