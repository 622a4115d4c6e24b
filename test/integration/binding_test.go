package integration

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers"
	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/manifest"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

// TestBindings runs the manager as in a shared cluster: with the generated role, on tainted Nodes.
func TestBindings(t *testing.T) {
	w, config := installed(t)
	api, err := control.NewClient(w.Config())
	w.Expect(err).NotTo(HaveOccurred())
	options := controllers.Options{SetAPIFaults: api.SetFaults, Surroundings: cloud.Surroundings{Speed: 5}}
	stop := w.runManager(config, options)
	defer func() { stop() }()

	t.Run("side by side", func(t *testing.T) {
		w := world{w.Testbed, testbed.Gomega(t), t}
		w.run("the example", bindingExample)
		w.run("waiting for room", replicasWaitForRoom)
		w.run("sharing room", roomIsPromisedOnce)
		w.run("requests that admission raises", admissionRaisesRequests)
		w.run("lost members", membersAreLost)
		w.run("a pool claimed twice", aPoolIsClaimedTwice)
		w.run("edits", bindingsAreEdited)
		w.run("refused writes", bindingWritesAreRefused)
		w.run("deletion", aDeletedBindingIsSkipped)
		w.run("names and bad input", bindingInput)
		w.run("the table, scripted", scriptedRows)
		w.run("the table, on pods", rowsOnPods)
	})

	// The manager stops between a move and the deletion of its pods. With none ready, a second move would leave 1.
	binding := oneCPUEach("killed").Assign("killed", 5)
	w.apply(neverReady("killed"))
	w.members(map[string]int{"killed": 3})
	w.apply(binding)
	w.Eventually(binding).Should(w.Match(haveShares("killed 5/0/2")))
	end := w.inject(failing("killed", "delete", "pods", "killed"))
	w.patch(binding.Object(), deschedulingOn)
	w.stall(binding, v1alpha1.ReasonReplicaDeleteFailed, "cannot delete pod killed-killed-")
	stop()
	w.Expect(w.replicas("killed")()).To(HaveLen(5))
	stop = w.runManager(config, options)
	end()
	w.Eventually(w.replicas("killed")).Should(HaveLen(3))
	w.Eventually(binding).Should(w.HaveCondition(v1alpha1.ConditionReady, metav1.ConditionFalse, v1alpha1.ReasonScaling))
	w.Expect(binding).To(w.Match(haveShares("killed 3/0/0"), haveUnplaced(2)))
}

const deschedulingOn = `{"spec":{"descheduling":{"interval":"80ms","unschedulableThreshold":"80ms"}}}`

func oneCPUEach(name string) *testbed.BindingBuilder {
	return testbed.Binding(name).Request(corev1.ResourceCPU, "1")
}

// moving returns a binding that reschedules among the members of one fleet.
func moving(name, fleet string) *testbed.BindingBuilder {
	return oneCPUEach(name).Deschedule(100*time.Millisecond, 500*time.Millisecond).Reschedule(map[string]string{"fleet": fleet})
}

func poolOfCPUs(name string, cpus int) *testbed.NodePoolBuilder {
	return testbed.NodePool(name).Capacity(corev1.ResourceCPU, fmt.Sprint(cpus))
}

// members makes members of one Node, with so many CPUs. They are a fleet that is named after the least name.
func (w world) members(cpus map[string]int) {
	w.t.Helper()
	var items []any
	fleet := slices.Min(slices.Collect(maps.Keys(cpus)))
	for name, count := range cpus {
		items = append(items, poolOfCPUs(name, count), testbed.Cluster(name, name).Label("fleet", fleet))
	}
	w.ready(items...)
}

func (w world) replicas(binding string) func() ([]corev1.Pod, error) {
	return fixture.Pods(w.Client(), client.MatchingLabels{v1alpha1.LabelBinding: binding})
}

func neverReady(binding string) *testbed.BehaviorBuilder {
	return testbed.Behavior(binding, map[string]string{v1alpha1.LabelBinding: binding}).
		Containers(v1alpha1.ContainerBehavior{ReadyAfter: testbed.Duration(1000 * time.Hour)})
}

// failing fails the manager's requests for the objects that have a binding's label.
func failing(name, verb, resource, binding string) *testbed.FaultBuilder {
	return testbed.Fault(name).API(v1alpha1.APIFault{Action: v1alpha1.APIError, Requests: v1alpha1.Requests{
		Verbs: []string{verb}, Resources: []string{resource},
		Selector: &metav1.LabelSelector{MatchLabels: map[string]string{v1alpha1.LabelBinding: binding}},
	}})
}

// haveShares takes "member assigned/ready/unschedulable", with -1 for a missing status.
func haveShares(shares ...string) types.GomegaMatcher {
	return WithTransform(func(binding *v1alpha1.FakeBinding) (found []string) {
		for _, s := range binding.Status.Clusters {
			found = append(found, fmt.Sprintf("%s %d/%d/%d", s.Name, s.Replicas, ptr.Deref(s.ReadyReplicas, -1), s.UnschedulableReplicas))
		}
		return found
	}, ConsistOf(shares))
}

func haveUnplaced(count int32) types.GomegaMatcher {
	return HaveField("Status.UnplacedReplicas", count)
}

func bindingExample(w world) {
	// The members come first, since on a busy machine their Nodes can take longer than the example's threshold.
	documents, err := manifest.ReadPath(fixture.Root("examples", "binding.yaml"))
	w.Expect(err).NotTo(HaveOccurred())
	var members []any
	for _, document := range documents[:len(documents)-1] {
		members = append(members, document.Object)
	}
	w.ready(members...)
	w.apply(documents[len(documents)-1].Object)
	shop := testbed.Binding("shop")
	w.Eventually(shop).Should(w.BeReady())
	w.Expect(shop).To(w.Match(haveShares("small 2/2/0", "large 8/8/0"), HaveField("Generation", int64(1))))
	w.Eventually(shop).Should(w.HaveEvent(v1alpha1.ReasonDescheduled, MatchRegexp(`^small from \d to 2; \d+ assigned, \d unplaced$`)))
	w.Eventually(shop).Should(w.HaveEvent(v1alpha1.ReasonRescheduled, MatchRegexp(`^large from \d to 8; 10 assigned, 0 unplaced$`)))
	pods, err := w.replicas("shop")()
	w.Expect(pods, err).To(HaveLen(10))
	for _, pod := range pods {
		w.Expect(pod.Spec.NodeName).To(HavePrefix(pod.Labels[v1alpha1.LabelCluster]))
	}
	w.Expect(fixture.Node("large-0")).To(w.Match(haveTaint(v1alpha1.TaintFake)))
	w.Eventually(testbed.Cluster("large")).Should(w.Match(
		HaveField("Status.ReadyNodes", int32(3)),
		HaveField("Status.ResourceSummary.Allocatable", haveAmount(corev1.ResourceCPU, "12")),
		HaveField("Status.ResourceSummary.Allocated", And(haveAmount(corev1.ResourceMemory, "8Gi"), haveAmount(corev1.ResourcePods, "8"))),
		HaveField("Status.ResourceSummary.Allocating", BeEmpty()),
	))
}

// tableRow is one member's counts, and what descheduling leaves it. A ready count of -1 is a missing status.
type tableRow struct{ assigned, ready, unschedulable, left int32 }

var deschedulingTable = [][]tableRow{
	{{5, 5, 0, 5}},
	{{5, 4, 1, 4}},
	{{5, 0, 5, 0}},
	{{5, 4, 2, 4}},
	{{5, 0, 2, 3}},
	{{5, 6, 2, 5}},
	{{5, 5, 0, 5}, {10, 10, 0, 10}},
	{{5, 5, 0, 5}, {10, 9, 1, 9}},
	{{5, 2, 3, 2}, {10, 3, 7, 3}},
	{{5, 2, 3, 2}, {10, -1, 7, 3}},
}

func scriptedRows(w world) {
	bindings := map[int]*testbed.BindingBuilder{}
	for i, row := range deschedulingTable {
		bindings[i] = testbed.Binding(fmt.Sprint("scripted", i+1))
		for j, m := range row {
			name := fmt.Sprintf("scripted%d-%d", i+1, j)
			bindings[i].Assign(name, m.assigned).Script(name, max(m.ready, 0), m.unschedulable)
		}
	}
	w.followTheTable(bindings)
	w.Expect(w.replicas("scripted9")()).To(BeEmpty())
}

// rowsOnPods leaves out the two rows that count more replicas than are assigned.
func rowsOnPods(w world) {
	bindings, cpus := map[int]*testbed.BindingBuilder{}, map[string]int{}
	for i, row := range deschedulingTable {
		if row[0].ready+row[0].unschedulable > row[0].assigned {
			continue
		}
		bindings[i] = oneCPUEach(fmt.Sprint("row", i+1))
		for j, m := range row {
			name := fmt.Sprintf("row%d-%d", i+1, j)
			bindings[i].Assign(name, m.assigned)
			cpus[name] = int(m.assigned - m.unschedulable)
		}
	}
	w.apply(neverReady("row5"))
	w.members(cpus)
	w.followTheTable(bindings)
	for _, binding := range bindings {
		w.Eventually(w.replicas(binding.Object().Name)).Should(HaveLen(int(binding.Object().Status.Replicas)))
	}
}

// followTheTable brings each binding to the counts of its row, and only then turns descheduling on.
func (w world) followTheTable(bindings map[int]*testbed.BindingBuilder) {
	before, after := map[int][]string{}, map[int][]any{}
	for i, binding := range bindings {
		for j, m := range deschedulingTable[i] {
			name := binding.Object().Spec.Clusters[j].Name
			if m.ready < 0 {
				binding.LoseStatus(name)
			}
			before[i] = append(before[i], fmt.Sprintf("%s %d/%d/%d", name, m.assigned, m.ready, m.unschedulable))
			after[i] = append(after[i], HaveField("Replicas", m.left))
		}
		w.apply(binding)
	}
	for i, binding := range bindings {
		w.Eventually(binding).Should(w.Match(haveShares(before[i]...)))
		w.patch(binding.Object(), deschedulingOn)
	}
	settled := func(g Gomega) {
		for i, binding := range bindings {
			g.Expect(binding).To(w.Match(HaveField("Status.ObservedGeneration", int64(2)), HaveField("Status.Clusters", HaveExactElements(after[i]...))))
		}
	}
	w.Eventually(settled).Should(Succeed())
	// A dozen more rounds take nothing further.
	w.Consistently(settled, 200*time.Millisecond).Should(Succeed())
}
