package integration

import (
	"context"
	"crypto/tls"
	"net"
	"slices"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/estimator"
	"github.com/backlot-testbed/backlot/testbed"
)

func testEstimates(w world) {
	w.karmadaMember(testbed.NodePool("plain").Replicas(3).Capacity("cpu", "5"))
	w.karmadaMember(testbed.NodePool("tainted").Replicas(2).Capacity("cpu", "4").Taint("spare", "", corev1.TaintEffectNoSchedule))
	c := w.estimator("tainted")
	w.Expect(c.fits("plain", "2")).To(BeEquivalentTo(6), "no Node has room for a third")
	w.Expect(c.fits("tainted", "2")).To(BeZero())
	w.Expect(c.ask(v1alpha1.MethodMaxReplicas, "plain")).To(BeEquivalentTo(330), "only pods bound them")
	w.Expect(w.Calls()).To(testbed.HaveCalls(testbed.CallQuery{Layer: "estimator", Resource: "tainted", Namespace: "default", Name: "asker"}, 1))
	w.Expect(w.Calls().List(w.t.Context(), testbed.CallQuery{Layer: "estimator", Resource: "plain"})).To(
		HaveExactElements(HaveField("Arguments", "answer=6"), HaveField("Arguments", "answer=330")))

	toleration := c.encode(&corev1.Toleration{Key: "spare", Operator: corev1.TolerationOpExists})
	affinity := c.encode(&corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{
		{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{"tainted-0"}},
	}}}})
	old := slices.Concat(wire(1, wire(1, affinity), wire(3, toleration)), c.cpu(2, "2"))
	current := slices.Concat(wire(1, wire(4, affinity), wire(5, toleration)), c.cpu(5, "2"))
	for version, requirements := range map[string][]byte{"1.17": old, "1.18": slices.Concat(old, current), "1.19": current} {
		w.Expect(c.ask(v1alpha1.MethodMaxReplicas, "tainted", wire(2, requirements))).To(BeEquivalentTo(2), version)
	}
	w.Expect(c.ask(v1alpha1.MethodMaxReplicas, "plain", wire(2, wire(1, wire(2, wire(1, []byte("no")), wire(2, []byte("such"))))))).To(BeZero())

	component := func(replicas int64, cpu string) []byte {
		return wire(2, wire(2, c.cpu(2, cpu), c.cpu(4, cpu)), wireNumber(3, replicas))
	}
	w.Expect(c.ask(v1alpha1.MethodMaxSets, "plain", component(1, "3"), component(2, "1"))).To(BeEquivalentTo(3))
	w.Expect(c.ask(v1alpha1.MethodMaxSets, "plain", component(1, "100m"), component(4, "100m"), component(0, "9"))).To(BeEquivalentTo(30))
	w.Expect(c.ask(v1alpha1.MethodMaxSets, "plain", component(2, "3"), component(2, "3"))).To(BeZero(), "each would fit alone")
	w.Expect(c.ask(v1alpha1.MethodMaxSets, "plain", component(1, "5"), wire(4, component(1, "1")))).To(BeEquivalentTo(2), "one is assumed")
	w.Expect(c.ask(v1alpha1.MethodMaxReplicas, "plain", wire(2, c.cpu(5, "1")), wire(3, component(2, "2")))).To(BeEquivalentTo(11), "two are assumed")

	w.Expect(c.fits("nowhere", "1")).Error().To(failWith(codes.NotFound, `no FakeCluster "nowhere"`))
	w.Expect(c.fits("plain", "-1")).Error().To(failWith(codes.InvalidArgument, "cpu is -1"))
	w.Expect(c.ask(v1alpha1.MethodMaxReplicas, "plain", wire(2, wire(1, wire(5, []byte{0xff}))))).Error().To(failWith(codes.InvalidArgument, "a toleration"))
	w.Expect(c.ask(v1alpha1.MethodMaxSets, "plain")).Error().To(failWith(codes.InvalidArgument, "no component"))
	w.Expect(c.ask(v1alpha1.MethodMaxSets, "plain", component(-1, "1"))).Error().To(failWith(codes.InvalidArgument, "-1 replicas"))
}

func testEstimatorCredentials(w world) {
	address, held := w.estimatorOf("first")
	w.Expect(address).To(HavePrefix("127.0.0.1:"))
	others, err := estimator.NewCredentials()
	w.Expect(err).NotTo(HaveOccurred())
	for _, shown := range [][]tls.Certificate{nil, w.tlsOf(others).Certificates} {
		config := w.tlsOf(held)
		config.Certificates = shown
		w.Expect(estimatorClient{w, w.dialEstimator(address, config)}.fits("first", "1")).Error().To(failWith(codes.Unavailable, ""))
	}
	w.Expect(w.estimator("first").fits("first", "1")).To(BeEquivalentTo(8))
}

func testEstimatorFaults(w world) {
	w.karmadaMember(testbed.NodePool("flaky").Replicas(1))
	c := w.estimator("flaky")
	w.inject(testbed.Fault("once").Estimator(v1alpha1.EstimatorFault{
		Cluster: "flaky", Methods: []v1alpha1.EstimatorMethod{v1alpha1.MethodMaxReplicas}, Error: "not now", CallChoice: v1alpha1.CallChoice{Times: new(int64(1))},
	}))
	w.Expect(c.fits("first", "1")).To(BeEquivalentTo(8))
	w.Expect(c.unschedulable("flaky", "none", 0)).Error().To(failWith(codes.NotFound, ""))
	w.Expect(c.fits("flaky", "1")).Error().To(failWith(codes.Unavailable, "not now"))
	w.Expect(c.fits("flaky", "1")).To(BeEquivalentTo(8))
	w.Expect(w.Calls()).To(testbed.HaveCalls(testbed.CallQuery{Layer: "estimator", Fault: "once", Failed: true}, 1))

	slow := testbed.Fault("slow").Estimator(v1alpha1.EstimatorFault{Cluster: "flaky", Delay: testbed.Duration(time.Hour)})
	end, answered := w.inject(slow), make(chan int32, 1)
	go func() {
		answer, _ := c.fits("flaky", "1")
		answered <- answer
	}()
	w.Eventually(slow).Should(w.Match(HaveField("Status.Hits", BeEquivalentTo(1)), HaveField("Status.Action", "estimator/Delay")))
	w.Expect(answered).NotTo(Receive())
	end()
	w.Eventually(answered).Should(Receive(BeEquivalentTo(8)))

	w.Expect(w.Inject(w.t.Context(), testbed.Fault("astray").Estimator(v1alpha1.EstimatorFault{Cluster: "misspelt", Error: "x"}))).Error().To(
		MatchError(ContainSubstring(`no FakeCluster has the name "misspelt"`)))
	w.Expect(w.Apply(w.t.Context(), testbed.Fault("idle").Estimator(v1alpha1.EstimatorFault{}))).To(MatchError(ContainSubstring("give error or delay")))
}

func estimatorService(member string) *corev1.Service {
	return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: karmadaNamespace, Name: "karmada-scheduler-estimator-" + member}}
}

func estimatorSecret() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: karmadaNamespace, Name: "backlot-estimator"}}
}

// estimatorOf finds a member's estimator as Karmada does.
func (w world) estimatorOf(member string) (address string, held estimator.Credentials) {
	service, secret := estimatorService(member), estimatorSecret()
	w.Eventually(service).Should(w.Match(HaveField("Spec.Type", corev1.ServiceTypeExternalName), HaveField("Spec.Ports", ConsistOf(HaveField("Port", int32(10352))))))
	port := service.Spec.Ports[0].TargetPort.String()
	w.Eventually(secret).Should(w.Match(HaveField("Data", HaveKeyWithValue("port", []byte(port)))))
	return net.JoinHostPort(service.Spec.ExternalName, port), secret.Data["pem"]
}

func (w world) tlsOf(held estimator.Credentials) *tls.Config {
	config, err := held.TLS()
	w.Expect(err).NotTo(HaveOccurred())
	return config
}

func (w world) dialEstimator(address string, config *tls.Config) *grpc.ClientConn {
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(credentials.NewTLS(config)))
	w.Expect(err).NotTo(HaveOccurred())
	w.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func (w world) estimator(member string) estimatorClient {
	address, held := w.estimatorOf(member)
	return estimatorClient{w, w.dialEstimator(address, w.tlsOf(held))}
}

// estimatorClient spells its requests by Karmada's field numbers, so that it tests the .proto too.
type estimatorClient struct {
	w    world
	conn *grpc.ClientConn
}

func (c estimatorClient) ask(method v1alpha1.EstimatorMethod, member string, fields ...[]byte) (int32, error) {
	ctx, cancel := context.WithTimeout(metadata.AppendToOutgoingContext(c.w.t.Context(), "object", "kind=Deployment, name=default/asker"), testbed.Timeout)
	defer cancel()
	request, answer := &emptypb.Empty{}, &wrapperspb.Int32Value{}
	request.ProtoReflect().SetUnknown(append(wire(1, []byte(member)), slices.Concat(fields...)...))
	err := c.conn.Invoke(ctx, "/github.com.karmada_io.karmada.pkg.estimator.service.Estimator/"+string(method), request, answer)
	return answer.GetValue(), err
}

func (c estimatorClient) fits(member, cpu string) (int32, error) {
	return c.ask(v1alpha1.MethodMaxReplicas, member, wire(2, c.cpu(5, cpu)))
}

func (c estimatorClient) unschedulable(member, deployment string, threshold time.Duration) (int32, error) {
	return c.ask(v1alpha1.MethodUnschedulable, member, wireNumber(3, int64(threshold)),
		wire(2, wire(1, []byte("apps/v1")), wire(2, []byte("Deployment")), wire(3, []byte("default")), wire(4, []byte(deployment))))
}

// cpu is an entry of a map of requests.
func (c estimatorClient) cpu(field protowire.Number, amount string) []byte {
	return wire(field, wire(1, []byte("cpu")), wire(2, c.encode(new(resource.MustParse(amount)))))
}

func (c estimatorClient) encode(message interface{ Marshal() ([]byte, error) }) []byte {
	encoded, err := message.Marshal()
	c.w.Expect(err).NotTo(HaveOccurred())
	return encoded
}

func wire(field protowire.Number, content ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, field, protowire.BytesType), slices.Concat(content...))
}

func wireNumber(field protowire.Number, value int64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.VarintType), uint64(value))
}

func failWith(code codes.Code, message string) types.GomegaMatcher {
	return And(WithTransform(status.Code, Equal(code)), MatchError(ContainSubstring(message)))
}
