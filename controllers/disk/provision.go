package disk

import (
	"cmp"
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	volumehelpers "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/chance"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

func (r *claims) provision(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	name := "pvc-" + string(claim.UID)
	made, volumeErr := index.Peek[corev1.PersistentVolume](ctx, r.Client, client.ObjectKey{Name: name})
	class, classErr := index.Peek[storagev1.StorageClass](ctx, r.Client, client.ObjectKey{Name: volumehelpers.GetPersistentVolumeClaimClass(claim)})
	if err := errors.Join(volumeErr, classErr); err != nil || made != nil || class == nil || class.Provisioner != v1alpha1.DiskDriver {
		return err
	}
	if err := checkClaim(claim); err != nil {
		return err
	}
	home, zone, err := r.place(ctx, claim, class)
	if err != nil {
		return err
	}
	if err := home.Open(); err != nil {
		return err
	}
	return r.calls.Do(home, "CreateVolume", claim, zone, func() error {
		return r.create(ctx, home, claim, newVolume(ownership.Disk{Cloud: home.Name, Zone: zone, Name: name}, claim, class))
	})
}

func (r *claims) create(ctx context.Context, home lookup.Cloud, claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume) error {
	ledger, err := r.Usage.Ledger(ctx)
	if err != nil {
		return err
	}
	holding := cloud.DiskHolding(volume)
	if err := home.Take(ledger, holding, r.bell.Ringer(claim)); err != nil {
		return err
	}
	if err := r.Client.Create(ctx, volume); err != nil {
		if !apierrors.IsAlreadyExists(err) {
			ledger.Release(holding.Holder)
		}
		return client.IgnoreAlreadyExists(err)
	}
	r.Events.Eventf(claim, nil, corev1.EventTypeNormal, "ProvisioningSucceeded", "Provision", "Successfully provisioned volume %s", volume.Name)
	return nil
}

// checkClaim refuses what a zonal block disk cannot give.
func checkClaim(claim *corev1.PersistentVolumeClaim) error {
	switch spec := claim.Spec; {
	case slices.Contains(spec.AccessModes, corev1.ReadWriteMany):
		return outcome.Stalled(v1alpha1.ReasonUnsupported, "a disk has one writer; it cannot be ReadWriteMany")
	case spec.Selector != nil:
		return outcome.Stalled(v1alpha1.ReasonUnsupported, "a claim with a selector can only bind to a volume that exists")
	case spec.DataSourceRef != nil:
		return outcome.Stalled(v1alpha1.ReasonUnsupported, "a disk cannot be made from a %s", spec.DataSourceRef.Kind)
	}
	return nil
}

// place returns the cloud and the zone of a claim's disk: those of the Node that the scheduler has chosen, if it has.
func (r *claims) place(ctx context.Context, claim *corev1.PersistentVolumeClaim, class *storagev1.StorageClass) (home lookup.Cloud, zone string, err error) {
	named := cmp.Or(class.Parameters[v1alpha1.ParameterCloud], claim.Annotations[v1alpha1.AnnotationCloud])
	if named != "" {
		if home, err = lookup.FindCloud(ctx, r.Client, named); err != nil {
			return home, "", err
		}
	}
	if selected := claim.Annotations[volumehelpers.AnnSelectedNode]; selected != "" {
		instance, err := r.machineOf(ctx, selected)
		if err != nil {
			return home, "", err
		}
		if instance == nil || instance.Spec.Cloud != cmp.Or(named, instance.Spec.Cloud) {
			return home, "", r.reschedule(ctx, claim, "node %s is no machine of %s; to tell the scheduler, give class %s allowedTopologies for the label %s",
				selected, cmp.Or(named, "any cloud"), class.Name, v1alpha1.LabelCloud)
		}
		home, err = lookup.FindCloud(ctx, r.Client, instance.Spec.Cloud)
		return home, instance.Status.Zone, err
	}
	if ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer {
		return home, "", outcome.Waiting("WaitForFirstConsumer", "no Node is chosen")
	}
	if named == "" {
		if home, err = lookup.ChooseCloud(ctx, r.Client, claim); err != nil {
			return home, "", err
		}
	}
	zone, err = r.chooseZone(ctx, home, claim, class)
	return home, zone, err
}

// machineOf returns the instance behind a Node, or nil.
func (d *Driver) machineOf(ctx context.Context, name string) (*v1alpha1.FakeInstance, error) {
	node, nodeErr := index.Peek[corev1.Node](ctx, d.Client, client.ObjectKey{Name: name})
	instance, err := index.Peek[v1alpha1.FakeInstance](ctx, d.Client, client.ObjectKey{Name: name})
	if node == nil || instance == nil || node.Spec.ProviderID != ownership.ProviderID(instance) {
		return nil, errors.Join(nodeErr, err)
	}
	return instance, nil
}

// reschedule has the scheduler choose another Node.
func (r *claims) reschedule(ctx context.Context, claim *corev1.PersistentVolumeClaim, format string, args ...any) error {
	claim = claim.DeepCopy()
	delete(claim.Annotations, volumehelpers.AnnSelectedNode)
	return cmp.Or[error](r.Client.Update(ctx, claim), outcome.Stalled(v1alpha1.ReasonUnsupported, format, args...))
}

// chooseZone picks among the zones that the class allows, and prefers those that have machines.
func (r *claims) chooseZone(ctx context.Context, home lookup.Cloud, claim *corev1.PersistentVolumeClaim, class *storagev1.StorageClass) (string, error) {
	zones := slices.DeleteFunc(slices.Clone(home.Zones), func(zone string) bool {
		return !lookup.ClassAllows(class, map[string]string{
			v1alpha1.LabelCloud: home.Name, corev1.LabelTopologyRegion: home.Spec.Region, corev1.LabelTopologyZone: zone,
		})
	})
	if len(zones) == 0 {
		return "", outcome.Stalled(v1alpha1.ReasonZoneNotFound, "class %s allows none of the zones of cloud %s, %s", class.Name, home.Name, home.Zones)
	}
	ledger, err := r.Usage.Ledger(ctx)
	if err != nil {
		return "", err
	}
	deserted := func(zone string) bool {
		return ledger.Used(cloud.StockAccount(home.Name, v1alpha1.Stock{Zone: zone}))+ledger.Used(cloud.StockAccount(home.Name, v1alpha1.Stock{Zone: zone, Spot: true})) == 0
	}
	if settled := slices.DeleteFunc(slices.Clone(zones), deserted); len(settled) > 0 {
		zones = settled
	}
	return zones[int(chance.Fraction(claim.Namespace, claim.Name)*float64(len(zones)))], nil
}

func newVolume(disk ownership.Disk, claim *corev1.PersistentVolumeClaim, class *storagev1.StorageClass) *corev1.PersistentVolume {
	source := &corev1.CSIPersistentVolumeSource{Driver: v1alpha1.DiskDriver, VolumeHandle: disk.Handle()}
	if ptr.Deref(claim.Spec.VolumeMode, "") != corev1.PersistentVolumeBlock {
		source.FSType = cmp.Or(class.Parameters["csi.storage.k8s.io/fstype"], "ext4")
	}
	return &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: disk.Name, Annotations: map[string]string{volumehelpers.AnnDynamicallyProvisioned: v1alpha1.DiskDriver}},
		Spec: corev1.PersistentVolumeSpec{
			PersistentVolumeSource:        corev1.PersistentVolumeSource{CSI: source},
			Capacity:                      corev1.ResourceList{corev1.ResourceStorage: *claim.Spec.Resources.Requests.Storage()},
			AccessModes:                   slices.Clone(claim.Spec.AccessModes),
			VolumeMode:                    new(ptr.Deref(claim.Spec.VolumeMode, corev1.PersistentVolumeFilesystem)),
			StorageClassName:              class.Name,
			VolumeAttributesClassName:     claim.Spec.DeepCopy().VolumeAttributesClassName,
			MountOptions:                  slices.Clone(class.MountOptions),
			PersistentVolumeReclaimPolicy: ptr.Deref(class.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete),
			ClaimRef:                      &corev1.ObjectReference{APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
			NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
				MatchExpressions: []corev1.NodeSelectorRequirement{
					{Key: v1alpha1.LabelCloud, Operator: corev1.NodeSelectorOpIn, Values: []string{disk.Cloud}},
					{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: []string{disk.Zone}},
				},
			}}}},
		},
	}
}
