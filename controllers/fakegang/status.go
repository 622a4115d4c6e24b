package fakegang

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

// count brings the status's numbers and phase up to date.
func (p *pass) count() {
	status, placed := &p.gang.Status, int32(0)
	status.Desired, status.Reserved, status.Placeholders, status.Orphans, status.Members = 0, 0, 0, 0, v1alpha1.MemberCounts{}
	for _, g := range p.groups {
		holding := countOf(g.placeholders, holdsRoom)
		if p.gang.Spec.Driver != v1alpha1.DriverBacklot || p.gaveUp() {
			g.status.Placed = max(g.status.Placed, min(countOf(g.members, bound), g.MinMember))
		} else {
			holding = countOf(g.placeholders, func(pod *corev1.Pod) bool { return holdsRoom(pod) && !g.replaced(pod) })
		}
		g.status.Reserved = min(g.status.Placed+holding, g.MinMember)
		status.Desired, status.Reserved, placed = status.Desired+g.MinMember, status.Reserved+g.status.Reserved, placed+g.status.Placed
		status.Placeholders += int32(len(g.placeholders))
		for _, member := range g.members {
			switch {
			case member.Status.Phase == corev1.PodSucceeded:
				status.Members.Succeeded++
			case member.Status.Phase == corev1.PodFailed:
				status.Members.Failed++
			case bound(member):
				status.Members.Running++
			default:
				status.Members.Waiting++
			}
		}
	}
	started := placed == status.Desired && p.find(awaitsItsSlot) == nil
	switch {
	case p.gaveUp() && (p.gang.Spec.Style == v1alpha1.GangHard || p.verdict().Reason == v1alpha1.ReasonGangRejected):
		status.Phase = v1alpha1.GangFailed
	case p.verdict() == nil:
		status.Phase = v1alpha1.GangReserving
	case started && status.Members.Running+status.Members.Waiting == 0:
		status.Phase = v1alpha1.GangCompleted
	case started:
		status.Phase = v1alpha1.GangRunning
	case p.gaveUp():
		status.Phase = v1alpha1.GangReleased
	case status.Reserved < status.Desired && p.gang.Spec.Driver == v1alpha1.DriverBacklot:
		status.Phase = v1alpha1.GangReserving
	default:
		status.Phase = v1alpha1.GangReserved
	}
}

func awaitsItsSlot(member *corev1.Pod) bool {
	_, _, has := slotOf(member)
	return has && waiting(member)
}

// summarize returns why the gang is not Ready, or nil.
func (p *pass) summarize() error {
	phase := p.gang.Status.Phase
	switch {
	case phase == v1alpha1.GangFailed || phase == v1alpha1.GangReleased:
		return outcome.Stalled(p.verdict().Reason, "%s", p.verdict().Message)
	case len(p.strays) > 0:
		return outcome.Stalled(v1alpha1.ReasonInvalidMember, "pod %s is held: its label %s is %q, which names no task group",
			p.strays[0].Name, v1alpha1.LabelTaskGroup, p.strays[0].Labels[v1alpha1.LabelTaskGroup])
	case phase == v1alpha1.GangReserving:
		return outcome.Waiting(v1alpha1.ReasonReserving, "%s", p.progress())
	}
	if stuck := p.find(func(pod *corev1.Pod) bool { return awaitsItsSlot(pod) && index.Unschedulable(pod) }); stuck != nil {
		return outcome.Waiting(v1alpha1.ReasonReplacing, "%s", whyUnscheduled(stuck))
	}
	return nil
}

// progress says how much room there is, and why there is no more.
func (p *pass) progress() string {
	text := fmt.Sprintf("%d of %d members have room", p.gang.Status.Reserved, p.gang.Status.Desired)
	if pod := p.find(index.Unschedulable); pod != nil {
		return text + "; " + whyUnscheduled(pod)
	} else if pod := p.find(func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodFailed }); pod != nil {
		return fmt.Sprintf("%s; pod %s has failed: %s", text, pod.Name, cmp.Or(pod.Status.Message, pod.Status.Reason))
	} else if pod := p.find(func(pod *corev1.Pod) bool { return waiting(pod) && !gated(pod) }); pod != nil {
		return fmt.Sprintf("%s; pod %s waits for the scheduler %s", text, pod.Name, pod.Spec.SchedulerName)
	} else if g := p.shortGroup(); g != nil && p.gang.Spec.Driver != v1alpha1.DriverBacklot {
		return fmt.Sprintf("%s; task group %s has %d of its %d members", text, g.Name, len(g.members), g.MinMember)
	}
	return text
}

func isScheduling(condition corev1.PodCondition) bool { return condition.Type == corev1.PodScheduled }

func whyUnscheduled(pod *corev1.Pod) string {
	i := slices.IndexFunc(pod.Status.Conditions, isScheduling)
	return fmt.Sprintf("pod %s is unschedulable: %s", pod.Name, pod.Status.Conditions[i].Message)
}
