package disk

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// expand grows a claim's disk, and then its file system, which needs the disk to be attached.
func (r *claims) expand(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	wanted := *claim.Spec.Resources.Requests.Storage()
	if wanted.Cmp(*claim.Status.Capacity.Storage()) <= 0 {
		return nil
	}
	volume, disk, home, err := r.diskOf(ctx, claim.Spec.VolumeName)
	if err != nil {
		return err
	}
	size := *volume.Spec.Capacity.Storage()
	if size.Cmp(wanted) < 0 {
		err := r.showProgress(ctx, claim, wanted, corev1.PersistentVolumeClaimControllerResizeInProgress, corev1.PersistentVolumeClaimResizing, "Resizing", "The disk is being expanded")
		if err != nil {
			return err
		}
		volume = volume.DeepCopy()
		volume.Spec.Capacity[corev1.ResourceStorage] = wanted
		return r.calls.Do(home, "ExpandVolume", claim, disk.Zone, func() error { return r.Client.Update(ctx, volume) })
	}
	users, err := r.attachmentsOf(ctx, volume.Name)
	if err != nil {
		return err
	}
	if ptr.Deref(volume.Spec.VolumeMode, "") != corev1.PersistentVolumeBlock && !slices.ContainsFunc(users, func(a *storagev1.VolumeAttachment) bool { return a.Status.Attached }) {
		return r.showProgress(ctx, claim, size, corev1.PersistentVolumeClaimNodeResizePending, corev1.PersistentVolumeClaimFileSystemResizePending,
			"FileSystemResizeRequired", "The file system is expanded when a pod uses the claim")
	}
	claim = withoutProgress(claim, size)
	claim.Status.Capacity = corev1.ResourceList{corev1.ResourceStorage: size}
	if err := r.Client.Status().Update(ctx, claim); err != nil {
		return err
	}
	r.Events.Eventf(claim, nil, corev1.EventTypeNormal, "FileSystemResizeSuccessful", "Expand", "The volume has %s", size.String())
	return nil
}

func (r *claims) showProgress(ctx context.Context, claim *corev1.PersistentVolumeClaim, size resource.Quantity,
	stage corev1.ClaimResourceStatus, condition corev1.PersistentVolumeClaimConditionType, reason, message string,
) error {
	if claim.Status.AllocatedResourceStatuses[corev1.ResourceStorage] == stage && claim.Status.AllocatedResources.Storage().Equal(size) {
		return nil
	}
	claim = withoutProgress(claim, size)
	claim.Status.AllocatedResourceStatuses = map[corev1.ResourceName]corev1.ClaimResourceStatus{corev1.ResourceStorage: stage}
	claim.Status.Conditions = append(claim.Status.Conditions, corev1.PersistentVolumeClaimCondition{
		Type: condition, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(r.Clock.Now()), Message: message,
	})
	if err := r.Client.Status().Update(ctx, claim); err != nil {
		return err
	}
	r.Events.Eventf(claim, nil, corev1.EventTypeNormal, reason, "Expand", "%s", message)
	return nil
}

// withoutProgress returns a copy of a claim that is given size, and shows no expansion under way.
func withoutProgress(claim *corev1.PersistentVolumeClaim, size resource.Quantity) *corev1.PersistentVolumeClaim {
	claim = claim.DeepCopy()
	status := &claim.Status
	status.AllocatedResources, status.AllocatedResourceStatuses = corev1.ResourceList{corev1.ResourceStorage: size}, nil
	status.Conditions = slices.DeleteFunc(status.Conditions, func(c corev1.PersistentVolumeClaimCondition) bool {
		return c.Type == corev1.PersistentVolumeClaimResizing || c.Type == corev1.PersistentVolumeClaimFileSystemResizePending
	})
	return claim
}
