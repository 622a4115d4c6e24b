package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/scenario/feed"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

// script is a scenario in a namespace of its own, for which NS stands in its text.
type script struct {
	world
	namespace string
}

func (w world) script(name string, test func(script)) {
	w.run(name, func(w world) {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "s-"}}
		w.Expect(w.Client().Create(w.t.Context(), namespace)).To(Succeed())
		test(script{w, namespace.Name})
	})
}

func (s script) text(spec string) string {
	return strings.NewReplacer(
		"NS", s.namespace,
		"WEB", "{apiVersion: apps/v1, kind: Deployment, namespace: "+s.namespace+", name: web}",
		"PODS", "apiVersion: v1, kind: Pod, namespace: "+s.namespace,
		"NOTE", "{apiVersion: v1, kind: ConfigMap, namespace: "+s.namespace+", name: note}",
	).Replace("apiVersion: backlot.test/v1alpha1\nkind: Scenario\nmetadata: {name: NS}\nspec:" + strings.ReplaceAll(spec, "\n", "\n  "))
}

func (s script) play(spec string) error { return s.RunScenarios(s.t.Context(), s.file(s.text(spec))) }

func endIn(phase string, parts ...string) OmegaMatcher {
	matchers := []OmegaMatcher{HavePrefix(phase)}
	for _, part := range parts {
		matchers = append(matchers, ContainSubstring(part))
	}
	return MatchError(And(matchers...))
}

const (
	deployWeb = `
steps:
- apply:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: NS}
    spec:
      replicas: 2
      selector: {matchLabels: {app: web}}
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1"}]}}
- {name: ready, expect: {resource: WEB, cel: object.status.readyReplicas == 2}}`
	writeNote = `
steps:
- {name: written, apply: [{apiVersion: v1, kind: ConfigMap, metadata: {name: note, namespace: NS}, data: {state: up}}]}`
	noteIsUp = `
- expect: {resource: NOTE, cel: "object.data['state'] == 'up'"}`
	rollOut = `
- patch: {resource: WEB, with: {spec: {template: {spec: {containers: [{name: web, image: "web:2"}]}}}}}
- name: rolled out
  expect:
    resource: WEB
    cel: object.status.replicas == 2 && object.status.updatedReplicas == 2 && object.status.availableReplicas == 2
    within: `
)

func TestScenarios(t *testing.T) {
	w := start(t, testbed.WithSpeed(60))
	testAccidents(w)
	testSteps(w)
	testCleanup(w)
}

func testAccidents(w world) {
	w.script("an expectation over no objects fails, unless it asks for none", func(s script) {
		for _, assertion := range []string{"condition: Ready", "cel: object.spec.nodeName != ''", "cel: \"objects.all(o, false)\"", "count: {max: 3}"} {
			s.Expect(s.play("\nsteps:\n- expect: {resource: {PODS}, within: 0s, "+assertion+"}")).To(endIn("FAILED", "seen:      none"), assertion)
		}
		for _, assertion := range []string{"absent: true", "count: {max: 0}", "count: {min: 0, max: 3}", "cel: objects.size() == 0"} {
			s.Expect(s.play("\nsteps:\n- expect: {resource: {PODS}, within: 0s, "+assertion+"}")).To(Succeed(), assertion)
		}
		s.Expect(s.play("\nsteps:\n- scale: {resource: WEB, replicas: 1}" + noteIsUp)).To(endIn("FAILED", "nothing to act on"))
		s.Expect(s.play(writeNote + "\nalways: [{name: i, resource: WEB, condition: Available}]")).To(endIn("FAILED", "did not hold when it began"))
	})
	w.script("a where that cannot be evaluated proves no absence", func(s script) {
		s.Expect(s.play(writeNote + `
- expect:
    resource: {apiVersion: v1, kind: ConfigMap, namespace: NS, name: note, where: "object.data['sate'] == 'down'"}
    absent: true
    within: 0s`)).To(endIn("FAILED", "no such key: sate"))
	})
	w.script("the server refuses an expectation that asserts nothing", func(s script) {
		s.Expect(s.applyText(s.text("\nsteps:\n- expect: {resource: WEB}"))).To(MatchError(ContainSubstring("asserts nothing")))
	})
	w.script("a misspelt field ends a run by kubectl before its first step", func(s script) {
		s.Expect(s.applyText(s.text(writeNote + "\n- expect: {resource: WEB, cel: object.status.readyReplica == 0}"))).To(Succeed())
		s.Eventually(&v1alpha1.Scenario{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}).Should(s.Match(
			HaveField("Status.Phase", v1alpha1.ScenarioError), HaveField("Status.Failure.Field", "spec.steps[1].expect.cel"), HaveField("Status.Created", BeEmpty())))
	})
	w.script("a fault that never hits fails the run, unless it is optional", func(s script) {
		const fault = "\n- fault: {api: {action: Error, resources: [secrets], namespace: NS, verbs: [delete]}"
		s.Expect(s.play(writeNote + fault + "}" + noteIsUp)).To(endIn("FAILED", "step:      2 fault", "never hit"))
		s.Expect(s.play(writeNote + fault + ", optional: true}" + noteIsUp)).To(Succeed())
	})
	w.script("a fault with no target fails its step", func(s script) {
		s.Expect(s.play(writeNote + "\n- fault: {pod: {action: Unready, namespace: NS}}" + noteIsUp)).To(endIn("FAILED", "has no target"))
	})
	w.script("a rollout fails if the new image cannot be pulled", func(s script) {
		s.Expect(s.play(deployWeb + rollOut + "1m")).To(Succeed())
		stuck := strings.Replace(rollOut, "\n- name:", `
- expect: {resource: {PODS, where: "object.status.containerStatuses.exists(c, c.state.waiting.reason == 'ImagePullBackOff')"}, count: {min: 1}}
- expect: {resource: WEB, cel: object.status.replicas == 3}
- name:`, 1)
		s.Expect(s.play(deployWeb + "\n- fault: {pod: {action: PullError, namespace: NS}}" + stuck + "0s")).To(
			endIn("FAILED", "step:      rolled out", "object:    Deployment "+s.namespace+"/web", "object.status.replicas is 3"))
	})
	w.script("a status that trails the spec proves nothing", func(s script) {
		s.Expect(s.play(deployWeb + "\n- fault: {api: {action: Error, namespace: NS, resources: [deployments.apps/*, replicasets.apps]}}" + rollOut + "500ms")).To(
			endIn("FAILED", "the status is of generation 1, and the spec of generation 2"))
	})
	w.script("an invariant sees a state that lasts for one write, in the last step", func(s script) {
		const flicker = `
- patch: {resource: NOTE, with: {data: {state: down}}}
- {name: mended, patch: {resource: NOTE, with: {data: {state: up}}}}
always:
- {name: stays up, after: written, resource: NOTE, cel: "object.data['state'] == 'up'"`
		s.Expect(s.play(writeNote + flicker + "}")).To(endIn("FAILED", "invariant: stays up", `object.data["state"] is "down"`))
		s.Expect(s.play(writeNote + "\n- {name: calm, sleep: 1ms}" + flicker + ", until: calm}")).To(Succeed())
	})
	w.script("a fault cannot earn its hit after the invariants have ended", func(s script) {
		s.Expect(s.play(deployWeb + `
- fault: {delay: 20s, pod: {action: Delete, namespace: NS, count: 1}}
always: [{name: i, after: ready, resource: {PODS}, cel: "!has(object.metadata.deletionTimestamp)"}]`)).To(endIn("FAILED"))
	})
	w.script("a condition that trails the spec proves nothing", func(s script) {
		s.Expect(s.play(`
steps:
- apply:
  - {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: dials.NS.example.com}, spec: {group: NS.example.com, scope: Cluster,
     names: {kind: Dial, plural: dials}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}
  - {apiVersion: NS.example.com/v1, kind: Dial, metadata: {name: d}, status: {conditions: [{type: Ready, status: "True", observedGeneration: 1}]}}
- patch: {resource: &dial {apiVersion: NS.example.com/v1, kind: Dial, name: d}, with: {spec: {at: 2}}}
- expect: {resource: *dial, within: 0s, cel: "object.status.conditions.exists(c, c.status == 'True')"}`)).To(endIn("FAILED", "status is of generation 1"))
	})
	w.script("watches of Events and of a name in all namespaces catch up", func(s script) {
		const calm = `
- expect: {resource: {apiVersion: v1, kind: Event, namespace: NS, where: "object.reason == 'Evicted'"}, absent: true, holdFor: 1ms}
- {name: twins, apply: [{apiVersion: v1, kind: ConfigMap, metadata: {name: NS}}, {apiVersion: v1, kind: ConfigMap, metadata: {name: NS, namespace: NS}}]}
- patch: {resource: {apiVersion: v1, kind: ConfigMap, namespace: NS, name: NS}, with: {data: {a: b}}}
always: [{name: empty, after: twins, resource: {apiVersion: v1, kind: ConfigMap, namespace: "*", name: NS}, cel: "objects.all(object, object.data == {})"}]`
		s.Expect(s.play(writeNote + calm)).To(endIn("FAILED", "invariant: empty", "was broken"))
	})
	w.script("the journal has what RBAC refused", func(s script) {
		config, err := s.ConfigFor(s.t.Context(), testbed.User(s.namespace))
		s.Expect(err).NotTo(HaveOccurred())
		stranger, err := client.New(config, client.Options{})
		s.Expect(err).NotTo(HaveOccurred())
		s.Expect(stranger.Create(s.t.Context(), fixture.Pod("refused"))).To(MatchError(ContainSubstring("forbidden")))
		s.Expect(s.Calls().List(s.t.Context(), testbed.CallQuery{Caller: s.namespace})).To(ConsistOf(And(HaveField("Method", "create"), HaveField("Code", 403))))
	})
	w.script("holdFor sees every change", func(s script) {
		s.Expect(s.play(deployWeb + `
- fault: {delay: 2m, duration: 1m, pod: {action: Unready, namespace: NS}}
- expect: {resource: {PODS}, condition: Ready, holdFor: 1m}`)).To(endIn("FAILED", "held for only", "Ready is False"))
	})
	w.script("a feed catches up with what came and went, and knows of a gap", func(s script) {
		api, err := client.NewWithWatch(s.Config(), client.Options{})
		s.Expect(err).NotTo(HaveOccurred())
		ctx, note := s.t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "brief"}}
		changes, _, err := feed.Open(ctx, api, feed.Query{Kind: corev1.SchemeGroupVersion.WithKind("Secret"), Namespace: s.namespace})
		s.Expect(err).NotTo(HaveOccurred())
		s.apply(note)
		s.delete(note)
		var gone []bool
		see := func(change feed.Change) error {
			gone = append(gone, change.Gone)
			return nil
		}
		s.Expect(changes.CatchUp(ctx, see)).To(Succeed())
		s.Expect(gone).To(Equal([]bool{false, true}))

		s.inject(&v1alpha1.Fault{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}, Spec: v1alpha1.FaultSpec{API: &v1alpha1.APIFault{
			Action: v1alpha1.APIExpireWatch, Requests: v1alpha1.Requests{Resources: []string{"secrets"}, Namespace: s.namespace},
		}}})
		s.Expect(changes.CatchUp(ctx, see)).To(MatchError(feed.ErrGap))
	})
}

func testSteps(w world) {
	w.script("a group repeats, and the journal counts from a step", func(s script) {
		s.Expect(s.play(deployWeb + `
- repeat:
    times: 3
    steps:
    - {name: unready, fault: {pod: {action: Unready, namespace: NS, count: 1}}}
    - expect: {resource: WEB, cel: object.status.readyReplicas == 1}
    - endFault: unready
    - expect: {resource: {PODS}, cel: "objects.size() == 2", condition: Ready}
- {name: grow, scale: {resource: WEB, replicas: 5}}
- expect: {calls: {method: create, resource: pods, namespace: NS, since: grow}, count: {min: 3, max: 3}, holdFor: 100ms}
- expect: {calls: {resource: pods, namespace: NS, method: delete, failed: false}, absent: true}`)).To(Succeed())
	})
	w.script("a drain names the pod that a budget holds", func(s script) {
		s.ready(testbed.NodePool(s.namespace).Replicas(1).Taint(s.namespace, "", corev1.TaintEffectNoSchedule))
		s.Expect(s.play(`
steps:
- apply:
  - {apiVersion: v1, kind: Pod, metadata: {name: held, namespace: NS}, spec: {nodeName: NS-0, containers: [{name: c, image: c}]}}
  - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: all, namespace: NS}, spec: {minAvailable: 1, selector: {}}}
- expect: {resource: {PODS}, condition: Ready}
- drain: {name: NS-0, within: 200ms}`)).To(endIn("FAILED", "Pod "+s.namespace+"/held", "disruption budget"))
	})
	w.script("a timeout fails the run", func(s script) {
		s.Expect(s.play("\ntimeout: 2s" + writeNote + "\n- {name: nap, sleep: 1h}" + noteIsUp)).To(endIn("FAILED", "timeout of 2s"))
	})
	w.script("a custom resource's fields come from its CRD", func(s script) {
		const steps = `
steps:
- apply:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: gadgets.NS.example.com}
    spec:
      group: NS.example.com
      scope: Cluster
      names: {kind: Gadget, plural: gadgets}
      versions:
      - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}}}}}}}
  - {apiVersion: NS.example.com/v1, kind: Gadget, metadata: {name: g}}
- expect: {resource: {apiVersion: NS.example.com/v1, kind: Gadget}, cel: object.spec.size == 0}`
		s.Expect(s.play("\ncleanup: Never" + steps)).To(Succeed())
		s.Expect(s.play("\nsteps:\n- expect: {resource: {apiVersion: NS.example.com/v1, kind: Gadget}, cel: object.spec.sise == 0}")).To(
			endIn("ERROR", "objects.yaml:6", "undefined field 'sise'"))
	})
	w.script("a Secret's data stays out of the status", func(s script) {
		s.apply(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "key"}, StringData: map[string]string{"long": "canary-2f9c", "short": "q7"}})
		s.apply(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "note"}, Data: map[string]string{"copy": "canary-2f9c"}})
		for i, expectation := range []string{"resource: NOTE", "resource: {apiVersion: v1, kind: Secret, namespace: NS, name: key}"} {
			scenario := &v1alpha1.Scenario{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(s.namespace, i)}}
			text := s.text("\nsteps:\n- expect: {" + expectation + `, within: 0s, cel: "object.data == {}"}`)
			s.Expect(s.applyText(strings.Replace(text, s.namespace, scenario.Name, 1))).To(Succeed())
			s.Eventually(scenario).Should(s.Match(HaveField("Status.Phase", v1alpha1.ScenarioFailed)))
			s.Expect(json.Marshal(scenario.Status)).To(And(ContainSubstring("[redacted]"), Not(MatchRegexp(`canary|Y2FuYXJ5|cTc=`))))
		}
	})
}

func testCleanup(w world) {
	w.script("it removes what it created, and nothing else", func(s script) {
		older := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "note"}}
		s.apply(older)
		s.Expect(s.play(deployWeb + strings.TrimPrefix(writeNote, "\nsteps:") + `
- generate: {count: 3, template: {apiVersion: v1, kind: ConfigMap, metadata: {name: many, namespace: NS}}}
- apply: [{apiVersion: v1, kind: ConfigMap, metadata: {name: many-0, namespace: NS}, data: {applied: again}}]
- patch: {resource: WEB, with: {metadata: {annotations: null}}}`)).To(Succeed())
		var left corev1.ConfigMapList
		s.Expect(s.Client().List(s.t.Context(), &left, client.InNamespace(s.namespace))).To(Succeed())
		s.Expect(left.Items).To(And(ContainElement(HaveField("UID", older.UID)), Not(ContainElement(HaveField("Name", HavePrefix("many"))))))
		s.Expect(fixture.Pods(s.Client(), client.InNamespace(s.namespace))()).To(BeEmpty())
	})
	w.script("OnSuccess keeps a failed run's objects until it is deleted", func(s script) {
		s.Expect(s.play("\ncleanup: OnSuccess" + writeNote + "\n- expect: {resource: NOTE, absent: true, within: 0s}")).To(endIn("FAILED"))
		note := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "note"}}
		s.Expect(note).NotTo(s.BeGone())
		s.delete(&v1alpha1.Scenario{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}})
		s.Eventually(note).Should(s.BeGone())
	})
	w.script("deleting a scenario that runs ends its faults", func(s script) {
		s.Expect(s.applyText(s.text("\ncleanup: Never" + deployWeb + "\n- fault: {pod: {action: Unready, namespace: NS}}\n- sleep: 1h"))).To(Succeed())
		web, scenario := fixture.Deployment("web", 2), &v1alpha1.Scenario{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}
		web.Namespace = s.namespace
		s.Eventually(scenario).Should(s.Match(HaveField("Status.Done", "3/4")))
		s.Eventually(web).Should(s.Match(HaveField("Status.ReadyReplicas", BeZero())))
		s.Expect(s.Client().Patch(s.t.Context(), scenario, client.RawPatch("application/merge-patch+json", []byte(`{"spec":{"seed":2}}`)))).To(MatchError(ContainSubstring("runs once")))
		s.delete(scenario)
		s.Eventually(scenario).Should(s.BeGone())
		s.Eventually(web).Should(s.BeReady())
	})
}

// The examples share a cluster that is faster than their own, one after another.
func TestTheExampleScenariosPass(t *testing.T) {
	w := start(t, testbed.WithSpeed(120))
	manual, err := os.ReadFile(fixture.Root("docs", "scenarios.md"))
	w.Expect(err).NotTo(HaveOccurred())
	w.Run(w.file(strings.TrimPrefix(strings.Split(string(manual), "```")[1], "yaml")), fixture.Root("examples", "scenarios"))
}
