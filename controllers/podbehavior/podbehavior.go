// Package podbehavior reconciles PodBehaviors. The kubelet acts on them; this counts their pods.
package podbehavior

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/behavior"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

// +kubebuilder:rbac:groups=backlot.test,resources=podbehaviors/status,verbs=update

// countDelay gathers the comings and goings of pods into one write.
const countDelay = 500 * time.Millisecond

// Reconciler reconciles PodBehaviors.
type Reconciler struct {
	outcome.Reporter
	Boundary ownership.Boundary
}

// SetupWithManager registers the reconciler.
func (r *Reconciler) SetupWithManager(mgr ctrl.Manager) error {
	neighbours := enqueue.Batched(countDelay, func(ctx context.Context, object client.Object) []ctrl.Request {
		return index.Requests(ctx, r.Client, &v1alpha1.PodBehaviorList{}, client.InNamespace(object.GetNamespace()))
	})
	recounted := predicate.Or[client.Object](predicate.LabelChangedPredicate{}, predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return e.ObjectOld.(*corev1.Pod).Spec.NodeName != e.ObjectNew.(*corev1.Pod).Spec.NodeName || e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration()
	}})
	return ctrl.NewControllerManagedBy(mgr).
		For(&v1alpha1.PodBehavior{}).
		Watches(&v1alpha1.PodBehavior{}, neighbours, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&corev1.Pod{}, neighbours, builder.WithPredicates(recounted)).
		WithOptions(enqueue.Workers(1)).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var subject v1alpha1.PodBehavior
	if err := r.Client.Get(ctx, req.NamespacedName, &subject); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	before := subject.DeepCopy()
	return r.Report(ctx, before, &subject, r.sync(ctx, &subject))
}

func (r *Reconciler) sync(ctx context.Context, subject *v1alpha1.PodBehavior) error {
	subject.Status.SelectedPods, subject.Status.GovernedPods = 0, 0
	selector, err := behavior.Selector(subject)
	if err != nil {
		return outcome.Stalled(v1alpha1.ReasonInvalidSelector, "selector: %v", err)
	}
	ranking, err := behavior.InNamespace(ctx, r.Client, subject.Namespace)
	if err != nil {
		return err
	}
	pods, err := index.List[corev1.Pod](ctx, r.Client, &corev1.PodList{}, client.InNamespace(subject.Namespace), client.MatchingLabelsSelector{Selector: selector})
	if err != nil {
		return err
	}
	found := map[string]bool{"": true}
	for _, pod := range pods {
		node, err := index.Peek[corev1.Node](ctx, r.Client, client.ObjectKey{Name: pod.Spec.NodeName})
		if err != nil {
			return err
		}
		if node != nil && !r.Boundary.OwnsNode(node) {
			continue
		}
		subject.Status.SelectedPods++
		if governing := ranking.Governing(pod); governing != nil && governing.UID == subject.UID {
			subject.Status.GovernedPods++
		}
		for container := range lifecycle.Containers(pod) {
			found[container.Name] = true
		}
	}
	// A misspelt name would otherwise do nothing, in silence.
	missing := slices.IndexFunc(subject.Spec.Containers, func(entry v1alpha1.ContainerBehavior) bool { return !found[entry.Name] })
	if missing >= 0 && subject.Status.SelectedPods > 0 {
		return outcome.Stalled(v1alpha1.ReasonContainerNotFound, "no selected pod has a container named %q; the other entries apply",
			subject.Spec.Containers[missing].Name)
	}
	return nil
}
