package containermanager

import (
	"errors"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// ErrNotStarted is the status of a Manager before Start.
var ErrNotStarted = errors.New("the container manager has not started")

type manager struct {
	// These are set once. cpus and memory are nil without their static policy.
	config  Config
	cpus    *cpuPool
	memory  memoryPool
	plugins []*plugin

	// mu guards the rest, and the plugins' state.
	mu               sync.Mutex
	started          bool
	remembersDevices bool
	// holdings is the only record of what is in use, so nothing can fall out of step
	// with it. Pods that hold nothing have no entry.
	holdings          map[types.UID]*holding
	cgroups           map[types.UID]podCgroup
	burstableMilliCPU int64
}

// New returns the Manager of a node, or the reason why a kubelet would refuse to
// start on it. The Manager keeps config's maps and slices, which must not change afterwards.
func New(config Config) (Manager, error) {
	config = config.withDefaults()
	if err := config.validate(); err != nil {
		return nil, fmt.Errorf("failed to start the container manager: %w", err)
	}
	m := &manager{
		config:   config,
		holdings: map[types.UID]*holding{},
		cgroups:  map[types.UID]podCgroup{},
	}
	if config.Policy.CPUManagerPolicy == v1alpha1.CPUManagerStatic {
		m.cpus = newCPUPool(config)
	}
	if config.Policy.MemoryManagerPolicy == v1alpha1.MemoryManagerStatic {
		m.memory = newMemoryPool(config)
	}
	for _, device := range config.Hardware.Devices {
		if device.DRA == nil {
			m.plugins = append(m.plugins, newPlugin(device, config.numaNodes()))
		}
	}
	return m, nil
}

func (m *manager) Start() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.started = true
	m.remembersDevices = len(m.plugins) > 0
	return nil
}

func (m *manager) Status() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.started {
		return ErrNotStarted
	}
	return nil
}

func (m *manager) GetNodeConfig() Config { return m.config }

func (m *manager) Release(pod types.UID) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.holdings, pod)
	delete(m.cgroups, pod)
}

func (m *manager) UpdateAllocatedDevices(active []*corev1.Pod) {
	keep := make(map[types.UID]bool, len(active))
	for _, pod := range active {
		keep[pod.UID] = true
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	retain(m.holdings, keep)
	retain(m.cgroups, keep)
}

func retain[V any](books map[types.UID]V, keep map[types.UID]bool) {
	for pod := range books {
		if !keep[pod] {
			delete(books, pod)
		}
	}
}
