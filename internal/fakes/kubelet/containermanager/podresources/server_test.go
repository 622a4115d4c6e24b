package podresources_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	podresourcesv1 "k8s.io/kubelet/pkg/apis/podresources/v1"
	"sigs.k8s.io/yaml"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/containermanager"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/containermanager/podresources"
)

const node = `
capacity: {cpu: 4, memory: 4Gi}
hardware: {numaNodes: 2, devices: [{resource: a.io/gpu, count: 3, unhealthy: 1}]}
policy: {kubeReserved: {cpu: 1, memory: 1948Mi}, cpuManagerPolicy: static, memoryManagerPolicy: Static}`

const trainer = `
metadata: {namespace: ml, name: trainer, uid: one}
spec:
  resourceClaims: [{name: nic, resourceClaimTemplateName: nic}, {name: gone, resourceClaimName: gone}]
  initContainers:
  - {name: setup, resources: {requests: {cpu: 1}}}
  - {name: sidecar, restartPolicy: Always, resources: {claims: [{name: nic}, {name: gone}]}}
  containers:
  - {name: train, resources: {requests: {cpu: 1, memory: 1Ki}, limits: {a.io/gpu: 1}}}
status:
  qosClass: Guaranteed
  resourceClaimStatuses: [{name: nic, resourceClaimName: trainer-nic}]`

func parse[T any](g *WithT, text string) *T {
	var value T
	g.Expect(yaml.UnmarshalStrict([]byte(text), &value)).To(Succeed())
	return &value
}

func serve(g *WithT) *podresources.Server {
	m, err := containermanager.New(*parse[containermanager.Config](g, node))
	g.Expect(err).NotTo(HaveOccurred())
	pod := parse[corev1.Pod](g, trainer)
	g.Expect(m.GetAllocateResourcesPodAdmitHandler().Admit(pod)).Error().NotTo(HaveOccurred())
	return &podresources.Server{
		Manager:    m,
		ActivePods: func(context.Context) ([]*corev1.Pod, error) { return []*corev1.Pod{pod}, nil },
		Claim: func(_ context.Context, _, name string) (*resourcev1.ResourceClaim, error) {
			if name != "trainer-nic" {
				return nil, apierrors.NewNotFound(resourcev1.Resource("resourceclaims"), name)
			}
			return parse[resourcev1.ResourceClaim](g, "status: {allocation: {devices: {results: [{driver: b.io, pool: node, device: nic-0}]}}}"), nil
		},
	}
}

func marshalTo(text string) OmegaMatcher { return WithTransform(json.Marshal, MatchYAML(text)) }

func TestSidecarsAndRegularContainersAreReported(t *testing.T) {
	g := NewWithT(t)
	server := serve(g)
	const want = `{name: trainer, namespace: ml, containers: [
  {name: sidecar, dynamic_resources: [{claim_name: trainer-nic, claim_namespace: ml,
    claim_resources: [{driver_name: b.io, pool_name: node, device_name: nic-0}]}]},
  {name: train, cpu_ids: [2],
    devices: [{resource_name: a.io/gpu, device_ids: [gpu-0], topology: {nodes: [{}]}}],
    memory: [{memory_type: memory, size: 1024, topology: {nodes: [{}]}}]}]}`

	g.Expect(server.List(t.Context(), nil)).To(marshalTo("pod_resources: [" + want + "]"))
	g.Expect(server.Get(t.Context(), &podresourcesv1.GetPodResourcesRequest{PodNamespace: "ml", PodName: "trainer"})).
		To(marshalTo("pod_resources: " + want))
	g.Expect(server.Get(t.Context(), &podresourcesv1.GetPodResourcesRequest{PodNamespace: "web", PodName: "trainer"})).
		Error().To(MatchError("pod trainer in namespace web not found"))
}

func TestAllocatableIncludesWhatIsInUse(t *testing.T) {
	g := NewWithT(t)
	g.Expect(serve(g).GetAllocatableResources(t.Context(), nil)).To(marshalTo(`
cpu_ids: [1, 2, 3]
devices:
- {resource_name: a.io/gpu, device_ids: [gpu-0], topology: {nodes: [{}]}}
- {resource_name: a.io/gpu, device_ids: [gpu-1], topology: {nodes: [{}]}}
memory:
- {memory_type: memory, size: 1073741824, topology: {nodes: [{}]}}
- {memory_type: memory, size: 1073741824, topology: {nodes: [{ID: 1}]}}`))
}

func TestAFailureToListPodsReachesTheCaller(t *testing.T) {
	g, failure := NewWithT(t), errors.New("no cache")
	server := serve(g)
	server.ActivePods = func(context.Context) ([]*corev1.Pod, error) { return nil, failure }
	g.Expect(server.List(t.Context(), nil)).Error().To(MatchError(failure))
	g.Expect(server.Get(t.Context(), nil)).Error().To(MatchError(failure))
}
