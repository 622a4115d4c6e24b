package containermanager

import (
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// The reasons for which a pod is refused.
const (
	ReasonTopologyAffinity = "TopologyAffinityError"
	ReasonSMTAlignment     = "SMTAlignmentError"
	ReasonUnexpected       = "UnexpectedAdmissionError"
)

// AdmissionError is the refusal of a pod or a resize, in the kubelet's words.
type AdmissionError struct {
	Reason  string
	Message string
}

func (e *AdmissionError) Error() string { return e.Message }

// AsAdmissionError returns the AdmissionError in err. Any other error becomes an UnexpectedAdmissionError.
func AsAdmissionError(err error) *AdmissionError {
	if refusal, ok := errors.AsType[*AdmissionError](err); ok {
		return refusal
	}
	return &AdmissionError{Reason: ReasonUnexpected, Message: fmt.Sprintf("Allocate failed due to %v, which is unexpected", err)}
}

// PodAdmitHandler gives pods their exclusive resources.
type PodAdmitHandler interface {
	// Admit books all that a pod needs, or books nothing and returns an *AdmissionError.
	// A pod that is in the books already gets the same answer again.
	Admit(pod *corev1.Pod) (Allocation, error)
}

func (m *manager) GetAllocateResourcesPodAdmitHandler() PodAdmitHandler { return m }

func (m *manager) Admit(pod *corev1.Pod) (Allocation, error) {
	claimants := m.claimants(pod)
	if len(claimants) == 0 {
		return Allocation{}, nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.holdings[pod.UID] == nil {
		h, err := m.place(claimants)
		if err != nil {
			return Allocation{}, AsAdmissionError(err)
		}
		m.holdings[pod.UID] = h
	}
	return m.holdings[pod.UID].allocation(), nil
}

func (m *manager) place(claimants []claimant) (*holding, error) {
	d := m.newDraft()
	var near numaSet
	for i, c := range claimants {
		var err error
		switch {
		case m.config.Policy.TopologyManagerScope == v1alpha1.TopologyScopeContainer:
			near, err = m.align(d, c.demand)
		case i == 0:
			near, err = m.align(d, peak(claimants))
		}
		if err != nil {
			return nil, err
		}
		a, err := m.allocate(d, c.demand, near)
		if err != nil {
			return nil, err
		}
		d.add(c, a)
	}
	return d.finish(), nil
}

// allocate goes in the kubelet's order, which decides the error when several things are short.
func (m *manager) allocate(d *draft, need demand, near numaSet) (ContainerAllocation, error) {
	var a ContainerAllocation
	for _, p := range m.plugins {
		if n := int(need[p.resource]); n > 0 {
			devices, err := p.take(d, n, near)
			if err != nil {
				return a, err
			}
			a.setDevices(p.resource, devices)
		}
	}
	if n := int(need[corev1.ResourceCPU]); n > 0 {
		cpus, err := m.cpus.take(d, n, near)
		if err != nil {
			return a, err
		}
		a.CPUs = cpus
	}
	if memory := need.memory(); len(memory) > 0 {
		nodes, err := m.memory.take(d, memory, near)
		if err != nil {
			return a, err
		}
		a.MemoryNodes = nodes.list()
	}
	return a, nil
}

func (m *manager) CheckResize(pod *corev1.Pod) error {
	var name, policy string
	switch {
	case m.cpus != nil && isGuaranteed(pod) && resizes(pod, corev1.ResourceCPU):
		name, policy = "CPU", string(v1alpha1.CPUManagerStatic)
	case m.memory != nil && isGuaranteed(pod) && resizes(pod, corev1.ResourceMemory):
		name, policy = "Memory", string(v1alpha1.MemoryManagerStatic)
	default:
		return nil
	}
	return &AdmissionError{
		Reason:  corev1.PodReasonInfeasible,
		Message: fmt.Sprintf("Resize is infeasible for Guaranteed Pods alongside %s Manager policy %q", name, policy),
	}
}

func resizes(pod *corev1.Pod, name corev1.ResourceName) bool {
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range containers {
			if c := &containers[i]; !c.Resources.Requests[name].Equal(granted(pod, c)[name]) {
				return true
			}
		}
	}
	return false
}
