package admission

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
)

// ReasonEvicted is the reason of a pod that a node under pressure refuses or ends.
const ReasonEvicted = "Evicted"

// evictionGrace is what a hard threshold leaves a pod.
const evictionGrace = time.Second

// Candidate is a pod that a node could give up.
type Candidate struct {
	Key types.NamespacedName
	Claim
	// Usage is what its running containers use.
	Usage Amounts
}

var qosOrder = []corev1.PodQOSClass{corev1.PodQOSBestEffort, corev1.PodQOSBurstable, corev1.PodQOSGuaranteed}

// Displace returns the pods that must go for a critical one to fit, the lowest class
// of service first and no more than are needed. It returns none if that cannot be done.
func Displace(newcomer Claim, shortages []Shortage, candidates []Candidate) []Candidate {
	victims := slices.DeleteFunc(slices.Clone(candidates), func(c Candidate) bool { return c.Critical && c.Priority >= newcomer.Priority })
	spare := Amounts{}
	for _, shortage := range shortages {
		spare[shortage.Resource] = shortage.Capacity - shortage.Used - shortage.Requested
		for _, victim := range victims {
			spare[shortage.Resource] += victim.Requests[shortage.Resource]
		}
		if spare[shortage.Resource] < 0 {
			return nil
		}
	}
	// With all gone it fits. Let each stay that can: the best class first, and in a class the largest.
	slices.SortFunc(victims, func(a, b Candidate) int {
		return cmp.Or(cmp.Compare(slices.Index(qosOrder, b.QOS), slices.Index(qosOrder, a.QOS)),
			cmp.Compare(b.Requests[shortages[0].Resource], a.Requests[shortages[0].Resource]), cmp.Compare(a.Key.String(), b.Key.String()))
	})
	return slices.DeleteFunc(victims, func(victim Candidate) bool {
		if slices.ContainsFunc(slices.Collect(maps.Keys(spare)), func(name corev1.ResourceName) bool { return victim.Requests[name] > spare[name] }) {
			return false
		}
		for name := range spare {
			spare[name] -= victim.Requests[name]
		}
		return true
	})
}

// Preempted is the ending of a pod that Displace has picked.
var Preempted = &lifecycle.Ending{
	Cause:      lifecycle.Cause{Reason: "Preempting", Message: "Preempted in order to admit critical pod"},
	Disruption: "Pod was preempted by Kubelet to accommodate a critical pod.",
}

// Evict picks the pod that a node which is low on a resource gives up next: one that
// uses more than it asked for, then the lowest priority, then the largest excess.
func Evict(low corev1.ResourceName, candidates []Candidate) (Candidate, *lifecycle.Ending) {
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(c Candidate) bool { return c.Critical })
	if len(candidates) == 0 {
		return Candidate{}, nil
	}
	excess := func(c Candidate) int64 { return c.Usage[low] - c.Requests[low] }
	exceeds := func(c Candidate) int64 { return min(max(excess(c), 0), 1) }
	victim := slices.MinFunc(candidates, func(a, b Candidate) int {
		return cmp.Or(cmp.Compare(exceeds(b), exceeds(a)), cmp.Compare(a.Priority, b.Priority),
			cmp.Compare(excess(b), excess(a)), cmp.Compare(a.Key.String(), b.Key.String()))
	})
	message := fmt.Sprintf("The node was low on resource: %s. ", low)
	if excess(victim) > 0 {
		message += fmt.Sprintf("Pod %s was using %s, request is %s, has larger consumption of %s. ", victim.Key.Name,
			resource.NewQuantity(victim.Usage[low], resource.BinarySI), resource.NewQuantity(victim.Requests[low], resource.BinarySI), low)
	}
	ending := Eviction(message)
	ending.Disruption = message
	return victim, ending
}

// Eviction is the ending of an evicted pod.
func Eviction(message string) *lifecycle.Ending {
	return &lifecycle.Ending{Cause: lifecycle.Cause{Reason: ReasonEvicted, Message: message}, Grace: new(evictionGrace)}
}
