package member

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/admission"
)

// Replica is what one replica asks of a Node.
type Replica struct {
	Requests     corev1.ResourceList
	NodeSelector map[string]string
	NodeAffinity *corev1.NodeSelector
	Tolerations  []corev1.Toleration
}

// ReplicaOf returns what each of a binding's replicas asks.
func ReplicaOf(binding *v1alpha1.FakeBinding) Replica {
	spec := &binding.Spec
	return Replica{spec.ReplicaResources, spec.NodeSelector, spec.NodeAffinity, spec.Tolerations}
}

// PodTolerations adds the toleration that lets a replica onto the fake Nodes of a cluster that has real ones.
func (r Replica) PodTolerations() []corev1.Toleration {
	return append(slices.Clone(r.Tolerations), corev1.Toleration{
		Key: v1alpha1.TaintFake, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule,
	})
}

// Repelled reports whether one of the taints keeps away what has these tolerations.
func Repelled(taints []corev1.Taint, tolerations []corev1.Toleration) bool {
	binds := func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }
	_, found := schedulinghelper.FindMatchingUntoleratedTaint(logr.Discard(), taints, tolerations, binds, true)
	return found
}

// Room is a snapshot of the free resources of each of a member's Nodes. It is not safe for concurrent use.
type Room struct{ nodes []nodeRoom }

type nodeRoom struct {
	node *corev1.Node
	free admission.Amounts
}

// RoomOf returns what a member's Nodes offer, less what the unfinished pods on them request.
func RoomOf(ctx context.Context, cache client.Reader, cluster *v1alpha1.FakeCluster) (*Room, error) {
	room := &Room{}
	err := eachNode(ctx, cache, cluster, func(node *corev1.Node, pods []*corev1.Pod) {
		free := amountsOf(node.Status.Allocatable)
		for _, pod := range pods {
			for name, amount := range admission.ClaimOf(pod).Requests {
				free[name] = max(free[name]-amount, 0)
			}
		}
		room.nodes = append(room.nodes, nodeRoom{node, free})
	})
	slices.SortFunc(room.nodes, func(a, b nodeRoom) int { return cmp.Compare(a.node.Name, b.node.Name) })
	return room, err
}

// Fits returns how many such replicas the Nodes could still take. Whether a Node is Ready counts only through its taints.
func (r *Room) Fits(replica Replica) int32 {
	need, total := needOf(replica), int64(0)
	for _, n := range r.nodes {
		total = min(total+need.timesOn(n), math.MaxInt32)
	}
	return int32(total)
}

// Take places up to count replicas in the snapshot, and returns how many it placed.
func (r *Room) Take(replica Replica, count int32) int32 {
	need, placed := needOf(replica), int32(0)
	for _, n := range r.nodes {
		if placed >= count {
			break
		}
		times := min(need.timesOn(n), int64(count-placed))
		for name, amount := range need.amounts {
			n.free[name] -= times * amount
		}
		placed += int32(times)
	}
	return placed
}

// need is a Replica in the form that is quick to try on many Nodes.
type need struct {
	amounts     admission.Amounts
	affinity    nodeaffinity.RequiredNodeAffinity
	tolerations []corev1.Toleration
}

func needOf(replica Replica) need {
	amounts := amountsOf(replica.Requests)
	maps.DeleteFunc(amounts, func(_ corev1.ResourceName, amount int64) bool { return amount <= 0 })
	amounts[corev1.ResourcePods] = 1
	affinity := &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: replica.NodeAffinity}}
	return need{amounts, nodeaffinity.NewRequiredNodeAffinity(replica.NodeSelector, affinity), replica.PodTolerations()}
}

var cordon = []corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}}

func (d need) timesOn(n nodeRoom) int64 {
	times := int64(math.MaxInt32)
	for name, amount := range d.amounts {
		times = min(times, n.free[name]/amount)
	}
	if times <= 0 || Repelled(n.node.Spec.Taints, d.tolerations) || n.node.Spec.Unschedulable && Repelled(cordon, d.tolerations) {
		return 0
	}
	// A term that cannot be parsed matches nothing, as in the scheduler.
	if matches, _ := d.affinity.Match(n.node); !matches {
		return 0
	}
	return times
}

func amountsOf(list corev1.ResourceList) admission.Amounts {
	amounts := make(admission.Amounts, len(list))
	for name, quantity := range list {
		amounts[name] = admission.Amount(name, quantity)
	}
	return amounts
}

// eachNode visits a member's Nodes, each with the pods that hold its resources.
func eachNode(ctx context.Context, cache client.Reader, cluster *v1alpha1.FakeCluster, visit func(*corev1.Node, []*corev1.Pod)) error {
	pools, err := Pools(ctx, cache, cluster)
	if err != nil {
		return err
	}
	for _, pool := range pools {
		nodes, err := index.List[corev1.Node](ctx, cache, &corev1.NodeList{}, client.MatchingFields{byPool: pool})
		if err != nil {
			return err
		}
		for _, node := range nodes {
			pods, err := index.List[corev1.Pod](ctx, cache, &corev1.PodList{}, index.OnNode(node.Name))
			if err != nil {
				return err
			}
			visit(node, slices.DeleteFunc(pods, Finished))
		}
	}
	return nil
}
