package integration

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

func TestAutoscaling(t *testing.T) {
	w := start(t, testbed.Empty())
	w.ready(testbed.Cloud("sky").Region("r", "a", "b"))
	// Each pool has a taint that only its own test's pods tolerate.
	poolFor := func(name string, most int32) *testbed.NodePoolBuilder {
		return testbed.NodePool(name).Cloud("sky").Replicas(0).Autoscale(0, most, time.Second).Label("for", name).Taint(name, "", corev1.TaintEffectNoSchedule)
	}
	aim := func(spec *corev1.PodSpec, name, cpu string) {
		spec.NodeSelector, spec.Tolerations = map[string]string{"for": name}, []corev1.Toleration{{Key: name, Operator: corev1.TolerationOpExists}}
		spec.Containers[0].Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu)}
	}
	appFor := func(name string, replicas int32, cpu string) *appsv1.Deployment {
		app := fixture.Deployment(name, replicas)
		aim(&app.Spec.Template.Spec, name, cpu)
		return app
	}
	haveSize := func(size int) types.GomegaMatcher {
		// One read must show both, since the autoscaler may change the size between two.
		return w.Match(HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(size))), Satisfy(func(pool *v1alpha1.FakeNodePool) bool {
			ready := pool.Status.ReadyAt(pool.Generation)
			return ready != nil && ready.Status == metav1.ConditionTrue
		}))
	}
	scalings := func(w world, pool string) func() ([]corev1.Event, error) {
		return func() ([]corev1.Event, error) {
			var events corev1.EventList
			err := w.Client().List(w.t.Context(), &events, client.MatchingFields{"involvedObject.name": pool, "reason": "Autoscaled"})
			return events.Items, err
		}
	}

	w.run("a pool grows by what is needed, and gives up only empty nodes", func(w world) {
		pool := poolFor("plain", 10)
		w.ready(pool)
		var pods []any
		for i := range 3 {
			pod := fixture.Pod(fmt.Sprint("plain-", i))
			aim(&pod.Spec, "plain", "5")
			pods = append(pods, pod)
		}
		w.ready(pods...)
		w.Eventually(pool).Should(haveSize(3))
		w.Expect(scalings(w, "plain")()).NotTo(ContainElement(HaveField("Message", HaveSuffix("to 4 nodes"))))

		// The one that stays is on the node that a pool would otherwise give up first.
		var stays *corev1.Pod
		for _, pod := range pods {
			if pod := pod.(*corev1.Pod); pod.Spec.NodeName == "plain-2" {
				stays = pod
			} else {
				w.delete(pod)
			}
		}
		w.Eventually(pool).Should(haveSize(1))
		w.Expect(stays).To(w.BeReady())
		w.Expect(fixture.Nodes(w.Client(), inPool("plain"))()).To(ConsistOf(HaveField("Name", "plain-2")))
	})

	w.run("the bounds hold, and a pod that would not fit grows nothing", func(w world) {
		pool, app, giant := poolFor("bounded", 3).Autoscale(1, 3, time.Second), appFor("bounded", 5, "8"), fixture.Pod("giant")
		aim(&giant.Spec, "bounded", "9")
		w.apply(pool, giant)
		w.Eventually(giant).Should(w.HaveCondition("PodScheduled", metav1.ConditionFalse))
		w.Eventually(pool).Should(haveSize(1))
		w.Consistently(pool, time.Second).Should(haveSize(1))
		w.apply(app)
		w.Eventually(app).Should(w.Match(HaveField("Status.ReadyReplicas", BeEquivalentTo(3))))
		w.Eventually(pool).Should(haveSize(3))
		w.delete(app)
		w.Eventually(pool).Should(haveSize(1))
	})

	w.run("daemons take room, and keep no node", func(w world) {
		pool, app := poolFor("daemons", 10), appFor("daemons", 2, "4")
		daemon := &appsv1.DaemonSet{ObjectMeta: fixture.Meta("agent"), Spec: appsv1.DaemonSetSpec{
			Selector: &metav1.LabelSelector{MatchLabels: fixture.App("agent")}, Template: fixture.Template("agent"),
		}}
		aim(&daemon.Spec.Template.Spec, "daemons", "1")
		daemon.Spec.Template.Spec.PriorityClassName = "system-node-critical"
		w.ready(pool, daemon, app)
		w.Eventually(pool).Should(haveSize(2))
		w.delete(app)
		w.Eventually(pool).Should(haveSize(0))
	})

	w.run("pods that keep apart get a node each, in the zone that they ask for", func(w world) {
		pool, app := poolFor("apart", 10), appFor("apart", 3, "1")
		app.Spec.Template.Spec.NodeSelector[corev1.LabelTopologyZone] = "b"
		app.Spec.Template.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{TopologyKey: corev1.LabelHostname, LabelSelector: app.Spec.Selector}},
		}}
		w.ready(pool, app)
		w.Expect(fixture.Nodes(w.Client(), inPool("apart"))()).To(WithTransform(fixture.PerZone, Equal(map[string]int{"b": 3})))
	})

	w.run("a node comes back in the zone of its pod's disk", func(w world) {
		pool, claim, pod := poolFor("stateful", 10), fixture.Claim("stateful", "zone-b"), fixture.PodWith("stateful", "stateful")
		class := storageClass("zone-b")
		class.Parameters = map[string]string{"cloud": "sky"}
		class.AllowedTopologies = []corev1.TopologySelectorTerm{{
			MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: corev1.LabelTopologyZone, Values: []string{"b"}}},
		}}
		aim(&pod.Spec, "stateful", "1")
		w.apply(class)
		w.ready(pool, claim, pod)
		w.Expect(fixture.Nodes(w.Client(), inPool("stateful"))()).To(WithTransform(fixture.PerZone, Equal(map[string]int{"b": 1})))
	})

	w.run("a zone without capacity is passed over, and a full quota shows", func(w world) {
		sky := testbed.Cloud("short").Region("r", "a", "b").Capacity(v1alpha1.Stock{Zone: "a"}).Quotas(v1alpha1.Quotas{Instances: new(int32(2))})
		pool, app := poolFor("short", 10).Cloud("short"), appFor("short", 1, "8")
		w.ready(sky, pool, app)
		w.Eventually(pool).Should(haveSize(1))
		w.apply(sky.Capacity())
		w.patch(app, `{"spec":{"replicas":3}}`)
		w.stall(pool, v1alpha1.ReasonQuotaExceeded, "quota of 2")
		w.apply(sky.Quotas(v1alpha1.Quotas{}))
		w.Eventually(app).Should(w.BeReady())
		w.Eventually(pool).Should(haveSize(3))
	})

	w.run("a zone without capacity is passed over at the bounds too", func(w world) {
		w.ready(testbed.Cloud("patchy").Region("r", "a", "b", "c").Capacity(v1alpha1.Stock{Zone: "c"}))
		w.ready(poolFor("capped", 3).Cloud("patchy"), appFor("capped", 3, "6"))
		floored := poolFor("floored", 6).Cloud("patchy").Autoscale(3, 6, time.Second)
		w.apply(floored)
		w.Eventually(floored).Should(haveSize(3))
	})

	w.run("an empty node that cannot be used is replaced", func(w world) {
		pool := poolFor("useless", 5).Zones("a").Autoscale(1, 5, 0)
		w.ready(pool)
		w.Eventually(fixture.Node("useless-0")).Should(w.Match(HaveField("Annotations", HaveKey(v1alpha1.AnnotationEmptySince))))
		w.patch(fixture.Node("useless-0"), `{"spec":{"unschedulable":true}}`)
		w.Eventually(fixture.Node("useless-0")).Should(w.Match(haveTaint(corev1.TaintNodeUnschedulable)))
		w.ready(appFor("useless", 1, "1"))
		w.Eventually(fixture.Node("useless-0")).Should(w.BeGone())
	})

	w.run("a write to replicas takes no busy node away", func(w world) {
		pool, pods := poolFor("steady", 5), fixture.Pods(w.Client(), fixture.App("steady"))
		w.ready(pool, appFor("steady", 2, "8"))
		before, err := pods()
		w.Expect(err).NotTo(HaveOccurred())
		w.patch(pool.Object(), `{"spec":{"replicas":0}}`)
		w.Eventually(pool).Should(haveSize(2))
		w.Expect(pods()).To(Equal(before))
	})

	w.run("pods that no new node would help grow nothing", func(w world) {
		sky, pool, racked := testbed.Cloud("racks").Region("r", "a"), poolFor("futile", 6).Cloud("racks").Autoscale(1, 6, time.Hour), appFor("futile", 2, "1")
		sky.Object().Spec.Instances.Topology = []v1alpha1.TopologyLevel{{Label: "example.com/rack", Instances: 16}}
		racked.Spec.Template.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{TopologyKey: "example.com/rack", LabelSelector: racked.Spec.Selector}},
		}}
		claim, first, second := fixture.Claim("futile", "backlot-racks"), fixture.PodWith("futile-1", "futile"), fixture.PodWith("futile-2", "futile")
		claim.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOncePod}
		aim(&first.Spec, "futile", "6")
		aim(&second.Spec, "futile", "6")
		w.ready(sky, pool)
		w.ready(claim, first)
		w.apply(racked, second)
		w.Eventually(racked).Should(w.Match(HaveField("Status.ReadyReplicas", BeEquivalentTo(1))))
		w.Eventually(second).Should(w.HaveCondition("PodScheduled", metav1.ConditionFalse))
		w.Consistently(pool, 2*time.Second).Should(haveSize(1))
	})

	w.run("of two pools that would do, one grows", func(w world) {
		first, second, app := poolFor("twins", 1), poolFor("twins", 5).Cloud(""), appFor("twins", 3, "8")
		second.Object().Name = "twins-b"
		w.ready(first, second, app)
		w.Eventually(first).Should(haveSize(1))
		w.Eventually(second).Should(haveSize(2))
		w.Expect(scalings(w, "twins-b")()).NotTo(ContainElement(HaveField("Message", HaveSuffix("to 3 nodes"))))
	})

	w.run("an outside autoscaler chooses the node that goes by cordoning it", func(w world) {
		pool := testbed.NodePool("outside").Cloud("sky").Replicas(2)
		w.ready(pool)
		w.patch(fixture.Node("outside-0"), `{"spec":{"unschedulable":true}}`)
		w.Eventually(fixture.Node("outside-0")).Should(w.Match(haveTaint(corev1.TaintNodeUnschedulable)))
		w.ready(pool.Replicas(1))
		w.Expect(fixture.Nodes(w.Client(), inPool("outside"))()).To(ConsistOf(HaveField("Name", "outside-1")))
	})
}
