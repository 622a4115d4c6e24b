// Package lookup resolves the names in a spec, with messages that say what there is to choose from.
package lookup

import (
	"context"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

// Cloud is a FakeCloud, read-only, with what it offers.
type Cloud struct {
	*v1alpha1.FakeCloud
	cloud.Catalog
}

// FindCloud returns the named cloud.
func FindCloud(ctx context.Context, cache client.Reader, name string) (Cloud, error) {
	found, err := index.Peek[v1alpha1.FakeCloud](ctx, cache, client.ObjectKey{Name: name})
	if err != nil {
		return Cloud{}, err
	}
	if found == nil {
		return Cloud{}, outcome.Stalled(v1alpha1.ReasonCloudNotFound, "there is no FakeCloud named %q", name)
	}
	return Cloud{found, cloud.CatalogOf(found)}, nil
}

// Open returns an error if the cloud takes nothing new.
func (c Cloud) Open() error {
	if c.DeletionTimestamp != nil {
		return outcome.Stalled(v1alpha1.ReasonCloudNotReady, "cloud %s is being deleted", c.Name)
	}
	return nil
}

// FindInstanceType returns the name of the type that a spec asks for.
func (c Cloud) FindInstanceType(name string) (string, error) {
	if found, ok := c.InstanceType(name); ok {
		return found.Name, nil
	}
	names := make([]string, len(c.InstanceTypes))
	for i, offered := range c.InstanceTypes {
		names[i] = offered.Name
	}
	return "", outcome.Stalled(v1alpha1.ReasonInstanceTypeNotFound,
		"cloud %s has no instance type %q; it has %s", c.Name, name, strings.Join(names, ", "))
}

// CheckZones returns an error for the first zone that the cloud lacks.
func (c Cloud) CheckZones(zones ...string) error {
	for _, zone := range zones {
		if !slices.Contains(c.Zones, zone) {
			return outcome.Stalled(v1alpha1.ReasonZoneNotFound,
				"cloud %s has no zone %q; it has %s", c.Name, zone, strings.Join(c.Zones, ", "))
		}
	}
	return nil
}
