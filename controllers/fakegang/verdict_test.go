package fakegang

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/speed"
)

func TestSpeedAloneDoesNotTimeOutAGangThatAdvances(t *testing.T) {
	start := time.Unix(1000, 0)
	madeAt := func(after time.Duration) *corev1.Pod {
		return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(start.Add(after))}}
	}
	placed, refused, failed := madeAt(0), madeAt(0), madeAt(time.Minute)
	placed.Spec.NodeName, failed.Status.Phase = "node", corev1.PodFailed
	placed.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, LastTransitionTime: metav1.NewTime(start.Add(time.Minute))}}
	refused.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable}}
	for name, test := range map[string]struct {
		speed speed.Factor
		pods  []*corev1.Pod
		want  time.Duration
	}{
		"no pods":                    {speed.Max, nil, patience},
		"pods are still being made":  {speed.Max, []*corev1.Pod{madeAt(time.Minute)}, time.Minute + patience},
		"pods are still being bound": {speed.Max, []*corev1.Pod{placed}, time.Minute + patience},
		"one is refused meanwhile":   {speed.Max, []*corev1.Pod{placed, refused}, time.Minute + secondThoughts},
		"a failure is no advance":    {speed.Max, []*corev1.Pod{failed}, patience},
		"never later than unhurried": {speed.Max, []*corev1.Pod{madeAt(defaultTimeout)}, defaultTimeout},
		"never early":                {3, []*corev1.Pod{refused}, defaultTimeout / 3},
	} {
		p := &pass{Reconciler: &Reconciler{Speed: test.speed}, gang: &v1alpha1.FakeGang{}, groups: []*group{{placeholders: test.pods}}}
		p.gang.Status.StartTime = new(metav1.NewMicroTime(start))
		NewWithT(t).Expect(p.deadline().Sub(start)).To(Equal(test.want), name)
	}
}
