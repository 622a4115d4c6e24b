package containermanager_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	cm "github.com/backlot-testbed/backlot/internal/fakes/kubelet/containermanager"
)

func TestAContainerStartsOnlyWithWhatItWasAllocated(t *testing.T) {
	g, m, p := NewWithT(t), manager(t, twoSockets+fourGPUs+kubelet(allStatic)), pod("pod", "cpu=2 gpu=2")
	hooks, c := m.InternalContainerLifecycle(), &p.Spec.Containers[0]
	g.Expect(admit(m, p)).Error().NotTo(HaveOccurred())

	g.Expect(m.GetResources(p, c)).To(Equal([]corev1.EnvVar{{Name: "EXAMPLE_COM_GPU", Value: "gpu-0,gpu-1"}}))
	g.Expect(hooks.PreCreateContainer(p, c)).To(Equal(cm.Pinning{CPUs: []int{1, 9}, MemoryNodes: []int{0}}))
	g.Expect(hooks.PreStartContainer(p, c)).To(Succeed())

	m.Release(p.UID)
	g.Expect(m.GetResources(p, c)).Error().To(HaveOccurred())
	g.Expect(hooks.PreCreateContainer(p, c)).Error().To(HaveOccurred())
	g.Expect(hooks.PreStartContainer(p, c)).NotTo(Succeed())
	g.Expect(hooks.PreStartContainer(p, &corev1.Container{Name: "debugger"})).To(Succeed())
}

func TestCgroupsFollowTheActivePods(t *testing.T) {
	g, m := NewWithT(t), manager(t, twoSockets+kubelet("systemReserved: {cpu: 1}"))
	cgroups, stays := m.NewPodContainerManager(), pod("stays", "burstable cpu=2")
	for _, p := range []*corev1.Pod{stays, pod("ends", "burstable cpu=1"), pod("guaranteed", "cpu=4")} {
		g.Expect(cgroups.EnsureExists(p)).To(Succeed())
	}
	m.UpdateAllocatedDevices([]*corev1.Pod{stays})
	g.Expect(m.UpdateQOSCgroups()).To(Succeed())

	path, _ := cgroups.GetPodContainerName("stays")
	g.Expect(path).To(Equal(m.GetPodCgroupRoot() + "/burstable/podstays"))
	_, exists := cgroups.GetPodContainerName("ends")
	g.Expect(exists).To(BeFalse())
	g.Expect(m.GetQOSContainersInfo()).To(Equal(map[corev1.PodQOSClass]cm.Cgroup{
		corev1.PodQOSGuaranteed: {Path: "/kubepods", CPUShares: 15 * 1024},
		corev1.PodQOSBurstable:  {Path: "/kubepods/burstable", CPUShares: 2 * 1024},
		corev1.PodQOSBestEffort: {Path: "/kubepods/besteffort", CPUShares: 2},
	}))
	g.Expect(m.SystemCgroupsLimit()).To(beAmounts("cpu=1"))
	g.Expect(m.GetMountedSubsystems()).NotTo(ContainElement("hugetlb"))
}
