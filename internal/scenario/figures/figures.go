// Package figures works out how pods were scheduled, from the changes of pods and Nodes.
package figures

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/speed"
)

// maxGroups bounds the status.
const maxGroups = 100

// Ledger is safe for concurrent use.
type Ledger struct {
	groupBy string
	speed   speed.Factor

	mu     sync.Mutex
	pods   map[types.UID]*life
	groups sets.Set[string]
	nodes  map[types.UID]*holding
	// retired are the Nodes that have gone, and the earlier sizes of those that have changed.
	retired []*holding
}

// holding is resources that were there, or were requested, for a time. A zero time is yet to come.
type holding struct {
	resources   corev1.ResourceList
	from, until time.Time
}

type life struct {
	holding
	created   time.Time
	group     string
	preempted bool
}

// NewLedger returns a ledger that groups pods by a label, unless that is empty.
func NewLedger(groupBy string, pace speed.Factor) *Ledger {
	return &Ledger{groupBy: groupBy, speed: pace, pods: map[types.UID]*life{}, groups: sets.New[string](), nodes: map[types.UID]*holding{}}
}

// SeePod takes a state of a pod. The first counts as its creation.
func (l *Ledger) SeePod(pod *corev1.Pod, gone bool, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.pods[pod.UID]
	if p == nil {
		p = &life{created: now, group: pod.Labels[l.groupBy]}
		if l.pods[pod.UID] = p; p.group != "" && l.groups.Len() < maxGroups {
			l.groups.Insert(p.group)
		}
	}
	if p.from.IsZero() && pod.Spec.NodeName != "" {
		p.from, p.resources = now, resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
	}
	if p.until.IsZero() && (gone || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed) {
		p.until = now
	}
	p.preempted = p.preempted || slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.DisruptionTarget && c.Status == corev1.ConditionTrue && c.Reason == corev1.PodReasonPreemptionByScheduler
	})
}

// SeeNode takes a state of a Node.
func (l *Ledger) SeeNode(node *corev1.Node, gone bool, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if before := l.nodes[node.UID]; before != nil {
		if !gone && equality.Semantic.DeepEqual(before.resources, node.Status.Allocatable) {
			return
		}
		before.until, l.retired = now, append(l.retired, before)
		delete(l.nodes, node.UID)
	}
	if !gone {
		l.nodes[node.UID] = &holding{resources: node.Status.Allocatable, from: now}
	}
}

// Figures returns those of the pods so far.
func (l *Ledger) Figures(now time.Time) *v1alpha1.Scheduling {
	l.mu.Lock()
	defer l.mu.Unlock()
	all := slices.Collect(maps.Values(l.pods))
	scheduling := &v1alpha1.Scheduling{Figures: l.sumUp(all, now), Groups: map[string]v1alpha1.Figures{}}
	members := map[string][]*life{}
	for _, p := range all {
		members[p.group] = append(members[p.group], p)
	}
	for group := range l.groups {
		scheduling.Groups[group] = l.sumUp(members[group], now)
	}
	delete(members, "")
	if scheduling.GroupCount = int32(len(members)); len(members) > 0 {
		var waits []time.Duration
		for _, pods := range members {
			waits = append(waits, jointWait(pods, now))
		}
		scheduling.GroupWaiting = l.percentiles(waits)
	}
	scheduling.BindingsPerSecond = bindingRate(all, now)
	return scheduling
}

// jointWait is the time from the first creation until the last pod stopped waiting.
func jointWait(pods []*life, now time.Time) time.Duration {
	first, last := now, time.Time{}
	for _, p := range pods {
		first, last = earlier(first, p.created), later(last, cmp.Or(p.from, p.until, now))
	}
	return last.Sub(first)
}

// bindingRate is in wall time, since no speed makes a scheduler faster.
func bindingRate(pods []*life, now time.Time) int32 {
	first, last, bound := now, time.Time{}, int32(0)
	for _, p := range pods {
		first, last, bound = earlier(first, p.created), later(last, p.from), bound+count(!p.from.IsZero())
	}
	if !last.After(first) {
		return 0
	}
	return int32(math.Round(float64(bound) / last.Sub(first).Seconds()))
}

func (l *Ledger) percentiles(waits []time.Duration) v1alpha1.Percentiles {
	slices.Sort(waits)
	rank := func(percent int) metav1.Duration { return l.simulated(waits[(len(waits)*percent+99)/100-1]) }
	return v1alpha1.Percentiles{P50: rank(50), P90: rank(90), P95: rank(95), P99: rank(99), Max: rank(100)}
}

func (l *Ledger) sumUp(pods []*life, now time.Time) (f v1alpha1.Figures) {
	if len(pods) == 0 {
		return f
	}
	var waits []time.Duration
	first, last := now, time.Time{}
	for _, p := range pods {
		f.Pods++
		f.Scheduled += count(!p.from.IsZero())
		f.Finished += count(!p.until.IsZero())
		f.Preemptions += count(p.preempted)
		waits = append(waits, cmp.Or(p.from, p.until, now).Sub(p.created))
		first, last = earlier(first, p.created), later(last, cmp.Or(p.until, now))
	}
	f.Waiting = l.percentiles(waits)
	f.Makespan = l.simulated(last.Sub(first))

	requested, offered := area{}, area{}
	for _, p := range pods {
		requested.add(&p.holding, first, last)
	}
	for _, node := range slices.Concat(l.retired, slices.Collect(maps.Values(l.nodes))) {
		offered.add(node, first, last)
	}
	f.Utilization = map[corev1.ResourceName]int32{}
	for name, amount := range requested {
		if offered[name] > 0 {
			f.Utilization[name] = int32(math.Round(100 * amount / offered[name]))
		}
	}
	return f
}

func (l *Ledger) simulated(wall time.Duration) metav1.Duration {
	return metav1.Duration{Duration: l.speed.Simulated(wall).Round(time.Millisecond)}
}

// area holds amounts multiplied by seconds.
type area map[corev1.ResourceName]float64

func (a area) add(h *holding, from, until time.Time) {
	seconds := max(earlier(cmp.Or(h.until, until), until).Sub(later(h.from, from)), 0).Seconds()
	for name, amount := range h.resources {
		a[name] += amount.AsApproximateFloat64() * seconds
	}
}

func earlier(a, b time.Time) time.Time { return slices.MinFunc([]time.Time{a, b}, time.Time.Compare) }
func later(a, b time.Time) time.Time   { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }

func count(counts bool) int32 {
	if counts {
		return 1
	}
	return 0
}
