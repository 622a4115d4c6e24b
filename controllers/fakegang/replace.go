package fakegang

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	resourcehelper "k8s.io/component-helpers/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

// replace hands slots to members, in three writes that a scheduler sees in order. The member is nominated
// for the placeholder's Node, so that the scheduler keeps its room from pods of no higher priority; the
// placeholder is deleted; and once that is gone the member is tied to the Node and its gate is lifted.
func (p *pass) replace(ctx context.Context) error {
	// Nodes that still have a replaced placeholder are booked twice.
	overbooked := sets.New[string]()
	leftovers := p.deletePlaceholders(ctx, func(g *group, pod *corev1.Pod) bool {
		if g.replaced(pod) {
			overbooked.Insert(pod.Spec.NodeName)
		}
		return g.replaced(pod)
	})
	arrivals := p.eachMember(func(g *group, member *corev1.Pod) bool {
		if _, node, has := slotOf(member); has {
			return held(member) && !overbooked.Has(node)
		}
		// Those beyond minMember follow singly.
		return held(member) && g.status.Placed == g.MinMember
	}, func(g *group, member *corev1.Pod) error { return p.releaseIntoSlot(ctx, g, member) })
	if err := cmp.Or(leftovers, arrivals); err != nil || p.gang.Status.Reserved < p.gang.Status.Desired {
		return err
	}
	return p.assignSlots(ctx)
}

func (p *pass) assignSlots(ctx context.Context) (first error) {
	if p.find(needsSlot) == nil {
		return nil
	}
	if err := p.leaveClosedNodes(ctx); err != nil {
		return err
	}
	ours := sets.New[string]()
	for _, g := range p.groups {
		for _, member := range g.members {
			if !needsSlot(member) || g.status.Placed == g.MinMember {
				continue
			}
			if err := p.checkScheduler(member); err != nil {
				first = cmp.Or(first, err)
				continue
			}
			placeholder := g.slots[g.status.Placed]
			node := placeholder.Spec.NodeName
			if !ours.Has(node) && p.busy(ctx, node) {
				return cmp.Or[error](first, outcome.Waiting(v1alpha1.ReasonReplacing, "other members are moving onto %s", node).Recheck(2*moment))
			}
			ours.Insert(node)
			if err := p.nominate(ctx, g, member.DeepCopy(), node); err != nil {
				return cmp.Or(first, err)
			}
			g.status.Placed++
			first = cmp.Or(first, p.deletePlaceholder(ctx, placeholder))
		}
	}
	return first
}

func needsSlot(member *corev1.Pod) bool {
	_, _, has := slotOf(member)
	return !has && held(member)
}

// busy reports whether members are moving onto a Node. A new nomination books it twice for a moment,
// and a scheduler that tried one of them just then would find no room, and forget its nomination.
func (p *pass) busy(ctx context.Context, node string) bool {
	return len(index.Requests(ctx, p.Client, &corev1.PodList{}, client.MatchingFields{byNominated: node})) > 0
}

// movingTo returns the Node that a member is about to be tried on, or "".
func movingTo(pod *corev1.Pod) string {
	heldByOthers := slices.ContainsFunc(pod.Spec.SchedulingGates, func(gate corev1.PodSchedulingGate) bool { return !isGate(gate) })
	if !awaitsItsSlot(pod) || heldByOthers || index.Unschedulable(pod) {
		return ""
	}
	return pod.Status.NominatedNodeName
}

func (p *pass) nominate(ctx context.Context, g *group, member *corev1.Pod, node string) error {
	// Admission, such as a LimitRange's, may have added to what both ask for.
	tooLarge := outgrown(member, requestsOf(g.slots[g.status.Placed]))
	if tooLarge != "" {
		node = ""
	}
	metav1.SetMetaDataAnnotation(&member.ObjectMeta, v1alpha1.AnnotationSlot, fmt.Sprint(g.status.Placed, "@", node))
	metav1.SetMetaDataAnnotation(&member.ObjectMeta, v1alpha1.AnnotationGangUID, string(p.gang.UID))
	delete(member.Labels, v1alpha1.LabelPlaceholder)
	member.Status.NominatedNodeName = node
	err := p.update(ctx, member, true)
	if err == nil && tooLarge != "" {
		p.Events.Eventf(p.gang, member, corev1.EventTypeWarning, v1alpha1.ReasonMemberTooLarge, "Replace",
			"pod %s asks for more %s than its placeholder in task group %s, so it schedules singly", member.Name, tooLarge, g.Name)
	}
	return err
}

// checkScheduler refuses a member whose scheduler is not the gang's. That one would know nothing of its room.
func (p *pass) checkScheduler(member *corev1.Pod) error {
	if wanted := cmp.Or(p.schedulerName(), corev1.DefaultSchedulerName); member.Spec.SchedulerName != wanted {
		return outcome.Stalled(v1alpha1.ReasonInvalidMember, "pod %s is held: its schedulerName is %s, and the gang's is %s", member.Name, member.Spec.SchedulerName, wanted)
	}
	return nil
}

func requestsOf(pod *corev1.Pod) corev1.ResourceList {
	return resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
}

// outgrown returns a resource of which a member needs more than there is room for, or "".
func outgrown(member *corev1.Pod, room corev1.ResourceList) corev1.ResourceName {
	requests := requestsOf(member)
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		if amount := requests[name]; amount.Cmp(room[name]) > 0 {
			return name
		}
	}
	return ""
}

func (p *pass) releaseIntoSlot(ctx context.Context, g *group, member *corev1.Pod) error {
	if _, node, _ := slotOf(member); node != "" {
		require(&member.Spec, corev1.NodeSelectorTerm{MatchFields: []corev1.NodeSelectorRequirement{
			{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node}},
		}})
	}
	return p.release(ctx, g, member)
}
