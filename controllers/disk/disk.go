// Package disk is the CSI driver of every FakeCloud, with its sidecars: it provisions,
// attaches, expands and deletes disks. A disk's only record is its PersistentVolume.
package disk

import (
	"cmp"
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/clock"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/controllers/internal/cloudcall"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

// +kubebuilder:rbac:groups="",resources=persistentvolumes,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups="",resources=persistentvolumeclaims,verbs=get;list;watch;update
// +kubebuilder:rbac:groups="",resources=persistentvolumeclaims/status,verbs=update
// +kubebuilder:rbac:groups=storage.k8s.io,resources=volumeattachments,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=storage.k8s.io,resources=volumeattachments/status,verbs=update

// Driver holds what the reconcilers of claims, volumes and attachments share.
type Driver struct {
	outcome.Reporter
	Usage        *cloud.Usage
	Clock        clock.PassiveClock
	Surroundings cloud.Surroundings
}

// SetupWithManager registers the reconcilers.
func (d *Driver) SetupWithManager(mgr ctrl.Manager) error {
	calls := func() *cloudcall.Calls { return &cloudcall.Calls{Surroundings: d.Surroundings, Caller: "disk-driver"} }
	return errors.Join(
		(&claims{Driver: d, calls: calls()}).setup(mgr), (&volumes{Driver: d, calls: calls()}).setup(mgr), (&attachments{Driver: d, calls: calls()}).setup(mgr))
}

// diskOf returns the named volume, its disk and its cloud, or an error that says which is missing.
func (d *Driver) diskOf(ctx context.Context, name string) (*corev1.PersistentVolume, ownership.Disk, lookup.Cloud, error) {
	volume, err := index.Peek[corev1.PersistentVolume](ctx, d.Client, client.ObjectKey{Name: name})
	if volume == nil {
		return nil, ownership.Disk{}, lookup.Cloud{}, cmp.Or[error](err, outcome.Waiting("VolumeNotFound", "there is no PersistentVolume named %q", name))
	}
	disk, ok := ownership.DiskOf(volume)
	if !ok {
		return nil, disk, lookup.Cloud{}, outcome.Waiting("DiskNotFound", "the handle of volume %s is not CLOUD/ZONE/NAME", name)
	}
	home, err := lookup.FindCloud(ctx, d.Client, disk.Cloud)
	return volume, disk, home, err
}

func (d *Driver) attachmentsOf(ctx context.Context, volume string) ([]*storagev1.VolumeAttachment, error) {
	return index.List[storagev1.VolumeAttachment](ctx, d.Client, &storagev1.VolumeAttachmentList{}, index.OfVolume(volume))
}

func volumeOf(attachment client.Object) string {
	return ptr.Deref(attachment.(*storagev1.VolumeAttachment).Spec.Source.PersistentVolumeName, "")
}
