package containermanager_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	cm "github.com/backlot-testbed/backlot/internal/fakes/kubelet/containermanager"
)

func TestStaticCPUPolicyGivesWholeCPUsToGuaranteedPods(t *testing.T) {
	node, whole := twoSockets+kubelet(staticCPU), twoSockets+kubelet(staticCPU+"fullPCPUsOnly: true")
	checkAdmissions(t, map[string]admission{
		"none without the policy":   {node: twoSockets, pod: of("cpu=2")},
		"none for a fraction":       {node: node, pod: of("cpu=1500m")},
		"none for a Burstable pod":  {node: node, pod: of("cpu=2", "burstable")},
		"a thread fills a core":     {node: node, pod: of("cpu=1"), gets: "c0: {cpus: [8]}"},
		"two threads are a core":    {node: node, pod: of("cpu=2", "cpu=100m"), gets: "c0: {cpus: [1, 9]}"},
		"a whole NUMA node":         {node: node, pod: of("cpu=8"), gets: "c0: {cpus: [4, 5, 6, 7, 12, 13, 14, 15]}"},
		"an init container's reuse": {node: node, pod: of("init cpu=2", "cpu=2"), gets: "c0: {cpus: [1, 9]}, c1: {cpus: [1, 9]}"},
		"a sidecar keeps its own":   {node: node, pod: of("sidecar cpu=2", "cpu=2"), gets: "c0: {cpus: [1, 9]}, c1: {cpus: [2, 10]}"},
		"too few": {node: node, before: of("cpu=12"), pod: of("cpu=4"), reason: cm.ReasonUnexpected,
			message: "Allocate failed due to not enough cpus available to satisfy request: requested=4, available=3, which is unexpected"},
		"an absurd request": {node: node, pod: of("cpu=1e15"), reason: cm.ReasonUnexpected},
		"whole cores":       {node: whole, pod: of("cpu=4"), gets: "c0: {cpus: [1, 2, 9, 10]}"},
		"half a core": {node: whole, pod: of("cpu=3"), reason: cm.ReasonSMTAlignment,
			message: "SMT Alignment Error: requested 3 cpus not multiple cpus per core = 2"},
		"too few whole cores": {node: whole, before: of("cpu=12"), pod: of("cpu=4"), reason: cm.ReasonSMTAlignment,
			message: "not enough free physical CPUs: available physical CPUs = 2, requested CPUs = 4, CPUs per core = 2"},
	})
}

func TestStaticMemoryPolicyPinsToTheFewestNUMANodes(t *testing.T) {
	policy := kubelet(reserved + "memoryManagerPolicy: Static")
	node, huge := twoSockets+policy, "capacity: {cpu: 16, memory: 16Gi, hugepages-1Gi: 3Gi}, numaNodes: 2, "+policy
	const full = "no NUMA nodes with enough memory is available"
	checkAdmissions(t, map[string]admission{
		"none for a Burstable pod":  {node: node, pod: of("burstable memory=1Gi")},
		"one node":                  {node: node, pod: of("memory=7Gi"), gets: "c0: {memoryNodes: [0]}"},
		"the next node":             {node: node, before: of("memory=4Gi"), pod: of("memory=4Gi"), gets: "c0: {memoryNodes: [1]}"},
		"two nodes":                 {node: node, pod: of("memory=8Gi"), gets: "c0: {memoryNodes: [0, 1]}"},
		"joining a group":           {node: node, before: of("memory=8Gi"), pod: of("memory=1Gi"), gets: "c0: {memoryNodes: [0, 1]}"},
		"no group over a used node": {node: node, before: of("memory=1Gi"), pod: of("memory=8Gi"), reason: cm.ReasonUnexpected, message: full},
		"an init container's reuse": {node: node, pod: of("init memory=7Gi", "memory=7Gi"), gets: "c0: {memoryNodes: [0]}, c1: {memoryNodes: [0]}"},
		"a sidecar keeps its own":   {node: node, pod: of("sidecar memory=7Gi", "memory=7Gi"), gets: "c0: {memoryNodes: [0]}, c1: {memoryNodes: [1]}"},
		"huge pages":                {node: huge, before: of("hugepages-1Gi=2Gi"), pod: of("hugepages-1Gi=1Gi"), gets: "c0: {memoryNodes: [1]}"},
		"pages of another size":     {node: huge, pod: of("hugepages-2Mi=2Mi"), reason: cm.ReasonUnexpected, message: full},
	})
}

func TestDevicesGoToPodsOfAnyClass(t *testing.T) {
	node := twoSockets + "devices: [{resource: example.com/gpu, count: 4, unhealthy: 1}]"
	checkAdmissions(t, map[string]admission{
		"the next free": {node: node, before: of("gpu=1"), pod: of("burstable gpu=2"), gets: "c0: {devices: {example.com/gpu: [1, 2]}}"},
		"reuse ends with a sidecar": {node: node, pod: of("init gpu=2", "sidecar gpu=1", "gpu=2"),
			gets: "c0: {devices: {example.com/gpu: [0, 1]}}, c1: {devices: {example.com/gpu: [0]}}, c2: {devices: {example.com/gpu: [1, 2]}}"},
		"too few healthy": {node: node, pod: of("gpu=4"), reason: cm.ReasonUnexpected,
			message: "requested number of devices unavailable for example.com/gpu. Requested: 4, Available: 3"},
		"not those of DRA": {node: twoSockets + "devices: [{resource: example.com/gpu, count: 4, dra: {driver: d}}]", pod: of("gpu=1")},
	})
}

func TestTopologyPoliciesAlignOrRefuse(t *testing.T) {
	node := func(policy string) string {
		return twoSockets + fourGPUs + kubelet(staticCPU+"topologyManagerPolicy: "+policy)
	}
	withMemory := twoSockets + fourGPUs + kubelet(allStatic+"topologyManagerPolicy: single-numa-node")
	const (
		three     = "c0: {devices: {example.com/gpu: [0, 1, 2]}}"
		onNodeOne = "c0: {cpus: [4, 12], devices: {example.com/gpu: [2]}}"
		affinity  = cm.ReasonTopologyAffinity
	)
	checkAdmissions(t, map[string]admission{
		"none does not align": {node: node("none"), before: of("gpu=2"), pod: of("cpu=2 gpu=1"), gets: "c0: {cpus: [1, 9], devices: {example.com/gpu: [2]}}"},

		"best-effort aligns": {node: node("best-effort"), before: of("gpu=2"), pod: of("cpu=2 gpu=1"), gets: onNodeOne},
		"best-effort settles": {node: node("best-effort"), before: of("gpu=2", "cpu=8"), pod: of("cpu=2 gpu=1"),
			gets: "c0: {cpus: [1, 9], devices: {example.com/gpu: [2]}}"},
		"best-effort runs out": {node: node("best-effort"), pod: of("gpu=5"), reason: cm.ReasonUnexpected},

		"restricted aligns":               {node: node("restricted"), before: of("gpu=2"), pod: of("cpu=2 gpu=1"), gets: onNodeOne},
		"restricted spans when it must":   {node: node("restricted"), pod: of("gpu=3"), gets: three},
		"restricted refuses a wider set":  {node: node("restricted"), before: of("cpu=4", "cpu=4"), pod: of("cpu=6"), reason: affinity},
		"restricted refuses mixed widths": {node: node("restricted"), pod: of("cpu=2 gpu=3"), reason: affinity},

		"single-numa-node refuses two": {node: node("single-numa-node"), pod: of("gpu=3"), reason: affinity,
			message: "Resources cannot be allocated with Topology locality"},
		"single-numa-node reports a shortage as affinity": {node: node("single-numa-node"), pod: of("gpu=5"), reason: affinity},
		"memory follows a device": {node: withMemory, before: of("burstable gpu=2"), pod: of("gpu=1"),
			gets: "c0: {memoryNodes: [1], devices: {example.com/gpu: [2]}}"},
		"memory on two nodes":      {node: withMemory, pod: of("memory=8Gi"), reason: affinity},
		"memory that fits nowhere": {node: withMemory, pod: of("memory=15Gi"), reason: cm.ReasonUnexpected},

		"container scope": {node: node("single-numa-node"), pod: of("gpu=2", "gpu=1"),
			gets: "c0: {devices: {example.com/gpu: [0, 1]}}, c1: {devices: {example.com/gpu: [2]}}"},
		"pod scope adds up": {node: node("single-numa-node, topologyManagerScope: pod"), pod: of("sidecar gpu=2", "gpu=1"), reason: affinity},
		"pod scope keeps together": {node: node("single-numa-node, topologyManagerScope: pod"), before: of("gpu=1"), pod: of("init gpu=2", "cpu=2", "gpu=2"),
			gets: "c0: {devices: {example.com/gpu: [2, 3]}}, c1: {cpus: [4, 12]}, c2: {devices: {example.com/gpu: [2, 3]}}"},
	})
}

func TestTheGPUExampleAdmitsOnePodAndRefusesTheOther(t *testing.T) {
	g := NewWithT(t)
	m := manager(t, `capacity: {cpu: "32", memory: 256Gi, ephemeral-storage: 500Gi}, numaNodes: 2, `+fourGPUs+
		kubelet(`kubeReserved: {cpu: "1", memory: 2Gi}, cpuManagerPolicy: static, topologyManagerPolicy: single-numa-node`))

	g.Expect(admit(m, pod("straddles", "cpu=4 memory=8Gi gpu=3"))).Error().To(beRefusal(cm.ReasonTopologyAffinity, ""))
	g.Expect(admit(m, pod("fits", "cpu=4 memory=8Gi gpu=2"))).To(Equal(allocation(t, "c0: {cpus: [1, 2, 17, 18], devices: {example.com/gpu: [0, 1]}}")))
}

func TestPodLevelResourcesAreNotPinned(t *testing.T) {
	p := pod("pod", "cpu=2")
	p.Spec.Resources = &p.Spec.Containers[0].Resources
	NewWithT(t).Expect(admit(manager(t, twoSockets+kubelet(allStatic)), p)).To(BeZero())
}

func TestAPlainPodCostsNoMemoryToAdmit(t *testing.T) {
	m, p := manager(t, twoSockets), pod("pod", "init", "cpu=2")
	NewWithT(t).Expect(testing.AllocsPerRun(10, func() { _, _ = admit(m, p) })).To(BeZero())
}

func TestStaticPoliciesForbidResizingWhatTheyManage(t *testing.T) {
	for name, c := range map[string]struct{ policy, from, to, message string }{
		"CPU":               {staticCPU, "cpu=1500m", "cpu=2", `Resize is infeasible for Guaranteed Pods alongside CPU Manager policy "static"`},
		"memory":            {allStatic, "memory=1Gi", "memory=2Gi", `alongside Memory Manager policy "Static"`},
		"unmanaged memory":  {staticCPU, "memory=1Gi", "memory=2Gi", ""},
		"a Burstable pod":   {allStatic, "cpu=1", "burstable cpu=2", ""},
		"no static policy":  {reserved, "cpu=1", "cpu=2", ""},
		"nothing to resize": {allStatic, "cpu=1", "cpu=1000m", ""},
	} {
		t.Run(name, func(t *testing.T) {
			want := Succeed()
			if c.message != "" {
				want = beRefusal(corev1.PodReasonInfeasible, c.message)
			}
			NewWithT(t).Expect(manager(t, twoSockets+kubelet(c.policy)).CheckResize(resizing(c.from, c.to))).To(want)
		})
	}
}

func resizing(from, to string) *corev1.Pod {
	p := pod("pod", to)
	p.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "c0", AllocatedResources: pod("pod", from).Spec.Containers[0].Resources.Requests}}
	return p
}
