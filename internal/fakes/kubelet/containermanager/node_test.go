package containermanager_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	cm "github.com/backlot-testbed/backlot/internal/fakes/kubelet/containermanager"
)

func TestAllocatableIsCapacityLessWhatIsWithheld(t *testing.T) {
	for name, c := range map[string]struct{ node, allocatable, reservation, absolute string }{
		"eviction thresholds": {
			"capacity: {cpu: 500m, memory: 1Gi, ephemeral-storage: 100Gi, pods: 110}",
			"cpu=500m memory=924Mi ephemeral-storage=90Gi pods=110", "memory=100Mi ephemeral-storage=10Gi",
			"cpu=500m memory=1Gi ephemeral-storage=100Gi pods=110",
		},
		"reservations": {
			"capacity: {cpu: 4, memory: 4Gi}, " + kubelet("kubeReserved: {cpu: 100m, memory: 1Gi}, systemReserved: {cpu: 1, memory: 1Gi}"),
			"cpu=2900m memory=1948Mi", "cpu=1100m memory=2148Mi", "cpu=2900m memory=2Gi",
		},
		"huge pages": {
			"capacity: {memory: 4Gi, hugepages-2Mi: 1Gi, hugepages-1Gi: 2Gi}",
			"memory=924Mi hugepages-2Mi=1Gi hugepages-1Gi=2Gi", "memory=100Mi", "memory=4Gi hugepages-2Mi=1Gi hugepages-1Gi=2Gi",
		},
		"never below zero": {"capacity: {memory: 50Mi}", "memory=0", "memory=100Mi", "memory=50Mi"},
	} {
		t.Run(name, func(t *testing.T) {
			g, m := NewWithT(t), manager(t, c.node)
			capacity, allocatable := m.NodeResources(nil, now)
			g.Expect(capacity).To(BeComparableTo(m.GetCapacity()))
			g.Expect(allocatable).To(beAmounts(c.allocatable))
			g.Expect(m.GetNodeAllocatableReservation()).To(beAmounts(c.reservation))
			g.Expect(m.GetNodeAllocatableAbsolute()).To(beAmounts(c.absolute))
		})
	}
}

func TestAnImpossibleNodeDoesNotStart(t *testing.T) {
	for node, message := range map[string]string{
		twoSockets + kubelet("cpuManagerPolicy: static"):                                                            "needs some cpu in kubeReserved",
		twoSockets + kubelet("memoryManagerPolicy: Static"):                                                         "needs some memory in kubeReserved",
		twoSockets + kubelet("fullPCPUsOnly: true"):                                                                 "needs the static CPU policy",
		twoSockets + kubelet("systemReserved: {memory: 16Gi}"):                                                      `"memory" has a reservation of 16484Mi but capacity of 16Gi`,
		twoSockets + kubelet("kubeReserved: {pods: 1}"):                                                             `cannot reserve "pods"`,
		twoSockets + "threadsPerCore: 3":                                                                            "16 CPUs do not divide evenly",
		"capacity: {cpu: 3}, numaNodes: 2":                                                                          "3 CPUs do not divide evenly",
		"capacity: {cpu: 9}, numaNodes: 9":                                                                          "at most 8 NUMA nodes",
		"capacity: {cpu: 2500m, memory: 8Gi}, " + kubelet(staticCPU):                                                "whole number of CPUs",
		"capacity: {cpu: 1G, memory: 8Gi}, " + kubelet(staticCPU):                                                   "at most 8192",
		"capacity: {hugepages-2Mi: 3Mi}":                                                                            "not a whole number of pages",
		"capacity: {hugepages-big: 2Mi}":                                                                            "does not name a page size",
		"capacity: {example.com/gpu: 1}, " + fourGPUs:                                                               "both capacity and devices",
		"devices: [{resource: a.io/x, count: 1}, {resource: a.io/x, count: 1}]":                                     "twice",
		"devices: [{resource: a.io/x, count: 1, dra: {driver: d}}, {resource: b.io/x, count: 1, dra: {driver: d}}]": "the same names",
	} {
		NewWithT(t).Expect(cm.New(config(t, node))).Error().To(MatchError(ContainSubstring(message)), node)
	}
}

func TestCoresHaveTwoThreadsWhereTheCPUsAllow(t *testing.T) {
	for node, threads := range map[string]int32{twoSockets: 2, "capacity: {cpu: 6}, numaNodes: 2": 1, "capacity: {cpu: 1500m}": 1} {
		NewWithT(t).Expect(manager(t, node).GetNodeConfig().Hardware.ThreadsPerCore).To(Equal(threads), node)
	}
}

func TestDeviceCountsFollowHealthAndThePlugin(t *testing.T) {
	g, m := NewWithT(t), manager(t, "devices: [{resource: example.com/gpu, count: 4, unhealthy: 1}, {resource: a.io/x, count: 1, dra: {driver: d}}]")
	plugins := m.GetPluginRegistrationHandler()
	expect := func(after time.Duration, wantCapacity, wantAllocatable string) {
		t.Helper()
		capacity, allocatable := m.NodeResources(list("gpu=9"), now.Add(after))
		g.Expect(capacity).To(beAmounts(wantCapacity))
		g.Expect(allocatable).To(beAmounts(wantAllocatable))
	}
	expect(0, "gpu=4", "gpu=3")

	g.Expect(plugins.SetDeviceHealth(gpu, "gpu-3", true)).To(Succeed())
	expect(0, "gpu=4", "gpu=4")

	g.Expect(plugins.DeRegisterPlugin(gpu, now)).To(Succeed())
	g.Expect(plugins.DeRegisterPlugin(gpu, now.Add(time.Minute))).To(Succeed())
	expect(cm.PluginGracePeriod-time.Second, "gpu=4", "gpu=0")
	expect(cm.PluginGracePeriod, "gpu=0", "gpu=0")
	g.Expect(admit(m, pod("pod", "gpu=1"))).Error().To(beRefusal(cm.ReasonUnexpected, "no healthy devices present"))

	g.Expect(plugins.RegisterPlugin(gpu)).To(Succeed())
	expect(time.Hour, "gpu=4", "gpu=4")

	g.Expect(plugins.SetDeviceHealth(gpu, "gpu-4", true)).To(MatchError(ContainSubstring("no device")))
	g.Expect(plugins.RegisterPlugin("a.io/x")).To(MatchError(ContainSubstring("no device plugin")))
}

func TestAContainerKeepsADeviceThatBreaks(t *testing.T) {
	g, m, p := NewWithT(t), manager(t, "devices: [{resource: example.com/gpu, count: 2}]"), pod("pod", "init gpu=1", "gpu=2")
	g.Expect(admit(m, p)).Error().NotTo(HaveOccurred())
	g.Expect(m.GetPluginRegistrationHandler().SetDeviceHealth(gpu, "gpu-1", false)).To(Succeed())

	g.Expect(m.AllocatedResourcesStatus(p, "c0")).To(BeEmpty())
	g.Expect(m.AllocatedResourcesStatus(p, "c1")).To(Equal([]corev1.ResourceStatus{{Name: gpu, Resources: []corev1.ResourceHealth{
		{ResourceID: "gpu-0", Health: corev1.ResourceHealthStatusHealthy},
		{ResourceID: "gpu-1", Health: corev1.ResourceHealthStatusUnhealthy},
	}}}))
	_, allocatable := m.NodeResources(nil, now)
	g.Expect(m.UpdatePluginResources(p.UID, allocatable)).To(beAmounts("gpu=2"))
	g.Expect(m.UpdatePluginResources("newcomer", allocatable)).To(beAmounts("gpu=1"))
}

func TestPatchedExtendedResourcesLastUntilAReset(t *testing.T) {
	g, m := NewWithT(t), manager(t, "capacity: {cpu: 2}")
	var status corev1.NodeStatus
	status.Capacity, status.Allocatable = m.NodeResources(list("cpu=64 a.io/dongle=3"), now)
	g.Expect(status.Capacity).To(beAmounts("cpu=2 a.io/dongle=3"))
	g.Expect(status.Allocatable).To(beAmounts("cpu=2 a.io/dongle=3"))

	cm.ResetExtendedResources(&status)
	g.Expect(status.Capacity).To(beAmounts("cpu=2 a.io/dongle=0"))
	g.Expect(status.Allocatable).To(beAmounts("cpu=2 a.io/dongle=0"))
}

func TestOnlyAKubeletThatRemembersDevicesSkipsTheReset(t *testing.T) {
	g, plain, started, restored := NewWithT(t), manager(t, twoSockets), manager(t, fourGPUs), manager(t, fourGPUs)
	g.Expect(started.ShouldResetExtendedResourceCapacity()).To(BeTrue())
	g.Expect(started.Status()).To(MatchError(cm.ErrNotStarted))

	g.Expect(plain.Start()).To(Succeed())
	g.Expect(started.Start()).To(Succeed())
	g.Expect(restored.Restore(pod("pod", "gpu=1"), allocation(t, "c0: {devices: {example.com/gpu: [3]}}"))).To(Succeed())

	g.Expect(started.Status()).To(Succeed())
	g.Expect(plain.ShouldResetExtendedResourceCapacity()).To(BeTrue())
	g.Expect(started.ShouldResetExtendedResourceCapacity()).To(BeFalse())
	g.Expect(restored.ShouldResetExtendedResourceCapacity()).To(BeFalse())
}
