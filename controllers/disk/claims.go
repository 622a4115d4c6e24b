package disk

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	volumehelpers "k8s.io/component-helpers/storage/volume"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/cloudcall"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

// claims provisions and expands the disks of claims.
type claims struct {
	*Driver
	bell  enqueue.Bell
	calls *cloudcall.Calls
}

func (r *claims) setup(mgr ctrl.Manager) error {
	waiting := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []ctrl.Request {
		return index.Requests(ctx, r.Client, &corev1.PersistentVolumeClaimList{}, index.Waiting())
	})
	claimOf := func(ctx context.Context, name string) []ctrl.Request {
		volume, _ := index.Peek[corev1.PersistentVolume](ctx, r.Client, client.ObjectKey{Name: name})
		if volume == nil || volume.Spec.ClaimRef == nil {
			return nil
		}
		return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: volume.Spec.ClaimRef.Namespace, Name: volume.Spec.ClaimRef.Name}}}
	}
	return ctrl.NewControllerManagedBy(mgr).Named("disk-claims").
		For(&corev1.PersistentVolumeClaim{}).
		Watches(&storagev1.StorageClass{}, waiting).
		Watches(&v1alpha1.FakeCloud{}, waiting, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&corev1.PersistentVolume{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, volume client.Object) []ctrl.Request {
			return claimOf(ctx, volume.GetName())
		})).
		Watches(&storagev1.VolumeAttachment{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, attachment client.Object) []ctrl.Request {
			return claimOf(ctx, volumeOf(attachment))
		})).
		WatchesRawSource(&r.bell).
		WithOptions(enqueue.Workers(16)).
		Complete(r)
}

func (r *claims) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	claim, err := index.Peek[corev1.PersistentVolumeClaim](ctx, r.Client, req.NamespacedName)
	switch {
	case claim == nil:
		r.calls.Forget(req.NamespacedName)
		return ctrl.Result{}, err
	case claim.Status.Phase == corev1.ClaimBound:
		return r.Warn(claim, "Expand", r.expand(ctx, claim))
	case claim.Spec.VolumeName == "" && claim.DeletionTimestamp == nil && claim.Annotations[volumehelpers.AnnStorageProvisioner] == v1alpha1.DiskDriver:
		err = r.provision(ctx, claim)
		// This is the reason that people look for, whatever the cause.
		if refusal, ok := errors.AsType[*outcome.NotReady](err); ok && refusal.Reason != v1alpha1.ReasonCloudAmbiguous {
			refusal.Reason = "ProvisioningFailed"
		}
	}
	return r.Warn(claim, "Provision", err)
}
