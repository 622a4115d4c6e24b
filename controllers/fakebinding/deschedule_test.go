package fakebinding

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/member"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// podAt returns a pod that reached a stage as it was made, with the API's whole seconds in its condition.
func podAt(name string, reached stage, at time.Time) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{v1alpha1.AnnotationCreatedAt: at.Format(time.RFC3339Nano)}}}
	if reached >= stageBound {
		pod.Spec.NodeName = "node"
	}
	switch reached {
	case stageUnschedulable:
		pod.Status.Conditions = []corev1.PodCondition{{
			Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable, LastTransitionTime: metav1.NewTime(at.Truncate(time.Second)),
		}}
	case stageReady:
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	}
	return pod
}

func randomBinding(random *rand.Rand) (*v1alpha1.FakeBinding, map[string][]*corev1.Pod) {
	binding, pods := &v1alpha1.FakeBinding{}, map[string][]*corev1.Pod{}
	for i := range 1 + random.IntN(4) {
		declared := v1alpha1.Assignment{Name: fmt.Sprint("member", i), Replicas: random.Int32N(12)}
		declared.Script.StatusLost = random.IntN(4) == 0
		if random.IntN(2) == 0 {
			declared.Script.ReadyReplicas, declared.Script.UnschedulableReplicas = new(random.Int32N(14)), new(random.Int32N(14))
		} else {
			for number := range declared.Replicas {
				at := epoch.Add(time.Duration(random.Int64N(int64(2 * time.Second))))
				pods[declared.Name] = append(pods[declared.Name], podAt(fmt.Sprint(number), stage(random.IntN(4)), at))
			}
		}
		binding.Spec.Clusters = append(binding.Spec.Clusters, declared)
	}
	adopt(binding, epoch)
	return binding, pods
}

// sharesAt is a survey in which no pod is ever deleted, as after a kill that follows each move.
func sharesAt(g *WithT, binding *v1alpha1.FakeBinding, pods map[string][]*corev1.Pod, now time.Time) (shares []*share) {
	for i, declared := range binding.Spec.Clusters {
		s := &share{MemberStatus: &binding.Status.Clusters[i], declared: declared, cluster: &v1alpha1.FakeCluster{}}
		for _, dropped := range s.keep(pods[s.Name], func(*corev1.Pod) bool { return true }) {
			g.Expect(stageOf(dropped)).To(Equal(stageUnschedulable))
		}
		s.count(now)
		shares = append(shares, s)
	}
	return shares
}

func TestDeschedulingKeepsTheTotalAndTheReadyAndTakesNothingTwice(t *testing.T) {
	moved := 0
	for seed := range uint64(2000) {
		g := NewGomega(func(message string, _ ...int) { t.Fatalf("seed %d: %s", seed, message) }).(*WithT)
		binding, pods := randomBinding(rand.New(rand.NewPCG(seed, 0)))
		timetable := rounds{enabled: true, origin: epoch, interval: 300 * time.Millisecond, threshold: member.Threshold{Length: 500 * time.Millisecond}}
		var total, taken int32
		want := map[string]int32{}
		for _, s := range sharesAt(g, binding, pods, epoch) {
			total, want[s.Name] = total+s.Replicas, s.Replicas
			if ready := ptr.Deref(s.ReadyReplicas, -1); ready < s.Replicas && s.UnschedulableReplicas <= s.Replicas {
				want[s.Name] = max(s.Replicas-s.UnschedulableReplicas, ready)
			}
		}
		// Only the wake-ups that it asks for are given.
		for now, due := epoch, true; due; {
			shares := sharesAt(g, binding, pods, now)
			moves := timetable.deschedule(shares, now)
			for _, m := range moves {
				taken, moved = taken+m.from-m.to, moved+1
			}
			for i, s := range shares {
				g.Expect(s.Replicas).To(BeNumerically(">=", min(ptr.Deref(s.ReadyReplicas, 0), binding.Spec.Clusters[i].Replicas)))
			}
			addUp(binding)
			g.Expect(binding.Status.UnplacedReplicas).To(Equal(taken))
			g.Expect(binding.Status.Replicas + taken).To(Equal(total))

			shares = sharesAt(g, binding, pods, now)
			g.Expect(timetable.deschedule(shares, now)).To(BeEmpty())
			before := now
			now, due = timetable.next(shares, now)
			g.Expect(!due || now.After(before)).To(BeTrue())
		}
		for _, s := range binding.Status.Clusters {
			g.Expect(s.Replicas).To(Equal(want[s.Name]))
		}
	}
	NewWithT(t).Expect(moved).To(BeNumerically(">", 1000))
}

func TestRoundsFollowTheSpeedWithinASecond(t *testing.T) {
	g := NewWithT(t)
	binding := &v1alpha1.FakeBinding{Spec: v1alpha1.FakeBindingSpec{
		Clusters: []v1alpha1.Assignment{{Name: "member", Replicas: 1}}, Descheduling: &v1alpha1.Descheduling{},
	}}
	adopt(binding, epoch)
	// At this speed rounds are 0.4s apart, and the threshold is 1s. The pod's condition says 0s.
	timetable := roundsOf(binding, 300)
	shares := sharesAt(g, binding, map[string][]*corev1.Pod{"member": {podAt("late", stageUnschedulable, epoch.Add(900*time.Millisecond))}}, epoch)
	at, _ := timetable.next(shares, epoch.Add(time.Second))
	g.Expect(at).To(Equal(epoch.Add(2 * time.Second)))
	g.Expect(timetable.deschedule(shares, at.Add(-time.Millisecond))).To(BeEmpty())
	g.Expect(timetable.deschedule(shares, at)).To(ConsistOf(move{"member", 1, 0}))

	// One that was made before its member was Ready gets three seconds.
	shares[0].pods[0].Annotations[v1alpha1.AnnotationEarly] = "true"
	at, _ = timetable.next(shares, at)
	g.Expect(at).To(Equal(epoch.Add(4 * time.Second)))
}

func TestSpeedLeavesAPodTimeToPreempt(t *testing.T) {
	g := NewWithT(t)
	threshold, pods := member.Threshold{Length: time.Minute, Pace: 300}, []*corev1.Pod{podAt("urgent", stageUnschedulable, epoch)}
	g.Expect(threshold.Count(pods, epoch.Add(time.Second))).To(BeEquivalentTo(1))
	pods[0].Status.NominatedNodeName = "node"
	g.Expect(threshold.Count(pods, epoch.Add(time.Second))).To(BeZero())
	g.Expect(threshold.Count(pods, epoch.Add(3*time.Second))).To(BeEquivalentTo(1))
}

func TestAScriptCoversReplicasThatWereRescheduledToItsMember(t *testing.T) {
	g := NewWithT(t)
	binding := &v1alpha1.FakeBinding{Spec: v1alpha1.FakeBindingSpec{
		Clusters:     []v1alpha1.Assignment{{Name: "member", Replicas: 5, Script: v1alpha1.MemberScript{UnschedulableReplicas: new(int32(2))}}},
		Descheduling: &v1alpha1.Descheduling{},
	}}
	adopt(binding, epoch)
	binding.Status.Clusters[0].Replicas = 8
	timetable, now := roundsOf(binding, 1), epoch.Add(time.Hour)
	g.Expect(timetable.deschedule(sharesAt(g, binding, nil, now), now)).To(ConsistOf(move{"member", 8, 6}))
	g.Expect(timetable.deschedule(sharesAt(g, binding, nil, now), now)).To(BeEmpty())
	g.Expect(binding.Status.Clusters[0].ReadyReplicas).To(HaveValue(BeEquivalentTo(6)))
}

func TestAReductionRemovesTheLeastAdvancedPodsFirst(t *testing.T) {
	pods := []*corev1.Pod{podAt("a", stageUnschedulable, epoch), podAt("b", stageBound, epoch), podAt("c", stageUnbound, epoch), podAt("d", stageReady, epoch)}
	s := &share{MemberStatus: &v1alpha1.MemberStatus{Replicas: 1}}
	rest := s.keep(pods, func(*corev1.Pod) bool { return true })
	NewWithT(t).Expect(append(s.pods, rest...)).To(Equal([]*corev1.Pod{pods[3], pods[1], pods[2], pods[0]}))
}
