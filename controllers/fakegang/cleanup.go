package fakegang

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
)

// The reasons with which YuniKorn fails a gang's pods. Backlot fails them with the same.
const (
	podReasonTimedOut = "ResourceReservationTimeout"
	podReasonRejected = "ApplicationRejected"
)

// abandon releases all that a failed gang holds, and keeps its members from ever starting.
func (p *pass) abandon(ctx context.Context) error {
	if p.gang.Spec.Driver == v1alpha1.DriverYuniKorn && p.now.Before(p.deadline()) {
		// It is the scheduler that is under test, so it gets its time to do this.
		return nil
	}
	reason := podReasonTimedOut
	if p.verdict().Reason == v1alpha1.ReasonGangRejected {
		reason = podReasonRejected
	}
	return cmp.Or(p.deletePlaceholders(ctx, all), p.eachMember(
		func(_ *group, member *corev1.Pod) bool {
			return waiting(member) && (!gated(member) || !remadeWithoutEnd(member))
		},
		func(_ *group, member *corev1.Pod) error {
			metav1.SetMetaDataAnnotation(&member.ObjectMeta, v1alpha1.AnnotationGangUID, string(p.gang.UID))
			member.Status.Phase, member.Status.Reason = corev1.PodFailed, reason
			member.Status.Message = "Gang " + p.gang.Name + " has failed: " + p.verdict().Message
			return p.update(ctx, member, true)
		}))
}

// remadeWithoutEnd reports whether a pod's controller answers each failure with a new pod, as a Deployment does. A Job gives up.
func remadeWithoutEnd(pod *corev1.Pod) bool {
	return pod.Spec.RestartPolicy == corev1.RestartPolicyAlways && metav1.GetControllerOfNoCopy(pod) != nil
}

// dissolve lets a deleted gang go once its placeholders have. Members that no other gang could take are let through.
func (p *pass) dissolve(ctx context.Context) error {
	if !controllerutil.ContainsFinalizer(p.gang, v1alpha1.Finalizer) {
		return outcome.Waiting(v1alpha1.ReasonDeleting, "the gang has been cleaned up")
	}
	if left := p.gang.Status.Placeholders; left > 0 && !controllerutil.ContainsFinalizer(p.gang, metav1.FinalizerOrphanDependents) {
		return cmp.Or[error](p.deletePlaceholders(ctx, all), outcome.Waiting(v1alpha1.ReasonDeleting, "%d placeholders are left", left))
	}
	if err := p.eachMember(
		func(_ *group, member *corev1.Pod) bool {
			return held(member) && metav1.HasAnnotation(member.ObjectMeta, v1alpha1.AnnotationGangUID)
		},
		func(g *group, member *corev1.Pod) error { return p.releaseIntoSlot(ctx, g, member) },
	); err != nil {
		return err
	}
	return cmp.Or[error](p.SetFinalizer(ctx, p.gang, false), outcome.Waiting(v1alpha1.ReasonDeleting, "the gang has been cleaned up"))
}
