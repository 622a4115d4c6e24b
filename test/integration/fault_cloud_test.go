package integration

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

func TestCloudFaults(t *testing.T) {
	w := start(t, testbed.Empty(), testbed.WithSpeed(5))
	ensure := []v1alpha1.CloudMethod{"EnsureLoadBalancer"}
	faultIn := func(w world, name string, spec v1alpha1.CloudFault) *testbed.FaultBuilder {
		w.ready(testbed.Cloud(name).Region("r", "a", "b"))
		spec.Name = name
		return testbed.Fault(name).Cloud(spec)
	}

	w.run("an error hits only the resource that it names", func(w world) {
		end := w.inject(faultIn(w, "named", v1alpha1.CloudFault{Methods: ensure, Resource: "default/unlucky", Error: "it broke"}))
		unlucky := serviceIn("named", "unlucky")
		w.apply(unlucky)
		w.ready(serviceIn("named", "lucky"))
		w.Eventually(unlucky).Should(w.HaveEvent("SyncLoadBalancerFailed", ContainSubstring("it broke")))
		w.Expect(balancerOf(unlucky)).To(w.BeGone())
		end()
		w.Eventually(unlucky).Should(w.BeReady())
	})

	w.run("throttling sets when the controller asks again", func(w world) {
		w.inject(faultIn(w, "throttled", v1alpha1.CloudFault{Methods: ensure, RetryAfter: testbed.Duration(10 * time.Second)}).Times(2))
		w.ready(testbed.NodePool("throttled").Cloud("throttled"))
		w.ready(serviceIn("throttled", "throttled"))
		calls, err := w.Calls().List(w.t.Context(), testbed.CallQuery{Resource: "throttled", Method: "EnsureLoadBalancer"})
		w.Expect(calls, err).To(HaveExactElements(HaveField("Fault", "throttled"), HaveField("Error", "too many requests"), HaveField("Error", "")))
		w.Expect(calls[2].Time.Sub(calls[0].Time)).To(BeNumerically(">=", 4*time.Second))
		w.Expect(calls[2]).To(And(HaveField("Caller", "service-controller"), HaveField("Arguments", "hosts=throttled-0")))
	})

	w.run("a success that is reported as a failure leaves its balancer", func(w world) {
		w.inject(faultIn(w, "liar", v1alpha1.CloudFault{Methods: ensure, Error: "timed out", AfterSuccess: true}))
		balancers, service := supported(w.Cloud("liar").LoadBalancer()), fixture.LoadBalancer("made-up")
		w.Expect(balancers.EnsureLoadBalancer(w.t.Context(), "c", service, nil)).Error().To(MatchError(testbed.ErrInjected))
		w.Expect(balancerOf(service)).To(w.BeReady())
	})

	w.run("a delay ends with its fault", func(w world) {
		fault := faultIn(w, "slow", v1alpha1.CloudFault{Methods: []v1alpha1.CloudMethod{"EnsureLoadBalancer", "CreateInstance"}, Delay: testbed.Duration(time.Hour)})
		end, service, machine := w.inject(fault), serviceIn("slow", "slow"), testbed.Instance("slow").Cloud("slow")
		w.apply(service, machine)
		w.Eventually(fault).Should(w.Match(haveHits(2)))
		w.Expect(service).NotTo(w.BeReady())
		w.Expect(machine).NotTo(w.BeReady())
		end()
		w.Eventually(service).Should(w.BeReady())
		w.Eventually(machine).Should(w.BeReady())
	})

	w.run("a zone runs out of capacity", func(w world) {
		end, pool := w.inject(faultIn(w, "dry", v1alpha1.CloudFault{Zone: "b", NoCapacity: true})), testbed.NodePool("dry").Cloud("dry").Replicas(2)
		w.apply(pool)
		w.stall(pool, v1alpha1.ReasonNoCapacity, "1 of 2 nodes are ready; CreateInstance in zone b failed")
		end()
		w.Eventually(pool).Should(w.BeReady())
	})

	w.run("disks and routes fail too", func(w world) {
		fault := faultIn(w, "rough", v1alpha1.CloudFault{Methods: []v1alpha1.CloudMethod{"CreateRoute"}, Zone: "a", Error: "it broke"})
		end, pool := w.inject(fault), testbed.NodePool("rough").Cloud("rough")
		w.apply(pool)
		w.Eventually(fixture.Node("rough-0")).Should(w.Match(haveTaint(corev1.TaintNodeNetworkUnavailable)))
		end()
		fault.Object().Spec.Cloud.Methods = []v1alpha1.CloudMethod{"AttachVolume"}
		end, pod := w.inject(fault), fixture.PodWith("rough", "rough")
		w.apply(fixture.Claim("rough", "backlot-rough"), pod)
		w.Eventually(pod).Should(w.HaveEvent("FailedAttachVolume", ContainSubstring("it broke")))
		end()
		w.Eventually(pod).Should(w.BeReady())
	})
}
