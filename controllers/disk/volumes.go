package disk

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	volumehelpers "k8s.io/component-helpers/storage/volume"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/cloudcall"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

// volumes counts each disk against its cloud's quota, and deletes those that are released.
type volumes struct {
	*Driver
	calls *cloudcall.Calls
}

func (r *volumes) setup(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).Named("disk-volumes").
		For(&corev1.PersistentVolume{}).
		Watches(&storagev1.VolumeAttachment{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, attachment client.Object) []ctrl.Request {
			return enqueue.Named(volumeOf(attachment))
		})).
		WithOptions(enqueue.Workers(8)).
		Complete(r)
}

func (r *volumes) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	ledger, ledgerErr := r.Usage.Ledger(ctx)
	volume, err := index.Peek[corev1.PersistentVolume](ctx, r.Client, req.NamespacedName)
	if err := errors.Join(ledgerErr, err); err != nil {
		return ctrl.Result{}, err
	}
	if volume == nil {
		ledger.Release(cloud.HolderOf[corev1.PersistentVolume](req.NamespacedName))
		r.calls.Forget(req.NamespacedName)
		return ctrl.Result{}, nil
	}
	ledger.Hold(cloud.DiskHolding(volume))
	if volume.Status.Phase != corev1.VolumeReleased || volume.Spec.PersistentVolumeReclaimPolicy != corev1.PersistentVolumeReclaimDelete ||
		volume.Annotations[volumehelpers.AnnDynamicallyProvisioned] != v1alpha1.DiskDriver || volume.DeletionTimestamp != nil {
		return ctrl.Result{}, nil
	}
	return r.Warn(volume, "Delete", r.delete(ctx, volume))
}

// delete waits until the disk is detached.
func (r *volumes) delete(ctx context.Context, volume *corev1.PersistentVolume) error {
	_, disk, home, err := r.diskOf(ctx, volume.Name)
	if err != nil {
		return err
	}
	if users, err := r.attachmentsOf(ctx, volume.Name); err != nil || len(users) > 0 {
		return err
	}
	return r.calls.Do(home, "DeleteVolume", volume, disk.Zone, func() error {
		// The version keeps a disk whose policy has just become Retain.
		return r.Client.Delete(ctx, volume, client.Preconditions{UID: &volume.UID, ResourceVersion: &volume.ResourceVersion})
	})
}
