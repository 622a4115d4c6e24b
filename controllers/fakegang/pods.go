package fakegang

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

const image = "backlot.test/placeholder:1"

// mark adds the gang's labels and annotations to a pod. Those that it has stay, unless they are Backlot's.
func (p *pass) mark(pod *corev1.Pod, g *group) {
	inherited := maps.Clone(p.gang.Annotations)
	maps.DeleteFunc(inherited, func(key, _ string) bool {
		// These are records about the gang itself.
		return key == v1alpha1.AnnotationCreatedBy || strings.HasPrefix(key, "kubectl.kubernetes.io/")
	})
	pod.Annotations = merge(inherited, g.Annotations, pod.Annotations, labels.Set{v1alpha1.AnnotationGangUID: string(p.gang.UID)})
	pod.Labels = merge(p.gang.Labels, g.Labels, pod.Labels, labels.Set{v1alpha1.LabelGang: p.gang.Status.Label, v1alpha1.LabelTaskGroup: g.Name})
	delete(pod.Labels, v1alpha1.LabelPlaceholder)
	if p.gang.Spec.Queue != "" {
		pod.Labels[v1alpha1.LabelQueue] = p.gang.Spec.Queue
	}
}

// merge lets later maps outrank earlier ones.
func merge(layers ...map[string]string) map[string]string {
	merged := map[string]string{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	return merged
}

// newPod returns a pod of a task group, without a name.
func (p *pass) newPod(g *group, template corev1.PodTemplateSpec) *corev1.Pod {
	own, where := template.DeepCopy(), g.DeepCopy()
	pod := &corev1.Pod{Spec: own.Spec}
	pod.Namespace, pod.Labels, pod.Annotations = p.gang.Namespace, own.Labels, own.Annotations
	p.mark(pod, g)
	for _, owner := range p.gang.Spec.OwnerReferences {
		owner.Controller = new(false)
		pod.OwnerReferences = append(pod.OwnerReferences, owner)
	}

	spec := &pod.Spec
	spec.SchedulerName, spec.PriorityClassName = p.schedulerName(), p.gang.Spec.PriorityClassName
	spec.NodeSelector, spec.Affinity, spec.TopologySpreadConstraints = where.NodeSelector, where.Affinity, where.TopologySpreadConstraints
	spec.Tolerations, spec.RestartPolicy = where.Tolerations, cmp.Or(spec.RestartPolicy, corev1.RestartPolicyNever)
	if !p.Boundary.Dedicated {
		// The cluster's real Nodes are not Backlot's to fill.
		spec.Tolerations = append(spec.Tolerations, corev1.Toleration{Key: v1alpha1.TaintFake, Operator: corev1.TolerationOpExists})
		require(spec, corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: v1alpha1.LabelPool, Operator: corev1.NodeSelectorOpExists}}})
	}
	if len(spec.Containers) == 0 {
		spec.Containers = []corev1.Container{{Name: "main", Image: image}}
	}
	if spec.Resources == nil && !slices.ContainsFunc(spec.Containers, func(c corev1.Container) bool { return len(c.Resources.Requests)+len(c.Resources.Limits) > 0 }) {
		spec.Containers[0].Resources.Requests, spec.Containers[0].Resources.Limits = g.MinResource.List(), g.MinResource.List()
	}
	return pod
}

func (p *pass) schedulerName() string {
	if p.gang.Spec.Driver == v1alpha1.DriverYuniKorn {
		return cmp.Or(p.gang.Spec.SchedulerName, "yunikorn")
	}
	return p.gang.Spec.SchedulerName
}

// require narrows the Nodes that a pod may have, in the way that is allowed while it has a gate.
func require(spec *corev1.PodSpec, more corev1.NodeSelectorTerm) {
	spec.Affinity = cmp.Or(spec.Affinity, &corev1.Affinity{})
	spec.Affinity.NodeAffinity = cmp.Or(spec.Affinity.NodeAffinity, &corev1.NodeAffinity{})
	required := &spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	if *required == nil {
		*required = &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{more}}
		return
	}
	for i := range (*required).NodeSelectorTerms {
		// An empty term matches no Node, and must go on doing so.
		if term := &(*required).NodeSelectorTerms[i]; len(term.MatchExpressions)+len(term.MatchFields) > 0 {
			term.MatchExpressions, term.MatchFields = append(term.MatchExpressions, more.MatchExpressions...), append(term.MatchFields, more.MatchFields...)
		}
	}
}

// create makes a pod that the census has found missing.
func (p *pass) create(ctx context.Context, pod *corev1.Pod, names series, number int32) error {
	pod.Name = nameOf(names.usual, number)
	if p.labelled.Has(pod.Name) || p.takenByOutsider(ctx, pod) {
		pod.Name = nameOf(names.spare, number)
	}
	if err := p.Client.Create(ctx, pod); apierrors.IsAlreadyExists(err) {
		return outcome.Waiting(v1alpha1.ReasonPodCreateFailed, "cannot create pod %s: %v", pod.Name, err).Recheck(retryAfter)
	} else if err != nil {
		return outcome.Stalled(v1alpha1.ReasonPodCreateFailed, "cannot create pod %s: %v", pod.Name, err).Recheck(retryAfter)
	}
	p.podVersion = pod.ResourceVersion
	return nil
}

// takenByOutsider reports whether a pod without the gang's label has the name. One with it is the census's to judge.
func (p *pass) takenByOutsider(ctx context.Context, pod *corev1.Pod) bool {
	other, _ := index.Peek[corev1.Pod](ctx, p.Client, client.ObjectKeyFromObject(pod))
	return other != nil && other.Labels[v1alpha1.LabelGang] != p.gang.Status.Label
}

// update writes a change of a pod's spec or, with status, of its status. Either takes annotations along.
func (p *pass) update(ctx context.Context, pod *corev1.Pod, status bool) (err error) {
	if status {
		err = p.Client.Status().Update(ctx, pod)
	} else {
		err = p.Client.Update(ctx, pod)
	}
	switch {
	case apierrors.IsConflict(err) || apierrors.IsNotFound(err):
		return outcome.Waiting(v1alpha1.ReasonReplacing, "pod %s has just changed", pod.Name).Recheck(moment)
	case err != nil:
		return outcome.Stalled(v1alpha1.ReasonRequestRefused, "cannot update pod %s: %v", pod.Name, err).Recheck(retryAfter)
	}
	p.podVersion = pod.ResourceVersion
	return nil
}
