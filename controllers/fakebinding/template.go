package fakebinding

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/member"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

// shapeOf identifies what a binding's spec says of its pods.
func shapeOf(binding *v1alpha1.FakeBinding) string {
	return hash(member.ReplicaOf(binding), binding.Spec.PriorityClassName)
}

// podPrefix leaves room for a number within a host name. The hash tells a-b on c from a on b-c.
func podPrefix(binding, cluster string) string {
	return fmt.Sprintf("%.44s-%s-", strings.ReplaceAll(binding+"-"+cluster, ".", "-"), hash(binding, cluster))
}

// labelValue is a binding's name, or the start and the hash of one that is too long for a label.
func labelValue(binding string) string {
	if len(binding) <= validation.LabelValueMaxLength {
		return binding
	}
	return fmt.Sprintf("%.52s-%s", binding, hash(binding))
}

func newPod(binding *v1alpha1.FakeBinding, s *share, name string) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: binding.Namespace, Name: name,
			Labels: map[string]string{v1alpha1.LabelBinding: labelValue(binding.Name), v1alpha1.LabelCluster: s.Name},
			Annotations: map[string]string{
				v1alpha1.AnnotationShape: shapeOf(binding),
				v1alpha1.AnnotationPools: strings.Join(s.pools, ","),
			},
			OwnerReferences: []metav1.OwnerReference{ownership.Reference("FakeBinding", binding)},
		},
		Spec: corev1.PodSpec{
			Containers:   []corev1.Container{{Name: "main", Image: "backlot.test/replica:1", Resources: requirements(binding.Spec.ReplicaResources)}},
			NodeSelector: binding.Spec.NodeSelector,
			Affinity: &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
				RequiredDuringSchedulingIgnoredDuringExecution: within(s.pools, binding.Spec.NodeAffinity),
			}},
			Tolerations:                   member.ReplicaOf(binding).PodTolerations(),
			PriorityClassName:             binding.Spec.PriorityClassName,
			TerminationGracePeriodSeconds: new(int64(0)),
			AutomountServiceAccountToken:  new(false),
			EnableServiceLinks:            new(false),
		},
	}
	if ready := s.cluster.Status.ReadyAt(s.cluster.Generation); ready == nil || ready.Status != metav1.ConditionTrue {
		pod.Annotations[v1alpha1.AnnotationEarly] = "true"
	}
	// The server's answer is decoded into the pod, which must then share nothing with the binding.
	return pod.DeepCopy()
}

// requirements adds the limits that Kubernetes demands for what cannot be overcommitted.
func requirements(requests corev1.ResourceList) corev1.ResourceRequirements {
	limits := corev1.ResourceList{}
	for name, quantity := range requests {
		if strings.Contains(string(name), "/") || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) {
			limits[name] = quantity
		}
	}
	return corev1.ResourceRequirements{Requests: requests, Limits: limits}
}

// within narrows a selector to the Nodes of some pools.
func within(pools []string, selector *corev1.NodeSelector) *corev1.NodeSelector {
	if len(pools) == 0 {
		// An empty term matches no Node.
		return &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{}}}
	}
	inPools := corev1.NodeSelectorRequirement{Key: v1alpha1.LabelPool, Operator: corev1.NodeSelectorOpIn, Values: pools}
	if selector == nil {
		return &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{inPools}}}}
	}
	selector = selector.DeepCopy()
	for i, term := range selector.NodeSelectorTerms {
		if len(term.MatchExpressions)+len(term.MatchFields) > 0 {
			selector.NodeSelectorTerms[i].MatchExpressions = append(term.MatchExpressions, inPools)
		}
	}
	return selector
}
