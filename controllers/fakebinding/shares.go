package fakebinding

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/member"
)

// share is a member's part in a binding.
type share struct {
	// MemberStatus is its entry in the binding's status.
	*v1alpha1.MemberStatus
	// declared is its entry in the spec, if it has one.
	declared v1alpha1.Assignment
	// cluster is nil if the member is missing, or scripted.
	cluster *v1alpha1.FakeCluster
	pools   []string
	// pods are those that it keeps.
	pods []*corev1.Pod
}

func (s *share) scripted() bool    { return s.declared.Script.HasCounts() }
func (s *share) unreachable() bool { return s.cluster != nil && s.cluster.Spec.Unreachable }
func (s *share) runsPods() bool    { return s.cluster != nil && !s.cluster.Spec.Unreachable }

// hash identifies values of the API's types, which always encode.
func hash(values ...any) string {
	encoded, _ := json.Marshal(values)
	return fmt.Sprintf("%.5x", sha256.Sum256(encoded))
}

// adopt starts the status afresh if the spec's shares are not those that it grew from.
func adopt(binding *v1alpha1.FakeBinding, now time.Time) {
	var fresh []v1alpha1.MemberStatus
	replicas := map[string]int32{}
	for _, declared := range binding.Spec.Clusters {
		fresh = append(fresh, v1alpha1.MemberStatus{Name: declared.Name, Replicas: declared.Replicas})
		replicas[declared.Name] = declared.Replicas
	}
	if id := hash(replicas); id != binding.Status.Origin.Hash {
		binding.Status.Origin, binding.Status.Clusters = v1alpha1.AssignmentOrigin{Hash: id, Time: metav1.NewMicroTime(now)}, fresh
	}
}

func declaredShares(binding *v1alpha1.FakeBinding) map[string]v1alpha1.Assignment {
	byName := make(map[string]v1alpha1.Assignment, len(binding.Spec.Clusters))
	for _, declared := range binding.Spec.Clusters {
		byName[declared.Name] = declared
	}
	return byName
}

// survey brings each member's counts up to date, and returns the pods that no share keeps.
func (r *Reconciler) survey(ctx context.Context, binding *v1alpha1.FakeBinding, now time.Time) (shares []*share, surplus []*corev1.Pod, err error) {
	pods, err := member.Pods(ctx, r.Client, binding)
	if err != nil {
		return nil, nil, err
	}
	declared, shape := declaredShares(binding), shapeOf(binding)
	for i := range binding.Status.Clusters {
		s := &share{MemberStatus: &binding.Status.Clusters[i], declared: declared[binding.Status.Clusters[i].Name]}
		if !s.scripted() {
			if s.cluster, err = index.Peek[v1alpha1.FakeCluster](ctx, r.Client, client.ObjectKey{Name: s.Name}); err != nil {
				return nil, nil, err
			}
		}
		if s.runsPods() {
			if s.pools, err = member.Pools(ctx, r.Client, s.cluster); err != nil {
				return nil, nil, err
			}
			pods[s.Name] = s.keep(pods[s.Name], func(pod *corev1.Pod) bool {
				return pod.Annotations[v1alpha1.AnnotationShape] == shape && r.belongs(ctx, pod, s.pools)
			})
		}
		s.count(now)
		shares = append(shares, s)
	}
	for name, rest := range pods {
		cluster, err := index.Peek[v1alpha1.FakeCluster](ctx, r.Client, client.ObjectKey{Name: name})
		if err != nil {
			return nil, nil, err
		}
		if cluster == nil || !cluster.Spec.Unreachable {
			surplus = append(surplus, slices.DeleteFunc(rest, func(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil })...)
		}
	}
	return shares, surplus, nil
}

// belongs reports whether a pod is on one of these pools, or can go to all of them and to no other.
func (r *Reconciler) belongs(ctx context.Context, pod *corev1.Pod, pools []string) bool {
	if pod.Annotations[v1alpha1.AnnotationPools] == strings.Join(pools, ",") {
		return true
	}
	node, _ := index.Peek[corev1.Node](ctx, r.Client, client.ObjectKey{Name: pod.Spec.NodeName})
	return node != nil && slices.Contains(pools, member.PoolOf(node))
}

// keep chooses the share's pods, and returns the rest. Only the chosen are counted, so
// that a pod which was descheduled and is not yet deleted is not descheduled again.
func (s *share) keep(pods []*corev1.Pod, current func(*corev1.Pod) bool) (rest []*corev1.Pod) {
	for _, pod := range pods {
		if member.Live(pod) && current(pod) {
			s.pods = append(s.pods, pod)
		} else {
			rest = append(rest, pod)
		}
	}
	if len(s.pods) <= int(s.Replicas) {
		return rest
	}
	slices.SortFunc(s.pods, func(a, b *corev1.Pod) int {
		sinceA, _ := member.UnschedulableSince(a)
		sinceB, _ := member.UnschedulableSince(b)
		return cmp.Or(cmp.Compare(stageOf(b), stageOf(a)), sinceB.Compare(sinceA), cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	rest, s.pods = append(rest, s.pods[s.Replicas:]...), s.pods[:s.Replicas]
	return rest
}

// stage is how far a pod has come.
type stage int

const (
	stageUnschedulable stage = iota
	stageUnbound
	stageBound
	stageReady
)

func stageOf(pod *corev1.Pod) stage {
	switch {
	case index.Unschedulable(pod):
		return stageUnschedulable
	case pod.Spec.NodeName == "":
		return stageUnbound
	case slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	}):
		return stageReady
	default:
		return stageBound
	}
}

// count fills in what the member reports.
func (s *share) count(now time.Time) {
	var ready, unschedulable int32
	for _, pod := range s.pods {
		switch stageOf(pod) {
		case stageReady:
			ready++
		case stageUnschedulable:
			unschedulable++
		}
	}
	if s.scripted() {
		ready, unschedulable = member.Scripted(s.declared.Script, *s.MemberStatus)
	}
	s.ReadyReplicas, s.UnschedulableReplicas = &ready, unschedulable
	if s.declared.Script.StatusLost || !s.scripted() && !s.runsPods() {
		s.ReadyReplicas = nil
	}
	if s.scripted() || s.cluster != nil {
		s.MissingSince = nil
	} else if s.MissingSince == nil {
		s.MissingSince = new(metav1.NewMicroTime(now))
	}
}
