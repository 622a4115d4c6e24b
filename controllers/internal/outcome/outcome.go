// Package outcome ends every reconcile the same way: it turns the steps' result
// into the Ready condition, an event, one status write and a decision to retry.
package outcome

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// maxMessage leaves room within the 1,024 bytes that an event's note may have.
const maxMessage = 900

// NotReady is the error of a step that cannot finish yet. It is not retried: a watch brings the object back.
type NotReady struct {
	Reason, Message string
	// Stalled says that someone has to change something, which deserves a Warning event.
	Stalled bool
	// RecheckAfter is for causes that no watch reports.
	RecheckAfter time.Duration
}

func (e *NotReady) Error() string { return e.Message }

// Waiting says that work is under way.
func Waiting(reason, format string, args ...any) *NotReady {
	return &NotReady{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Stalled says that nothing will happen until something else changes.
func Stalled(reason, format string, args ...any) *NotReady {
	return &NotReady{Reason: reason, Message: fmt.Sprintf(format, args...), Stalled: true}
}

// Recheck has the object looked at again after delay.
func (e *NotReady) Recheck(delay time.Duration) *NotReady {
	e.RecheckAfter = delay
	return e
}

// Object is one of Backlot's kinds.
type Object interface {
	client.Object
	Progress() *v1alpha1.Progress
}

// Reporter writes outcomes.
type Reporter struct {
	Client client.Client
	Events events.EventRecorder
}

// Report stores object's status if it differs from before's. With a nil err the object is Ready.
func (r Reporter) Report(ctx context.Context, before, object Object, err error) (ctrl.Result, error) {
	ready := metav1.Condition{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: v1alpha1.ReasonReady}
	var result ctrl.Result
	var notReady *NotReady
	switch {
	case err == nil:
	case errors.As(err, &notReady):
		result.RequeueAfter, err = notReady.RecheckAfter, nil
	case apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err):
		// The refusal may be a webhook's or a quota's, and pass. Show it, and keep trying.
		notReady = Stalled(v1alpha1.ReasonRequestRefused, "%v", err)
	case apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err):
		return ctrl.Result{RequeueAfter: 20 * time.Millisecond}, nil
	default:
		return ctrl.Result{}, err
	}
	if notReady != nil {
		ready.Status, ready.Reason, ready.Message = metav1.ConditionFalse, notReady.Reason, fmt.Sprintf("%.*s", maxMessage, notReady.Message)
	}
	ready.ObservedGeneration = object.GetGeneration()
	progress := object.Progress()
	progress.ObservedGeneration = object.GetGeneration()
	changed := meta.SetStatusCondition(&progress.Conditions, ready)

	before.SetResourceVersion(object.GetResourceVersion())
	if equality.Semantic.DeepEqual(before, object) {
		return result, err
	}
	switch writeErr := r.Client.Status().Update(ctx, object); {
	case apierrors.IsConflict(writeErr) || apierrors.IsNotFound(writeErr):
		// A newer event is on its way.
	case writeErr != nil:
		return ctrl.Result{}, errors.Join(err, writeErr)
	case changed && notReady != nil && notReady.Stalled:
		r.Events.Eventf(object, nil, corev1.EventTypeWarning, ready.Reason, "Reconcile", "%s", ready.Message)
	}
	return result, err
}

// Warn ends the reconcile of an object that has no Ready condition: a cause that needs a change becomes an event.
func (r Reporter) Warn(object client.Object, action string, err error) (ctrl.Result, error) {
	notReady, ok := errors.AsType[*NotReady](err)
	switch {
	case ok && notReady.Stalled:
		r.Events.Eventf(object, nil, corev1.EventTypeWarning, notReady.Reason, action, "%.*s", maxMessage, notReady.Message)
		fallthrough
	case ok:
		return ctrl.Result{RequeueAfter: notReady.RecheckAfter}, nil
	case apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err):
		return ctrl.Result{RequeueAfter: 20 * time.Millisecond}, nil
	case apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err):
		r.Events.Eventf(object, nil, corev1.EventTypeWarning, v1alpha1.ReasonRequestRefused, action, "%.*s", maxMessage, err.Error())
	}
	return ctrl.Result{}, client.IgnoreNotFound(err)
}

// SetFinalizer adds or removes Backlot's finalizer. A patch leaves the spec as its author spelt it.
func (r Reporter) SetFinalizer(ctx context.Context, object client.Object, present bool) error {
	patch := client.MergeFromWithOptions(object.DeepCopyObject().(client.Object), client.MergeFromWithOptimisticLock{})
	change := controllerutil.RemoveFinalizer
	if present {
		change = controllerutil.AddFinalizer
	}
	if !change(object, v1alpha1.Finalizer) {
		return nil
	}
	return client.IgnoreNotFound(r.Client.Patch(ctx, object, patch))
}
