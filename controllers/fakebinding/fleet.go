package fakebinding

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/member"
)

// fleet is the members as one pass sees them. It measures each when it is first asked for room.
type fleet struct {
	cache    client.Reader
	names    []string
	clusters map[string]*v1alpha1.FakeCluster
	rooms    map[string]*member.Room
	// full counts, for each kind of replica, how many of the first names have no room left for it.
	full map[string]int
	// unbound holds, for each binding, how many replicas of each share have no Node yet.
	unbound map[types.UID]map[string]int32
}

func newFleet(ctx context.Context, cache client.Reader) (*fleet, error) {
	f := &fleet{
		cache: cache, clusters: map[string]*v1alpha1.FakeCluster{}, rooms: map[string]*member.Room{},
		full: map[string]int{}, unbound: map[types.UID]map[string]int32{},
	}
	clusters, err := index.List[v1alpha1.FakeCluster](ctx, cache, &v1alpha1.FakeClusterList{})
	for _, cluster := range clusters {
		f.names, f.clusters[cluster.Name] = append(f.names, cluster.Name), cluster
	}
	slices.Sort(f.names)
	return f, err
}

// place raises the shares in a binding's status: first of its own members that never gave a replica
// up, then of the others by name, and last of those that did give some up.
func (f *fleet) place(ctx context.Context, binding *v1alpha1.FakeBinding) (moves []move, err error) {
	status, declared := &binding.Status, declaredShares(binding)
	entries := map[string]int{}
	var first, last []string
	for i, s := range status.Clusters {
		entries[s.Name] = i
		switch {
		case declared[s.Name].Script.HasCounts():
		case s.DescheduledReplicas == 0:
			first = append(first, s.Name)
		default:
			last = append(last, s.Name)
		}
	}
	offer := func(name string) {
		taken, takeErr := f.take(ctx, name, binding)
		if err = cmp.Or(err, takeErr); taken == 0 {
			return
		}
		if _, has := entries[name]; !has {
			entries[name], status.Clusters = len(status.Clusters), append(status.Clusters, v1alpha1.MemberStatus{Name: name})
		}
		s := &status.Clusters[entries[name]]
		moves = append(moves, move{name, s.Replicas, s.Replicas + taken})
		s.Replicas, status.UnplacedReplicas = s.Replicas+taken, status.UnplacedReplicas-taken
	}
	for _, name := range first {
		offer(name)
	}
	kind := hash(admittedReplica(binding), binding.Spec.Descheduling.ClusterSelector)
	for i := f.full[kind]; i < len(f.names) && status.UnplacedReplicas > 0 && len(status.Clusters) < v1alpha1.MaxBindingMembers; i++ {
		name := f.names[i]
		if _, has := entries[name]; !has {
			offer(name)
		}
		if i == f.full[kind] {
			if room, _ := f.roomFor(ctx, name, binding); room == nil || room.Fits(admittedReplica(binding)) == 0 {
				f.full[kind]++
			}
		}
	}
	for _, name := range last {
		offer(name)
	}
	return moves, err
}

// take reserves a member's room for as many of a binding's unplaced replicas as fit.
func (f *fleet) take(ctx context.Context, name string, binding *v1alpha1.FakeBinding) (int32, error) {
	if binding.Status.UnplacedReplicas == 0 {
		return 0, nil
	}
	room, err := f.roomFor(ctx, name, binding)
	if room == nil {
		return 0, err
	}
	return room.Take(admittedReplica(binding), binding.Status.UnplacedReplicas), nil
}

// roomFor returns a member's room, or nil if it is closed to the binding.
func (f *fleet) roomFor(ctx context.Context, name string, binding *v1alpha1.FakeBinding) (room *member.Room, err error) {
	cluster := f.clusters[name]
	if cluster == nil || !admits(cluster, binding) {
		return nil, nil
	}
	if f.rooms[name] == nil {
		f.rooms[name], err = f.measure(ctx, cluster)
	}
	return f.rooms[name], err
}

func admits(cluster *v1alpha1.FakeCluster, binding *v1alpha1.FakeBinding) bool {
	var taints []corev1.Taint
	for _, taint := range cluster.Spec.Taints {
		taints = append(taints, corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: taint.Effect})
	}
	return !cluster.Spec.Unreachable && cluster.DeletionTimestamp == nil && !member.Repelled(taints, binding.Spec.Tolerations) &&
		labels.ValidatedSetSelector(binding.Spec.Descheduling.ClusterSelector).Matches(labels.Set(cluster.Labels))
}

// measure returns a member's room, less what it owes to replicas that are assigned and have no Node yet.
func (f *fleet) measure(ctx context.Context, cluster *v1alpha1.FakeCluster) (*member.Room, error) {
	bindings, err := index.List[v1alpha1.FakeBinding](ctx, f.cache, &v1alpha1.FakeBindingList{}, member.In(cluster.Name))
	if err != nil {
		return nil, err
	}
	// These are counted before the room, so that a pod which is bound meanwhile counts twice rather than never.
	for _, binding := range bindings {
		if err := f.countUnbound(ctx, binding); err != nil {
			return nil, err
		}
	}
	room, err := member.RoomOf(ctx, f.cache, cluster)
	if err != nil {
		return nil, err
	}
	for _, binding := range bindings {
		if owed := f.unbound[binding.UID][cluster.Name]; owed > 0 {
			room.Take(admittedReplica(binding), owed)
		}
	}
	return room, nil
}

func (f *fleet) countUnbound(ctx context.Context, binding *v1alpha1.FakeBinding) error {
	if f.unbound[binding.UID] != nil || binding.DeletionTimestamp != nil {
		return nil
	}
	pods, err := member.Pods(ctx, f.cache, binding)
	unbound, declared := map[string]int32{}, declaredShares(binding)
	for _, s := range binding.Status.Clusters {
		if !declared[s.Name].Script.HasCounts() {
			bound := slices.DeleteFunc(pods[s.Name], func(pod *corev1.Pod) bool { return pod.Spec.NodeName == "" || !member.Live(pod) })
			unbound[s.Name] = s.Replicas - int32(len(bound))
		}
	}
	f.unbound[binding.UID] = unbound
	return err
}
