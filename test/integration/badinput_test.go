package integration

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/testbed"
)

func TestBadInputNamesItsCause(t *testing.T) {
	w := start(t)

	w.run("in the schema", func(w world) {
		for _, bad := range []struct{ kind, spec, cause string }{
			{"FakeNodePool", "{replica: 3}", `unknown field "spec.replica"`},
			{"FakeNodePool", "{replicas: 1000000}", "less than or equal to 20000"},
			{"FakeNodePool", "{capacity: {memory: 16GB}}", "must be a quantity"},
			{"FakeNodePool", "{capacity: {cpu: -1}}", "must be a quantity"},
			{"FakeNodePool", "{capacity: {cpu: '1e999999999'}}", "must be a quantity"},
			{"FakeNodePool", "{capacity: {cpus: 4}}", "a resource is cpu, memory"},
			{"FakeNodePool", "{instanceType: big}", "instanceType needs a cloud"},
			{"FakeCloud", "{loadBalancers: {addressPools: [203.0.113.7/24]}}", "must be a network"},
			{"FakeCloud", "{zones: [a, a]}", "Duplicate value"},
			{"FakeBalancer", "{cloud: default, address: 203.0.113}", "must be an IP address"},
			{"FakeInstance", "{}", "spec.cloud: Required value"},
			{"FakeNodepool", "{}", `no matches for kind "FakeNodepool"`},
		} {
			err := w.applyText("{apiVersion: backlot.test/v1alpha1, kind: " + bad.kind + ", metadata: {name: bad}, spec: " + bad.spec + "}")
			w.Expect(err).To(MatchError(And(ContainSubstring("objects.yaml"), ContainSubstring(bad.cause))), bad.spec)
		}
		w.Expect(w.Apply(w.t.Context(), testbed.NodePool("bad").Capacity("memory", "lots"))).To(MatchError(ContainSubstring(`"lots"`)))
	})

	w.run("an unknown cloud, type or zone, until it is put right", func(w world) {
		pool := testbed.NodePool("lost").Cloud("later").InstanceType("huge").Zones("nowhere")
		w.apply(pool)
		w.stall(pool, v1alpha1.ReasonCloudNotFound, `"later"`)
		later := testbed.Cloud("later")
		w.apply(later)
		w.stall(pool, v1alpha1.ReasonInstanceTypeNotFound, `no instance type "huge"; it has standard`)
		w.apply(later.InstanceType("huge", "96", "1Ti"))
		w.stall(pool, v1alpha1.ReasonZoneNotFound, `no zone "nowhere"`)
		w.ready(pool.Zones())
	})

	w.run("overlapping address pools", func(w world) {
		first, second := testbed.Cloud("a").AddressPools("192.0.2.0/24"), testbed.Cloud("b").AddressPools("192.0.2.128/25")
		own, pods := testbed.Cloud("own").AddressPools("198.51.100.0/24", "198.51.100.0/28"), testbed.Cloud("pods").AddressPools("240.1.0.0/16")
		balancer := testbed.Balancer("blocked").Cloud("b")
		w.ready(first)
		w.apply(second, own, pods, balancer)
		w.stall(second, v1alpha1.ReasonAddressPoolOverlap, "192.0.2.0/24, a pool of cloud a")
		w.stall(own, v1alpha1.ReasonAddressPoolOverlap, "another of its pools")
		w.stall(pods, v1alpha1.ReasonAddressPoolOverlap, "the range of pods")
		w.stall(balancer, v1alpha1.ReasonAddressPoolOverlap, "cloud a")
		w.delete(first.Object())
		w.Eventually(second).Should(w.BeReady())
		w.Eventually(balancer).Should(w.BeReady())
	})

	w.run("a label that no node can have", func(w world) {
		for _, cloud := range []string{"", "default"} {
			pool := testbed.NodePool("label"+cloud).Cloud(cloud).Label("not a key", "x")
			w.apply(pool)
			w.stall(pool, v1alpha1.ReasonRequestRefused, `"not a key"`)
			pool.Object().Spec.Labels = nil
			w.ready(pool)
		}
	})
}
