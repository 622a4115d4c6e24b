// Package timeline records what happens in a cluster while a scenario runs.
package timeline

import (
	"time"

	"github.com/backlot-testbed/backlot/internal/journal"
)

// Timeline is what was recorded. It is plain data. The time of a change is when its watch event arrived.
type Timeline struct {
	Span
	Steps     Steps
	Faults    []Fault
	Nodes     []Node
	Workloads []Workload
	// Pods counts the pods in each state that any has had.
	Pods map[PodState]Series

	// Warnings are the latest, out of WarningsSeen.
	Warnings     []Warning
	WarningsSeen int

	// Journal is nil for a cluster that has none.
	Journal *Journal
}

// Span is a stretch of time. To is zero for one that had not ended.
type Span struct{ From, To time.Time }

// Fault is the life of a Fault.
type Fault struct {
	Name string
	// Step is the one that made it, if any did.
	Step    string
	Action  string
	Targets int
	Sample  []string
	Hits    int64
	// InForce has an entry for each period. That of an action which happens once may have no length.
	InForce []Span
}

// NodeState is how a Node stands. One that is not ready does not count as cordoned.
type NodeState string

// The states of a Node.
const (
	NodeReady    NodeState = "Ready"
	NodeCordoned NodeState = "Cordoned"
	NodeNotReady NodeState = "NotReady"
	NodeUnknown  NodeState = "Unknown"
	NodeGone     NodeState = "Gone"
)

// Node is the life of the Nodes that have had one name.
type Node struct {
	Name, Zone, Pool string
	Changes          []NodeChange
}

// NodeChange is when a Node entered a state.
type NodeChange struct {
	At    time.Time
	State NodeState
}

// Workload is the life of a Deployment, StatefulSet, DaemonSet or Job. One that is gone has and wants nothing.
type Workload struct {
	Kind, Namespace, Name string
	Ready, Wanted         Series
}

// PodState is how a pod stands. One that has succeeded is in none.
type PodState string

// The states of a pod.
const (
	PodPending     PodState = "pending"
	PodReady       PodState = "ready"
	PodUnready     PodState = "unready"
	PodFailed      PodState = "failed"
	PodTerminating PodState = "terminating"
)

// Warning is an occurrence of an event of that type.
type Warning struct {
	At                      time.Time
	Object, Reason, Message string
}

// Journal is the part of the cluster's journal that was kept.
type Journal struct {
	// Calls are in the order of their beginnings, and chosen from Seen calls.
	Calls []journal.Call
	Seen  int
	// Lost says that the cluster dropped calls before they were read.
	Lost bool
	// Error is why the last calls could not be read.
	Error string
}
