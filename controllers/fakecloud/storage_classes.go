package fakecloud

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	volumehelpers "k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

func className(home lookup.Cloud) string { return "backlot-" + home.Name }

// keepStorageClasses gives each cloud its class. Only on a control plane of Backlot's own does one become the default.
func (r *classKeeper) keepStorageClasses(ctx context.Context, clouds []lookup.Cloud) error {
	list, err := index.List[storagev1.StorageClass](ctx, r.Client, &storagev1.StorageClassList{})
	if err != nil {
		return err
	}
	classes := map[string]*storagev1.StorageClass{}
	for _, class := range list {
		classes[class.Name] = class
	}
	chosen := ""
	if r.Clouds.Boundary.Dedicated {
		chosen = chooseDefault(clouds, classes)
	}
	for _, home := range clouds {
		if classes[className(home)] == nil {
			class := newStorageClass(home)
			mark(class, class.Name == chosen)
			if err := r.Client.Create(ctx, class); err != nil {
				return err
			}
		}
	}
	for _, class := range list {
		if offered(class) && isChosen(class) != (class.Name == chosen) {
			class = class.DeepCopy()
			mark(class, class.Name == chosen)
			if err := r.Client.Update(ctx, class); err != nil {
				return err
			}
		}
	}
	return r.adoptClaims(ctx, chosen)
}

func newStorageClass(home lookup.Cloud) *storagev1.StorageClass {
	return &storagev1.StorageClass{
		ObjectMeta:           metav1.ObjectMeta{Name: className(home), OwnerReferences: []metav1.OwnerReference{ownership.Reference("FakeCloud", home)}},
		Provisioner:          v1alpha1.DiskDriver,
		Parameters:           map[string]string{v1alpha1.ParameterCloud: home.Name},
		VolumeBindingMode:    new(storagev1.VolumeBindingWaitForFirstConsumer),
		AllowVolumeExpansion: new(true),
		AllowedTopologies: []corev1.TopologySelectorTerm{{
			MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: v1alpha1.LabelCloud, Values: []string{home.Name}}},
		}},
	}
}

// chooseDefault returns the class of the cloud named default, or else of the oldest. It
// chooses none if a user has marked a default, and none that a user has marked as not the default.
func chooseDefault(clouds []lookup.Cloud, classes map[string]*storagev1.StorageClass) (chosen string) {
	for _, class := range classes {
		if (class.Annotations[annotationDefault] == "true" || class.Annotations[annotationBetaDefault] == "true") && (!offered(class) || !isChosen(class)) {
			return ""
		}
	}
	for _, home := range clouds {
		class := classes[className(home)]
		if class != nil && (!offered(class) || class.Annotations[annotationDefault] == "false") {
			continue
		}
		if chosen == "" || home.Name == v1alpha1.DefaultName {
			chosen = className(home)
		}
	}
	return chosen
}

func isChosen(class *storagev1.StorageClass) bool {
	return metav1.HasAnnotation(class.ObjectMeta, v1alpha1.AnnotationChosenDefault)
}

func mark(class *storagev1.StorageClass, chosen bool) {
	for _, key := range []string{annotationDefault, v1alpha1.AnnotationChosenDefault} {
		if chosen {
			metav1.SetMetaDataAnnotation(&class.ObjectMeta, key, "true")
		} else if class.Annotations[key] != "false" {
			delete(class.Annotations, key)
		}
	}
}

func classless(claim *corev1.PersistentVolumeClaim) bool {
	return !volumehelpers.PersistentVolumeClaimHasClass(claim) && claim.Spec.VolumeName == "" && claim.Status.Phase == corev1.ClaimPending
}

// adoptClaims gives the default class to the claims that came before it, as those in the same file as
// their cloud do. Kubernetes would do so at its next resync, up to 15 seconds later.
func (r *classKeeper) adoptClaims(ctx context.Context, class string) error {
	claims, err := index.List[corev1.PersistentVolumeClaim](ctx, r.Client, &corev1.PersistentVolumeClaimList{}, index.Waiting())
	for _, claim := range claims {
		if class != "" && classless(claim) {
			claim = claim.DeepCopy()
			claim.Spec.StorageClassName = &class
			err = cmp.Or(err, client.IgnoreNotFound(r.Client.Update(ctx, claim)))
		}
	}
	return err
}
