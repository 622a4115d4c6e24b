// Package scenario reconciles Scenarios: it keeps a run going for each that is not Finished, and cleans up after one that is deleted.
package scenario

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	runs "github.com/backlot-testbed/backlot/internal/scenario"
)

// +kubebuilder:rbac:groups=backlot.test,resources=scenarios,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=backlot.test,resources=scenarios/status,verbs=patch

// retryDelay is the pause before a run that could not store its status is resumed.
const retryDelay = time.Second

// Reconciler reconciles Scenarios.
type Reconciler struct {
	outcome.Reporter
	Cluster *runs.Cluster

	// active holds an *activity by name, and only that Scenario's reconcile touches it.
	active sync.Map
}

// activity is a run, which outlives the reconcile that began it: an invariant cannot be watched a piece at a time.
type activity struct {
	*runs.Run
	uid  types.UID
	stop context.CancelFunc
	done chan struct{}
}

// SetupWithManager registers the reconciler.
func (r *Reconciler) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&v1alpha1.Scenario{}).WithOptions(enqueue.Workers(8)).Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	cached, err := index.Peek[v1alpha1.Scenario](ctx, r.Client, req.NamespacedName)
	if err != nil {
		return ctrl.Result{}, err
	}
	if stored, ok := r.active.Load(req.Name); ok {
		running := stored.(*activity)
		if cached != nil && cached.UID == running.uid && cached.DeletionTimestamp == nil && !running.isOver() {
			running.Notice(cached.Annotations)
			return ctrl.Result{RequeueAfter: retryDelay}, nil
		}
		running.stop()
		<-running.done
		r.active.Delete(req.Name)
	}
	if cached == nil || cached.DeletionTimestamp == nil && isFinished(cached) {
		return ctrl.Result{}, nil
	}
	// A status from the cache could have a finished step run again, or lack a place to clean up.
	scenario := &v1alpha1.Scenario{}
	if err := r.Cluster.Client.Get(ctx, req.NamespacedName, scenario); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if scenario.DeletionTimestamp != nil {
		return r.Warn(scenario, "CleanUp", r.release(ctx, scenario))
	}
	if err := r.SetFinalizer(ctx, scenario, true); err != nil || isFinished(scenario) {
		return r.Warn(scenario, "Begin", err)
	}
	r.start(ctx, scenario)
	return ctrl.Result{RequeueAfter: retryDelay}, nil
}

func isFinished(scenario *v1alpha1.Scenario) bool {
	return meta.IsStatusConditionTrue(scenario.Status.Conditions, v1alpha1.ConditionFinished)
}

// start takes the context of a reconcile, which lasts as long as the controller.
func (r *Reconciler) start(ctx context.Context, scenario *v1alpha1.Scenario) {
	ctx, stop := context.WithCancel(ctx)
	running := &activity{Run: runs.NewRun(ctx, r.Cluster, scenario), uid: scenario.UID, stop: stop, done: make(chan struct{})}
	r.active.Store(scenario.Name, running)
	go func() {
		defer close(running.done)
		if err := running.Complete(); err != nil && ctx.Err() == nil {
			ctrl.LoggerFrom(ctx).Error(err, "The run has stopped, and will be resumed")
		} else if ready := scenario.Status.ReadyAt(scenario.Generation); err == nil && ready != nil && ready.Status != metav1.ConditionTrue {
			r.Events.Eventf(scenario, nil, corev1.EventTypeWarning, ready.Reason, "Run", "%.900s", ready.Message)
		}
	}()
}

func (a *activity) isOver() bool {
	select {
	case <-a.done:
		return true
	default:
		return false
	}
}

// release does not let objects that will not go hold the Scenario up: they have been told to.
func (r *Reconciler) release(ctx context.Context, scenario *v1alpha1.Scenario) error {
	if !controllerutil.ContainsFinalizer(scenario, v1alpha1.Finalizer) {
		return nil
	}
	if scenario.Status.Phase != "" {
		if _, err := r.Cluster.Sweep(ctx, scenario, scenario.Spec.Cleanup != v1alpha1.CleanupNever); err != nil {
			return err
		}
	}
	return r.SetFinalizer(ctx, scenario, false)
}
