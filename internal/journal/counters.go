package journal

import "time"

// Kind is what calls are counted by.
type Kind struct {
	Layer    Layer  `json:"layer"`
	Caller   string `json:"caller"`
	Method   string `json:"method"`
	Resource string `json:"resource,omitempty"`
}

// kindOf counts all kubelets as one, since their number grows with the cluster.
func kindOf(c *Call) Kind {
	if c.Layer == Kubelet {
		return Kind{Layer: Kubelet, Caller: "kubelets", Method: c.Method}
	}
	return Kind{c.Layer, c.Caller, c.Method, c.Resource}
}

// Counter counts every call of a kind since the cluster started.
type Counter struct {
	Kind
	Calls  uint64    `json:"calls"`
	Errors uint64    `json:"errors"`
	Faults uint64    `json:"faults"`
	First  time.Time `json:"first"`
	Last   time.Time `json:"last"`
	// Busiest is the object of the most of those calls that are still kept, and BusiestCalls their number.
	Busiest      string `json:"busiest,omitempty"`
	BusiestCalls int    `json:"busiestCalls,omitempty"`
	// forgotten is the number of the latest that is no longer kept.
	forgotten uint64
}

// Rate returns the calls in a second, from the first to the last.
func (c *Counter) Rate() float64 { return rate(c.Calls, c.First, c.Last) }

// Bindings sums up how pods were bound to Nodes. The first and the last are those that succeeded.
type Bindings struct {
	Successes uint64    `json:"successes"`
	Errors    uint64    `json:"errors"`
	First     time.Time `json:"first,omitzero"`
	Last      time.Time `json:"last,omitzero"`
	FirstPod  string    `json:"firstPod,omitempty"`
	LastPod   string    `json:"lastPod,omitempty"`
}

// Rate returns the successes in a second, from the first to the last.
func (b *Bindings) Rate() float64 { return rate(b.Successes, b.First, b.Last) }

func rate(count uint64, first, last time.Time) float64 {
	if !last.After(first) {
		return 0
	}
	return float64(count-1) / last.Sub(first).Seconds()
}

// Summary is the counters, the most calls first.
type Summary struct {
	Counters []Counter `json:"counters"`
	Bindings Bindings  `json:"bindings"`
}
