package cloud

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
	"github.com/backlot-testbed/backlot/internal/quota"
)

// What a cloud counts.
const (
	countInstances   = "instances"
	countAddresses   = "addresses"
	countDisks       = "disks"
	countOnDemand    = "on-demand machines"
	countSpot        = "spot machines"
	countPlaces      = "machines in a group"
	countAttachments = "disks on a machine"
	countUsers       = "machines with a disk"
)

// Usage gives access to the count of what every cloud holds. The objects in the API
// server are the record; the ledger is rebuilt from them at each start.
type Usage struct {
	Cache client.Reader

	mu     sync.Mutex
	ledger *quota.Ledger
}

// Ledger returns the ledger. The first call loads it, so that nothing is given out before all that is held is known.
func (u *Usage) Ledger(ctx context.Context) (*quota.Ledger, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.ledger != nil {
		return u.ledger, nil
	}
	ledger := &quota.Ledger{}
	if err := errors.Join(
		load(ctx, u.Cache, ledger, &v1alpha1.FakeInstanceList{}, InstanceHolding),
		load(ctx, u.Cache, ledger, &v1alpha1.FakeBalancerList{}, func(b *v1alpha1.FakeBalancer) quota.Holding { return BalancerHolding(b, len(b.Status.Addresses)) }),
		load(ctx, u.Cache, ledger, &corev1.PersistentVolumeList{}, DiskHolding),
		load(ctx, u.Cache, ledger, &storagev1.VolumeAttachmentList{}, AttachmentHolding),
	); err != nil {
		return nil, err
	}
	u.ledger = ledger
	return ledger, nil
}

func load[T any, P index.Object[T]](ctx context.Context, cache client.Reader, ledger *quota.Ledger, list client.ObjectList, holding func(P) quota.Holding) error {
	objects, err := index.List[T, P](ctx, cache, list)
	for _, object := range objects {
		ledger.Hold(holding(object))
	}
	return err
}

// HolderOf names the object of type T that has this key.
func HolderOf[T any](key client.ObjectKey) quota.Holder {
	return quota.Holder{Kind: reflect.TypeFor[T]().Name(), NamespacedName: key}
}

func holding[T any, P index.Object[T]](object P, accounts ...quota.Account) quota.Holding {
	return quota.Holding{Holder: HolderOf[T](client.ObjectKeyFromObject(object)), UID: object.GetUID(), Accounts: accounts}
}

// InstanceHolding returns what a machine takes, which is nothing until it has a zone.
func InstanceHolding(instance *v1alpha1.FakeInstance) quota.Holding {
	cloud, status := instance.Spec.Cloud, instance.Status
	if status.Zone == "" {
		return holding(instance)
	}
	accounts := []quota.Account{{Cloud: cloud, Resource: countInstances}}
	if instance.Spec.ExternalAddress {
		accounts = append(accounts, quota.Account{Cloud: cloud, Resource: countAddresses})
	}
	for _, zone := range []string{status.Zone, ""} {
		for _, instanceType := range []string{status.InstanceType, ""} {
			accounts = append(accounts, StockAccount(cloud, v1alpha1.Stock{Zone: zone, InstanceType: instanceType, Spot: instance.Spec.Spot}))
		}
	}
	if status.Place != nil {
		accounts = append(accounts, PlaceAccount(cloud, status.Zone, *status.Place))
	}
	return holding(instance, accounts...)
}

// StockAccount counts the machines that match an entry of a cloud's capacity.
func StockAccount(cloud string, stock v1alpha1.Stock) quota.Account {
	account := quota.Account{Cloud: cloud, Resource: countOnDemand, Zone: stock.Zone, Name: stock.InstanceType}
	if stock.Spot {
		account.Resource = countSpot
	}
	return account
}

// PlaceAccount counts the machines in one of the narrowest groups of a zone's topology.
func PlaceAccount(cloud, zone string, place int32) quota.Account {
	return quota.Account{Cloud: cloud, Resource: countPlaces, Zone: zone, Number: place}
}

// BalancerHolding returns what a balancer with so many addresses takes.
func BalancerHolding(balancer *v1alpha1.FakeBalancer, addresses int) quota.Holding {
	return holding(balancer, slices.Repeat([]quota.Account{{Cloud: balancer.Spec.Cloud, Resource: countAddresses}}, addresses)...)
}

// DiskHolding returns what a volume takes. It is known by its name alone, since it is counted before it is made.
func DiskHolding(volume *corev1.PersistentVolume) quota.Holding {
	held := quota.Holding{Holder: HolderOf[corev1.PersistentVolume](client.ObjectKeyFromObject(volume))}
	if disk, ok := ownership.DiskOf(volume); ok {
		held.Accounts = []quota.Account{{Cloud: disk.Cloud, Resource: countDisks}}
	}
	return held
}

// AttachmentHolding returns what an attachment takes once it is attached: a place on its machine, and a use of its disk.
func AttachmentHolding(attachment *storagev1.VolumeAttachment) quota.Holding {
	if attachment.Spec.Attacher != v1alpha1.DiskDriver || !attachment.Status.Attached {
		return holding(attachment)
	}
	return holding(attachment, AttachmentsAccount(attachment.Spec.NodeName),
		quota.Account{Resource: countUsers, Name: ptr.Deref(attachment.Spec.Source.PersistentVolumeName, "")})
}

// AttachmentsAccount counts the disks on a machine.
func AttachmentsAccount(node string) quota.Account {
	return quota.Account{Resource: countAttachments, Name: node}
}
