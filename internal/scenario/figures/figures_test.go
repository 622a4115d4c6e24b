package figures_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/scenario/figures"
)

func TestFiguresOfAKnownSchedule(t *testing.T) {
	g, ledger := NewWithT(t), figures.NewLedger("team", 10)
	at := func(second int) time.Time { return time.Unix(int64(1000+second), 0) }
	cpus := func(count string) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(count)}
	}
	node := func(uid types.UID) *corev1.Node {
		return &corev1.Node{ObjectMeta: metav1.ObjectMeta{UID: uid}, Status: corev1.NodeStatus{Allocatable: cpus("4")}}
	}
	// A negative time never comes.
	live := func(uid types.UID, team string, created, bound, ended int, conditions ...corev1.PodCondition) {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: uid, Labels: map[string]string{"team": team}}}
		pod.Spec.Containers = []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: cpus("3")}}}
		if ledger.SeePod(pod, false, at(created)); bound >= 0 {
			pod.Spec.NodeName, pod.Status.Conditions = "n", conditions
			ledger.SeePod(pod, false, at(bound))
			ledger.SeePod(pod, true, at(ended))
		}
	}
	ledger.SeeNode(node("first"), false, at(-5))
	ledger.SeeNode(node("second"), false, at(5))
	live("1", "a", 0, 0, 4, corev1.PodCondition{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: corev1.PodReasonPreemptionByScheduler})
	live("2", "a", 1, 4, 8)
	live("3", "b", 2, -1, -1)

	seconds := func(count time.Duration) metav1.Duration { return metav1.Duration{Duration: count * time.Second} }
	all := ledger.Figures(at(10))
	g.Expect(all.Figures).To(Equal(v1alpha1.Figures{
		Pods: 3, Scheduled: 2, Finished: 2, Preemptions: 1, Makespan: seconds(100),
		Waiting: v1alpha1.Percentiles{P50: seconds(30), P90: seconds(80), P95: seconds(80), P99: seconds(80), Max: seconds(80)},
		// 24 of 60 CPU-seconds
		Utilization: map[corev1.ResourceName]int32{corev1.ResourceCPU: 40},
	}))
	g.Expect(all.Groups["a"]).To(And(HaveField("Makespan", seconds(80)), HaveField("Waiting.Max", seconds(30))))
	g.Expect(all.Groups["b"].Waiting.P50).To(Equal(seconds(80)), "a pod that starves counts with its wait so far")
}

func TestGroupsWaitForTheirLastPod(t *testing.T) {
	g, ledger, start := NewWithT(t), figures.NewLedger("gang", 10), time.Unix(1000, 0)
	// More groups than get figures of their own. Group n has its second pod bound after n hundredths of a second.
	for n := 1; n <= 200; n++ {
		for i, wait := range []time.Duration{0, time.Duration(n) * 10 * time.Millisecond} {
			pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: types.UID(fmt.Sprint(n, "-", i)), Labels: map[string]string{"gang": fmt.Sprint(n)}}}
			ledger.SeePod(pod, false, start)
			pod.Spec.NodeName = "n"
			ledger.SeePod(pod, false, start.Add(wait))
		}
	}
	all := ledger.Figures(start.Add(time.Minute))
	g.Expect(all.GroupCount).To(BeEquivalentTo(200))
	g.Expect(all.GroupWaiting).To(And(HaveField("P50.Duration", 10*time.Second), HaveField("Max.Duration", 20*time.Second)))
	g.Expect(all.BindingsPerSecond).To(BeEquivalentTo(200), "400 pods in 2 seconds, whatever the speed")
}
