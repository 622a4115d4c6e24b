// Package testbed gives a Go test a Kubernetes cluster in which pods run: a real API
// server, scheduler and controller manager, with a fake cloud and fake nodes.
//
//	func TestWeb(t *testing.T) {
//		tb := testbed.Start(t)
//		g := testbed.Gomega(t)
//		g.Expect(tb.Apply(t.Context(), deployment)).To(Succeed())
//		g.Eventually(deployment).Should(tb.BeReady())
//	}
//
// The control plane is a child process that ends with the test's, however that ends.
// [Binary] says where it comes from. Use [New] where there is no *testing.T, and
// [Attach] for a cluster that is running already.
package testbed
