package containermanager_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	cm "github.com/backlot-testbed/backlot/internal/fakes/kubelet/containermanager"
)

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomNode(r *rand.Rand) string {
	return fmt.Sprintf("capacity: {cpu: 32, memory: 32Gi, hugepages-1Gi: 6Gi}, numaNodes: %d, threadsPerCore: %d, "+
		"devices: [{resource: example.com/gpu, count: %d, unhealthy: %d}], ",
		oneOf(r, 1, 2, 4, 8), oneOf(r, 1, 2, 4), 1+r.IntN(12), r.IntN(2)) +
		kubelet(allStatic+fmt.Sprintf("fullPCPUsOnly: %t, topologyManagerPolicy: %s, topologyManagerScope: %s",
			r.IntN(4) == 0, oneOf(r, "none", "best-effort", "restricted", "single-numa-node"), oneOf(r, "container", "pod")))
}

func randomPod(r *rand.Rand, name string) *corev1.Pod {
	var containers []string
	for _, kind := range append(oneOf(r, nil, nil, of("init"), of("init", "sidecar"), of("sidecar", "init")), oneOf(r, of(""), of("", ""))...) {
		containers = append(containers, fmt.Sprintf("%s cpu=%s memory=%dGi hugepages-1Gi=%dGi gpu=%d",
			kind, oneOf(r, "500m", "1", "2", "4"), oneOf(r, 1, 1, 2, 5), oneOf(r, 0, 0, 0, 1), oneOf(r, 0, 0, 1, 2)))
	}
	return pod(name, containers...)
}

// churn admits and releases random pods, and hands those that are left to check after each step.
func churn(t *testing.T, check func(g *WithT, r *rand.Rand, m cm.Manager, active []*corev1.Pod)) {
	busy := 0
	for seed := range uint64(60) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			m := manager(t, randomNode(r))
			var active []*corev1.Pod
			for step := range 25 {
				if p := randomPod(r, fmt.Sprint("pod-", step)); len(active) > 0 && r.IntN(4) == 0 {
					i := r.IntN(len(active))
					m.Release(active[i].UID)
					active = slices.Delete(active, i, i+1)
				} else if _, err := admit(m, p); err == nil {
					active = append(active, p)
				}
				if len(active) > 1 {
					busy++
				}
				check(NewWithT(t), r, m, active)
			}
		})
	}
	t.Logf("%d steps had several pods", busy)
}

func fresh(g *WithT, m cm.Manager) cm.Manager {
	other, err := cm.New(m.GetNodeConfig())
	g.Expect(err).NotTo(HaveOccurred())
	return other
}

// expectSameAnswer offers a pod to two managers, and takes it away again.
func expectSameAnswer(g *WithT, a, b cm.Manager, p *corev1.Pod) {
	g.Expect(fmt.Sprint(admit(a, p))).To(Equal(fmt.Sprint(admit(b, p))))
	a.Release(p.UID)
	b.Release(p.UID)
}

func expectNothingGivenTwice(g *WithT, m cm.Manager, active []*corev1.Pod) {
	cpus, devices, room := m.GetAllocatableCPUs(), m.GetAllocatableDevices(), m.GetAllocatableMemory()
	groups, pinned := map[int][]int{}, map[string]int64{}
	for _, p := range active {
		for _, c := range slices.Concat(p.Spec.InitContainers, p.Spec.Containers) {
			if c.RestartPolicy == nil && slices.ContainsFunc(p.Spec.InitContainers, func(i corev1.Container) bool { return i.Name == c.Name }) {
				continue
			}
			cpus = remove(g, cpus, m.GetCPUs(p.UID, c.Name), c.Resources.Limits.Cpu().MilliValue()/1000)
			devices = remove(g, devices, m.GetDevices(p.UID, c.Name), c.Resources.Limits.Name(gpu, "").Value())
			for _, block := range m.GetMemory(p.UID, c.Name) {
				var limit int64
				for _, free := range room {
					if free.Resource == block.Resource && slices.Contains(block.NUMANodes, free.NUMANodes[0]) {
						limit += free.Bytes
					}
				}
				for _, node := range block.NUMANodes {
					g.Expect(groups[node]).To(Or(BeNil(), Equal(block.NUMANodes)))
					groups[node] = block.NUMANodes
				}
				key := fmt.Sprint(block.Resource, block.NUMANodes)
				pinned[key] += block.Bytes
				g.Expect(pinned[key]).To(BeNumerically("<=", limit))
			}
		}
	}
}

// remove expects n different units, all of them free.
func remove[T comparable](g *WithT, free, units []T, n int64) []T {
	left := slices.DeleteFunc(slices.Clone(free), func(unit T) bool { return slices.Contains(units, unit) })
	g.Expect(units).To(HaveLen(int(n)))
	g.Expect(left).To(HaveLen(len(free)-int(n)), "%v of %v", units, free)
	return left
}

func TestNothingIsGivenTwice(t *testing.T) {
	churn(t, func(g *WithT, _ *rand.Rand, m cm.Manager, active []*corev1.Pod) {
		expectNothingGivenTwice(g, m, active)
	})
}

func TestRestoringInAnyOrderGivesTheSameBooks(t *testing.T) {
	churn(t, func(g *WithT, r *rand.Rand, m cm.Manager, active []*corev1.Pod) {
		restored := fresh(g, m)
		for _, i := range r.Perm(len(active)) {
			held, err := admit(m, active[i])
			g.Expect(err).NotTo(HaveOccurred())
			annotation, err := json.Marshal(held)
			g.Expect(err).NotTo(HaveOccurred())
			var stored cm.Allocation
			g.Expect(json.Unmarshal(annotation, &stored)).To(Succeed())
			g.Expect(restored.Restore(active[i], stored)).To(Succeed())
			g.Expect(admit(restored, active[i])).To(Equal(held))
		}
		expectSameAnswer(g, m, restored, randomPod(r, "probe"))
	})
}

func TestReleasingEveryPodFreesEverything(t *testing.T) {
	churn(t, func(g *WithT, r *rand.Rand, m cm.Manager, active []*corev1.Pod) {
		used := fresh(g, m)
		for _, p := range active {
			_, _ = admit(used, p)
		}
		for _, p := range active[:len(active)/2] {
			used.Release(p.UID)
		}
		used.UpdateAllocatedDevices(active[:len(active)/2])
		expectSameAnswer(g, used, fresh(g, m), randomPod(r, "probe"))
	})
}

func TestPodsCanBeAdmittedAtOnce(t *testing.T) {
	g, m := NewWithT(t), manager(t, twoSockets+fourGPUs+kubelet(allStatic))
	var wg sync.WaitGroup
	admitted := make([]*corev1.Pod, 32)
	for i := range admitted {
		wg.Go(func() {
			p := pod(fmt.Sprint("pod-", i), "cpu=2 gpu=1")
			if _, err := admit(m, p); err == nil {
				admitted[i] = p
			}
		})
	}
	wg.Wait()
	admitted = slices.DeleteFunc(admitted, func(p *corev1.Pod) bool { return p == nil })
	g.Expect(admitted).To(HaveLen(4))
	expectNothingGivenTwice(g, m, admitted)
}
