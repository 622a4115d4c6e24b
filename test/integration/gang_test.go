package integration

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers"
	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

func inGangPhase(phase v1alpha1.GangPhase) types.GomegaMatcher {
	return HaveField("Status.Phase", phase)
}

func haveGangCount(field string, count int) types.GomegaMatcher {
	return HaveField("Status."+field, BeEquivalentTo(count))
}

// gangOn returns a gang of members that need 4 CPUs, and makes a pool of its own with room for two on each Node.
// Its timeout is one that no slow machine reaches.
func (w world) gangOn(name string, nodes, members int32) *testbed.GangBuilder {
	w.t.Helper()
	w.ready(testbed.NodePool(name).Replicas(nodes).Taint("own", name, corev1.TaintEffectNoSchedule))
	gang := testbed.Gang(name).TaskGroup("w", members).Request(corev1.ResourceCPU, "4").NodeSelector(inPool(name)).Timeout(24*time.Hour, v1alpha1.GangSoft)
	gang.Object().Spec.TaskGroups[0].Tolerations = gangPod(name, name).Spec.Tolerations
	return gang
}

func gangPod(pool, name string) *corev1.Pod {
	pod := fixture.Pod(name)
	pod.Spec.NodeSelector, pod.Spec.Tolerations = inPool(pool), []corev1.Toleration{{Key: "own", Value: pool}}
	pod.Spec.Containers[0].Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("4")}
	return pod
}

func gangMember(gang, name string) *corev1.Pod {
	pod := gangPod(gang, name)
	pod.Labels[v1alpha1.LabelGang], pod.Spec.SchedulingGates = gang, []corev1.PodSchedulingGate{{Name: v1alpha1.GateGang}}
	return pod
}

func (w world) podsOfGang(gang string) func() ([]corev1.Pod, error) {
	return fixture.Pods(w.Client(), client.MatchingLabels{v1alpha1.LabelGang: gang})
}

func failPods(name, verb string, pods ...string) *testbed.FaultBuilder {
	return testbed.Fault(name).API(v1alpha1.APIFault{Action: v1alpha1.APIError, Requests: v1alpha1.Requests{Verbs: []string{verb}, Resources: []string{"pods"}, Names: pods}})
}

func TestGangs(t *testing.T) {
	w := start(t, testbed.Empty(), testbed.WithSpeed(60))

	w.run("the example keeps 3 placeholders and makes 27", func(w world) {
		// The pool goes first, so that its Nodes do not boot on the gang's time.
		example, err := os.ReadFile(fixture.Root("examples", "gang.yaml"))
		w.Expect(err).NotTo(HaveOccurred())
		pool, _, _ := strings.Cut(string(example), "---")
		w.Expect(w.applyText(pool)).To(Succeed())
		w.Eventually(testbed.NodePool("batch")).Should(w.BeReady())
		var kept []types.GomegaMatcher
		for _, name := range []string{"tg-loaders-train-0", "tg-loaders-train-1", "tg-workers-train-0"} {
			pod := fixture.Pod(name)
			pod.Labels[v1alpha1.LabelGang], pod.Spec.NodeSelector = "train", inPool("batch")
			w.Expect(w.Client().Create(w.t.Context(), pod)).To(Succeed())
			kept = append(kept, HaveField("UID", pod.UID))
		}
		w.apply(fixture.Root("examples", "gang.yaml"))
		gang := testbed.Gang("train")
		w.Eventually(gang).Should(w.BeReady())
		w.Expect(gang).To(w.Match(inGangPhase(v1alpha1.GangReserved), haveGangCount("Reserved", 30), HaveField("Status.TimeToReserve", Not(BeNil()))))
		w.Expect(w.podsOfGang("train")()).To(And(HaveLen(30), ContainElements(kept), HaveEach(HaveField("Spec.NodeName", Not(BeEmpty())))))
		w.Expect(w.Calls().List(w.t.Context(), testbed.CallQuery{Caller: "backlot:fakegang", Method: "create", Resource: "pods"})).To(
			WithTransform(func(calls []testbed.Call) (made int) {
				for _, call := range calls {
					made += strings.Count(call.Name, "-train-")
				}
				return made
			}, Equal(27)))
		w.delete(gang.Object())
		w.Eventually(w.podsOfGang("train")).Should(BeEmpty())
	})

	w.run("a failed create is named and retried, and failed deletes leave orphans", func(w world) {
		gang, first, second := w.gangOn("flaky", 2, 4), gangMember("flaky", "flaky-a"), gangMember("flaky", "flaky-b")
		endCreates := w.inject(failPods("creates", "create", "tg-w-flaky-1"))
		w.apply(first, gang)
		w.stall(gang, v1alpha1.ReasonPodCreateFailed, "tg-w-flaky-1")
		w.Eventually(gang).Should(w.Match(inGangPhase(v1alpha1.GangReserving), haveGangCount("Reserved", 3)))
		w.Expect(first).To(w.Match(HaveField("Spec.SchedulingGates", HaveLen(1))))
		endCreates()
		w.Eventually(first).Should(w.BeReady())

		endDeletes := w.inject(failPods("deletes", "delete", "tg-w-flaky-1", "tg-w-flaky-2"))
		w.apply(second)
		w.Eventually(gang).Should(w.Match(haveGangCount("Orphans", 1)))
		w.Expect(second).To(w.Match(HaveField("Spec.SchedulingGates", HaveLen(1))))
		w.delete(gang.Object())
		w.Eventually(gang).Should(w.Match(haveGangCount("Orphans", 2), haveGangCount("Placeholders", 2)))
		w.stall(gang, v1alpha1.ReasonOrphans, "tg-w-flaky-1")
		endDeletes()
		w.Eventually(gang).Should(w.BeGone())
		w.Eventually(w.podsOfGang("flaky")).Should(And(HaveLen(2), HaveEach(And(havePhase(corev1.PodRunning), HaveField("Name", HavePrefix("flaky-"))))))
	})

	w.run("members take their placeholders' Nodes while rivals wait", func(w world) {
		gang := w.gangOn("full", 4, 8)
		w.ready(gang)
		before, err := w.podsOfGang("full")()
		w.Expect(err).NotTo(HaveOccurred())
		for i := range 4 {
			rival := gangPod("full", fmt.Sprint("rival-", i))
			w.apply(rival)
			w.Eventually(rival).Should(w.HaveCondition(string(corev1.PodScheduled), metav1.ConditionFalse, corev1.PodReasonUnschedulable))
		}
		for i := range 9 {
			w.apply(gangMember("full", fmt.Sprint("full-", i)))
		}
		w.Eventually(gang).Should(w.Match(inGangPhase(v1alpha1.GangRunning), haveGangCount("Placeholders", 0), haveGangCount("Members.Running", 8)))
		for i, placeholder := range before {
			w.Eventually(fixture.Pod(fmt.Sprint("full-", i))).Should(w.Match(HaveField("Spec.NodeName", placeholder.Spec.NodeName), havePhase(corev1.PodRunning)))
		}
		w.Eventually(fixture.Pod("full-8")).Should(w.Match(HaveField("Spec.SchedulingGates", BeEmpty())))
	})

	w.run("its own members get its settings, run once and outlive it", func(w world) {
		gang, owner := w.gangOn("own", 1, 2).Queue("root.a").RunFor(10*time.Second), &corev1.ConfigMap{ObjectMeta: fixture.Meta("own")}
		w.Expect(w.Client().Create(w.t.Context(), owner)).To(Succeed())
		object := gang.Object()
		object.Labels, object.Annotations, object.Spec.PriorityClassName = map[string]string{"team": "a"}, map[string]string{"note": "b"}, "system-cluster-critical"
		object.Spec.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: "own", UID: owner.UID, Controller: new(true)}}
		inherit := And(HaveField("Labels", And(HaveKeyWithValue("team", "a"), HaveKeyWithValue(v1alpha1.LabelQueue, "root.a"))),
			HaveField("Annotations", HaveKeyWithValue("note", "b")), HaveField("Spec.PriorityClassName", "system-cluster-critical"),
			HaveField("OwnerReferences", ContainElement(And(HaveField("UID", owner.UID), HaveField("Controller", HaveValue(BeFalse()))))))
		end := w.inject(failPods("members", "create", "own-w-0"))
		w.apply(gang)
		w.stall(gang, v1alpha1.ReasonPodCreateFailed, "own-w-0")
		w.Expect(w.podsOfGang("own")()).To(And(HaveLen(2), HaveEach(And(inherit, HaveField("Name", HavePrefix("tg-w-own-"))))))
		end()
		w.Eventually(gang).Should(w.Match(inGangPhase(v1alpha1.GangCompleted), haveGangCount("Members.Succeeded", 2)))
		w.delete(fixture.Pod("own-w-1"))
		w.Eventually(gang).Should(w.Match(inGangPhase(v1alpha1.GangCompleted), haveGangCount("Members.Succeeded", 1)))
		w.delete(object, client.PropagationPolicy(metav1.DeletePropagationForeground))
		w.Eventually(gang).Should(w.BeGone())
		w.Expect(w.podsOfGang("own")()).To(ConsistOf(And(inherit, HaveField("Name", "own-w-0"), HaveField("OwnerReferences", HaveLen(1)))))

		again := w.gangOn("own", 1, 2).RunFor(time.Second)
		w.apply(again)
		w.Eventually(again).Should(w.Match(inGangPhase(v1alpha1.GangCompleted), haveGangCount("Members.Succeeded", 2)))
		w.Expect(w.podsOfGang("own")()).To(HaveLen(3))
	})

	w.run("a Hard timeout fails, and a Soft one lets members go singly", func(w world) {
		hard, member := w.gangOn("hard", 1, 3).Timeout(30*time.Second, v1alpha1.GangHard), gangMember("hard", "hard-0")
		soft := w.gangOn("soft", 1, 3).Timeout(30*time.Second, v1alpha1.GangSoft).RunFor(5 * time.Second)
		w.apply(member, hard, soft)
		w.stall(hard, v1alpha1.ReasonReservationTimedOut, "Insufficient cpu")
		w.Eventually(hard).Should(w.Match(inGangPhase(v1alpha1.GangFailed), haveGangCount("Placeholders", 0), haveGangCount("Members.Failed", 1)))
		w.Expect(member).To(w.Match(HaveField("Status.Reason", "ResourceReservationTimeout"), HaveField("Spec.NodeName", "")))
		w.Eventually(soft).Should(w.Match(inGangPhase(v1alpha1.GangCompleted), haveGangCount("Members.Succeeded", 3), haveGangCount("Placeholders", 0)))
		w.Expect(soft).To(w.HaveCondition(v1alpha1.ConditionReserved, metav1.ConditionFalse, v1alpha1.ReasonReservationTimedOut))
	})

	w.run("it leaves others' pods, remakes a lost placeholder and takes a long name", func(w world) {
		gang, outsider, bystander := w.gangOn("wary", 1, 2), fixture.Pod("tg-w-wary-0"), fixture.Pod("bystander")
		bystander.Labels[v1alpha1.LabelGang], bystander.Labels[v1alpha1.LabelPlaceholder] = "wary", "true"
		long := testbed.Gang(strings.Repeat("long.", 50)+"er").TaskGroup(strings.Repeat("g", 63), 2).Timeout(24*time.Hour, v1alpha1.GangSoft)
		long.Object().Spec.TaskGroups[0].Tolerations = gangPod("wary", "").Spec.Tolerations
		w.apply(outsider, bystander)
		w.ready(gang, long)
		lost := fixture.Pod("tg-w-wary-1")
		w.Eventually(lost).Should(w.BeReady())
		w.delete(lost)
		w.Eventually(fixture.Pod(lost.Name)).Should(w.Match(HaveField("UID", Not(Equal(lost.UID))), havePhase(corev1.PodRunning)))
		w.delete(gang.Object())
		w.Eventually(gang).Should(w.BeGone())
		w.Expect([]any{outsider, bystander}).To(HaveEach(w.Match(HaveField("DeletionTimestamp", BeNil()))))
	})

	w.run("a failed gang holds a Deployment's pods, which would be made again without end", func(w world) {
		gang, deployment, bare := w.gangOn("loop", 0, 1).Timeout(time.Second, v1alpha1.GangHard), fixture.Deployment("loop", 1), gangMember("loop", "loop-bare")
		template := &deployment.Spec.Template
		template.Labels[v1alpha1.LabelGang], template.Spec.SchedulingGates = "loop", bare.Spec.SchedulingGates
		w.apply(deployment, bare)
		w.Eventually(w.podsOfGang("loop")).Should(HaveLen(2))
		w.apply(gang)
		w.Eventually(gang).Should(w.Match(inGangPhase(v1alpha1.GangFailed), HaveField("Status.Members", v1alpha1.MemberCounts{Waiting: 1, Failed: 1})))
		w.Expect(w.podsOfGang("loop")()).To(ContainElement(havePhase(corev1.PodFailed)))
		w.Expect(fixture.Pods(w.Client(), fixture.App("loop"))()).To(ConsistOf(havePhase(corev1.PodPending)))
	})

	w.run("a member is not tied to a cordoned Node, nor kept waiting by an invalid one", func(w world) {
		gang, alien, member, placeholder := w.gangOn("shut", 2, 1), gangMember("shut", "shut-a"), gangMember("shut", "shut-b"), fixture.Pod("tg-w-shut-0")
		alien.Spec.SchedulerName = "other"
		w.ready(gang)
		w.Eventually(placeholder).Should(w.BeReady())
		w.patch(fixture.Node(placeholder.Spec.NodeName), `{"spec": {"unschedulable": true}}`)
		w.Eventually(fixture.Node(placeholder.Spec.NodeName)).Should(w.Match(haveTaint(corev1.TaintNodeUnschedulable)))
		w.apply(alien, member)
		w.Eventually(member).Should(w.Match(havePhase(corev1.PodRunning), HaveField("Spec.NodeName", Not(Equal(placeholder.Spec.NodeName)))))
	})

	w.run("members keep their slots under a LimitRange, and task groups theirs in a new order", func(w world) {
		gang := w.gangOn("ranged", 1, 1).Namespace("ranged").RunFor(24*time.Hour).TaskGroup("idle", 2)
		gang.Object().Spec.TaskGroups[1].Tolerations = gangPod("ranged", "").Spec.Tolerations
		w.Expect(w.applyText(`{apiVersion: v1, kind: Namespace, metadata: {name: ranged}}`)).To(Succeed())
		w.Expect(w.applyText(`{apiVersion: v1, kind: LimitRange, metadata: {name: memory, namespace: ranged},
  spec: {limits: [{type: Container, defaultRequest: {memory: 64Mi}}]}}`)).To(Succeed())
		w.apply(gang)
		member := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "ranged", Name: "ranged-w-0"}}
		w.Eventually(member).Should(w.Match(havePhase(corev1.PodRunning), HaveField("Annotations", HaveKeyWithValue(v1alpha1.AnnotationSlot, "0@ranged-0"))))
		swap := client.RawPatch("application/json-patch+json", []byte(`[{"op": "move", "from": "/spec/taskGroups/0", "path": "/spec/taskGroups/-"}]`))
		w.Expect(w.Client().Patch(w.t.Context(), gang.Object().DeepCopy(), swap)).To(Succeed())
		w.Eventually(gang).Should(w.Match(haveGangCount("Placeholders", 2), HaveField("Status.TaskGroups",
			HaveExactElements(v1alpha1.TaskGroupStatus{Name: "idle", Reserved: 2}, v1alpha1.TaskGroupStatus{Name: "w", Reserved: 1, Placed: 1, Made: 1}))))
	})

	w.run("bad input is named", func(w world) {
		native := testbed.Gang("native").Driver(v1alpha1.DriverNative).TaskGroup("w", 1)
		gang, stray, large := w.gangOn("picky", 1, 1), gangMember("picky", "stray"), gangMember("picky", "large")
		stray.Labels[v1alpha1.LabelTaskGroup] = "typo"
		large.Spec.Containers[0].Resources.Requests[corev1.ResourceCPU] = resource.MustParse("5")
		w.apply(native, gang, stray, large)
		w.stall(native, v1alpha1.ReasonUnsupported, "--feature-gates=GenericWorkload=true --runtime-config=scheduling.k8s.io/v1beta1=true")
		w.stall(gang, v1alpha1.ReasonInvalidMember, `"typo"`)
		w.Eventually(gang).Should(w.HaveEvent(v1alpha1.ReasonMemberTooLarge, ContainSubstring("large asks for more cpu")))
		w.Eventually(large).Should(w.BeReady())
		w.Expect(w.Apply(w.t.Context(), gang.Queue("other"))).To(MatchError(ContainSubstring("a gang reserves once")))
		w.Expect(w.applyText(`{apiVersion: backlot.test/v1alpha1, kind: FakeGang, metadata: {name: typo},
  spec: {taskGroups: [{name: w, minMember: 1, minResource: {}, members: {template: {spec: {containres: []}}}}]}}`)).To(Succeed())
		w.stall(testbed.Gang("typo"), v1alpha1.ReasonInvalidMember, "containres")
		w.Expect(w.applyText(`{apiVersion: backlot.test/v1alpha1, kind: FakeGang, metadata: {name: greedy}, spec: {taskGroups: [{name: w, minMember: 1,
  minResource: {cpu: 1}, members: {template: {spec: {containers: [{name: main, image: app, resources: {requests: {cpu: 2}}}]}}}}]}}`)).To(Succeed())
		w.stall(testbed.Gang("greedy"), v1alpha1.ReasonInvalidMember, "more cpu than minResource")
	})

	w.run("YuniKorn, which the test plays, is handed the gang", func(w world) {
		const prefix = "yunikorn.apache.org/"
		gang := w.gangOn("yk", 1, 1).Driver(v1alpha1.DriverYuniKorn).Queue("root.a").Timeout(time.Hour, v1alpha1.GangHard).RunFor(time.Hour)
		late := w.gangOn("late", 0, 1).Driver(v1alpha1.DriverYuniKorn).Timeout(time.Hour, v1alpha1.GangHard).RunFor(time.Hour)
		w.apply(gang, late)
		member, refused := fixture.Pod("yk-w-0"), fixture.Pod("late-w-0")
		w.Eventually(member).Should(w.Match(HaveField("Spec.SchedulingGates", BeEmpty()), HaveField("Spec.SchedulerName", "yunikorn"),
			HaveField("Labels", And(HaveKeyWithValue(prefix+"queue", "root.a"), HaveKey(prefix+"app-id"))),
			HaveField("Annotations", And(HaveKeyWithValue(prefix+"task-group-name", "w"),
				HaveKeyWithValue(prefix+"schedulingPolicyParameters", "placeholderTimeoutInSeconds=60 gangSchedulingStyle=Hard")))))
		var groups []v1alpha1.TaskGroup
		w.Expect(json.Unmarshal([]byte(member.Annotations[prefix+"task-groups"]), &groups)).To(Succeed())
		w.Expect(groups).To(ConsistOf(HaveField("MinMember", int32(1))))
		w.Expect(groups[0].MinResource.List()).To(haveAmount(corev1.ResourceCPU, "4"))
		w.Expect(w.podsOfGang("yk")()).To(HaveLen(1))

		placeholder := gangPod("yk", "tg-random")
		placeholder.Labels, placeholder.Annotations, placeholder.Spec.NodeName = groups[0].Labels, groups[0].Annotations, "yk-0"
		w.apply(placeholder)
		w.Eventually(gang).Should(w.Match(inGangPhase(v1alpha1.GangReserved), haveGangCount("Placeholders", 1), HaveField("Status.TimeToReserve", Not(BeNil()))))
		w.delete(placeholder, client.GracePeriodSeconds(0))
		w.Expect(w.Client().SubResource("binding").Create(w.t.Context(), member, &corev1.Binding{Target: corev1.ObjectReference{Name: "yk-0"}})).To(Succeed())
		w.Eventually(gang).Should(w.Match(inGangPhase(v1alpha1.GangRunning)))

		w.Eventually(refused).Should(w.Match(HaveField("Spec.SchedulingGates", BeEmpty())))
		refused.Status = corev1.PodStatus{Phase: corev1.PodFailed, Reason: "ResourceReservationTimeout"}
		w.Expect(w.Client().Status().Update(w.t.Context(), refused)).To(Succeed())
		w.stall(late, v1alpha1.ReasonReservationTimedOut, "the scheduler failed pod late-w-0")
		w.Expect(late).To(w.Match(inGangPhase(v1alpha1.GangFailed)))
	})
}

func TestNativeGangsAndARestart(t *testing.T) {
	w, config := installedWith(t, control.Changes{FeatureGates: new("GenericWorkload=true"), RuntimeConfig: new("scheduling.k8s.io/v1beta1=true")})
	stop := w.runManager(config, controllers.Options{Dedicated: true})
	fits := w.gangOn("fits", 2, 4).Driver(v1alpha1.DriverNative).RunFor(time.Hour)
	hard := w.gangOn("hard", 1, 3).Driver(v1alpha1.DriverNative).Timeout(time.Second, v1alpha1.GangHard).RunFor(time.Hour)
	soft := w.gangOn("soft", 1, 3).Driver(v1alpha1.DriverNative).Timeout(time.Second, v1alpha1.GangSoft).RunFor(time.Hour)
	moving, doomed := w.gangOn("moving", 1, 2).RunFor(time.Hour), w.gangOn("doomed", 1, 3).Timeout(time.Second, v1alpha1.GangHard)
	allowDeletes, err := w.Intercept(t.Context(), v1alpha1.Requests{Verbs: []string{"delete"}, Resources: []string{"pods"}},
		func(context.Context, *testbed.Request) error { return errors.New("not now") })
	w.Expect(err).NotTo(HaveOccurred())
	w.apply(fits, hard, soft, moving, doomed)

	w.Eventually(fits).Should(w.Match(inGangPhase(v1alpha1.GangRunning), haveGangCount("Reserved", 4), HaveField("Status.TimeToReserve", Not(BeNil()))))
	w.Eventually(hard).Should(w.Match(inGangPhase(v1alpha1.GangFailed), haveGangCount("Members.Failed", 3)))
	w.Expect(w.podsOfGang("hard")()).To(HaveEach(HaveField("Spec.NodeName", "")))
	w.Eventually(soft).Should(w.Match(inGangPhase(v1alpha1.GangReleased), haveGangCount("Members.Running", 2)))
	w.Eventually(moving).Should(w.Match(haveGangCount("Orphans", 2), haveGangCount("Members.Waiting", 2)))
	w.Eventually(doomed).Should(w.Match(inGangPhase(v1alpha1.GangFailed), haveGangCount("Orphans", 3)))

	stop()
	allowDeletes()
	defer w.runManager(config, controllers.Options{Dedicated: true})()
	w.Eventually(moving).Should(w.Match(inGangPhase(v1alpha1.GangRunning), haveGangCount("Placeholders", 0), haveGangCount("Members.Running", 2)))
	w.Eventually(doomed).Should(w.Match(inGangPhase(v1alpha1.GangFailed), haveGangCount("Placeholders", 0), haveGangCount("Orphans", 0)))
}
