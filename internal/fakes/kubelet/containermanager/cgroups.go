package containermanager

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/kubectl/pkg/util/qos"
)

const (
	cgroupRoot = "/kubepods"
	// The kernel's scale and bounds for a cgroup's weight.
	sharesPerCPU, minShares, maxShares = 1024, 2, 1 << 18
)

// Cgroup is a control group that holds pods.
type Cgroup struct {
	Path string
	// CPUShares is its weight against its siblings; a CPU is worth 1024.
	CPUShares int64
}

// PodContainerManager keeps a cgroup for each pod, until the pod is released.
type PodContainerManager interface {
	// EnsureExists makes the pod's cgroup, or brings it up to date.
	EnsureExists(pod *corev1.Pod) error
	// GetPodContainerName returns the path of the pod's cgroup, if it has one.
	GetPodContainerName(pod types.UID) (path string, exists bool)
}

type podCgroup struct {
	class corev1.PodQOSClass
	// burstableMilliCPU is 0 in the other classes, whose weight does not follow their pods.
	burstableMilliCPU int64
}

func (m *manager) NewPodContainerManager() PodContainerManager { return m }

func (m *manager) EnsureExists(pod *corev1.Pod) error {
	if pod.UID == "" {
		return fmt.Errorf("pod %s/%s has no UID to name its cgroup by", pod.Namespace, pod.Name)
	}
	cgroup := podCgroup{class: qos.GetPodQOS(pod)}
	if cgroup.class == corev1.PodQOSBurstable {
		requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
		cgroup.burstableMilliCPU = requests.Cpu().MilliValue()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cgroups[pod.UID] = cgroup
	return nil
}

func (m *manager) GetPodContainerName(pod types.UID) (path string, exists bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	cgroup, ok := m.cgroups[pod]
	if !ok {
		return "", false
	}
	return classPath(cgroup.class) + "/pod" + string(pod), true
}

func (m *manager) GetPodCgroupRoot() string { return cgroupRoot }

func (m *manager) SystemCgroupsLimit() corev1.ResourceList {
	return m.config.Policy.SystemReserved.List()
}

func (m *manager) GetMountedSubsystems() []string {
	controllers := []string{"cpu", "cpuset", "memory", "pids"}
	for name := range m.config.Capacity {
		if isHugePages(name) {
			return append(controllers, "hugetlb")
		}
	}
	return controllers
}

func (m *manager) UpdateQOSCgroups() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	var milliCPU int64
	for _, cgroup := range m.cgroups {
		milliCPU += cgroup.burstableMilliCPU
	}
	m.burstableMilliCPU = milliCPU
	return nil
}

func (m *manager) GetQOSContainersInfo() map[corev1.PodQOSClass]Cgroup {
	allocatable := m.config.allocatable(corev1.ResourceCPU)
	m.mu.Lock()
	defer m.mu.Unlock()
	info := map[corev1.PodQOSClass]Cgroup{}
	for class, milliCPU := range map[corev1.PodQOSClass]int64{
		corev1.PodQOSGuaranteed: allocatable.MilliValue(),
		corev1.PodQOSBurstable:  m.burstableMilliCPU,
		corev1.PodQOSBestEffort: 0,
	} {
		info[class] = Cgroup{Path: classPath(class), CPUShares: min(max(milliCPU*sharesPerCPU/1000, minShares), maxShares)}
	}
	return info
}

// classPath puts Guaranteed pods directly under the root.
func classPath(class corev1.PodQOSClass) string {
	if class == corev1.PodQOSGuaranteed {
		return cgroupRoot
	}
	return cgroupRoot + "/" + strings.ToLower(string(class))
}
