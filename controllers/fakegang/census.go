package fakegang

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

// group is a task group with its pods, which are the cache's own memory. It has a slot
// for each of minMember. They pass to members in order, so status.Placed tells which have.
type group struct {
	*v1alpha1.TaskGroup
	status                        *v1alpha1.TaskGroupStatus
	template                      corev1.PodTemplateSpec
	placeholderNames, memberNames series

	placeholders []*corev1.Pod
	// slots holds Backlot's placeholders by index.
	slots map[int32]*corev1.Pod
	// members are in the order of their arrival.
	members []*corev1.Pod
}

func (p *pass) takeCensus(ctx context.Context) error {
	gang := p.gang
	gang.Status.Label = labelOf(gang.Name)
	recorded := gang.Status.TaskGroups
	gang.Status.TaskGroups = make([]v1alpha1.TaskGroupStatus, len(gang.Spec.TaskGroups))
	for i := range gang.Spec.TaskGroups {
		spec := &gang.Spec.TaskGroups[i]
		gang.Status.TaskGroups[i].Name = spec.Name
		// The schema lets the task groups change their order.
		if j := slices.IndexFunc(recorded, func(status v1alpha1.TaskGroupStatus) bool { return status.Name == spec.Name }); j >= 0 {
			gang.Status.TaskGroups[i] = recorded[j]
		}
		p.groups = append(p.groups, &group{
			TaskGroup: spec, status: &gang.Status.TaskGroups[i], slots: map[int32]*corev1.Pod{},
			placeholderNames: placeholderSeries(gang.Name, spec.Name, gang.UID), memberNames: memberSeries(gang.Name, spec.Name, gang.UID),
		})
	}
	pods, err := index.List[corev1.Pod](ctx, p.Client, &corev1.PodList{}, client.InNamespace(gang.Namespace), client.MatchingFields{byGang: gang.Status.Label})
	slices.SortFunc(pods, func(a, b *corev1.Pod) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	for _, pod := range pods {
		p.labelled.Insert(pod.Name)
		p.enrol(pod)
	}
	return err
}

// enrol files a pod that has the gang's label. The label alone does not make it the gang's.
func (p *pass) enrol(pod *corev1.Pod) {
	uid, stamped := pod.Annotations[v1alpha1.AnnotationGangUID]
	if stamped && uid != string(p.gang.UID) {
		return
	}
	marked := pod.Labels[v1alpha1.LabelPlaceholder] == "true"
	isMember := gated(pod) || stamped && !marked
	if !isMember && p.gang.Spec.Driver == v1alpha1.DriverBacklot {
		p.enrolInSlot(pod)
		return
	}
	i := slices.IndexFunc(p.groups, func(g *group) bool {
		name := pod.Labels[v1alpha1.LabelTaskGroup]
		return name == g.Name || name == "" && len(p.groups) == 1
	})
	switch {
	case isMember && i < 0:
		p.strays = append(p.strays, pod)
	case isMember:
		g := p.groups[i]
		g.members = append(g.members, pod)
		if slot, _, ok := slotOf(pod); ok && slot < g.MinMember {
			g.status.Placed = max(g.status.Placed, slot+1)
		}
	case stamped && i >= 0:
		p.groups[i].placeholders = append(p.groups[i].placeholders, pod)
	}
}

func (p *pass) enrolInSlot(pod *corev1.Pod) {
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && owner.UID != p.gang.UID {
		return
	}
	for _, g := range p.groups {
		if slot, ok := g.placeholderNames.indexOf(pod.Name); ok && slot < g.MinMember && g.slots[slot] == nil {
			g.slots[slot], g.placeholders = pod, append(g.placeholders, pod)
			return
		}
	}
}

// slotOf returns the room that a member has taken over.
func slotOf(member *corev1.Pod) (slot int32, node string, ok bool) {
	number, node, ok := strings.Cut(member.Annotations[v1alpha1.AnnotationSlot], "@")
	parsed, err := strconv.ParseUint(number, 10, 31)
	return int32(parsed), node, ok && err == nil
}

func isGate(gate corev1.PodSchedulingGate) bool { return gate.Name == v1alpha1.GateGang }

func gated(pod *corev1.Pod) bool { return slices.ContainsFunc(pod.Spec.SchedulingGates, isGate) }

func ended(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func bound(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" }

// waiting reports whether a pod still wants a Node.
func waiting(pod *corev1.Pod) bool { return !bound(pod) && !ended(pod) && pod.DeletionTimestamp == nil }

// held reports whether a member waits for the gang to let it go.
func held(pod *corev1.Pod) bool { return waiting(pod) && gated(pod) }

// holdsRoom takes nil for a placeholder that is missing.
func holdsRoom(pod *corev1.Pod) bool {
	return pod != nil && bound(pod) && !ended(pod) && pod.DeletionTimestamp == nil
}

func all(*group, *corev1.Pod) bool { return true }

func countOf(pods []*corev1.Pod, counts func(*corev1.Pod) bool) (count int32) {
	for _, pod := range pods {
		if counts(pod) {
			count++
		}
	}
	return count
}

// find returns the first of the gang's pods that matches, or nil.
func (p *pass) find(matches func(*corev1.Pod) bool) *corev1.Pod {
	for _, g := range p.groups {
		for _, pods := range [][]*corev1.Pod{g.placeholders, g.members} {
			if i := slices.IndexFunc(pods, matches); i >= 0 {
				return pods[i]
			}
		}
	}
	return nil
}
