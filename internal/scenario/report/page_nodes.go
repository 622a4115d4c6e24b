package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/backlot-testbed/backlot/internal/scenario/timeline"
)

const (
	maxNodeGroups = 9
	// Only troubled Nodes get lanes of their own: so many in a group, and so many in all.
	maxGroupMembers = 3
	maxNodeLanes    = 9
)

// nodeGroup is the Nodes of one pool in one zone.
type nodeGroup struct {
	zone, pool      string
	nodes, troubled []*timeline.Node
	// named says that the failure names the first of troubled.
	named bool
}

// trouble returns the state in which a Node was lost before the verdict, or that in which it never became ready.
func (a *axis) trouble(node *timeline.Node) (state timeline.NodeState) {
	wasReady := false
	for _, change := range node.Changes {
		switch {
		case change.At.After(a.verdict.Add(watchLag)), change.At.After(a.verdict) && change.State == timeline.NodeGone:
			return state
		case change.State == timeline.NodeReady:
			wasReady, state = true, ""
		case wasReady && change.At.After(a.from):
			return change.State
		default:
			state = change.State
		}
	}
	return state
}

func (a *axis) groupNodes(nodes []timeline.Node, culprit string) []*nodeGroup {
	groups := map[[2]string]*nodeGroup{}
	for i := range nodes {
		node, key := &nodes[i], [2]string{nodes[i].Zone, nodes[i].Pool}
		group := cmp.Or(groups[key], &nodeGroup{zone: node.Zone, pool: node.Pool})
		groups[key], group.nodes = group, append(group.nodes, node)
		if "Node "+node.Name == culprit {
			group.troubled, group.named = slices.Insert(group.troubled, 0, node), true
		} else if a.trouble(node) != "" {
			group.troubled = append(group.troubled, node)
		}
	}
	rank := func(group *nodeGroup) int {
		if group.named {
			return len(nodes) + 1
		}
		return len(group.troubled)
	}
	return slices.SortedFunc(maps.Values(groups), func(a, b *nodeGroup) int {
		return cmp.Or(rank(b)-rank(a), cmp.Compare(a.zone, b.zone), cmp.Compare(a.pool, b.pool))
	})
}

// countNodes returns how many were ready and not cordoned, and how many there were.
func countNodes(nodes []*timeline.Node) (ready, present timeline.Series) {
	type move struct {
		timeline.NodeChange
		from timeline.NodeState
	}
	var moves []move
	for _, node := range nodes {
		from := timeline.NodeGone
		for _, change := range node.Changes {
			moves, from = append(moves, move{change, from}), change.State
		}
	}
	slices.SortStableFunc(moves, func(a, b move) int { return a.At.Compare(b.At) })
	isReady, isGone := map[timeline.NodeState]int{timeline.NodeReady: 1}, map[timeline.NodeState]int{timeline.NodeGone: 1}
	for _, m := range moves {
		ready, present = ready.Add(m.At, isReady[m.State]-isReady[m.from]), present.Add(m.At, isGone[m.from]-isGone[m.State])
	}
	return ready, present
}

func (a *axis) nodes(nodes []timeline.Node, culprit string) section {
	s, groups := section{Title: "Nodes"}, a.groupNodes(nodes, culprit)
	troubled, drawn := 0, 0
	for i, group := range groups {
		if troubled += len(group.troubled); i >= maxNodeGroups {
			continue
		}
		ready, present := countNodes(group.nodes)
		l := a.readiness(cmp.Or(group.zone, "no zone"), group.pool, ready, present)
		l.Class = "low"
		s.Lanes = append(s.Lanes, l)
		for j, node := range group.troubled[:min(len(group.troubled), maxGroupMembers, maxNodeLanes-drawn)] {
			s.Lanes = append(s.Lanes, a.node(node, j == 0 && group.named))
			drawn++
		}
	}
	var more []string
	if len(groups) > maxNodeGroups {
		more = append(more, Plural(len(groups)-maxNodeGroups, "more group"))
	}
	if troubled > drawn {
		more = append(more, Plural(troubled-drawn, "more troubled node"))
	}
	if len(more) > 0 {
		s.More = fmt.Sprintf("%s not drawn, of %d nodes in all", strings.Join(more, " and "), len(nodes))
	}
	return s
}

func (a *axis) node(node *timeline.Node, named bool) lane {
	l := lane{Name: node.Name, Note: string(a.trouble(node)), Class: "member " + culpritIf(named)}
	for i, change := range node.Changes {
		span := timeline.Span{From: change.At}
		if i+1 < len(node.Changes) {
			span.To = node.Changes[i+1].At
		}
		l.Bars = a.addBar(l.Bars, span, string(change.State), string(change.State))
	}
	l.Bars = mergeBars(l.Bars)
	return l
}
