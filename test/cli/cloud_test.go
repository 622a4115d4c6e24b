package cli

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

func TestBalancersSurviveAKillWhileTheyAreProvisioned(t *testing.T) {
	const count = 200
	s := newShell(t)
	s.ok("up", "--detach", "-f", s.write("cloud.yaml", `
apiVersion: backlot.test/v1alpha1
kind: FakeCloud
metadata: {name: default}
spec:
  quotas: {addresses: 200}
  latency: [{methods: [EnsureLoadBalancer], delay: 200ms, jitter: 200ms}]
  loadBalancers: {provisionTime: 5s, addressPools: [192.0.2.0/24]}
`))
	tb := testbed.Attach(t, s.dir)
	list := func(into client.ObjectList) {
		s.Expect(tb.Client().List(t.Context(), into, client.InNamespace("default"))).To(Succeed())
	}
	balancers := func() []v1alpha1.FakeBalancer {
		var all v1alpha1.FakeBalancerList
		list(&all)
		return all.Items
	}
	services := func() []corev1.Service {
		var all corev1.ServiceList
		list(&all)
		return slices.DeleteFunc(all.Items, func(service corev1.Service) bool { return service.Name == "kubernetes" })
	}
	createAll := func() {
		for i := range count {
			s.Expect(tb.Client().Create(t.Context(), fixture.LoadBalancer(fmt.Sprint("web-", i)))).To(Succeed())
		}
	}
	createAll()
	var before []v1alpha1.FakeBalancer
	s.Eventually(func() []v1alpha1.FakeBalancer {
		before = balancers()
		return before
	}).Should(ContainElement(HaveField("Status.UpAt", Not(BeNil()))))
	s.kill()
	s.ok("up", "--detach")
	tb = testbed.Attach(t, s.dir)

	haveAddresses := And(HaveLen(count), HaveEach(HaveField("Status.LoadBalancer.Ingress", HaveLen(1))))
	s.Eventually(services).Should(haveAddresses)
	addressOf := map[string]string{}
	for _, balancer := range balancers() {
		s.Expect(addressOf).NotTo(HaveKey(balancer.Spec.Service))
		s.Expect(addressOf).NotTo(ContainElement(balancer.Status.Address))
		addressOf[balancer.Spec.Service] = balancer.Status.Address
	}
	s.Expect(addressOf).To(HaveLen(count))
	for _, service := range services() {
		s.Expect(addressOf).To(HaveKeyWithValue(service.Name, service.Status.LoadBalancer.Ingress[0].IP))
	}
	for _, balancer := range before {
		s.Expect(balancer.Status.Address).To(BeElementOf("", addressOf[balancer.Spec.Service]))
	}

	s.kubectl("delete services --selector=app --wait=false")
	s.Eventually(services).Should(BeEmpty())
	s.Expect(balancers()).To(BeEmpty())
	// Nor is any of the quota or the pool still held.
	s.kubectl(`patch fakecloud default --type=merge --patch={"spec":{"latency":null,"loadBalancers":{"provisionTime":null}}}`)
	createAll()
	s.Eventually(services).Should(haveAddresses)
}

func TestTheCloudExample(t *testing.T) {
	s := newShell(t)
	s.ok("up", "--detach", "-f", fixture.Root("examples", "cloud.yaml"))
	s.kubectl("wait --timeout=90s --for=jsonpath={.status.readyReplicas}=3 statefulset/db")
	s.kubectl("wait --for=condition=Ready fakenodepool/elastic")
	s.kubectl("wait --for=jsonpath={.status.loadBalancer.ingress[0].hostname} ingress/console")
	s.Expect(s.names("nodes")).To(HaveLen(3))
	s.Expect(s.kubectl("get nodes -l topology.kubernetes.io/zone=south-1c -o name")).To(BeEmpty())
}
