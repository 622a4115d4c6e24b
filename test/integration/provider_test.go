package integration

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	cloudprovider "k8s.io/cloud-provider"
	cloudproviderapi "k8s.io/cloud-provider/api"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

// supported returns a part of a provider that must be there.
func supported[T any](part T, ok bool) T {
	if !ok {
		panic("the part is unsupported")
	}
	return part
}

func TestTheProviderInterface(t *testing.T) {
	w := start(t, testbed.Empty())
	// machineIn makes a cloud of the test's own with one machine, and returns its API and the machine's Node.
	machineIn := func(w world, sky *testbed.CloudBuilder) (*testbed.Provider, *corev1.Node) {
		name := sky.Object().Name
		node := fixture.Node(name)
		w.ready(sky, testbed.Instance(name).Cloud(name))
		w.Expect(node).To(w.BeReady())
		return w.Cloud(name), node
	}

	w.run("each machine has its own answers", func(w world) {
		ctx := w.t.Context()
		provider, node := machineIn(w, testbed.Cloud("one").Region("north"))
		other := testbed.Instance("one-more").Cloud("one").Zone("northc").Power(v1alpha1.PowerStopped)
		w.apply(other)
		w.Eventually(other).Should(w.Match(HaveField("Status.State", v1alpha1.MachineStopped)))
		id, otherID := node.Spec.ProviderID, other.Object().Status.ProviderID
		v2, v1, zones := supported(provider.InstancesV2()), supported(provider.Instances()), supported(provider.Zones())

		w.Expect(v2.InstanceMetadata(ctx, fixture.Node("one"))).To(Equal(&cloudprovider.InstanceMetadata{
			ProviderID: id, InstanceType: "standard", NodeAddresses: node.Status.Addresses, Zone: "northa", Region: "north",
		}))
		w.Expect(cloudprovider.GetInstanceProviderID(ctx, provider, "one")).To(Equal(id))
		w.Expect(v1.NodeAddresses(ctx, "one")).To(Equal(node.Status.Addresses))
		w.Expect(v1.NodeAddressesByProviderID(ctx, otherID)).To(And(Equal(other.Object().Status.Addresses), Not(Equal(node.Status.Addresses))))
		w.Expect(v1.InstanceType(ctx, "one")).To(Equal("standard"))
		w.Expect(v1.CurrentNodeName(ctx, "one")).To(BeEquivalentTo("one"))
		w.Expect(v2.InstanceShutdown(ctx, node)).To(BeFalse())
		w.Expect(v1.InstanceShutdownByProviderID(ctx, otherID)).To(BeTrue())
		w.Expect(v1.InstanceExistsByProviderID(ctx, otherID)).To(BeTrue())
		w.Expect(zones.GetZone(ctx)).To(Equal(cloudprovider.Zone{FailureDomain: "northa", Region: "north"}))
		w.Expect(zones.GetZoneByNodeName(ctx, "one-more")).To(Equal(cloudprovider.Zone{FailureDomain: "northc", Region: "north"}))

		w.delete(other.Object())
		w.Expect(v1.InstanceExistsByProviderID(ctx, otherID)).To(BeFalse())
		w.Expect(v2.InstanceExists(ctx, node)).To(BeTrue())
		w.Expect(v1.InstanceID(ctx, "one-more")).Error().To(BeIdenticalTo(cloudprovider.InstanceNotFound))
		// False with no error would have these Nodes deleted.
		w.Expect(v2.InstanceExists(ctx, fixture.Node("unknown"))).Error().To(BeIdenticalTo(cloudprovider.InstanceNotFound))
		node.Spec.ProviderID = "aws:///one"
		w.Expect(v2.InstanceExists(ctx, node)).Error().To(MatchError(testbed.ErrInvalid))
	})

	w.run("keys, clusters and volume labels", func(w world) {
		ctx, sky, provider := w.t.Context(), testbed.Cloud("misc").Region("r", "z"), w.Cloud("misc")
		clusters := supported(provider.Clusters())
		w.Expect(clusters.ListClusters(ctx)).Error().To(MatchError(testbed.ErrNotFound))
		sky.Object().Spec.Clusters = []v1alpha1.ListedCluster{{Name: "prod", Master: "prod.example"}}
		w.ready(sky)
		w.Expect(clusters.ListClusters(ctx)).To(ConsistOf("prod"))
		w.Expect(clusters.Master(ctx, "prod")).To(Equal("prod.example"))
		w.Expect(clusters.Master(ctx, "test")).Error().To(MatchError(testbed.ErrNotFound))

		for range 2 {
			w.Expect(supported(provider.Instances()).AddSSHKeyToAllInstances(ctx, "core", []byte("ssh-ed25519 AAAA"))).To(Succeed())
		}
		w.Expect(sky).To(w.Match(HaveField("Status.SSHKeys", ConsistOf(v1alpha1.SSHKey{User: "core", Key: "ssh-ed25519 AAAA"}))))

		volume := &corev1.PersistentVolume{}
		w.Expect(provider.GetLabelsForVolume(ctx, volume)).To(BeEmpty())
		volume.Spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: v1alpha1.DiskDriver, VolumeHandle: "misc/z/data"}
		w.Expect(provider.GetLabelsForVolume(ctx, volume)).To(Equal(map[string]string{corev1.LabelTopologyZone: "z", corev1.LabelTopologyRegion: "r"}))
		volume.Spec.CSI.VolumeHandle = "other/z/data"
		w.Expect(provider.GetLabelsForVolume(ctx, volume)).Error().To(BeIdenticalTo(cloudprovider.DiskNotFound))
	})

	w.run("each part can be switched off", func(w world) {
		sky, provider := testbed.Cloud("parts"), w.Cloud("parts")
		has := func(_ any, ok bool) bool { return ok }
		parts := []v1alpha1.CloudPart{"InstancesV2", "Instances", "Zones", "Clusters", "LoadBalancer", "Routes", "VolumeLabels"}
		for i, part := range parts {
			w.ready(sky.Disable(part))
			_, err := provider.GetLabelsForVolume(w.t.Context(), &corev1.PersistentVolume{})
			expected := slices.Repeat([]bool{true}, len(parts))
			expected[i] = false
			w.Expect([]bool{
				has(provider.InstancesV2()), has(provider.Instances()), has(provider.Zones()), has(provider.Clusters()),
				has(provider.LoadBalancer()), has(provider.Routes()), !errors.Is(err, cloudprovider.NotImplemented),
			}).To(Equal(expected), "without %s", part)
		}
	})

	w.run("balancers of Services that only the test knows", func(w world) {
		ctx := w.t.Context()
		provider, node := machineIn(w, testbed.Cloud("lb").AddressPools("192.0.2.1/32"))
		balancers, service, second := supported(provider.LoadBalancer()), fixture.LoadBalancer("made-up"), fixture.LoadBalancer("second")
		service.UID = "Not/A-UID"
		argument := service.DeepCopy()
		exists := func() bool {
			_, found, err := balancers.GetLoadBalancer(ctx, "c", service)
			w.Expect(err).NotTo(HaveOccurred())
			return found
		}
		w.Expect(exists()).To(BeFalse())
		w.Expect(balancers.UpdateLoadBalancer(ctx, "c", service, nil)).To(MatchError(testbed.ErrNotFound))
		for range 2 {
			w.Expect(balancers.EnsureLoadBalancer(ctx, "c", service, []*corev1.Node{node})).To(HaveField("Ingress", ConsistOf(HaveField("IP", "192.0.2.1"))))
		}
		w.Expect(service).To(Equal(argument))
		balancer := &v1alpha1.FakeBalancer{ObjectMeta: fixture.Meta(balancers.GetLoadBalancerName(ctx, "c", service))}
		w.Expect(balancer).To(w.Match(HaveField("Spec.NodeNames", ConsistOf("lb")), haveHealth("1/1"), HaveField("OwnerReferences", BeEmpty())))
		w.Expect(balancers.UpdateLoadBalancer(ctx, "c", service, nil)).To(Succeed())
		w.Eventually(balancer).Should(w.Match(haveHealth("0/0")))

		_, err := balancers.EnsureLoadBalancer(ctx, "c", second, nil)
		w.Expect(err).To(MatchError(testbed.ErrAddressUnavailable))
		w.Expect(errors.As(err, new(*cloudproviderapi.RetryError))).To(BeTrue())
		w.Expect(exists()).To(BeTrue())
		for range 2 {
			w.Expect(balancers.EnsureLoadBalancerDeleted(ctx, "c", service)).To(Succeed())
		}
		w.Expect(exists()).To(BeFalse())
		w.Eventually(balancers.EnsureLoadBalancer).WithArguments(ctx, "c", second, []*corev1.Node{}).Should(HaveField("Ingress", HaveLen(1)))
	})

	w.run("routes are by cluster, and a conflict spoils nothing else", func(w world) {
		ctx := w.t.Context()
		provider, _ := machineIn(w, testbed.Cloud("net"))
		w.ready(testbed.Instance("net-b").Cloud("net"))
		routes := supported(provider.Routes())
		four, six := &cloudprovider.Route{TargetNode: "net", DestinationCIDR: "10.0.0.0/24"}, &cloudprovider.Route{TargetNode: "net", DestinationCIDR: "fd00::/64"}
		for _, route := range []*cloudprovider.Route{four, six, four} {
			w.Expect(routes.CreateRoute(ctx, "mine", "one-hint", route)).To(Succeed())
		}
		rival := &cloudprovider.Route{TargetNode: "net-b", DestinationCIDR: four.DestinationCIDR}
		w.Expect(routes.CreateRoute(ctx, "mine", "", rival)).To(MatchError(testbed.ErrConflict))
		w.Expect(routes.CreateRoute(ctx, "other", "", rival)).To(Succeed())
		w.Expect(routes.CreateRoute(ctx, "mine", "", &cloudprovider.Route{TargetNode: "net", DestinationCIDR: "10.1"})).To(MatchError(testbed.ErrInvalid))
		table, err := routes.ListRoutes(ctx, "mine")
		w.Expect(table, err).To(HaveLen(2))
		w.Expect(table[0].Name).NotTo(Equal(table[1].Name))
		for range 2 {
			w.Expect(routes.DeleteRoute(ctx, "mine", four)).To(Succeed())
		}
		w.Expect(routes.ListRoutes(ctx, "mine")).To(ConsistOf(HaveField("DestinationCIDR", six.DestinationCIDR)))
		w.Expect(routes.ListRoutes(ctx, "other")).To(ConsistOf(HaveField("TargetNode", BeEquivalentTo("net-b"))))
	})

	w.run("a slow call blocks no other, and ends with its context", func(w world) {
		w.ready(testbed.Cloud("slow").Latency(time.Hour, "Master").Latency(300 * time.Millisecond))
		clusters := supported(w.Cloud("slow").Clusters())
		ctx, cancel := context.WithCancel(w.t.Context())
		ended := make(chan error)
		go func() {
			_, err := clusters.Master(ctx, "backlot")
			ended <- err
		}()
		began := time.Now()
		w.Expect(clusters.ListClusters(ctx)).To(ConsistOf("backlot"))
		w.Expect(time.Since(began)).To(BeNumerically(">=", 300*time.Millisecond))
		w.Expect(ended).NotTo(Receive())
		cancel()
		w.Eventually(ended).Should(Receive(MatchError(context.Canceled)))
	})

	w.run("calls are recorded with their arguments, and can be failed", func(w world) {
		ctx := w.t.Context()
		provider, node := machineIn(w, testbed.Cloud("log"))
		balancers, service, busy := supported(provider.LoadBalancer()), fixture.LoadBalancer("logged"), errors.New("busy")
		remove := provider.OnCall(func(_ context.Context, call testbed.CloudCall) error {
			return map[v1alpha1.CloudMethod]error{"EnsureLoadBalancer": busy}[call.Method]
		})
		w.Expect(balancers.EnsureLoadBalancer(ctx, "c", service, []*corev1.Node{node})).Error().To(BeIdenticalTo(busy))
		_, exists, err := balancers.GetLoadBalancer(ctx, "c", service)
		w.Expect(exists, err).To(BeFalse())
		service.Spec.Ports[0].Port = 81
		w.Expect(w.Cloud("log").Calls()).To(HaveExactElements(
			And(HaveField("Object", "default/logged"), HaveField("Hosts", ConsistOf("log")), HaveField("Err", busy),
				HaveField("Service.Spec.Ports", ConsistOf(HaveField("Port", BeEquivalentTo(80))))),
			HaveField("Method", BeEquivalentTo("GetLoadBalancer"))))
		remove()
		w.Expect(balancers.EnsureLoadBalancer(ctx, "c", service, nil)).NotTo(BeNil())

		ended, cancel := context.WithCancel(ctx)
		cancel()
		for i := range 1001 {
			_, _ = provider.GetLabelsForVolume(ended, &corev1.PersistentVolume{ObjectMeta: fixture.Meta(fmt.Sprint(i))})
		}
		w.Expect(provider.Calls()).To(HaveLen(1000))
		w.Expect(provider.Calls()[0].Object).To(Equal("1"))
		provider.ClearCalls()
		w.Expect(provider.Calls()).To(BeEmpty())
	})

	w.run("the route controller routes both families, and removes what is stale or leads nowhere", func(w world) {
		ctx := w.t.Context()
		provider, node := machineIn(w, testbed.Cloud("dual").DualStack())
		routes := supported(provider.Routes())
		destinations := func() (cidrs []string, err error) {
			table, err := routes.ListRoutes(ctx, cloud.ClusterName)
			for _, route := range table {
				cidrs = append(cidrs, route.DestinationCIDR)
			}
			return cidrs, err
		}
		w.Eventually(node).Should(w.HaveCondition("NetworkUnavailable", metav1.ConditionFalse, "RouteCreated"))
		w.Expect(destinations()).To(And(HaveLen(2), ConsistOf(node.Spec.PodCIDRs)))

		pod := fixture.Pod("dual")
		pod.Spec.NodeName = node.Name
		w.ready(pod)
		w.Expect(pod.Status.HostIPs).To(HaveExactElements(corev1.HostIP{IP: node.Status.Addresses[0].Address}, corev1.HostIP{IP: node.Status.Addresses[1].Address}))
		for i, cidr := range node.Spec.PodCIDRs {
			w.Expect(netip.MustParsePrefix(cidr).Contains(netip.MustParseAddr(pod.Status.PodIPs[i].IP))).To(BeTrue())
		}

		const foreign = "10.0.0.0/8"
		for _, cidr := range []string{"243.0.0.0/24", foreign} {
			w.Expect(routes.CreateRoute(ctx, cloud.ClusterName, "", &cloudprovider.Route{TargetNode: "dual", DestinationCIDR: cidr})).To(Succeed())
		}
		w.Eventually(destinations).Should(ConsistOf(append([]string{foreign}, node.Spec.PodCIDRs...)))
		machine := testbed.Instance("dual").Cloud("dual")
		w.apply(machine.Power(v1alpha1.PowerStopped))
		w.Eventually(node).Should(w.HaveCondition("NetworkUnavailable", metav1.ConditionTrue, "NoRouteCreated"))
		w.Eventually(destinations).Should(ConsistOf(foreign))
		w.ready(machine.Power(v1alpha1.PowerRunning))
		w.Eventually(node).Should(w.HaveCondition("NetworkUnavailable", metav1.ConditionFalse, "RouteCreated"))
	})
}
