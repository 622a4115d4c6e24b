package server

import (
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	stats "k8s.io/kubelet/pkg/apis/stats/v1alpha1"
)

func (s *server) summary(w http.ResponseWriter, r *http.Request, node string) error {
	usage, err := s.backend.Usage(r.Context(), node)
	if err != nil {
		return err
	}
	summary := stats.Summary{Node: nodeStats(usage), Pods: make([]stats.PodStats, len(usage.Pods))}
	for i, pod := range usage.Pods {
		summary.Pods[i] = podStats(pod, metav1.NewTime(usage.SampleTime))
	}
	return writeJSON(w, summary)
}

func nodeStats(node NodeUsage) stats.NodeStats {
	total, start, now := node.Total(), metav1.NewTime(node.StartTime), metav1.NewTime(node.SampleTime)
	cpu, memory := cpuStats(total, now), memoryStats(total, now)
	capacity := uint64(max(node.Capacity.Memory().Value(), 0))
	memory.AvailableBytes = new(capacity - min(capacity, total.WorkingSetBytes))
	return stats.NodeStats{
		NodeName: node.Name, StartTime: start, CPU: cpu, Memory: memory,
		// Nothing but pods runs on a fake node.
		SystemContainers: []stats.ContainerStats{{Name: stats.SystemContainerPods, StartTime: start, CPU: cpu, Memory: memory}},
	}
}

func podStats(pod PodUsage, now metav1.Time) stats.PodStats {
	total := pod.Total()
	containers := make([]stats.ContainerStats, len(pod.Containers))
	for i, container := range pod.Containers {
		containers[i] = stats.ContainerStats{
			Name:      container.Name,
			StartTime: metav1.NewTime(container.StartTime),
			CPU:       cpuStats(container.Usage, now),
			Memory:    memoryStats(container.Usage, now),
		}
	}
	return stats.PodStats{
		PodRef:     stats.PodReference{Namespace: pod.Namespace, Name: pod.Name, UID: string(pod.UID)},
		StartTime:  metav1.NewTime(pod.StartTime),
		Containers: containers,
		CPU:        cpuStats(total, now),
		Memory:     memoryStats(total, now),
	}
}

func cpuStats(usage Usage, now metav1.Time) *stats.CPUStats {
	return &stats.CPUStats{Time: now, UsageNanoCores: &usage.NanoCores, UsageCoreNanoSeconds: new(uint64(usage.CPUTime))}
}

// memoryStats reports one size three times, since there is no page cache to set them apart.
func memoryStats(usage Usage, now metav1.Time) *stats.MemoryStats {
	size := &usage.WorkingSetBytes
	return &stats.MemoryStats{Time: now, WorkingSetBytes: size, UsageBytes: size, RSSBytes: size}
}
