package behavior_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/behavior"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
)

func TestJitterRepeatsForASeedAndStaysInBounds(t *testing.T) {
	g := NewWithT(t)
	second := &v1alpha1.Duration{Duration: metav1.Duration{Duration: time.Second}}
	delay := func(seed int64, pod string) time.Duration {
		declared := behavior.Pod{Pod: &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: pod}}, Behavior: &v1alpha1.PodBehavior{
			Spec: v1alpha1.PodBehaviorSpec{Seed: seed, Containers: []v1alpha1.ContainerBehavior{{StartAfter: second, Jitter: second}}},
		}}
		return declared.Conduct(lifecycle.Run{Container: &corev1.Container{Name: "main"}}).StartAfter
	}
	delays := map[time.Duration]bool{}
	for seed := range int64(50) {
		for _, pod := range []string{"a", "b"} {
			g.Expect(delay(seed, pod)).To(And(Equal(delay(seed, pod)), BeNumerically("~", 1500*time.Millisecond, 500*time.Millisecond)))
			delays[delay(seed, pod)] = true
		}
	}
	g.Expect(len(delays)).To(BeNumerically(">", 80))
}
