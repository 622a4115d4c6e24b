package fakecloud

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

// +kubebuilder:rbac:groups=storage.k8s.io,resources=storageclasses;csidrivers,verbs=get;list;watch;create;update
// +kubebuilder:rbac:groups=networking.k8s.io,resources=ingressclasses,verbs=create;update
// +kubebuilder:rbac:groups="",resources=persistentvolumeclaims,verbs=update

const (
	annotationDefault     = "storageclass.kubernetes.io/is-default-class"
	annotationBetaDefault = "storageclass.beta.kubernetes.io/is-default-class"
)

// classKeeper keeps the objects through which users ask the clouds for disks and Ingress
// addresses. The clouds own them, so that they go when the clouds do.
type classKeeper struct{ *Reconciler }

func (r *classKeeper) setup(mgr ctrl.Manager) error {
	everything := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []ctrl.Request { return enqueue.Named("classes") })
	return ctrl.NewControllerManagedBy(mgr).Named("cloud-classes").
		Watches(&v1alpha1.FakeCloud{}, everything, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&storagev1.StorageClass{}, everything).
		Watches(&storagev1.CSIDriver{}, everything).
		Watches(&networkingv1.IngressClass{}, everything).
		Watches(&corev1.PersistentVolumeClaim{}, everything, builder.WithPredicates(predicate.NewPredicateFuncs(func(claim client.Object) bool {
			return classless(claim.(*corev1.PersistentVolumeClaim))
		}))).
		WithOptions(enqueue.Workers(1)).
		Complete(r)
}

func (r *classKeeper) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	clouds, err := lookup.Clouds(ctx, r.Client)
	clouds = slices.DeleteFunc(clouds, func(c lookup.Cloud) bool { return c.Open() != nil })
	if len(clouds) == 0 {
		return ctrl.Result{}, err
	}
	driver := &storagev1.CSIDriver{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.DiskDriver}, Spec: storagev1.CSIDriverSpec{AttachRequired: new(true)}}
	ingress := &networkingv1.IngressClass{
		ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.IngressClass}, Spec: networkingv1.IngressClassSpec{Controller: v1alpha1.IngressController},
	}
	return r.Warn(clouds[0].FakeCloud, "OfferClasses", cmp.Or(r.keepStorageClasses(ctx, clouds), share(ctx, r.Client, driver, clouds), share(ctx, r.Client, ingress, clouds)))
}

// share keeps an object that belongs to all the clouds. One of that name that a user has made is left alone.
func share[T any, P index.Object[T]](ctx context.Context, api client.Client, wanted P, clouds []lookup.Cloud) error {
	var owners []metav1.OwnerReference
	for _, home := range clouds {
		owner := ownership.Reference("FakeCloud", home)
		owner.Controller = nil
		owners = append(owners, owner)
	}
	stored, err := index.Peek[T, P](ctx, api, client.ObjectKeyFromObject(wanted))
	if err != nil {
		return err
	} else if stored == nil {
		wanted.SetOwnerReferences(owners)
		return api.Create(ctx, wanted)
	}
	if !offered(stored) || slices.Equal(stored.GetOwnerReferences(), owners) {
		return nil
	}
	stored = stored.DeepCopyObject().(P)
	stored.SetOwnerReferences(owners)
	return api.Update(ctx, stored)
}

// offered reports whether a cloud made an object.
func offered(object client.Object) bool {
	return slices.ContainsFunc(object.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return owner.Kind == "FakeCloud" })
}
