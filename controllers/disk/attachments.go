package disk

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/cloudcall"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
	"github.com/backlot-testbed/backlot/internal/quota"
)

// attachRetry is how soon an attachment that names something missing is tried again.
const attachRetry = 2 * time.Second

// attachments does what Kubernetes' attach-detach controller asks for.
type attachments struct {
	*Driver
	bell  enqueue.Bell
	calls *cloudcall.Calls
}

func (r *attachments) setup(mgr ctrl.Manager) error {
	ours := predicate.NewPredicateFuncs(func(o client.Object) bool {
		return o.(*storagev1.VolumeAttachment).Spec.Attacher == v1alpha1.DiskDriver
	})
	return ctrl.NewControllerManagedBy(mgr).Named("disk-attachments").
		For(&storagev1.VolumeAttachment{}, builder.WithPredicates(ours)).
		WatchesRawSource(&r.bell).
		WithOptions(enqueue.Workers(16)).
		Complete(r)
}

func (r *attachments) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	ledger, err := r.Usage.Ledger(ctx)
	if err != nil {
		return ctrl.Result{}, err
	}
	var attachment storagev1.VolumeAttachment
	if err := r.Client.Get(ctx, req.NamespacedName, &attachment); err != nil {
		if apierrors.IsNotFound(err) {
			ledger.Release(cloud.HolderOf[storagev1.VolumeAttachment](req.NamespacedName))
			r.calls.Forget(req.NamespacedName)
		}
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	switch {
	case attachment.Spec.Attacher != v1alpha1.DiskDriver:
	case attachment.DeletionTimestamp != nil:
		err = r.detach(ctx, &attachment)
	case attachment.Status.Attached:
		ledger.Hold(cloud.AttachmentHolding(&attachment))
	default:
		err = r.attach(ctx, ledger, &attachment)
	}
	return r.Warn(&attachment, "Attach", err)
}

// attach puts a refusal in the status, from where Kubernetes brings it to the pod.
func (r *attachments) attach(ctx context.Context, ledger *quota.Ledger, attachment *storagev1.VolumeAttachment) error {
	if err := r.SetFinalizer(ctx, attachment, true); err != nil {
		return err
	}
	volume, disk, home, err := r.diskOf(ctx, volumeOf(attachment))
	if err == nil {
		err = r.calls.Do(home, "AttachVolume", attachment, disk.Zone, func() error { return r.connect(ctx, ledger, attachment, volume, disk) })
	}
	refusal, refused := errors.AsType[*outcome.NotReady](err)
	switch {
	case err == nil:
		attachment.Status = storagev1.VolumeAttachmentStatus{Attached: true}
		return r.Client.Status().Update(ctx, attachment)
	case !refused || refusal.Reason == v1alpha1.ReasonPending:
		return err
	}
	if shown := attachment.Status.AttachError; shown == nil || shown.Message != refusal.Message {
		attachment.Status.AttachError = &storagev1.VolumeError{Time: metav1.NewTime(r.Clock.Now()), Message: refusal.Message}
		if err := r.Client.Status().Update(ctx, attachment); err != nil {
			return err
		}
	}
	return outcome.Waiting(refusal.Reason, "%s", refusal.Message).Recheck(cmp.Or(refusal.RecheckAfter, attachRetry))
}

// connect takes a place on the machine, and the disk itself unless that can be shared.
func (r *attachments) connect(ctx context.Context, ledger *quota.Ledger, attachment *storagev1.VolumeAttachment, volume *corev1.PersistentVolume, disk ownership.Disk) error {
	node := attachment.Spec.NodeName
	instance, err := r.machineOf(ctx, node)
	if err != nil {
		return err
	}
	if instance == nil || instance.Spec.Cloud != disk.Cloud || instance.Status.Zone != disk.Zone {
		return outcome.Stalled(v1alpha1.ReasonZoneNotFound, "the disk is in zone %s of cloud %s, and node %s is not", disk.Zone, disk.Cloud, node)
	}
	limits := func(account quota.Account) *int32 {
		if account == cloud.AttachmentsAccount(node) {
			return &instance.Status.MaxDisks
		} else if slices.Contains(volume.Spec.AccessModes, corev1.ReadOnlyMany) || slices.Contains(volume.Spec.AccessModes, corev1.ReadWriteMany) {
			return nil
		}
		return new(int32(1))
	}
	attached := *attachment
	attached.Status.Attached = true
	switch full := ledger.Take(cloud.AttachmentHolding(&attached), limits, r.bell.Ringer(attachment)); {
	case full == nil:
		return nil
	case full.Account == cloud.AttachmentsAccount(node):
		return outcome.Stalled(v1alpha1.ReasonQuotaExceeded, "machine %s has the %d disks that it can take", node, full.Limit)
	default:
		return outcome.Stalled(v1alpha1.ReasonInUse, "the disk is attached to another machine")
	}
}

// detach succeeds whatever has become of the disk, the machine or the cloud.
func (r *attachments) detach(ctx context.Context, attachment *storagev1.VolumeAttachment) error {
	release := func() error { return r.SetFinalizer(ctx, attachment, false) }
	if _, disk, home, err := r.diskOf(ctx, volumeOf(attachment)); err == nil && attachment.Status.Attached {
		return r.calls.Do(home, "DetachVolume", attachment, disk.Zone, release)
	}
	return release()
}
