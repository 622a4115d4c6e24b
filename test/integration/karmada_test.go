package integration

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	"google.golang.org/grpc/codes"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

const (
	karmadaNamespace = "karmada-system"
	bindingsCRD      = "testdata/resourcebindings.yaml"
)

func TestKarmada(t *testing.T) {
	w := start(t, testbed.Empty(), testbed.WithSpeed(300))
	first := w.karmadaMember(testbed.NodePool("first").Replicas(1))
	w.apply(fixture.Root("examples", "karmada", "cluster-crd.yaml"))
	theirs := w.karmadaObject(`{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: theirs}, spec: {syncMode: Pull}}`)
	w.apply(theirs)
	w.Expect(w.Calls()).To(testbed.HaveCalls(testbed.CallQuery{Caller: "backlot:karmada", Writes: true}, 0), "one of the CRDs is still missing")

	w.apply(bindingsCRD)
	w.Eventually(karmadaCluster("first")).Should(w.BeReady())
	w.Expect(w.Calls()).To(testbed.HaveCallsInOrder(
		testbed.CallQuery{Method: "create", Resource: "services", Name: estimatorService("first").Name},
		testbed.CallQuery{Method: "create", Resource: "clusters", Name: "first"},
	))
	t.Run("present", func(t *testing.T) {
		w := world{w.Testbed, testbed.Gomega(t), t}
		w.run("a Cluster follows its member", testKarmadaClusters)
		w.run("a binding's replicas run", testKarmadaBindings)
		w.run("what is not the mirror's is left alone", func(w world) { testKarmadaBoundary(w, theirs) })
		w.run("estimates", testEstimates)
		w.run("the estimator wants credentials", testEstimatorCredentials)
		w.run("the estimator takes faults", testEstimatorFaults)
	})

	// When Karmada goes, so does all that was made for it.
	address, held := w.estimatorOf("first")
	leave := func() {
		w.delete(&apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: "resourcebindings.work.karmada.io"}})
		w.Eventually(&apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: "resourcebindings.work.karmada.io"}}).Should(w.BeGone())
		w.Eventually(estimatorService("first")).Should(w.BeGone())
	}
	w.apply(w.resourceBinding("last", "first: 1"))
	w.Eventually(&v1alpha1.FakeBinding{ObjectMeta: fixture.Meta("last")}).Should(w.BeReady())
	leave()
	w.Expect(karmadaCluster("first")).To(w.BeGone())
	w.Eventually(&v1alpha1.FakeBinding{ObjectMeta: fixture.Meta("last")}).Should(w.BeGone())
	w.Expect(theirs).NotTo(w.BeGone())
	w.Expect(first).To(w.BeReady())

	// It comes back to the same address and credentials.
	w.apply(bindingsCRD)
	w.Eventually(estimatorClient{w, w.dialEstimator(address, w.tlsOf(held))}.fits).WithArguments("first", "1").Should(BeEquivalentTo(8))

	// If the port is taken meanwhile, which shows that it was closed, the estimator moves.
	leave()
	squatter, err := net.Listen("tcp", address)
	w.Expect(err).NotTo(HaveOccurred())
	defer squatter.Close()
	w.apply(bindingsCRD)
	w.Eventually(estimatorSecret()).Should(w.HaveEvent("EstimatorPortTaken", ContainSubstring("restart Karmada")))
	w.Expect(w.estimator("first").fits("first", "1")).To(BeEquivalentTo(8))
}

func testKarmadaClusters(w world) {
	member, cluster := w.karmadaMember(testbed.NodePool("east").Replicas(2).Capacity("cpu", "3")), karmadaCluster("east")
	w.Eventually(cluster).Should(w.Match(
		haveYAML("spec", `{syncMode: Push}`), haveYAML("status.nodeSummary", `{totalNum: 2, readyNum: 2}`),
		haveYAML("status.resourceSummary.allocatable.cpu", `"6"`),
	))
	w.patch(cluster, `{"spec":{"region":"mine"}}`)
	w.patch(member, `{"metadata":{"labels":{"tier":"gold"}},"spec":{"unreachable":true,"taints":[{"key":"a","value":"b","effect":"NoExecute"}]}}`)
	w.Eventually(cluster).Should(w.Match(haveYAML("metadata.labels", `{tier: gold}`), haveYAML("spec",
		`{syncMode: Push, region: mine, taints: [{key: a, value: b, effect: NoExecute}, {key: cluster.karmada.io/unreachable, effect: NoSchedule}]}`)))
	w.Eventually(cluster).Should(w.HaveCondition("Ready", metav1.ConditionFalse, "ClusterNotReachable"))
	estimator := w.estimator("east")
	w.Expect(estimator.fits("east", "1")).Error().To(failWith(codes.Unavailable, "east is unreachable"))

	w.patch(member, `{"spec":{"unreachable":false,"taints":null}}`)
	w.Eventually(cluster).Should(w.Match(haveYAML("spec", `{syncMode: Push, region: mine}`)))
	w.Expect(estimator.fits("east", "1")).To(BeEquivalentTo(6))

	for _, made := range []client.Object{estimatorService("east"), cluster} {
		w.Expect(made).To(w.Match(Not(BeNil())))
		deleted := made.GetUID()
		w.delete(made)
		w.Eventually(made).Should(w.Match(WithTransform(client.Object.GetUID, Not(Equal(deleted)))))
	}
	w.delete(member)
	w.Eventually(estimatorService("east")).Should(w.BeGone())
	w.Eventually(karmadaCluster("east")).Should(w.BeGone())

	long := &v1alpha1.FakeCluster{ObjectMeta: metav1.ObjectMeta{Name: strings.Repeat("n", 36)}}
	w.apply(long)
	w.Eventually(long).Should(w.HaveEvent("KarmadaInvalid", ContainSubstring("35 characters")))
}

func testKarmadaBindings(w world) {
	w.karmadaMember(testbed.NodePool("small").Replicas(1).Capacity("cpu", "2"))
	large := w.karmadaMember(testbed.NodePool("large").Replicas(1))
	entry := func(name, health, status string) string {
		return fmt.Sprintf(`{clusterName: %s, applied: true, appliedMessage: Backlot runs these replicas, health: %s, status: %s}`, name, health, status)
	}
	show := func(entries ...string) types.GomegaMatcher {
		return w.Match(haveYAML("status.aggregatedStatus", `[{clusterName: theirs, extra: 1}, `+strings.Join(entries, ",")+`]`))
	}
	binding := w.resourceBinding("shop", "small: 5", "large: 1", "theirs: 4")
	w.apply(binding)
	w.Expect(w.Client().Status().Patch(w.t.Context(), binding,
		client.RawPatch("application/merge-patch+json", []byte(`{"status":{"aggregatedStatus":[{"clusterName":"theirs","extra":1}]}}`)))).To(Succeed())
	w.Eventually(binding).Should(show(
		entry("large", "Healthy", `{replicas: 1, readyReplicas: 1, availableReplicas: 1}`), entry("small", "Unhealthy", `{replicas: 5, readyReplicas: 2, availableReplicas: 2}`)))
	pods := fixture.Pods(w.Client(), client.MatchingLabels{v1alpha1.LabelBinding: "shop"})
	w.Eventually(pods).Should(And(HaveLen(6), HaveEach(And(
		HaveField("Spec.NodeSelector", HaveKeyWithValue(corev1.LabelOSStable, "linux")), HaveField("Spec.Tolerations", ContainElement(HaveField("Key", "spare"))),
	))))

	// The threshold is simulated time, or this would take five minutes.
	estimator := w.estimator("small")
	w.Eventually(estimator.unschedulable).WithArguments("small", "shop", 5*time.Minute).Should(BeEquivalentTo(3))
	w.Expect(estimator.unschedulable("small", "shop", 1000*time.Hour)).To(BeZero())
	w.Expect(estimator.unschedulable("large", "shop", 0)).To(BeZero())
	w.Expect(estimator.unschedulable("small", "other", 0)).Error().To(failWith(codes.NotFound, "Deployment default/other"))
	w.Expect(estimator.fits("large", "1")).To(BeEquivalentTo(7))

	w.patch(binding, `{"spec":{"clusters":[{"name":"small","replicas":2},{"name":"large","replicas":4}]}}`)
	settled := entry("small", "Healthy", `{replicas: 2, readyReplicas: 2, availableReplicas: 2}`)
	w.Eventually(binding).Should(show(entry("large", "Healthy", `{replicas: 4, readyReplicas: 4, availableReplicas: 4}`), settled))
	w.Eventually(estimator.unschedulable).WithArguments("small", "shop", time.Duration(0)).Should(BeZero())

	w.patch(large, `{"spec":{"unreachable":true}}`)
	w.Eventually(binding).Should(show(`{clusterName: large, applied: true, appliedMessage: Backlot runs these replicas, health: Unknown}`, settled))
	w.delete(large)
	w.Eventually(binding).Should(show(settled))
	w.delete(binding)
	w.Eventually(&v1alpha1.FakeBinding{ObjectMeta: fixture.Meta("shop")}).Should(w.BeGone())

	unreadable := w.karmadaObject(`{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: {name: unreadable}, spec: {clusters: 3}}`)
	w.apply(unreadable)
	w.Eventually(unreadable).Should(w.HaveEvent("KarmadaInvalid", ContainSubstring("cannot be read")))
}

func testKarmadaBoundary(w world, theirs *unstructured.Unstructured) {
	service := estimatorService("served")
	service.Spec = corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: "localhost"}
	declared := &v1alpha1.FakeBinding{ObjectMeta: fixture.Meta("declared"), Spec: v1alpha1.FakeBindingSpec{Clusters: []v1alpha1.Assignment{{Name: "first"}}}}
	w.apply(service, declared)
	for name, cause := range map[string]string{"theirs": "the Cluster theirs exists", "served": "the Service " + service.Name + " exists"} {
		member := &v1alpha1.FakeCluster{ObjectMeta: metav1.ObjectMeta{Name: name}}
		w.apply(member)
		w.Eventually(member).Should(w.HaveEvent("KarmadaNameTaken", ContainSubstring(cause)))
	}
	binding := w.resourceBinding("declared", "first: 3")
	w.apply(binding)
	w.Eventually(binding).Should(w.HaveEvent("KarmadaNameTaken", ContainSubstring("the FakeBinding declared exists")))
	// Those calls would be in the journal by now, since they come before the events.
	for _, name := range []string{theirs.GetName(), estimatorService("theirs").Name, "served", service.Name, "declared"} {
		w.Expect(w.Calls()).To(testbed.HaveCalls(testbed.CallQuery{Caller: "backlot:karmada", Writes: true, Name: name}, 0), name)
	}
}

// karmadaMember makes a FakeCluster of one pool, under the pool's name.
func (w world) karmadaMember(pool *testbed.NodePoolBuilder) *v1alpha1.FakeCluster {
	name := pool.Object().Name
	member := &v1alpha1.FakeCluster{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1alpha1.FakeClusterSpec{NodePools: []string{name}}}
	w.ready(pool, member)
	return member
}

func (w world) karmadaObject(text string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	w.Expect(yaml.Unmarshal([]byte(text), object)).To(Succeed())
	return object
}

// resourceBinding has replicas of one CPU. Each share is "MEMBER: REPLICAS".
func (w world) resourceBinding(name string, shares ...string) *unstructured.Unstructured {
	for i, share := range shares {
		shares[i] = "{name: " + strings.Replace(share, ":", ", replicas:", 1) + "}"
	}
	return w.karmadaObject(fmt.Sprintf(`
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata: {name: %s, namespace: default}
spec:
  resource: {apiVersion: apps/v1, kind: Deployment, namespace: default, name: %[1]s}
  replicaRequirements:
    resourceRequest: {cpu: 1}
    nodeClaim: {nodeSelector: {kubernetes.io/os: linux}, tolerations: [{key: spare, operator: Exists}]}
  clusters: [%s]`, name, strings.Join(shares, ",")))
}

func karmadaCluster(name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "cluster.karmada.io/v1alpha1", "kind": "Cluster", "metadata": map[string]any{"name": name}}}
}

// haveYAML matches an unstructured object by the whole value at a dotted path.
func haveYAML(path, expected string) types.GomegaMatcher {
	return WithTransform(func(object *unstructured.Unstructured) ([]byte, error) {
		value, _, _ := unstructured.NestedFieldNoCopy(object.Object, strings.Split(path, ".")...)
		return yaml.Marshal(value)
	}, MatchYAML(expected))
}
