package fakegang

import (
	"cmp"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

const (
	// maxFailures ends a pass's creates: what refuses so many will refuse the rest.
	maxFailures = 5
	// shortestLife keeps a placeholder that is of no use from being made again in a tight loop.
	shortestLife = 2 * time.Second
)

func (p *pass) newPlaceholder(g *group) *corev1.Pod {
	pod := p.newPod(g, corev1.PodTemplateSpec{})
	pod.Labels[v1alpha1.LabelPlaceholder] = "true"
	// A run time that is meant for the members must not end it.
	pod.Annotations[v1alpha1.AnnotationRunFor] = "forever"
	pod.OwnerReferences = append(pod.OwnerReferences, ownership.Reference("FakeGang", p.gang))
	pod.Spec.TerminationGracePeriodSeconds, pod.Spec.AutomountServiceAccountToken = new(int64(0)), new(false)
	return pod
}

// makePlaceholders fills the empty slots that no member has had.
func (p *pass) makePlaceholders(ctx context.Context) (first error) {
	failures := 0
	for _, g := range p.groups {
		for slot := g.status.Placed; slot < g.MinMember && failures < maxFailures; slot++ {
			if g.slots[slot] != nil {
				continue
			}
			if err := p.create(ctx, p.newPlaceholder(g), g.placeholderNames, slot); err != nil {
				first, failures = cmp.Or(first, err), failures+1
			}
		}
	}
	return cmp.Or(first, p.clearEnded(ctx))
}

// clearEnded empties the slots of placeholders that were refused or evicted.
func (p *pass) clearEnded(ctx context.Context) (resting error) {
	err := p.deletePlaceholders(ctx, func(g *group, pod *corev1.Pod) bool {
		if !ended(pod) || g.replaced(pod) {
			return false
		}
		young := p.young(pod)
		if young {
			resting = outcome.Waiting(v1alpha1.ReasonReserving, "%s", p.progress()).Recheck(retryAfter)
		}
		return !young
	})
	return cmp.Or(err, resting)
}

func (p *pass) young(placeholder *corev1.Pod) bool {
	return p.now.Sub(placeholder.CreationTimestamp.Time) < shortestLife
}

// replaced reports whether a placeholder's slot has passed to a member.
func (g *group) replaced(placeholder *corev1.Pod) bool {
	slot, ok := g.placeholderNames.indexOf(placeholder.Name)
	return ok && slot < g.status.Placed
}

// deletePlaceholders tries all that are chosen. Nothing else deletes a pod.
func (p *pass) deletePlaceholders(ctx context.Context, chosen func(*group, *corev1.Pod) bool) (first error) {
	for _, g := range p.groups {
		for _, pod := range g.placeholders {
			if chosen(g, pod) {
				first = cmp.Or(first, p.deletePlaceholder(ctx, pod))
			}
		}
	}
	return first
}

func (p *pass) deletePlaceholder(ctx context.Context, pod *corev1.Pod) error {
	if pod.DeletionTimestamp != nil {
		return nil
	}
	err := p.Client.Delete(ctx, pod.DeepCopy(), client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID})
	if err == nil || apierrors.IsNotFound(err) {
		return nil
	}
	p.gang.Status.Orphans++
	return outcome.Stalled(v1alpha1.ReasonOrphans, "cannot delete placeholder %s: %v", pod.Name, err).Recheck(retryAfter)
}
