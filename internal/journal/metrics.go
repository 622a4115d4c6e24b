package journal

import "github.com/prometheus/client_golang/prometheus"

var (
	kindLabels   = []string{"layer", "caller", "method", "resource"}
	callsTotal   = prometheus.NewDesc("backlot_calls_total", "Calls of the API, the clouds and the container managers.", kindLabels, nil)
	errorsTotal  = prometheus.NewDesc("backlot_call_errors_total", "Calls that failed.", kindLabels, nil)
	faultsTotal  = prometheus.NewDesc("backlot_call_faults_total", "Calls that a fault hit.", kindLabels, nil)
	bindings     = prometheus.NewDesc("backlot_bindings_total", "Bindings of pods to nodes.", []string{"result"}, nil)
	firstBinding = prometheus.NewDesc("backlot_first_binding_timestamp_seconds", "When the first pod was bound.", nil, nil)
	lastBinding  = prometheus.NewDesc("backlot_last_binding_timestamp_seconds", "When the latest pod was bound.", nil, nil)
	bindingRate  = prometheus.NewDesc("backlot_bindings_per_second", "Pods bound in a second, from the first to the latest.", nil, nil)
)

// Describe implements prometheus.Collector.
func (j *Journal) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{callsTotal, errorsTotal, faultsTotal, bindings, firstBinding, lastBinding, bindingRate} {
		out <- desc
	}
}

// Collect implements prometheus.Collector.
func (j *Journal) Collect(out chan<- prometheus.Metric) {
	j.mu.Lock()
	counters, b := j.copyCounters(Query{}), j.bindings
	j.mu.Unlock()
	send := func(desc *prometheus.Desc, kind prometheus.ValueType, value float64, labels ...string) {
		// A request can name a resource in bytes that no label may hold.
		if metric, err := prometheus.NewConstMetric(desc, kind, value, labels...); err == nil {
			out <- metric
		}
	}
	for _, c := range counters {
		for desc, count := range map[*prometheus.Desc]uint64{callsTotal: c.Calls, errorsTotal: c.Errors, faultsTotal: c.Faults} {
			send(desc, prometheus.CounterValue, float64(count), string(c.Layer), c.Caller, c.Method, c.Resource)
		}
	}
	send(bindings, prometheus.CounterValue, float64(b.Successes), "success")
	send(bindings, prometheus.CounterValue, float64(b.Errors), "error")
	if b.Successes > 0 {
		send(firstBinding, prometheus.GaugeValue, float64(b.First.UnixMilli())/1000)
		send(lastBinding, prometheus.GaugeValue, float64(b.Last.UnixMilli())/1000)
		send(bindingRate, prometheus.GaugeValue, b.Rate())
	}
}
