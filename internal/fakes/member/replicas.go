package member

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/speed"
)

// BindingOf returns the reference to the FakeBinding whose replica a pod is, or nil.
func BindingOf(pod metav1.Object) *metav1.OwnerReference {
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && owner.Kind == "FakeBinding" && owner.APIVersion == v1alpha1.GroupVersion.String() {
		return owner
	}
	return nil
}

// Pods returns a binding's pods by the names of their members.
func Pods(ctx context.Context, cache client.Reader, binding *v1alpha1.FakeBinding) (map[string][]*corev1.Pod, error) {
	pods, err := index.List[corev1.Pod](ctx, cache, &corev1.PodList{}, client.InNamespace(binding.Namespace), client.MatchingFields{byBinding: string(binding.UID)})
	byMember := map[string][]*corev1.Pod{}
	for _, pod := range pods {
		name := pod.Labels[v1alpha1.LabelCluster]
		byMember[name] = append(byMember[name], pod)
	}
	return byMember, err
}

// Finished reports whether a pod has given its resources back.
func Finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// Live reports whether a pod counts as a replica.
func Live(pod *corev1.Pod) bool { return pod.DeletionTimestamp == nil && !Finished(pod) }

// UnschedulableSince returns when the scheduler found no Node for a pod, if that is how it stands.
func UnschedulableSince(pod *corev1.Pod) (since time.Time, unschedulable bool) {
	if !index.Unschedulable(pod) {
		return time.Time{}, false
	}
	i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodScheduled })
	since = pod.Status.Conditions[i].LastTransitionTime.Time
	// That is cut to a whole second, which is minutes at speed. The verdict cannot be older than the pod.
	if created, err := time.Parse(time.RFC3339Nano, pod.Annotations[v1alpha1.AnnotationCreatedAt]); err == nil && created.After(since) {
		since = created
	}
	return since, true
}

// settling is the wall time that Nodes get to register, and the scheduler to try a pod again. No speed shortens that work.
const settling = 3 * time.Second

// Threshold is how long a pod must be unschedulable to count, in simulated time.
type Threshold struct {
	Length time.Duration
	Pace   speed.Factor
}

// Wall returns the threshold in wall time. Where room may be on its way, the speed does not cut it below settling.
func (t Threshold) Wall(roomOnItsWay bool) time.Duration {
	if roomOnItsWay {
		return max(t.Pace.Wall(t.Length), min(t.Length, settling))
	}
	return t.Pace.Wall(t.Length)
}

// PassedAt returns when an unschedulable pod passes the threshold.
func (t Threshold) PassedAt(pod *corev1.Pod) (at time.Time, unschedulable bool) {
	since, unschedulable := UnschedulableSince(pod)
	early, preempting := metav1.HasAnnotation(pod.ObjectMeta, v1alpha1.AnnotationEarly), pod.Status.NominatedNodeName != ""
	return since.Add(t.Wall(early || preempting)), unschedulable
}

// Count returns how many of the pods had passed the threshold by a time.
func (t Threshold) Count(pods []*corev1.Pod, by time.Time) (count int32) {
	for _, pod := range pods {
		if at, unschedulable := t.PassedAt(pod); unschedulable && !at.After(by) {
			count++
		}
	}
	return count
}

// Scripted returns the counts that a script gives for a member. They describe its share before descheduling.
// Those that were taken were the unschedulable ones, so no round takes them again.
func Scripted(script v1alpha1.MemberScript, share v1alpha1.MemberStatus) (ready, unschedulable int32) {
	assigned, taken := share.Replicas, share.DescheduledReplicas
	unschedulable = ptr.Deref(script.UnschedulableReplicas, 0)
	ready = ptr.Deref(script.ReadyReplicas, max(assigned+taken-unschedulable, 0))
	if taken > 0 {
		ready = min(ready, assigned)
		unschedulable = max(min(unschedulable-taken, assigned-ready), 0)
	}
	return ready, unschedulable
}

// Unschedulable returns how many of a binding's pods in a member have been unschedulable for longer than a simulated threshold.
func Unschedulable(ctx context.Context, cache client.Reader, binding *v1alpha1.FakeBinding, cluster string, threshold time.Duration, pace speed.Factor) (int32, error) {
	pods, err := Pods(ctx, cache, binding)
	return Threshold{threshold, pace}.Count(pods[cluster], time.Now()), err
}
