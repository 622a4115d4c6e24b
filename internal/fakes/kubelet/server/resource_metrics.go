package server

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

var (
	nodeSeries      = newUsageSeries("node")
	podSeries       = newUsageSeries("pod", "namespace", "pod")
	containerSeries = newUsageSeries("container", "namespace", "pod", "container")
	containerStart  = prometheus.NewDesc("container_start_time_seconds",
		"When the container started, in Unix time.", []string{"namespace", "pod", "container"}, nil)
	scrapeError = prometheus.NewDesc("resource_scrape_error", "Always 0: a failed scrape is an HTTP error.", nil, nil)
)

// usageSeries is the pair of series that nodes, pods and containers each have.
type usageSeries struct{ cpu, memory *prometheus.Desc }

func newUsageSeries(subject string, labels ...string) usageSeries {
	return usageSeries{
		cpu:    prometheus.NewDesc(subject+"_cpu_usage_seconds_total", "Core-seconds that the "+subject+" has used.", labels, nil),
		memory: prometheus.NewDesc(subject+"_memory_working_set_bytes", "Bytes of memory that the "+subject+" is using.", labels, nil),
	}
}

func (s *server) resourceMetrics(w http.ResponseWriter, r *http.Request, node string) error {
	usage, err := s.backend.Usage(r.Context(), node)
	if err != nil {
		return err
	}
	registry := prometheus.NewRegistry()
	if err := registry.Register(usageCollector{usage}); err != nil {
		return err
	}
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	return nil
}

type usageCollector struct{ node NodeUsage }

// Describe sends nothing, as a registry that lasts for one scrape has no clashes to look for.
func (usageCollector) Describe(chan<- *prometheus.Desc) {}

// Collect stamps every sample, because metrics-server derives rates from the stamps.
func (c usageCollector) Collect(out chan<- prometheus.Metric) {
	send := func(desc *prometheus.Desc, kind prometheus.ValueType, value float64, labels ...string) {
		metric, err := prometheus.NewConstMetric(desc, kind, value, labels...)
		if err != nil {
			metric = prometheus.NewInvalidMetric(desc, err)
		}
		out <- prometheus.NewMetricWithTimestamp(c.node.SampleTime, metric)
	}
	sendUsage := func(series usageSeries, usage Usage, labels ...string) {
		send(series.cpu, prometheus.CounterValue, usage.CPUTime.Seconds(), labels...)
		send(series.memory, prometheus.GaugeValue, float64(usage.WorkingSetBytes), labels...)
	}

	send(scrapeError, prometheus.GaugeValue, 0)
	sendUsage(nodeSeries, c.node.Total())
	for _, pod := range c.node.Pods {
		sendUsage(podSeries, pod.Total(), pod.Namespace, pod.Name)
		for _, container := range pod.Containers {
			labels := []string{pod.Namespace, pod.Name, container.Name}
			sendUsage(containerSeries, container.Usage, labels...)
			send(containerStart, prometheus.GaugeValue, float64(container.StartTime.UnixMilli())/1e3, labels...)
		}
	}
}
