package integration

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

// A pool behaves the same in a cloud and without one.
func TestPools(t *testing.T) {
	w := start(t, testbed.Empty())
	w.ready(testbed.Cloud("sky").Region("r", "a", "b", "c"))
	for kind, cloud := range map[string]string{"cloud": "sky", "bare": ""} {
		newPool := func(name string) *testbed.NodePoolBuilder {
			return testbed.NodePool(name).Cloud(cloud).Zones("a", "b", "c")
		}
		runOn := func(w world, pool string, replicas int32) client.Object {
			app := fixture.Deployment(pool, replicas)
			app.Spec.Template.Spec.NodeSelector = inPool(pool)
			w.ready(app)
			return app
		}

		w.run(kind+" scales evenly and keeps its workload", func(w world) {
			name := kind + "-scale"
			pool, nodes := newPool(name).Replicas(6), fixture.Nodes(w.Client(), inPool(name))
			w.ready(pool)
			app := runOn(w, name, 12)
			for _, perZone := range []int{3, 1} {
				w.ready(pool.Replicas(int32(3 * perZone)))
				w.Expect(nodes()).To(WithTransform(fixture.PerZone, Equal(map[string]int{"a": perZone, "b": perZone, "c": perZone})))
				w.Expect(nodes()).To(HaveEach(HaveField("Spec.Taints", BeEmpty())))
			}
			w.Eventually(app).Should(w.BeReady())
			w.Expect(fixture.Pods(w.Client(), fixture.App(name))()).To(HaveEach(
				HaveField("Spec.NodeName", BeElementOf(name+"-0", name+"-1", name+"-2"))))

			w.delete(pool.Object())
			w.Eventually(pool).Should(w.BeGone())
			w.Expect(nodes()).To(BeEmpty())
		})

		w.run(kind+" waits for a disruption budget", func(w world) {
			name := kind + "-budget"
			pool := newPool(name)
			w.ready(pool)
			runOn(w, name, 1)
			budget := &policyv1.PodDisruptionBudget{ObjectMeta: fixture.Meta(name), Spec: policyv1.PodDisruptionBudgetSpec{
				MinAvailable: new(intstr.FromInt32(1)), Selector: &metav1.LabelSelector{MatchLabels: fixture.App(name)},
			}}
			w.apply(budget, pool.Replicas(0))
			w.stall(pool, v1alpha1.ReasonDrainBlocked, "disruption budget")
			w.ready(pool.Replicas(1))
			w.Expect(fixture.Nodes(w.Client(), inPool(name))()).To(ConsistOf(And(HaveField("Name", name+"-0"), HaveField("Spec.Unschedulable", false))))
			w.apply(pool.Replicas(0))
			w.delete(budget)
			w.Eventually(pool).Should(w.BeReady())
			w.Expect(fixture.Nodes(w.Client(), inPool(name))()).To(BeEmpty())
		})

		w.run(kind+" relabels in place", func(w world) {
			name := kind + "-labels"
			pool, node := newPool(name).Label("old", "1").Taint("startup", "", corev1.TaintEffectNoSchedule), fixture.Node(name+"-0")
			w.ready(pool)
			w.Expect(node).To(w.Match(haveTaint("startup")))
			uid := node.UID
			w.patch(node, `{"metadata":{"labels":{"foreign":"1"}},"spec":{"taints":null}}`)

			pool.Object().Spec.Labels = nil
			w.ready(pool.Label("new", "2").Taint("dedicated", "x", corev1.TaintEffectNoSchedule))
			w.Expect(node).To(w.Match(HaveField("UID", uid), haveTaint("dedicated"), Not(haveTaint("startup"))))
			w.Expect(node.Labels).To(And(HaveKeyWithValue("new", "2"), HaveKey("foreign"), Not(HaveKey("old"))))
		})

		w.run(kind+" replaces nodes of another size", func(w world) {
			name := kind + "-resize"
			pool := newPool(name).Replicas(3)
			w.ready(pool)
			app := runOn(w, name, 3)
			w.ready(pool.Capacity(corev1.ResourceCPU, "2"))
			w.Expect(fixture.Nodes(w.Client(), inPool(name))()).To(And(HaveLen(3), HaveEach(HaveField("Status.Capacity", haveAmount(corev1.ResourceCPU, "2")))))
			w.Eventually(app).Should(w.BeReady())
		})

		w.run(kind+" replaces a deleted node", func(w world) {
			name := kind + "-heal"
			node := fixture.Node(name + "-0")
			pool := newPool(name)
			w.ready(pool)
			w.patch(node, `{"metadata":{"labels":{"backlot.test/pool":null}}}`)
			w.ready(pool.Label("still", "a-member"))
			w.Expect(node).To(w.Match(HaveField("Labels", HaveKey("still"))))
			w.delete(node)
			w.Eventually(fixture.Nodes(w.Client(), inPool(name))).Should(ConsistOf(HaveField("UID", Not(Equal(node.UID)))))
		})
	}

	w.run("a node has the default size, a lease and a range", func(w world) {
		node := fixture.Node("plain-0")
		w.ready(testbed.NodePool("plain"))
		w.Expect(node).To(w.BeReady())
		w.Expect(node.Status.Allocatable).To(And(
			haveAmount(corev1.ResourceCPU, "8"), haveAmount(corev1.ResourceMemory, "32668Mi"), haveAmount(corev1.ResourcePods, "110")))
		w.Expect(node.Spec.PodCIDR).To(MatchRegexp(`^240\.0\.\d+\.0/24$`))

		lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: corev1.NamespaceNodeLease, Name: node.Name}}
		w.Eventually(lease).Should(w.Match(
			HaveField("OwnerReferences", ConsistOf(HaveField("UID", node.UID))), HaveField("Spec.LeaseDurationSeconds", HaveValue(BeEquivalentTo(40)))))
		first := lease.Spec.RenewTime.Time
		w.Eventually(lease).Should(w.Match(HaveField("Spec.RenewTime.Time", BeTemporally(">=", first.Add(10*time.Second)))))
	})

	w.run("a pool passes over a name that is taken", func(w world) {
		foreign := fixture.Node("shy-0")
		w.apply(foreign)
		w.ready(testbed.NodePool("shy"))
		w.Expect(fixture.Nodes(w.Client(), inPool("shy"))()).To(ConsistOf(HaveField("Name", "shy-1")))
	})
}

// Kubernetes' node controller tries once to lift a taint, and its cloud node controller ever more rarely.
func TestNodesLoseTheirTaintsAfterAnOutage(t *testing.T) {
	w := start(t)
	webhook := &admissionregistrationv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "down"}}
	w.Expect(w.applyText(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: down}
webhooks:
- name: down.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {namespace: default, name: absent}}
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [nodes], operations: [UPDATE]}]
  # Another controller's retry of a write to the metadata would wake the node controller.
  matchConditions: [{name: spec, expression: object.spec != oldObject.spec}]
`)).To(Succeed())
	w.Eventually(func() error {
		cordon := client.RawPatch("application/merge-patch+json", []byte(`{"spec":{"unschedulable":true}}`))
		return w.Client().Patch(w.t.Context(), fixture.Node("default-0"), cordon, client.DryRunAll)
	}).Should(MatchError(ContainSubstring("down.example.com")))
	bare, cloudy := testbed.NodePool("bare"), testbed.NodePool("cloudy").Cloud("default")
	w.apply(bare, cloudy)
	for _, name := range []string{"bare", "cloudy"} {
		nodes := fixture.Nodes(w.Client(), inPool(name))
		w.Eventually(nodes).Should(HaveLen(1))
		w.Consistently(nodes, time.Second).Should(ConsistOf(haveTaint(corev1.TaintNodeNotReady)))
	}

	w.delete(webhook)
	w.Eventually(bare).Should(w.BeReady())
	w.Eventually(cloudy).Should(w.BeReady())
}
