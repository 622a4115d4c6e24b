package integration

import (
	"fmt"
	"net/http"
	"net/netip"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

func haveIngress(address any) types.GomegaMatcher {
	return HaveField("Status.LoadBalancer.Ingress", ConsistOf(HaveField("IP", address)))
}

func serviceIn(cloudName, name string) *corev1.Service {
	service := fixture.LoadBalancer(name)
	service.Annotations = map[string]string{v1alpha1.AnnotationCloud: cloudName}
	return service
}

func balancerOf(service *corev1.Service) *v1alpha1.FakeBalancer {
	return &v1alpha1.FakeBalancer{ObjectMeta: fixture.Meta(cloud.BalancerKey(service).Name)}
}

func TestBalancers(t *testing.T) {
	w := start(t)

	w.run("a Service's balancer follows its ports and goes with its type", func(w world) {
		service := fixture.LoadBalancer("web")
		w.ready(service)
		balancer := balancerOf(service)
		w.Eventually(balancer).Should(w.Match(HaveField("Status.HealthyBackends", HaveValue(BeEquivalentTo(3)))))
		w.Expect(service).To(w.Match(haveIngress(balancer.Status.Address)))
		w.patch(service, `{"spec":{"ports":[{"port":53,"protocol":"UDP"}]}}`)
		w.Eventually(balancer).Should(w.Match(HaveField("Status.Ports", "53/UDP")))
		w.patch(service, `{"spec":{"type":"NodePort"}}`)
		w.Eventually(balancer).Should(w.BeGone())
		w.Eventually(service).Should(w.Match(HaveField("Finalizers", BeEmpty()), HaveField("Status.LoadBalancer.Ingress", BeEmpty())))
	})

	w.run("a full pool shows on the Service, and a freed address returns", func(w world) {
		first, second := serviceIn("tiny", "first"), serviceIn("tiny", "second")
		w.ready(testbed.Cloud("tiny").AddressPools("192.0.2.7/32"), first)
		w.apply(second)
		w.Eventually(second).Should(w.HaveEvent("SyncLoadBalancerFailed", ContainSubstring("no address is free")))
		w.delete(first)
		w.Eventually(second).Should(w.Match(haveIngress("192.0.2.7")))
		w.Eventually(first).Should(w.BeGone())
	})

	w.run("the examples' declared balancer holds its address", func(w world) {
		legacy, rival := testbed.Balancer("legacy"), fixture.LoadBalancer("rival")
		w.ready(testbed.Cloud("demo").AddressPools("203.0.113.0/24"), testbed.NodePool("mixed").Cloud("demo"),
			testbed.NodePool("workers").Cloud("demo").Replicas(2).Label("role", "worker"))
		w.apply(fixture.Root("examples", "balancer.yaml"))
		w.Eventually(legacy).Should(w.Match(HaveField("Status.Address", "203.0.113.10"), HaveField("Status.Backends", HaveValue(BeEquivalentTo(2)))))
		rival.Spec.LoadBalancerIP = "203.0.113.10"
		w.apply(rival)
		w.Eventually(rival).Should(w.HaveEvent("SyncLoadBalancerFailed", ContainSubstring("default/legacy")))
		w.delete(legacy.Object())
		w.Eventually(rival).Should(w.Match(haveIngress("203.0.113.10")))
	})

	w.run("a cloud outlasts what it holds", func(w world) {
		sky, pool, service := testbed.Cloud("brief"), testbed.NodePool("brief").Cloud("brief"), serviceIn("brief", "brief")
		w.ready(sky, pool, service)
		w.delete(sky.Object())
		w.stall(sky, v1alpha1.ReasonInUse, "1 instances")
		w.delete(pool.Object())
		w.delete(service)
		for _, item := range []any{pool, service, sky} {
			w.Eventually(item).Should(w.BeGone())
		}
	})
}

func TestAServiceWaitsUntilItsCloudIsClear(t *testing.T) {
	w := start(t, testbed.Empty())
	early, late := fixture.LoadBalancer("early"), fixture.LoadBalancer("late")
	w.apply(early)
	w.Eventually(early).Should(w.HaveEvent(v1alpha1.ReasonCloudNotFound))
	w.ready(testbed.Cloud("one").AddressPools("192.0.2.0/24"), early)

	w.ready(testbed.Cloud("two").AddressPools("198.51.100.0/24"))
	w.apply(late)
	w.Eventually(late).Should(w.HaveEvent(v1alpha1.ReasonCloudAmbiguous, ContainSubstring("one, two")))
	w.patch(late, `{"metadata":{"annotations":{"backlot.test/cloud":"two"}}}`)
	w.Eventually(late).Should(w.Match(haveIngress("198.51.100.1")))
	w.Expect(early).To(w.Match(haveIngress("192.0.2.1")))
}

func haveHealth(health string) types.GomegaMatcher { return HaveField("Status.Health", health) }

func TestWhatBalancersHonour(t *testing.T) {
	w := start(t)

	w.run("one Service fails and the other is deleted, and neither touches the third", func(w world) {
		failing, leaving, staying := serviceIn("pair", "failing"), serviceIn("pair", "leaving"), serviceIn("pair", "staying")
		w.ready(testbed.Cloud("pair").AddressPools("192.0.2.0/31"), leaving, staying)
		w.Expect(leaving.Status.LoadBalancer).NotTo(Equal(staying.Status.LoadBalancer))
		failing.Spec.LoadBalancerIP = "198.18.0.1"
		w.apply(failing)
		w.Eventually(failing).Should(w.HaveEvent("SyncLoadBalancerFailed", ContainSubstring("not in the pools")))
		freed, kept := leaving.Status.LoadBalancer.Ingress[0].IP, staying.Status.LoadBalancer.Ingress[0].IP
		w.delete(leaving)
		w.Eventually(balancerOf(leaving)).Should(w.BeGone())
		w.Expect(failing).To(w.Match(HaveField("Status.LoadBalancer.Ingress", BeEmpty())))
		w.patch(failing, `{"spec":{"loadBalancerIP":null}}`)
		w.Eventually(failing).Should(w.Match(haveIngress(freed)))
		w.Expect(staying).To(w.Match(haveIngress(kept)))
	})

	w.run("provisioning takes its time, and ends in a host name", func(w world) {
		sky, service := testbed.Cloud("named"), serviceIn("named", "named")
		sky.Object().Spec.LoadBalancers = v1alpha1.LoadBalancers{Hostnames: true, ProvisionTime: testbed.Duration(2 * time.Second)}
		w.ready(sky)
		began := time.Now()
		w.ready(service)
		w.Expect(time.Since(began)).To(BeNumerically(">=", 2*time.Second))
		w.Expect(service.Status.LoadBalancer.Ingress).To(ConsistOf(And(HaveField("IP", ""), HaveField("Hostname", MatchRegexp(`^named-.*\.lb\.backlot\.test$`)))))
		w.Expect(balancerOf(service)).To(w.Match(HaveField("Status.Address", service.Status.LoadBalancer.Ingress[0].Hostname)))
	})

	w.run("machines and balancers share the quota of addresses", func(w world) {
		machine, service := testbed.Instance("public").Cloud("frugal"), serviceIn("frugal", "frugal")
		machine.Object().Spec.ExternalAddress = true
		w.ready(testbed.Cloud("frugal").Quotas(v1alpha1.Quotas{Addresses: new(int32(1))}), machine)
		w.apply(service)
		w.Eventually(service).Should(w.HaveEvent("SyncLoadBalancerFailed", ContainSubstring("quota of 1 addresses")))
		w.delete(machine.Object())
		// The Service is not left to its next retry, half a minute on.
		w.Eventually(service).WithTimeout(20 * time.Second).Should(w.BeReady())
	})

	w.run("IP families", func(w world) {
		inFamilies := func(cloud, name string, policy corev1.IPFamilyPolicy, families ...corev1.IPFamily) *corev1.Service {
			service := serviceIn(cloud, name)
			service.Spec.IPFamilyPolicy, service.Spec.IPFamilies = &policy, families
			return service
		}
		both, six := inFamilies("dual", "both", "RequireDualStack", "IPv6", "IPv4"), inFamilies("dual", "six", "SingleStack", "IPv6")
		prefers, requires := inFamilies("default", "prefers", "PreferDualStack"), inFamilies("default", "requires", "RequireDualStack")
		sky := testbed.Cloud("dual").DualStack()
		sky.Object().Spec.LoadBalancers.IPMode = corev1.LoadBalancerIPModeProxy
		w.ready(sky, both, six, prefers)
		w.Expect(both.Status.LoadBalancer.Ingress).To(HaveExactElements(HaveField("IP", HavePrefix("3fff:b03:")), HaveField("IP", HavePrefix("246."))))
		w.Expect(six.Status.LoadBalancer.Ingress).To(ConsistOf(And(HaveField("IP", HavePrefix("3fff:b03:")), HaveField("IPMode", HaveValue(BeEquivalentTo("Proxy"))))))
		w.Expect(prefers).To(haveIngress(HavePrefix("246.")))
		w.apply(requires)
		w.Eventually(requires).Should(w.HaveEvent("SyncLoadBalancerFailed", ContainSubstring("no IPv6 pool")))
		primary := both.Status.LoadBalancer.Ingress[0].IP
		w.patch(both, `{"spec":{"ipFamilyPolicy":"SingleStack"}}`)
		w.Eventually(both).Should(w.Match(haveIngress(primary)))
	})

	w.run("backends follow the nodes, and under Local the endpoints", func(w world) {
		pool, service, pod := testbed.NodePool("followed").Cloud("followed").Replicas(3), serviceIn("followed", "followed"), fixture.Pod("followed")
		pod.Spec.NodeName = "followed-0"
		w.ready(testbed.Cloud("followed"), pool, service, pod)
		balancer := balancerOf(service)
		w.Eventually(balancer).Should(w.Match(haveHealth("3/3")))
		w.ready(pool.Replicas(5))
		w.patch(testbed.Instance("followed-1").Object(), `{"spec":{"powerState":"Stopped"}}`)
		w.patch(fixture.Node("followed-2"), `{"metadata":{"labels":{"node.kubernetes.io/exclude-from-external-load-balancers":""}}}`)
		w.Eventually(balancer).Should(w.Match(haveHealth("3/4")))
		w.patch(service, `{"spec":{"externalTrafficPolicy":"Local"}}`)
		w.Eventually(balancer).Should(w.Match(haveHealth("1/4")))
		w.delete(pod)
		w.Eventually(balancer).Should(w.Match(haveHealth("0/4")))
	})

	w.run("source ranges hold, and a balancer that is deleted stays so until its Service changes", func(w world) {
		service := fixture.LoadBalancer("guarded")
		service.Spec.Selector, service.Spec.LoadBalancerSourceRanges = nil, []string{" 10.1.0.0/16"}
		w.ready(service)
		dialer, err := w.Dialer()
		w.Expect(err).NotTo(HaveOccurred())
		w.Expect(dialer.Handle(service, 80, http.NotFoundHandler())).NotTo(BeNil())
		call := func(source string) error {
			conn, err := dialer.From(netip.MustParseAddr(source)).DialContext(w.t.Context(), "tcp", service.Status.LoadBalancer.Ingress[0].IP+":80")
			if err != nil {
				return err
			}
			return conn.Close()
		}
		w.Expect(call("10.1.0.9")).To(Succeed())
		w.Expect(call("10.2.0.9")).To(MatchError(syscall.ECONNREFUSED))

		stale := service.Status.LoadBalancer.Ingress[0].IP
		w.delete(balancerOf(service))
		w.Consistently(balancerOf(service), time.Second).Should(w.BeGone())
		w.Expect(service).To(w.Match(haveIngress(stale)))
		w.Expect(call("10.1.0.9")).To(MatchError(syscall.ECONNREFUSED))
		w.patch(service, `{"metadata":{"annotations":{"touched":"yes"}}}`)
		w.Eventually(service).Should(w.Match(haveIngress(Not(Equal(stale)))))
		w.Expect(call("10.1.0.9")).To(Succeed())
	})

	w.run("a cloud without balancers says so", func(w world) {
		sky, service := testbed.Cloud("bare").Disable(v1alpha1.PartLoadBalancer), serviceIn("bare", "bare")
		w.ready(sky)
		w.apply(service)
		w.Eventually(service).Should(w.HaveEvent(v1alpha1.ReasonUnsupported))
		w.apply(sky.Disable())
		w.Eventually(service).Should(w.BeReady())
	})

	w.run("a slow update holds up no other Service", func(w world) {
		pool, early := testbed.NodePool("sluggish").Cloud("sluggish"), serviceIn("sluggish", "early")
		w.ready(testbed.Cloud("sluggish").Latency(time.Hour, "UpdateLoadBalancer"), pool)
		w.ready(early)
		w.ready(pool.Replicas(2))
		w.Consistently(balancerOf(early), time.Second).ShouldNot(w.Match(haveHealth("2/2")))
		w.ready(serviceIn("sluggish", "late"))
	})

	w.run("an Ingress of Backlot's class gets an address", func(w world) {
		backend := &networkingv1.IngressBackend{Service: &networkingv1.IngressServiceBackend{Name: "web", Port: networkingv1.ServiceBackendPort{Number: 80}}}
		ours := &networkingv1.Ingress{ObjectMeta: fixture.Meta("ours"), Spec: networkingv1.IngressSpec{IngressClassName: new("backlot"), DefaultBackend: backend}}
		theirs := &networkingv1.Ingress{ObjectMeta: fixture.Meta("theirs"), Spec: networkingv1.IngressSpec{IngressClassName: new("nginx"), DefaultBackend: backend}}
		w.apply(theirs)
		w.ready(ours)
		balancer := &v1alpha1.FakeBalancer{ObjectMeta: fixture.Meta(cloud.BalancerKey(ours).Name)}
		w.Expect(balancer).To(w.Match(HaveField("Status.Address", ours.Status.LoadBalancer.Ingress[0].IP), HaveField("Status.Ports", "80/TCP")))
		w.Expect(theirs).NotTo(w.BeReady())

		w.patch(ours, `{"spec":{"ingressClassName":"nginx"}}`)
		w.Eventually(balancer).Should(w.BeGone())
		w.Expect(ours).NotTo(w.BeReady())
		w.apply(&networkingv1.IngressClass{ObjectMeta: metav1.ObjectMeta{Name: "nginx"}, Spec: networkingv1.IngressClassSpec{Controller: v1alpha1.IngressController}})
		w.Eventually(theirs).Should(w.BeReady())
		w.delete(theirs)
		w.Eventually(&v1alpha1.FakeBalancer{ObjectMeta: fixture.Meta(cloud.BalancerKey(theirs).Name)}).Should(w.BeGone())
	})
}

func TestANewNodeRewritesNoBalancerOfACrowdedCloud(t *testing.T) {
	w := start(t)
	var services []any
	for i := range cloud.Crowd + 5 {
		services = append(services, fixture.LoadBalancer(fmt.Sprint("web-", i)))
	}
	w.ready(services...)
	balancers := func() ([]v1alpha1.FakeBalancer, error) {
		var list v1alpha1.FakeBalancerList
		err := w.Client().List(w.t.Context(), &list)
		return list.Items, err
	}
	w.Eventually(balancers).Should(HaveEach(haveHealth("all")))
	before, err := balancers()
	w.Expect(err).NotTo(HaveOccurred())

	newcomer := testbed.Instance("newcomer")
	w.ready(newcomer)
	w.Consistently(balancers, 2*time.Second).Should(Equal(before))
	var events corev1.EventList
	w.Expect(w.Client().List(w.t.Context(), &events, client.MatchingFields{"reason": "UpdatedLoadBalancer"})).To(Succeed())
	w.Expect(events.Items).To(BeEmpty())

	// It is a backend all the same.
	w.apply(newcomer.Power(v1alpha1.PowerStopped))
	w.Eventually(balancers).Should(HaveEach(haveHealth("all but 1")))
}
