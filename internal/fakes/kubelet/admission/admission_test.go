package admission_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/admission"
)

func TestPressureRefusesWhatItMust(t *testing.T) {
	g := NewWithT(t)
	memory, disk := []corev1.NodeConditionType{corev1.NodeMemoryPressure}, []corev1.NodeConditionType{corev1.NodeDiskPressure}
	plain, tolerant := &corev1.Pod{}, &corev1.Pod{}
	tolerant.Spec.Tolerations = []corev1.Toleration{{Key: corev1.TaintNodeMemoryPressure, Operator: corev1.TolerationOpExists}}
	bestEffort, burstable := admission.Claim{QOS: corev1.PodQOSBestEffort}, admission.Claim{QOS: corev1.PodQOSBurstable}

	g.Expect(admission.Screen(plain, bestEffort, memory)).To(HaveField("Reason", "Evicted"))
	g.Expect(admission.Screen(tolerant, bestEffort, memory)).To(BeNil())
	g.Expect(admission.Screen(plain, burstable, memory)).To(BeNil())
	g.Expect(admission.Screen(plain, burstable, disk)).To(HaveField("Message", "The node had condition: [DiskPressure]. "))
	g.Expect(admission.Screen(plain, admission.Claim{Critical: true}, disk)).To(BeNil())
}

func TestShortagesComeInOrderAndSpareUnknownExtendedResources(t *testing.T) {
	claim := admission.Claim{Requests: admission.Amounts{"pods": 1, "cpu": 2000, "memory": 1, "example.com/known": 2, "example.com/unknown": 1, "hugepages-2Mi": 1}}
	one := resource.MustParse("1")
	var load admission.Load
	load.Add(admission.Claim{Requests: admission.Amounts{"pods": 1}})
	var reasons []string
	for _, shortage := range admission.Shortages(claim, &load, corev1.ResourceList{"pods": one, "cpu": one, "memory": one, "example.com/known": one}) {
		reasons = append(reasons, shortage.Cause().Reason)
	}
	NewWithT(t).Expect(reasons).To(Equal([]string{"OutOfpods", "OutOfcpu", "OutOfexample.com/known", "OutOfhugepages-2Mi"}))
}

func candidate(name string, qos corev1.PodQOSClass, priority int32, request, usage int64) admission.Candidate {
	return admission.Candidate{
		Key:   types.NamespacedName{Name: name},
		Claim: admission.Claim{QOS: qos, Priority: priority, Critical: priority >= 2e9, Requests: admission.Amounts{"memory": request}},
		Usage: admission.Amounts{"memory": usage},
	}
}

func TestACriticalPodDisplacesTheFewestOfTheLowestClass(t *testing.T) {
	g := NewWithT(t)
	candidates := []admission.Candidate{
		candidate("guaranteed", corev1.PodQOSGuaranteed, 0, 5, 0), candidate("small", corev1.PodQOSBurstable, 0, 2, 0),
		candidate("large", corev1.PodQOSBurstable, 0, 4, 0), candidate("peer", corev1.PodQOSBurstable, 2e9, 9, 0),
	}
	for needed, want := range map[int64][]string{2: {"small"}, 3: {"large"}, 6: {"small", "large"}, 7: {"guaranteed", "small"}, 12: nil} {
		var names []string
		shortage := admission.Shortage{Resource: "memory", Requested: needed, Used: 20, Capacity: 20}
		for _, victim := range admission.Displace(admission.Claim{Priority: 2e9}, []admission.Shortage{shortage}, candidates) {
			names = append(names, victim.Key.Name)
		}
		g.Expect(names).To(ConsistOf(want), "for %d", needed)
	}
}

func TestEvictionRanksByExcessThenPriorityThenSize(t *testing.T) {
	g := NewWithT(t)
	// These are in the order in which they go.
	candidates := []admission.Candidate{
		candidate("far-over", "", 0, 1, 9), candidate("just-over", "", 0, 1, 2), candidate("important-and-over", "", 5, 1, 99),
		candidate("within", "", -5, 9, 9), candidate("critical", "", 2e9, 0, 999),
	}
	for i, want := range candidates[:4] {
		victim, ending := admission.Evict("memory", candidates[i:])
		g.Expect(victim).To(Equal(want))
		g.Expect(ending.Message).To(HavePrefix("The node was low on resource: memory."))
	}
	_, ending := admission.Evict("memory", candidates[4:])
	g.Expect(ending).To(BeNil())
}

func TestAHugeRequestDoesNotWrapAround(t *testing.T) {
	for _, name := range []corev1.ResourceName{"cpu", "memory"} {
		NewWithT(t).Expect(admission.Amount(name, resource.MustParse("10E"))).To(BeNumerically(">", int64(1)<<60))
	}
}
