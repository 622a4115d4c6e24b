package fakegang

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"

	corev1 "k8s.io/api/core/v1"
	schedulingv1beta1 "k8s.io/api/scheduling/v1beta1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

const yuniKorn = "yunikorn.apache.org/"

// delegate hands the members to a scheduler that keeps gangs together itself.
func (p *pass) delegate(ctx context.Context) error {
	made := p.makeMembers(ctx)
	if p.gang.Spec.Driver == v1alpha1.DriverYuniKorn {
		return cmp.Or(made, p.handToYuniKorn(ctx))
	}
	return cmp.Or(made, p.handToPodGroup(ctx))
}

func (p *pass) handToYuniKorn(ctx context.Context) error {
	if p.find(held) == nil {
		return nil
	}
	// A TaskGroup has YuniKorn's own field names.
	var groups []v1alpha1.TaskGroup
	for _, g := range p.groups {
		model, described := p.newPlaceholder(g), *g.TaskGroup
		described.Members, described.Labels, described.Annotations = nil, model.Labels, model.Annotations
		described.Tolerations, described.Affinity = model.Spec.Tolerations, model.Spec.Affinity
		groups = append(groups, described)
	}
	text, err := json.Marshal(groups)
	if err != nil {
		return err
	}
	// YuniKorn keeps wall time, in whole seconds.
	seconds := max(int64(math.Ceil(p.Speed.Wall(p.timeout()).Seconds())), 1)
	return p.eachMember(func(_ *group, member *corev1.Pod) bool { return held(member) }, func(g *group, member *corev1.Pod) error {
		if err := p.checkScheduler(member); err != nil {
			return err
		}
		p.mark(member, g)
		// Its applications share one space of names, and it remembers those that have ended.
		member.Labels[yuniKorn+"app-id"] = withDigest(p.gang.Name, maxStem, string(p.gang.UID))
		if p.gang.Spec.Queue != "" {
			member.Labels[yuniKorn+"queue"] = p.gang.Spec.Queue
		}
		maps.Copy(member.Annotations, map[string]string{
			yuniKorn + "task-groups":                string(text),
			yuniKorn + "task-group-name":            g.Name,
			yuniKorn + "schedulingPolicyParameters": fmt.Sprintf("placeholderTimeoutInSeconds=%d gangSchedulingStyle=%s", seconds, p.gang.Spec.Style),
		})
		return p.release(ctx, g, member)
	})
}

// handToPodGroup releases exactly minMember of each task group while reserving: a PodGroup has only one count for them all.
func (p *pass) handToPodGroup(ctx context.Context) error {
	reserving := p.verdict() == nil
	if reserving && p.shortGroup() != nil {
		return nil
	}
	released := map[*group]int32{}
	for _, g := range p.groups {
		released[g] = countOf(g.members, func(pod *corev1.Pod) bool { return bound(pod) || waiting(pod) && !gated(pod) })
	}
	return p.eachMember(
		func(g *group, member *corev1.Pod) bool {
			return held(member) && (!reserving || released[g] < g.MinMember)
		},
		func(g *group, member *corev1.Pod) error {
			if joined := member.Spec.SchedulingGroup; joined == nil || ptr.Deref(joined.PodGroupName, "") != p.gang.Name {
				return outcome.Stalled(v1alpha1.ReasonInvalidMember, "pod %s is held: it needs spec.schedulingGroup.podGroupName: %s", member.Name, p.gang.Name)
			}
			if err := p.checkScheduler(member); err != nil {
				return err
			}
			released[g]++
			return p.release(ctx, g, member)
		})
}

// syncPodGroup keeps a Native gang's PodGroup, whose count falls to one after a Soft timeout.
func (p *pass) syncPodGroup(ctx context.Context) error {
	if phase := p.gang.Status.Phase; p.gang.Spec.Driver != v1alpha1.DriverNative || phase != v1alpha1.GangReserving && phase != v1alpha1.GangReleased {
		return nil
	}
	policy := schedulingv1beta1.GangSchedulingPolicy{MinCount: p.gang.Status.Desired}
	if p.gaveUp() {
		policy.MinCount = 1
	}
	var podGroup schedulingv1beta1.PodGroup
	err := p.Live.Get(ctx, client.ObjectKeyFromObject(p.gang), &podGroup)
	switch {
	case meta.IsNoMatchError(err):
		return outcome.Stalled(v1alpha1.ReasonUnsupported, "the driver Native needs the PodGroup API; start the cluster with "+
			"--feature-gates=GenericWorkload=true --runtime-config=scheduling.k8s.io/v1beta1=true").Recheck(patience)
	case apierrors.IsNotFound(err):
		podGroup.Namespace, podGroup.Name, podGroup.Labels = p.gang.Namespace, p.gang.Name, map[string]string{v1alpha1.LabelGang: p.gang.Status.Label}
		podGroup.OwnerReferences = []metav1.OwnerReference{ownership.Reference("FakeGang", p.gang)}
		podGroup.Spec.SchedulingPolicy.Gang, podGroup.Spec.PriorityClassName = &policy, p.gang.Spec.PriorityClassName
		err = p.Client.Create(ctx, &podGroup)
	case err != nil:
	case !metav1.IsControlledBy(&podGroup, p.gang):
		return outcome.Stalled(v1alpha1.ReasonPodGroupTaken, "PodGroup %s is not this gang's; that of an earlier gang stays until its members have ended or are deleted", podGroup.Name).Recheck(retryAfter)
	case ptr.Deref(podGroup.Spec.SchedulingPolicy.Gang, policy) != policy:
		patch := client.MergeFrom(podGroup.DeepCopy())
		podGroup.Spec.SchedulingPolicy.Gang = &policy
		err = p.Client.Patch(ctx, &podGroup, patch)
	}
	if err != nil {
		return outcome.Stalled(v1alpha1.ReasonRequestRefused, "PodGroup %s: %v", p.gang.Name, err).Recheck(retryAfter)
	}
	return nil
}
