package journal

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// Capacity is how many calls are kept.
	Capacity = 1 << 16
	// maxText bounds each text of a call, since a request may name anything.
	maxText = 320
	// maxKinds bounds the counters. Further kinds are counted together.
	maxKinds = 10_000
)

// Journal keeps the latest calls, and counts them all. The zero value is empty.
type Journal struct {
	mu sync.Mutex
	// calls is a ring: the nth call lies at (n-1) % Capacity, and has the number base+n.
	calls        []Call
	base, latest uint64
	counters     map[Kind]*Counter
	bindings     Bindings
}

// New returns a journal whose numbers lie above those of any earlier one, so that it knows a mark from before a restart.
func New() *Journal { return &Journal{base: uint64(time.Now().UnixMicro())} }

// Record implements Recorder.
func (j *Journal) Record(calls ...Call) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, call := range calls {
		for _, text := range [...]*string{&call.Caller, &call.Method, &call.Resource, &call.Namespace, &call.Name, &call.Arguments, &call.Error} {
			if len(*text) > maxText {
				*text = strings.ToValidUTF8((*text)[:maxText], "") + "..."
			}
		}
		j.latest++
		call.Number = j.base + j.latest
		j.count(&call)
		if len(j.calls) < Capacity {
			j.calls = append(j.calls, call)
			continue
		}
		oldest := &j.calls[(j.latest-1)%Capacity]
		j.counterOf(oldest).forgotten = oldest.Number
		*oldest = call
	}
}

func (j *Journal) counterOf(call *Call) *Counter {
	kind := kindOf(call)
	counter := j.counters[kind]
	if counter == nil && len(j.counters) >= maxKinds {
		kind = Kind{Layer: call.Layer, Caller: others}
		counter = j.counters[kind]
	}
	if counter == nil {
		if j.counters == nil {
			j.counters = map[Kind]*Counter{}
		}
		counter = &Counter{Kind: kind, First: call.Time}
		j.counters[kind] = counter
	}
	return counter
}

const others = "(others)"

func (j *Journal) count(call *Call) {
	counter := j.counterOf(call)
	if counter.Calls++; call.Time.After(counter.Last) {
		counter.Last = call.Time
	}
	if call.Failed() {
		counter.Errors++
	}
	if call.Fault != "" {
		counter.Faults++
	}
	if call.Layer != API || call.Method != "create" || call.Resource != "pods/binding" && call.Resource != "bindings" {
		return
	}
	b := &j.bindings
	if call.Failed() {
		b.Errors++
		return
	}
	if b.Successes++; b.Successes == 1 || call.Time.Before(b.First) {
		b.First, b.FirstPod = call.Time, call.Object()
	}
	if !call.Time.Before(b.Last) {
		b.Last, b.LastPod = call.Time, call.Object()
	}
}

// Find returns the calls that are kept and that a query chooses, in the order of their beginnings.
func (j *Journal) Find(query Query) Page {
	j.mu.Lock()
	page := Page{Mark: j.base + j.latest, Calls: []Call{}, Incomplete: query.Since > 0 && query.Since < j.base, UnseenResource: query.Resource != ""}
	for number := max(max(query.Since, j.base)-j.base, j.latest-uint64(len(j.calls))); number < j.latest; number++ {
		if call := &j.calls[number%Capacity]; query.Matches(call) {
			page.Calls = append(page.Calls, *call)
		}
	}
	for _, counter := range j.counters {
		page.UnseenResource = page.UnseenResource && !NamesResource(query.Resource, counter.Resource)
		page.Incomplete = page.Incomplete || counter.forgotten > query.Since && (query.counts(counter.Kind) || counter.Caller == others)
	}
	j.mu.Unlock()
	slices.SortStableFunc(page.Calls, func(a, b Call) int { return a.Time.Compare(b.Time) })
	return page
}

func (q *Query) counts(kind Kind) bool {
	return q.matchesKind(kind) && (q.Caller == "" || q.Caller == kind.Caller || kind.Layer == Kubelet && q.Layer == Kubelet)
}

// Summarize returns the counters of the kinds that a query's layer, caller, method, resource and writes choose.
func (j *Journal) Summarize(query Query) Summary {
	j.mu.Lock()
	defer j.mu.Unlock()
	type subject struct {
		Kind
		namespace, name string
	}
	repeats := map[subject]int{}
	for i := range j.calls {
		if call := &j.calls[i]; call.Name != "" {
			repeats[subject{kindOf(call), call.Namespace, call.Name}]++
		}
	}
	counters := j.copyCounters(query)
	for s, count := range repeats {
		object := (&Call{Namespace: s.namespace, Name: s.name}).Object()
		if c := counters[s.Kind]; c != nil && (count > c.BusiestCalls || count == c.BusiestCalls && object < c.Busiest) {
			c.Busiest, c.BusiestCalls = object, count
		}
	}
	summary := Summary{Bindings: j.bindings, Counters: []Counter{}}
	for _, counter := range counters {
		summary.Counters = append(summary.Counters, *counter)
	}
	slices.SortFunc(summary.Counters, func(a, b Counter) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Caller, b.Caller), cmp.Compare(a.Method, b.Method), cmp.Compare(a.Resource, b.Resource))
	})
	return summary
}

func (j *Journal) copyCounters(query Query) map[Kind]*Counter {
	counters := map[Kind]*Counter{}
	for kind, counter := range j.counters {
		if query.matchesKind(kind) && cmp.Or(query.Caller, kind.Caller) == kind.Caller {
			counters[kind] = new(*counter)
		}
	}
	return counters
}
