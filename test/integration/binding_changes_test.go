package integration

import (
	"strings"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

func madeEarly() types.GomegaMatcher {
	return HaveField("Annotations", HaveKey(v1alpha1.AnnotationEarly))
}

func replicasWaitForRoom(w world) {
	// The CPU that is left on each of the two Nodes adds up to a replica, and holds none.
	pool := poolOfCPUs("tight", 3).Replicas(2)
	tainted := testbed.Cluster("tainted", "tainted").Label("fleet", "tight").Taint("reserved", "", corev1.TaintEffectNoSchedule)
	w.ready(pool, testbed.Cluster("tight", "tight").Label("fleet", "tight"), poolOfCPUs("tainted", 2), tainted,
		poolOfCPUs("cut-off", 8), poolOfCPUs("newcomer", 2))
	w.apply(testbed.Cluster("cut-off", "cut-off").Label("fleet", "tight").Unreachable(true))
	binding := moving("patient", "tight").Request(corev1.ResourceCPU, "2").Assign("tight", 5)
	w.apply(binding)
	w.Eventually(binding).Should(w.Match(haveShares("tight 2/2/0"), haveUnplaced(3)))
	w.Eventually(binding).Should(w.HaveCondition(v1alpha1.ConditionReady, metav1.ConditionFalse, v1alpha1.ReasonNoRoom))

	w.apply(testbed.Cluster("newcomer", "newcomer").Label("fleet", "tight"))
	w.Eventually(binding).Should(w.Match(haveShares("tight 2/2/0", "newcomer 1/1/0"), haveUnplaced(2)))
	w.patch(tainted.Object(), `{"spec":{"taints":null}}`)
	w.Eventually(binding).Should(w.Match(haveShares("tight 2/2/0", "newcomer 1/1/0", "tainted 1/1/0")))
	w.apply(pool.Replicas(3))
	w.Eventually(binding).Should(w.BeReady())
	// Had any bounced, more than three would have left.
	w.Expect(binding).To(w.Match(haveShares("tight 3/3/0", "newcomer 1/1/0", "tainted 1/1/0"),
		HaveField("Status.Clusters", ContainElement(HaveField("DescheduledReplicas", int32(3))))))
}

func roomIsPromisedOnce(w world) {
	w.members(map[string]int{"empty": 0, "scarce": 3})
	// No pod is made, so that nothing but the promise takes the room.
	end := w.inject(testbed.Fault("promised").API(v1alpha1.APIFault{Action: v1alpha1.APIError, Requests: v1alpha1.Requests{
		Verbs: []string{"create"}, Resources: []string{"pods"},
		Selector: &metav1.LabelSelector{MatchLabels: map[string]string{v1alpha1.LabelCluster: "scarce"}},
	}}))
	first, second := moving("first", "empty").Assign("empty", 2), moving("second", "empty").Assign("empty", 2)
	w.apply(first)
	w.Eventually(first).Should(w.Match(haveShares("empty 0/0/0", "scarce 2/0/0")))
	w.apply(second)
	w.Eventually(second).Should(w.Match(haveShares("empty 0/0/0", "scarce 1/0/0"), haveUnplaced(1)))
	end()
	w.delete(first.Object())
	w.Eventually(second).Should(w.Match(haveShares("empty 0/0/0", "scarce 2/2/0")))
}

func admissionRaisesRequests(w world) {
	limits := &corev1.LimitRange{ObjectMeta: metav1.ObjectMeta{Namespace: "limited", Name: "defaults"}}
	limits.Spec.Limits = []corev1.LimitRangeItem{{
		Type: corev1.LimitTypeContainer, DefaultRequest: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("2")},
	}}
	w.apply(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "limited"}}, limits)
	w.members(map[string]int{"limited": 3, "limited-too": 3})
	// By its spec, which asks for nothing, either member has room for all.
	binding := testbed.Binding("limited").Namespace("limited").Assign("limited", 4).
		Deschedule(100*time.Millisecond, 500*time.Millisecond).Reschedule(map[string]string{"fleet": "limited"})
	w.apply(binding)
	w.Eventually(binding).Should(w.Match(haveShares("limited 1/1/0", "limited-too 1/1/0"), haveUnplaced(2)))
	w.Expect(binding).To(w.Match(HaveField("Status.ReplicaRequests", haveAmount(corev1.ResourceCPU, "2"))))

	w.patch(binding.Object(), `{"spec":{"replicaResources":{"cpu":"500m"}}}`)
	w.Eventually(binding).Should(w.Match(haveShares("limited 1/1/0", "limited-too 3/3/0")))
}

func membersAreLost(w world) {
	w.members(map[string]int{"lost": 4, "spare": 8})
	binding, lost := moving("survivor", "lost").Assign("lost", 3), testbed.Cluster("lost").Object()
	w.ready(binding)
	w.Eventually(lost).Should(w.Match(HaveField("Status.ResourceSummary.Allocated", haveAmount(corev1.ResourceCPU, "3"))))

	w.patch(lost, `{"spec":{"unreachable":true}}`)
	w.stall(lost, v1alpha1.ReasonUnreachable, "spec.unreachable")
	w.stall(binding, v1alpha1.ReasonClusterUnreachable, "member lost is unreachable")
	w.patch(binding.Object(), `{"spec":{"clusters":[{"name":"lost","replicas":2},{"name":"spare","replicas":1}]}}`)
	w.Eventually(binding).Should(w.Match(haveShares("lost 2/-1/0", "spare 1/1/0")))
	w.Expect(w.replicas("survivor")()).To(HaveLen(4))
	w.Expect(lost).To(w.Match(HaveField("Status.ResourceSummary.Allocated", haveAmount(corev1.ResourceCPU, "3"))))

	w.patch(lost, `{"spec":{"unreachable":false}}`)
	w.Eventually(binding).Should(w.BeReady())
	w.Expect(w.replicas("survivor")()).To(HaveLen(3))

	fixed := oneCPUEach("fixed").Assign("lost", 1).Deschedule(100*time.Millisecond, 0)
	w.ready(fixed)
	w.delete(lost)
	w.Eventually(binding).Should(w.Match(haveShares("lost 0/-1/0", "spare 3/3/0")))
	w.Eventually(binding).Should(w.BeReady())
	w.stall(fixed, v1alpha1.ReasonClusterNotFound, "no FakeCluster lost")
	w.Eventually(w.replicas("fixed")).Should(BeEmpty())
	w.apply(testbed.Cluster("lost", "lost"))
	w.Eventually(fixed).Should(w.Match(haveShares("lost 1/1/0")))
}

func aPoolIsClaimedTwice(w world) {
	// The rival is the older, and the first by name.
	rival, owner := testbed.Cluster("a-rival", "nowhere"), testbed.Cluster("the-owner", "contested")
	w.apply(rival)
	w.stall(rival, v1alpha1.ReasonPoolNotFound, "no FakeNodePool nowhere")
	w.ready(poolOfCPUs("contested", 4), owner)
	w.patch(rival.Object(), `{"spec":{"nodePools":["contested"]}}`)
	w.stall(rival, v1alpha1.ReasonPoolClaimed, "pool contested belongs to member the-owner")
	binding := oneCPUEach("squatter").Assign("a-rival", 2)
	w.apply(binding)
	w.Eventually(binding).Should(w.Match(haveShares("a-rival 2/0/2")))
	w.Expect(w.replicas("squatter")()).To(HaveEach(madeEarly()), "their member is not Ready")
	w.Eventually(rival).Should(w.Match(HaveField("Status.Nodes", BeZero()), HaveField("Status.ResourceSummary.Allocating", haveAmount(corev1.ResourceCPU, "2"))))

	w.delete(owner.Object())
	w.Eventually(rival).Should(w.BeReady())
	w.Eventually(binding).Should(w.BeReady())
}

func bindingsAreEdited(w world) {
	w.members(map[string]int{"narrow": 1, "wide": 8})
	binding := moving("edited", "narrow").Assign("narrow", 3)
	w.ready(binding)
	w.patch(binding.Object(), `{"spec":{"descheduling":null,"replicaResources":{"memory":"1Gi"}}}`)
	w.Eventually(binding).Should(w.BeReady())
	w.Expect(binding).To(w.Match(haveShares("narrow 1/1/0", "wide 2/2/0")))
	pods, err := w.replicas("edited")()
	w.Expect(pods, err).To(And(HaveLen(3), HaveEach(HaveField("Spec.Containers", ConsistOf(HaveField("Resources.Requests", HaveKey(corev1.ResourceMemory)))))))

	w.delete(&pods[0])
	w.Eventually(w.replicas("edited")).Should(And(HaveLen(3), Not(ContainElement(HaveField("UID", pods[0].UID)))))

	w.patch(binding.Object(), `{"spec":{"clusters":[{"name":"narrow","replicas":4}]}}`)
	w.Eventually(binding).Should(w.Match(haveShares("narrow 4/1/3")))
	w.Eventually(w.replicas("edited")).Should(And(HaveLen(4), Not(ContainElement(madeEarly()))))

	// A successor that finds these pods still there gets time for them to go.
	w.delete(binding.Object(), client.PropagationPolicy(metav1.DeletePropagationOrphan))
	w.Eventually(binding).Should(w.BeGone())
	w.apply(oneCPUEach("edited").Assign("narrow", 1))
	w.Eventually(w.replicas("edited")).Should(ContainElement(madeEarly()))
}

func bindingWritesAreRefused(w world) {
	w.members(map[string]int{"refusing": 8})
	quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: "rationed", Name: "pods"}}
	quota.Spec.Hard = corev1.ResourceList{corev1.ResourcePods: resource.MustParse("1")}
	w.apply(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "rationed"}}, quota)
	w.Eventually(quota).Should(w.Match(HaveField("Status.Hard", Not(BeEmpty()))))
	rationed := oneCPUEach("rationed").Namespace("rationed").Assign("refusing", 3)
	w.apply(rationed)
	w.stall(rationed, v1alpha1.ReasonReplicaCreateFailed, "cannot create pod rationed-refusing-")
	w.Eventually(rationed).Should(w.Match(haveShares("refusing 3/1/0"), HaveField("Status.Conditions", ConsistOf(HaveField("Message", ContainSubstring("exceeded quota"))))))
	w.delete(quota)
	w.Eventually(rationed).Should(w.BeReady())

	// The first write reports on the spec, and the second is the move.
	stuck := testbed.Binding("stuck").Assign("any", 5).Script("any", 2, 3).Deschedule(100*time.Millisecond, 0)
	end := w.inject(testbed.Fault("stuck").API(v1alpha1.APIFault{Action: v1alpha1.APIError, CallChoice: v1alpha1.CallChoice{Skip: 1}, Requests: v1alpha1.Requests{
		Resources: []string{"fakebindings.backlot.test/status"}, Names: []string{"stuck"},
	}}))
	w.apply(stuck)
	w.Eventually(stuck).Should(w.HaveEvent(v1alpha1.ReasonDescheduleFailed, ContainSubstring("any from 5 to 2")))
	w.Expect(stuck).To(w.Match(haveShares("any 5/2/3")))
	end()
	w.Eventually(stuck).Should(w.Match(haveShares("any 2/2/0")))
}

func aDeletedBindingIsSkipped(w world) {
	binding := testbed.Binding("leaving").Assign("any", 5).Script("any", 2, 3)
	binding.Object().Finalizers = []string{"example.com/hold"}
	w.apply(binding)
	w.Eventually(binding).Should(w.Match(haveShares("any 5/2/3")))
	w.delete(binding.Object())
	w.patch(binding.Object(), deschedulingOn)
	w.Eventually(binding).Should(w.HaveCondition(v1alpha1.ConditionReady, metav1.ConditionFalse, v1alpha1.ReasonDeleting))
	w.Consistently(binding, 100*time.Millisecond).Should(w.Match(haveShares("any 5/2/3")))
}

func bindingInput(w world) {
	name, long := strings.Repeat("m", 63), strings.Repeat("b", 43)+"."+strings.Repeat("b", 208)
	w.ready(poolOfCPUs("long", 8), testbed.Cluster(name, "long"), oneCPUEach(long+"1").Assign(name, 2), oneCPUEach(long+"2").Assign(name, 2))
	w.Expect(fixture.Pods(w.Client(), client.MatchingLabels{v1alpha1.LabelCluster: name})()).To(HaveLen(4))
	w.Expect(w.Apply(w.t.Context(), testbed.Cluster(name+"m"))).To(MatchError(ContainSubstring("at most 63 characters")))

	for spec, complaint := range map[string]string{
		`{clusters: [{name: a, replicas: 1}, {name: a, replicas: 2}]}`:      "uplicate",
		`{clusters: [{name: a, replicas: 1, script: {readyReplicas: -1}}]}`: "greater than or equal to 0",
		`{replicaResources: {cpu: "1e1.5"}}`:                                "must be a quantity",
		`{descheduling: {interval: soon}}`:                                  "must be a duration",
	} {
		w.Expect(w.applyText("apiVersion: backlot.test/v1alpha1\nkind: FakeBinding\nmetadata: {name: bad}\nspec: " + spec)).To(MatchError(ContainSubstring(complaint)))
	}
	negative := testbed.Binding("negative").Request(corev1.ResourceCPU, "-1").Assign(name, 1)
	w.apply(negative)
	w.stall(negative, v1alpha1.ReasonReplicaCreateFailed, "must be greater than or equal to 0")
	w.delete(negative.Object())
}
