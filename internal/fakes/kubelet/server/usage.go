package server

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Usage is the CPU and memory use of a container, or of several.
type Usage struct {
	// NanoCores is the present rate of CPU use.
	NanoCores uint64
	// CPUTime is the CPU used since the start.
	CPUTime         time.Duration
	WorkingSetBytes uint64
}

func (u *Usage) add(other Usage) {
	u.NanoCores += other.NanoCores
	u.CPUTime += other.CPUTime
	u.WorkingSetBytes += other.WorkingSetBytes
}

// ContainerUsage is a sample of a running container.
type ContainerUsage struct {
	Name      string
	StartTime time.Time
	Usage
}

// PodUsage is a sample of a pod's running containers.
type PodUsage struct {
	Namespace, Name string
	UID             types.UID
	Labels          map[string]string
	StartTime       time.Time
	Containers      []ContainerUsage
}

// Total adds up the pod's containers.
func (p PodUsage) Total() (total Usage) {
	for _, container := range p.Containers {
		total.add(container.Usage)
	}
	return total
}

// NodeUsage is a sample of a node's pods.
type NodeUsage struct {
	Name       string
	Labels     map[string]string
	StartTime  time.Time
	SampleTime time.Time
	Capacity   corev1.ResourceList
	Pods       []PodUsage
	// EndedCPUTime is the CPU used by containers that no longer run. It keeps the
	// node's counter from falling, which a scraper would take for a reboot.
	EndedCPUTime time.Duration
}

// Total adds up the node's pods.
func (n NodeUsage) Total() Usage {
	total := Usage{CPUTime: n.EndedCPUTime}
	for _, pod := range n.Pods {
		total.add(pod.Total())
	}
	return total
}
