package integration

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

func TestAFaultsLife(t *testing.T) {
	w := start(t)

	w.run("one that matches nothing says so, and is not in force", func(w world) {
		requestFault := func(name string, requests v1alpha1.Requests) *testbed.FaultBuilder {
			return testbed.Fault(name).API(v1alpha1.APIFault{Action: v1alpha1.APIError, Requests: requests})
		}
		for _, fault := range []*testbed.FaultBuilder{
			testbed.Fault("no-node").Nodes(v1alpha1.NodeSilence, inPool("absent")),
			testbed.Fault("too-few").Nodes(v1alpha1.NodeSilence, inPool("default")).Count(4),
			testbed.Fault("no-spot").Nodes(v1alpha1.NodeReclaim, inPool("default")),
			testbed.Fault("no-pod").Pods(v1alpha1.PodCrash, fixture.App("absent")),
			testbed.Fault("no-cloud").Cloud(v1alpha1.CloudFault{Zone: "nowhere", Error: "x"}),
			requestFault("no-verb", v1alpha1.Requests{Verbs: []string{"update"}, Resources: []string{"pods/binding"}}),
			requestFault("no-namespace", v1alpha1.Requests{Namespace: "default", Resources: []string{"nodes"}}),
			requestFault("no-object", v1alpha1.Requests{Verbs: []string{"list"}, Selector: &metav1.LabelSelector{MatchLabels: fixture.App("web")}}),
			requestFault("spared", v1alpha1.Requests{Resources: []string{"faults"}}),
			requestFault("no-resource", v1alpha1.Requests{Resources: []string{"pod"}}),
		} {
			w.Expect(w.Inject(w.t.Context(), fault)).Error().To(MatchError(ContainSubstring(v1alpha1.ReasonNoTargets)), fault.Object().Name)
			w.Expect(fault).To(w.BeGone())
		}
		brief := testbed.Fault("brief").Pods(v1alpha1.PodUnready, fixture.App("absent")).For(time.Second)
		w.apply(brief)
		w.stall(brief, v1alpha1.ReasonNoTargets, "it has ended, and hit nothing")
	})

	w.run("bad input names its cause", func(w world) {
		for spec, cause := range map[string]string{
			`{}`: "exactly one of",
			`{node: {action: Silence}, pod: {action: Crash}}`:    "exactly one of",
			`{node: {action: Silence, count: 1, percent: 5}}`:    "not both",
			`{duration: 1m, pod: {action: Crash}}`:               "happens once",
			`{period: 1m, pod: {action: Unready}}`:               "needs a duration",
			`{period: 1m, duration: 2m, pod: {action: Unready}}`: "longer than duration",
			`{pod: {action: SlowStart}}`:                         "needs startAfter",
			`{cloud: {methods: [EnsureBalancer], error: x}}`:     "Unsupported value",
			`{cloud: {}}`:                              "give error",
			`{api: {action: LagWatch}}`:                "need a delay",
			`{api: {action: DropWatch, verbs: [get]}}`: "no other verb",
		} {
			w.Expect(w.applyText(`{apiVersion: backlot.test/v1alpha1, kind: Fault, metadata: {name: bad}, spec: `+spec+`}`)).To(MatchError(ContainSubstring(cause)), spec)
		}
	})

	w.run("made and deleted at once, a hundred times, it leaves nothing behind", func(w world) {
		pod := fixture.Pod("flicker")
		w.ready(pod)
		for i := range 100 {
			fault := testbed.Fault(fmt.Sprint("flicker-", i%10)).Pods(v1alpha1.PodUnready, fixture.App("flicker")).Object()
			w.Eventually(w.Client().Create).WithArguments(w.t.Context(), fault).Should(Succeed())
			w.delete(fault)
		}
		for i := range 10 {
			w.Eventually(testbed.Fault(fmt.Sprint("flicker-", i))).Should(w.BeGone())
		}
		w.Eventually(pod).Should(w.BeReady())

		end := w.inject(testbed.Fault("outlives").Pods(v1alpha1.PodUnready, fixture.App("flicker")).Count(1))
		w.delete(pod)
		w.Eventually(pod).Should(w.BeGone())
		end()
	})

	w.run("it keeps its delay, its duration and its period, and can be ended", func(w world) {
		pod, fault := fixture.Pod("timed"), testbed.Fault("timed").Pods(v1alpha1.PodUnready, fixture.App("timed")).After(time.Second).For(2*time.Second).Every(4*time.Second)
		w.ready(pod)
		began := time.Now()
		w.apply(fault)
		for _, after := range []time.Duration{time.Second, 5 * time.Second} {
			w.Eventually(pod).ShouldNot(w.BeReady())
			w.Expect(time.Since(began)).To(BeNumerically(">=", after))
			w.Eventually(pod).Should(w.BeReady())
			w.Expect(time.Since(began)).To(BeNumerically(">=", after+2*time.Second))
		}
		w.Expect(w.Apply(w.t.Context(), fault.Seed(1))).To(MatchError(ContainSubstring("can only be ended")))
		w.patch(fault.Object(), `{"spec":{"ended":true}}`)
		w.Eventually(fault).Should(And(w.BeReady(), w.Match(HaveField("Status.Phase", v1alpha1.FaultEnded), haveHits(1))))
	})

	w.run("the same seed picks the same victims", func(w world) {
		pool := testbed.NodePool("lottery").Replicas(12).Taint("lottery", "", corev1.TaintEffectNoSchedule)
		w.ready(pool)
		pick := func(seed int64) []string {
			fault := testbed.Fault("lottery").Nodes(v1alpha1.NodePIDPressure, inPool("lottery")).Percent(30).Seed(seed)
			w.inject(fault)()
			return fault.Object().Status.Sample
		}
		first := pick(7)
		w.Expect(first).To(HaveLen(4))
		w.ready(pool.Replicas(0))
		w.ready(pool.Replicas(12))
		for range 10 {
			w.Expect(pick(7)).To(Equal(first))
		}
		w.Expect(pick(8)).NotTo(Equal(first))
	})
}
