// Package packing works out, on paper, which new Nodes the pods that cannot be scheduled need.
// A pod that is held back by a rule which it does not know seems to fit a Node that has room,
// so that a pool does not grow without end.
package packing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/admission"
)

// Demand is a pod, with what its volumes ask of a Node.
type Demand struct {
	Pod *corev1.Pod
	// Reaches reports whether the pod's volumes can be used on a Node. nil is anywhere.
	Reaches func(*corev1.Node) bool
	Disks   int
}

// Bin is a Node with its pods.
type Bin struct {
	Node *corev1.Node
	// MaxDisks is the most disks that its pods may have together.
	MaxDisks int
	// Needed says that a waiting pod was put here.
	Needed bool

	load  admission.Load
	disks int
}

// Group is a kind of Node that can be added: one pool's, in one zone.
type Group struct {
	// Blank is a new Node of the group.
	Blank    *corev1.Node
	MaxDisks int
	// Size is the number of its machines, and grows with those that are added.
	Size int
	// Closed says that the cloud has no room for more. Missed says that a pod went without for that reason.
	Closed, Missed bool
}

// Pool is groups that share a limit.
type Pool struct {
	Groups []*Group
	Max    int
}

// Cluster is the Nodes and pods that there are, and those that are planned.
type Cluster struct {
	daemons []*corev1.Pod
	nodes   []*corev1.Node
	bins    []*Bin
	binOf   map[*corev1.Node]*Bin
	placed  []placement
	tallies map[string]*tally
}

type placement struct {
	pod  *corev1.Pod
	node *corev1.Node
}

// NewCluster returns a cluster of these Nodes, none of which is open to waiting pods yet. Each new Node gets the daemons that suit it.
func NewCluster(nodes []*corev1.Node, daemons []*corev1.Pod) *Cluster {
	return &Cluster{nodes: nodes, daemons: daemons, binOf: map[*corev1.Node]*Bin{}, tallies: map[string]*tally{}}
}

// Open lets waiting pods onto one of the Nodes. It must come before that Node's pods are placed.
func (c *Cluster) Open(node *corev1.Node, maxDisks int) *Bin {
	bin := &Bin{Node: node, MaxDisks: maxDisks}
	c.bins, c.binOf[node] = append(c.bins, bin), bin
	return bin
}

// Place records a pod on a Node.
func (c *Cluster) Place(demand Demand, node *corev1.Node) {
	if bin := c.binOf[node]; bin != nil {
		bin.load.Add(admission.ClaimOf(demand.Pod))
		bin.disks += demand.Disks
	}
	c.placed = append(c.placed, placement{demand.Pod, node})
	for _, t := range c.tallies {
		t.count(demand.Pod, node)
	}
}

// Expect adds a Node of a group that is on its way.
func (c *Cluster) Expect(group *Group) *Bin {
	bin := c.blank(group)
	c.nodes, c.bins, c.binOf[bin.Node] = append(c.nodes, bin.Node), append(c.bins, bin), bin
	return bin
}

func (c *Cluster) blank(group *Group) *Bin {
	node := *group.Blank
	node.Name, node.Labels = fmt.Sprint("planned/", len(c.nodes)), maps.Clone(node.Labels)
	node.Labels[corev1.LabelHostname] = node.Name
	bin := &Bin{Node: &node, MaxDisks: group.MaxDisks}
	for _, daemon := range c.daemons {
		if claim := admission.ClaimOf(daemon); bin.takes(Demand{Pod: daemon}, claim) {
			bin.load.Add(claim)
		}
	}
	return bin
}

// Pack finds each pod the first Node that has room, or else adds one to the first pool that could take it.
func (c *Cluster) Pack(waiting []Demand, pools []Pool) {
	for _, demand := range waiting {
		claim, rules := admission.ClaimOf(demand.Pod), c.rulesOf(demand.Pod)
		fits := func(bin *Bin) bool { return bin.takes(demand, claim) && rules.allow(bin.Node) }
		var home *Bin
		if i := slices.IndexFunc(c.bins, fits); i >= 0 {
			home = c.bins[i]
		} else if group := c.choose(pools, fits); group != nil {
			group.Size++
			home = c.Expect(group)
		} else {
			continue
		}
		home.Needed = true
		c.Place(demand, home.Node)
	}
}

// choose prefers a pool's smallest group, which keeps its zones as even as the pods allow.
func (c *Cluster) choose(pools []Pool, fits func(*Bin) bool) *Group {
	var closed []*Group
	for _, pool := range pools {
		size := 0
		for _, group := range pool.Groups {
			size += group.Size
		}
		for _, group := range slices.SortedStableFunc(slices.Values(pool.Groups), func(a, b *Group) int { return cmp.Compare(a.Size, b.Size) }) {
			switch {
			case size >= pool.Max && !group.Closed || !fits(c.blank(group)):
			case group.Closed:
				closed = append(closed, group)
			default:
				return group
			}
		}
	}
	for _, group := range closed {
		group.Missed = true
	}
	return nil
}

func (b *Bin) takes(demand Demand, claim admission.Claim) bool {
	pod, allocatable := demand.Pod, b.Node.Status.Allocatable
	for name := range claim.Requests {
		if _, has := allocatable[name]; !has {
			return false
		}
	}
	if b.disks+demand.Disks > b.MaxDisks || len(admission.Shortages(claim, &b.load, allocatable)) > 0 {
		return false
	}
	repels := func(taint *corev1.Taint) bool { return taint.Effect == corev1.TaintEffectNoSchedule }
	_, repelled := schedulinghelper.FindMatchingUntoleratedTaint(logr.Discard(), b.Node.Spec.Taints, pod.Spec.Tolerations, repels, true)
	return !repelled && admission.Placement(pod, claim, &b.load, b.Node) == nil && (demand.Reaches == nil || demand.Reaches(b.Node))
}
