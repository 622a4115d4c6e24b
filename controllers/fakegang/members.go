package fakegang

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
)

// readTemplates checks what the schema does not: a pod's would triple its size.
func (p *pass) readTemplates() error {
	for _, g := range p.groups {
		if g.Members == nil || g.Members.Template == nil {
			continue
		}
		err := yaml.UnmarshalStrict(g.Members.Template.Raw, &g.template)
		if spec := g.template.Spec; spec.NodeName+spec.SchedulerName+spec.PriorityClassName != "" || spec.Affinity != nil || spec.SchedulingGroup != nil ||
			len(spec.NodeSelector)+len(spec.Tolerations)+len(spec.TopologySpreadConstraints)+len(spec.SchedulingGates) > 0 {
			err = errors.New("it says how its pods are scheduled; say that in the task group and the gang, so that the placeholders agree")
		}
		if name := outgrown(&corev1.Pod{Spec: g.template.Spec}, g.MinResource.List()); err == nil && name != "" && p.gang.Spec.Driver != v1alpha1.DriverNative {
			err = fmt.Errorf("it asks for more %s than minResource, so no placeholder would hold room for its pods", name)
		}
		if err != nil {
			return outcome.Stalled(v1alpha1.ReasonInvalidMember, "the template of task group %s: %v", g.Name, err)
		}
	}
	return nil
}

// makeMembers makes each of the gang's own members once. They start at the gate, as a user's do.
func (p *pass) makeMembers(ctx context.Context) error {
	for _, g := range p.groups {
		if g.Members == nil || g.status.Made == g.MinMember {
			continue
		}
		present := sets.New[int32]()
		for _, member := range g.members {
			if number, ok := g.memberNames.indexOf(member.Name); ok {
				present.Insert(number)
			}
		}
		for ; g.status.Made < g.MinMember; g.status.Made++ {
			if present.Has(g.status.Made) {
				continue
			}
			if err := p.create(ctx, p.newMember(g), g.memberNames, g.status.Made); err != nil {
				return err
			}
		}
	}
	return nil
}

// newMember does not make the gang an owner, since the member would then be collected with it.
func (p *pass) newMember(g *group) *corev1.Pod {
	pod := p.newPod(g, g.template)
	pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: v1alpha1.GateGang}}
	if g.Members.RunFor != nil {
		pod.Annotations[v1alpha1.AnnotationRunFor] = g.Members.RunFor.Or(0).String()
	}
	if p.gang.Spec.Driver == v1alpha1.DriverNative {
		pod.Spec.SchedulingGroup = &corev1.PodSchedulingGroup{PodGroupName: &p.gang.Name}
	}
	return pod
}

// release lifts the gate of a copy of a member.
func (p *pass) release(ctx context.Context, g *group, member *corev1.Pod) error {
	p.mark(member, g)
	member.Spec.SchedulingGates = slices.DeleteFunc(member.Spec.SchedulingGates, isGate)
	return p.update(ctx, member, false)
}

// eachMember goes on past an error, and returns the first. do gets a copy.
func (p *pass) eachMember(chosen func(*group, *corev1.Pod) bool, do func(*group, *corev1.Pod) error) (first error) {
	for _, g := range p.groups {
		for _, member := range g.members {
			if chosen(g, member) {
				first = cmp.Or(first, do(g, member.DeepCopy()))
			}
		}
	}
	return first
}

func (p *pass) releaseAll(ctx context.Context) error {
	return p.eachMember(func(_ *group, member *corev1.Pod) bool { return held(member) },
		func(g *group, member *corev1.Pod) error { return p.release(ctx, g, member) })
}

// shortGroup returns a task group that has too few members, or nil.
func (p *pass) shortGroup() *group {
	for _, g := range p.groups {
		if countOf(g.members, func(pod *corev1.Pod) bool { return waiting(pod) || bound(pod) }) < g.MinMember {
			return g
		}
	}
	return nil
}
