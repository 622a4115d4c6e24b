package containermanager

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// cpuPool is the static CPU policy. CPUs are numbered as Linux does on x86: the
// first thread of every core, then the second.
type cpuPool struct {
	unitPool
	cores, threads, perNUMANode int
	wholeCores                  bool
	// allocatable are the CPUs that are not reserved.
	allocatable []int
	// usable also leaves out, if cores must be whole, the siblings of reserved CPUs.
	usable []int
}

func newCPUPool(config Config) *cpuPool {
	cpus, threads := config.cpuCount(), int(config.Hardware.ThreadsPerCore)
	p := &cpuPool{
		unitPool: unitPool{resource: corev1.ResourceCPU, numaNode: make([]int, cpus)},
		cores:    cpus / threads, threads: threads, perNUMANode: cpus / config.numaNodes(),
		wholeCores: config.Policy.FullPCPUsOnly,
	}
	for cpu := range p.numaNode {
		p.numaNode[cpu] = p.core(cpu) * threads / p.perNUMANode
	}
	p.allocatable = without(p.all(), p.pack(p.all(), int(amount(config.reserved(corev1.ResourceCPU)))))
	p.usable = p.allocatable
	if p.wholeCores {
		p.usable = p.onWholeCores(p.allocatable)
	}
	return p
}

func (p *cpuPool) core(cpu int) int { return cpu % p.cores }

func (p *cpuPool) perCore(cpus []int) []int {
	counts := make([]int, p.cores)
	for _, cpu := range cpus {
		counts[p.core(cpu)]++
	}
	return counts
}

// onWholeCores returns those of the CPUs whose siblings are all among them.
func (p *cpuPool) onWholeCores(cpus []int) []int {
	counts := p.perCore(cpus)
	return slices.DeleteFunc(slices.Clone(cpus), func(cpu int) bool { return counts[p.core(cpu)] < p.threads })
}

func (p *cpuPool) take(d *draft, n int, near numaSet) ([]int, error) {
	reusable, free := p.split(d, p.usable)
	switch {
	case p.wholeCores && n%p.threads != 0:
		return nil, smtError("requested %d cpus not multiple cpus per core = %d", n, p.threads)
	case p.wholeCores && n > len(free):
		// The kubelet, too, overlooks reusable CPUs here.
		return nil, smtError("not enough free physical CPUs: available physical CPUs = %d, requested CPUs = %d, CPUs per core = %d", len(free), n, p.threads)
	case n > len(reusable)+len(free):
		return nil, fmt.Errorf("not enough cpus available to satisfy request: requested=%d, available=%d", n, len(reusable)+len(free))
	}
	return p.choose(reusable, free, n, near, p.pack), nil
}

func smtError(format string, args ...any) error {
	return &AdmissionError{Reason: ReasonSMTAlignment, Message: "SMT Alignment Error: " + fmt.Sprintf(format, args...)}
}

// pack picks n of the free CPUs so as to leave large pieces whole: it takes whole
// NUMA nodes, then whole cores, then single threads.
func (p *cpuPool) pack(free []int, n int) []int {
	var chosen []int
	for _, piece := range []struct {
		size int
		of   func(cpu int) int
	}{
		{p.perNUMANode, func(cpu int) int { return p.numaNode[cpu] }},
		{p.threads, p.core},
		{1, func(cpu int) int { return cpu }},
	} {
		free = p.busiestFirst(without(free, chosen))
		for i := 0; i+piece.size <= len(free) && len(chosen)+piece.size <= n; i++ {
			if run := free[i : i+piece.size]; piece.of(run[0]) == piece.of(run[piece.size-1]) {
				chosen = append(chosen, run...)
				i += piece.size - 1
			}
		}
	}
	return chosen
}

// busiestFirst sorts free CPUs in place, keeping those of a NUMA node and of a core together.
func (p *cpuPool) busiestFirst(free []int) []int {
	perNode, perCore := p.tally(free), p.perCore(free)
	slices.SortFunc(free, func(a, b int) int {
		nodeA, nodeB, coreA, coreB := p.numaNode[a], p.numaNode[b], p.core(a), p.core(b)
		return cmp.Or(cmp.Compare(perNode[nodeA], perNode[nodeB]), nodeA-nodeB, perCore[coreA]-perCore[coreB], coreA-coreB, a-b)
	})
	return free
}

func (p *cpuPool) verify(d *draft, n int, cpus []int) error {
	if err := p.unitPool.verify(d, n, cpus); err != nil {
		return err
	}
	if reserved := without(cpus, p.allocatable); len(reserved) > 0 {
		return fmt.Errorf("the CPUs %v are reserved", reserved)
	}
	if p.wholeCores && len(p.onWholeCores(cpus)) != n {
		return fmt.Errorf("the CPUs %v are not whole cores", cpus)
	}
	return nil
}
