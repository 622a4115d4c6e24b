package containermanager_test

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestRestoreRefusesAnEditedAllocation(t *testing.T) {
	const cpus, devices, memory = "cpus: [2, 10], ", "devices: {example.com/gpu: [1]}, ", "memoryNodes: [1], "
	const good = "c0: {" + cpus + devices + memory + "}"
	for edited, message := range map[string]string{
		"":                   "needs 1 of example.com/gpu, not 0",
		good + ", other: {}": `no container "other"`,

		"c0: {cpus: [2], " + devices + memory + "}":     "needs 2 of cpu, not 1",
		"c0: {cpus: [2, 2], " + devices + memory + "}":  "must ascend",
		"c0: {cpus: [-1, 2], " + devices + memory + "}": "must ascend",
		"c0: {cpus: [2, 16], " + devices + memory + "}": "at most 15",
		"c0: {cpus: [0, 8], " + devices + memory + "}":  "[0] are reserved",
		"c0: {cpus: [2, 3], " + devices + memory + "}":  "not whole cores",
		"c0: {cpus: [1, 9], " + devices + memory + "}":  "held already",

		"c0: {devices: {example.com/gpu: [0]}, " + cpus + memory + "}":           "held already",
		"c0: {devices: {example.com/gpu: [4]}, " + cpus + memory + "}":           "at most 3",
		"c0: {devices: {example.com/gpu: [1], cpu: [5]}, " + cpus + memory + "}": "no device of cpu",

		"c0: {" + cpus + devices + "}":                      "no room",
		"c0: {memoryNodes: [0], " + cpus + devices + "}":    "no room",
		"c0: {memoryNodes: [0, 1], " + cpus + devices + "}": "no room",
		"c0: {memoryNodes: [2], " + cpus + devices + "}":    "among [0 1]",
		"c0: {memoryNodes: [-1], " + cpus + devices + "}":   "among [0 1]",
	} {
		g, m := NewWithT(t), manager(t, twoSockets+fourGPUs+kubelet(allStatic+"fullPCPUsOnly: true"))
		p := pod("pod", "cpu=2 gpu=1 memory=4Gi")
		g.Expect(admit(m, pod("first", "cpu=2 gpu=1 memory=4Gi"))).Error().NotTo(HaveOccurred())

		g.Expect(m.Restore(p, allocation(t, edited))).To(MatchError(ContainSubstring(message)), edited)
		g.Expect(m.Restore(p, allocation(t, good))).To(Succeed(), edited)
		g.Expect(m.Restore(p, allocation(t, good))).To(Succeed(), "a second time")
		g.Expect(m.Restore(p, allocation(t, edited))).NotTo(Succeed(), edited)
	}
}

func TestRestoreRefusesWhatNoPolicyGives(t *testing.T) {
	m := manager(t, twoSockets+fourGPUs)
	for _, extra := range []string{"cpus: [1]", "memoryNodes: [0]"} {
		edited := allocation(t, "c0: {devices: {example.com/gpu: [0]}, "+extra+"}")
		NewWithT(t).Expect(m.Restore(pod("pod", "cpu=1 gpu=1"), edited)).To(MatchError(ContainSubstring("needs no")))
	}
}

func TestRestoreIgnoresAResizeThatWasNotGranted(t *testing.T) {
	m := manager(t, twoSockets+kubelet(staticCPU))
	NewWithT(t).Expect(m.Restore(resizing("cpu=2", "cpu=4"), allocation(t, "c0: {cpus: [1, 9]}"))).To(Succeed())
}
