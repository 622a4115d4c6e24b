// Package fault reconciles Faults: it chooses their victims, arms those that last, and fires those that happen once.
package fault

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	faults "github.com/backlot-testbed/backlot/internal/fakes/fault"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
	"github.com/backlot-testbed/backlot/internal/speed"
)

// +kubebuilder:rbac:groups=backlot.test,resources=faults,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=backlot.test,resources=faults/status,verbs=update;patch

// targetRecheck is how often a fault looks for targets that have come or gone.
const targetRecheck = 500 * time.Millisecond

// Reconciler reconciles Faults.
type Reconciler struct {
	outcome.Reporter
	// Live reads past the cache, so that a fault sees what was made just before it.
	Live      client.Reader
	Discovery discovery.DiscoveryInterface
	// Evictions is a client of the core group.
	Evictions rest.Interface
	Boundary  ownership.Boundary
	Board     *faults.Board
	Speed     speed.Factor
	// SetAPIFaults returns once these are the API server's faults. It is nil for a server that has no filter.
	SetAPIFaults func(context.Context, []*v1alpha1.Fault) error

	// states holds a *state by name, and only that fault's reconcile touches it.
	states sync.Map
}

// SetupWithManager registers the reconciler.
func (r *Reconciler) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&v1alpha1.Fault{}).WithOptions(enqueue.Workers(8)).Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var fault v1alpha1.Fault
	if err := r.Client.Get(ctx, req.NamespacedName, &fault); apierrors.IsNotFound(err) {
		return ctrl.Result{}, r.disarm(ctx, req.Name)
	} else if err != nil {
		return ctrl.Result{}, err
	}
	if fault.DeletionTimestamp != nil {
		// The finalizer makes the end of `kubectl delete` the end of the fault.
		if err := r.disarm(ctx, req.Name); err != nil {
			return ctrl.Result{}, err
		}
		return r.Warn(&fault, "End", r.SetFinalizer(ctx, &fault, false))
	}
	if err := r.SetFinalizer(ctx, &fault, true); err != nil {
		return r.Warn(&fault, "Begin", err)
	}
	before := fault.DeepCopy()
	next, err := r.sync(ctx, &fault)
	result, err := r.Report(ctx, before, &fault, err)
	if !next.IsZero() && err == nil {
		wait := max(time.Until(next), time.Millisecond)
		result.RequeueAfter = min(cmp.Or(result.RequeueAfter, wait), wait)
	}
	return result, err
}

// sync returns when to look at the fault again, or zero.
func (r *Reconciler) sync(ctx context.Context, fault *v1alpha1.Fault) (time.Time, error) {
	spec, status, now := &fault.Spec, &fault.Status, time.Now()
	status.Action, status.Phase = describe(spec), cmp.Or(status.Phase, v1alpha1.FaultPending)
	if spec.API != nil && r.SetAPIFaults == nil && !spec.Ended {
		return time.Time{}, outcome.Stalled(v1alpha1.ReasonUnsupported, "this API server is not Backlot's own; put `backlot proxy` in front of it")
	}
	if err := faults.CheckSpeed(spec, r.Speed); err != nil && !spec.Ended && status.Phase != v1alpha1.FaultEnded {
		return time.Time{}, cmp.Or[error](r.disarm(ctx, fault.Name), outcome.Stalled(v1alpha1.ReasonTooFast, "%v", err))
	}
	faults.Anchor(fault, r.Speed, now)
	// A fault that chooses its victims begins when it has them, however long it has waited.
	if faults.Fixed(spec) && status.Phase == v1alpha1.FaultPending && !now.Before(status.BeginsAt.Time) && !spec.Ended {
		if status.Round == nil {
			return time.Time{}, r.choose(ctx, fault, 0)
		}
		status.BeginsAt = new(metav1.NewMicroTime(now.Truncate(time.Microsecond)))
	}
	// Victims that are on record get their due, even if their period is over.
	if faults.Once(spec) && status.Round != nil && !status.Round.Fired && !spec.Ended {
		status.Phase = v1alpha1.FaultActive
		if err := r.fire(ctx, fault); err != nil {
			return time.Time{}, err
		}
	} else if moment := faults.At(fault, now); moment.Phase == v1alpha1.FaultActive && faults.Fixed(spec) && (status.Round == nil || status.Round.Number != moment.Round) {
		return moment.Until, cmp.Or(r.disarm(ctx, fault.Name), r.choose(ctx, fault, moment.Round))
	}

	moment := faults.At(fault, now)
	status.Phase = moment.Phase
	var err error
	if moment.Phase == v1alpha1.FaultEnded || faults.Once(spec) {
		err = r.disarm(ctx, fault.Name)
	} else {
		err = r.arm(ctx, fault, moment)
	}
	// One that is used up stays armed, since a call that it holds up may still be waiting.
	if choice := faults.ChoiceOf(spec); choice != nil && choice.Times != nil && status.Hits >= *choice.Times {
		status.Phase = v1alpha1.FaultEnded
	}
	switch {
	case status.Phase == v1alpha1.FaultActive:
		recheck := now.Add(targetRecheck + 10*time.Since(now))
		return slices.MinFunc([]time.Time{cmp.Or(moment.Until, recheck), recheck}, time.Time.Compare), err
	case err == nil && status.Phase == v1alpha1.FaultPending:
		err = outcome.Waiting(v1alpha1.ReasonPending, "it begins at %s", status.BeginsAt.UTC().Format(time.RFC3339))
	case err == nil && status.Hits == 0 && (status.Targets == 0 || faults.Once(spec)):
		err = outcome.Stalled(v1alpha1.ReasonNoTargets, "it has ended, and hit nothing")
	}
	return moment.Until, err
}

func describe(spec *v1alpha1.FaultSpec) string {
	switch {
	case spec.Node != nil:
		return "node/" + string(spec.Node.Action)
	case spec.Pod != nil:
		return "pod/" + string(spec.Pod.Action)
	case spec.API != nil:
		return "api/" + string(spec.API.Action)
	case spec.Kubelet != nil && spec.Kubelet.Error == "":
		return "kubelet/Delay"
	case spec.Kubelet != nil:
		return "kubelet/Error"
	case spec.Estimator != nil && spec.Estimator.Error == "":
		return "estimator/Delay"
	case spec.Estimator != nil:
		return "estimator/Error"
	case spec.Cloud.NoCapacity:
		return "cloud/NoCapacity"
	case spec.Cloud.RetryAfter != nil:
		return "cloud/Throttle"
	case spec.Cloud.Error == "":
		return "cloud/Delay"
	default:
		return "cloud/Error"
	}
}
