package expression_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backlot-testbed/backlot/internal/scenario/expression"
	"github.com/backlot-testbed/backlot/internal/shape"
)

func TestTypedAndUnstructuredObjectsReadAlike(t *testing.T) {
	g, kind := NewWithT(t), shape.Of(corev1.Pod{})
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "n", Labels: map[string]string{"a": "1", "b": "2"}, CreationTimestamp: metav1.Unix(60, 0)}}
	pod.Spec.Containers = []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{"cpu": resource.MustParse("500m")}}}}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod)
	g.Expect(err).NotTo(HaveOccurred())
	for _, text := range []string{
		"object.spec.priority == 0 && object.status.reason == '' && object.status.conditions == [] && !object.spec.hostNetwork",
		"object.spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution.size() == 0",
		"!has(object.spec.affinity) && has(object.metadata.labels) && object.metadata.deletionTimestamp == null",
		"object.metadata.namespace == 'n' && object.metadata.labels == {'a': '1', 'b': '2'} && !('x' in object.metadata.annotations)",
		"object.metadata.creationTimestamp == timestamp('1970-01-01T00:01:00Z')",
		"quantity(object.spec.containers[0].resources.requests['cpu']).isLessThan(quantity('1'))",
	} {
		e, err := expression.Compile(text, kind, expression.Object)
		g.Expect(err).NotTo(HaveOccurred())
		for _, object := range []any{pod, &unstructured.Unstructured{Object: fields}} {
			g.Expect(e.Holds(t.Context(), expression.ValueOf(object, kind))).To(BeTrue(), "%s of a %T", text, object)
		}
	}
}

func TestAFalseExpressionShowsItsParts(t *testing.T) {
	g, kind := NewWithT(t), shape.Of(corev1.Pod{})
	e, err := expression.Compile("object.status.phase == 'Running' || object.spec.containers.size() > 1", kind, expression.Object)
	g.Expect(err).NotTo(HaveOccurred())
	pod := expression.ValueOf(&corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodFailed}}, kind)
	g.Expect(e.Explain(t.Context(), pod, false)).To(Equal("object.status.phase is \"Failed\"\nobject.spec.containers.size() is 0"))
	g.Expect(e.Explain(t.Context(), pod, true)).NotTo(ContainSubstring("Failed"))
}

func TestACostlyExpressionIsCutShort(t *testing.T) {
	g, kind := NewWithT(t), shape.Of(corev1.Pod{})
	e, err := expression.Compile("object.spec.containers.all(a, object.spec.containers.all(b, object.spec.containers.all(c, a.name == c.name)))", kind, expression.Object)
	g.Expect(err).NotTo(HaveOccurred())
	pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: make([]corev1.Container, 100)}}
	g.Expect(e.Holds(t.Context(), expression.ValueOf(pod, kind))).Error().To(MatchError(expression.ErrTooCostly))
}
