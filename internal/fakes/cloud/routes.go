package cloud

import (
	"context"
	"net/netip"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	cloudprovider "k8s.io/cloud-provider"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

// +kubebuilder:rbac:groups=backlot.test,resources=fakeinstances/status,verbs=update

// routes are kept in the status of the instance that they lead to, and go with it.
type routes struct{ *Provider }

func (p routes) ListRoutes(ctx context.Context, cluster string) ([]*cloudprovider.Route, error) {
	call := Call{Method: "ListRoutes", Object: cluster}
	return serve(ctx, p.Provider, v1alpha1.PartRoutes, call, func(cloud *v1alpha1.FakeCloud) (table []*cloudprovider.Route, _ error) {
		instances, err := index.List[v1alpha1.FakeInstance](ctx, p.client, &v1alpha1.FakeInstanceList{}, index.InCloud(p.name))
		for _, instance := range instances {
			for _, route := range instance.Status.Routes {
				if route.Cluster == cluster {
					table = append(table, &cloudprovider.Route{
						// Unlike the name hint, this differs between a Node's families.
						Name:            cluster + "-" + string(route.Destination),
						TargetNode:      types.NodeName(instance.Name),
						DestinationCIDR: string(route.Destination),
						Blackhole:       route.Blackhole || isStopped(cloud, instance),
					})
				}
			}
		}
		return table, err
	})
}

func (p routes) CreateRoute(ctx context.Context, cluster, _ string, route *cloudprovider.Route) error {
	return p.change(ctx, "CreateRoute", cluster, route, func(wanted v1alpha1.Route, holder *v1alpha1.FakeInstance) error {
		if holder != nil && holder.Name != string(route.TargetNode) {
			return refuse(ErrConflict, "%s is routed to %s already", wanted.Destination, holder.Name)
		}
		target, err := p.instance(ctx, byName(route.TargetNode))
		if err != nil {
			return err
		}
		if target.Stopped() {
			return refuse(ErrNotReady, "machine %s is stopped", target.Name)
		}
		return p.store(ctx, target, wanted, &wanted)
	})
}

// DeleteRoute succeeds if there is no such route. It leaves one that has since been led to another machine.
func (p routes) DeleteRoute(ctx context.Context, cluster string, route *cloudprovider.Route) error {
	return p.change(ctx, "DeleteRoute", cluster, route, func(unwanted v1alpha1.Route, holder *v1alpha1.FakeInstance) error {
		if holder == nil || route.TargetNode != "" && holder.Name != string(route.TargetNode) {
			return nil
		}
		return client.IgnoreNotFound(p.store(ctx, holder, unwanted, nil))
	})
}

// change makes a call that edits a route. holder is the instance that its destination leads to now, if any.
func (p routes) change(ctx context.Context, method v1alpha1.CloudMethod, cluster string, route *cloudprovider.Route,
	edit func(_ v1alpha1.Route, holder *v1alpha1.FakeInstance) error,
) error {
	return perform(ctx, p.Provider, v1alpha1.PartRoutes, Call{Method: method, Object: route.DestinationCIDR, Route: route}, func() error {
		destination, err := netip.ParsePrefix(route.DestinationCIDR)
		if err != nil {
			return refuse(ErrInvalid, "the route's destination: %v", err)
		}
		entry := v1alpha1.Route{Cluster: cluster, Destination: v1alpha1.CIDR(destination.String()), Blackhole: route.Blackhole}
		p.destinations.LockKey(destination.String())
		defer func() { _ = p.destinations.UnlockKey(destination.String()) }()
		return untilStored(func() error {
			holder, err := p.holder(ctx, entry)
			if err != nil {
				return err
			}
			return edit(entry, holder)
		})
	})
}

func (p routes) holder(ctx context.Context, route v1alpha1.Route) (*v1alpha1.FakeInstance, error) {
	candidates := index.InCloud(p.name)
	if p.hosts != nil {
		candidates = index.RoutedTo(string(route.Destination))
	}
	instances, err := index.List[v1alpha1.FakeInstance](ctx, p.client, &v1alpha1.FakeInstanceList{}, candidates)
	for _, instance := range instances {
		if instance.Spec.Cloud == p.name && slices.ContainsFunc(instance.Status.Routes, sameAs(route)) {
			return instance, nil
		}
	}
	return nil, err
}

// store takes a route off an instance, and puts next, if any, in its place.
func (p routes) store(ctx context.Context, instance *v1alpha1.FakeInstance, old v1alpha1.Route, next *v1alpha1.Route) error {
	if next != nil && slices.Contains(instance.Status.Routes, *next) {
		return nil
	}
	instance = instance.DeepCopy()
	instance.Status.Routes = slices.DeleteFunc(instance.Status.Routes, sameAs(old))
	if next != nil {
		instance.Status.Routes = append(instance.Status.Routes, *next)
	}
	return p.client.Status().Update(ctx, instance)
}

func sameAs(route v1alpha1.Route) func(v1alpha1.Route) bool {
	return func(other v1alpha1.Route) bool {
		return other.Cluster == route.Cluster && other.Destination == route.Destination
	}
}
