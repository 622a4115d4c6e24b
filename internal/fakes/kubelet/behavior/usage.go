package behavior

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
)

// An idle container shows in the metrics, and never counts towards pressure.
var idleCPU, idleMemory = resource.MustParse("1m"), resource.MustParse("4Mi")

// Usage is what a running container uses.
type Usage struct {
	MilliCPU, Memory, EphemeralStorage int64
}

// Usage returns what a running container uses. Its limits cap its CPU and memory.
func (p Pod) Usage(run lifecycle.Run) Usage {
	declared := p.Entry(run.Container, run.Role).Usage
	capped := func(name corev1.ResourceName, given *v1alpha1.Quantity, amount resource.Quantity) *resource.Quantity {
		if given != nil {
			amount = given.Quantity
		}
		if limit := run.Limits[name]; !limit.IsZero() && amount.Cmp(limit) > 0 {
			amount = limit
		}
		return &amount
	}
	usage := Usage{
		MilliCPU: capped(corev1.ResourceCPU, declared.CPU, idleCPU).MilliValue(),
		Memory:   capped(corev1.ResourceMemory, declared.Memory, idleMemory).Value(),
	}
	if declared.EphemeralStorage != nil {
		usage.EphemeralStorage = declared.EphemeralStorage.Value()
	}
	return usage
}
