package server_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	stats "k8s.io/kubelet/pkg/apis/stats/v1alpha1"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/server"
)

func busyNode(memory string) server.NodeUsage {
	usage := server.Usage{NanoCores: 250e6, CPUTime: 1500 * time.Millisecond, WorkingSetBytes: 100}
	return server.NodeUsage{
		Name: "worker", SampleTime: now, EndedCPUTime: 10 * time.Second,
		Capacity: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(memory)},
		Pods: []server.PodUsage{{Namespace: "shop", Name: "web", UID: "1", Containers: []server.ContainerUsage{
			{Name: "app", StartTime: time.Unix(1000, 0), Usage: usage},
			{Name: `say "hi"`, StartTime: time.Unix(2000, 0), Usage: usage},
		}}},
	}
}

func TestSummary(t *testing.T) {
	g := NewWithT(t)
	summaryOf := func(node server.NodeUsage) (summary stats.Summary) {
		g.Expect(json.Unmarshal(getBody(t, serve(t, backend{usage: node})+"/stats/summary"), &summary)).To(Succeed())
		return summary
	}
	summary := summaryOf(busyNode("1k"))
	g.Expect(summary.Node.CPU.Time.Time).To(BeTemporally("==", now))
	g.Expect(*summary.Node.CPU.UsageNanoCores).To(BeEquivalentTo(500e6))
	g.Expect(*summary.Node.CPU.UsageCoreNanoSeconds).To(BeEquivalentTo(13e9))
	g.Expect(*summary.Node.Memory.AvailableBytes).To(BeEquivalentTo(800))
	g.Expect(summary.Node.SystemContainers).To(ConsistOf(And(HaveField("Name", "pods"), HaveField("Memory", summary.Node.Memory))))
	g.Expect(summary.Pods).To(ConsistOf(HaveField("PodRef", stats.PodReference{Namespace: "shop", Name: "web", UID: "1"})))
	g.Expect(*summary.Pods[0].Memory.WorkingSetBytes).To(BeEquivalentTo(200))
	g.Expect(*summary.Pods[0].Containers[0].Memory.WorkingSetBytes).To(BeEquivalentTo(100))

	g.Expect(*summaryOf(busyNode("150")).Node.Memory.AvailableBytes).To(BeZero())
}

func TestResourceMetrics(t *testing.T) {
	body := getBody(t, serve(t, backend{usage: busyNode("1k")})+"/metrics/resource")
	NewWithT(t).Expect(strings.Split(string(body), "\n")).To(ContainElements(
		`node_cpu_usage_seconds_total 13 1767323045000`,
		`node_memory_working_set_bytes 200 1767323045000`,
		`pod_cpu_usage_seconds_total{namespace="shop",pod="web"} 3 1767323045000`,
		`pod_memory_working_set_bytes{namespace="shop",pod="web"} 200 1767323045000`,
		`container_cpu_usage_seconds_total{container="app",namespace="shop",pod="web"} 1.5 1767323045000`,
		`container_memory_working_set_bytes{container="say \"hi\"",namespace="shop",pod="web"} 100 1767323045000`,
		`container_start_time_seconds{container="app",namespace="shop",pod="web"} 1000 1767323045000`,
	))
}
