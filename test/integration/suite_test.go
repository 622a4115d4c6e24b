// Package integration tests Backlot through the Go library, with the controllers in the test's process.
package integration

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/testbed"
)

// world is a cluster of the test's own, with its assertions.
type world struct {
	*testbed.Testbed
	*WithT
	t *testing.T
}

func start(t *testing.T, options ...testbed.Option) world {
	t.Helper()
	t.Parallel()
	return world{testbed.Start(t, options...), testbed.Gomega(t), t}
}

// run is a parallel subtest in the same cluster.
func (w world) run(name string, test func(world)) {
	w.t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(world{w.Testbed, testbed.Gomega(t), t})
	})
}

func (w world) apply(items ...any) {
	w.t.Helper()
	w.Expect(w.Apply(w.t.Context(), items...)).To(Succeed())
}

// ready applies the items, and waits for each.
func (w world) ready(items ...any) {
	w.t.Helper()
	w.apply(items...)
	for _, item := range items {
		w.Eventually(item).Should(w.BeReady())
	}
}

func (w world) applyText(yaml string) error { return w.Apply(w.t.Context(), w.file(yaml)) }

func (w world) file(content string) string {
	path := filepath.Join(w.t.TempDir(), "objects.yaml")
	w.Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}

func (w world) delete(object client.Object, options ...client.DeleteOption) {
	w.t.Helper()
	w.Expect(w.Client().Delete(w.t.Context(), object.DeepCopyObject().(client.Object), options...)).To(Succeed())
}

func (w world) patch(object client.Object, mergePatch string) {
	w.t.Helper()
	w.Expect(w.Client().Patch(w.t.Context(), object, client.RawPatch("application/merge-patch+json", []byte(mergePatch)))).To(Succeed())
}

// stall waits until an object names the cause of its trouble, in its condition and in an event.
func (w world) stall(item any, reason, message string) {
	w.t.Helper()
	w.Eventually(item).Should(w.HaveCondition(v1alpha1.ConditionReady, metav1.ConditionFalse, reason))
	w.Eventually(item).Should(w.HaveEvent(reason, ContainSubstring(message)))
}

func inPool(name string) client.MatchingLabels {
	return client.MatchingLabels{v1alpha1.LabelPool: name}
}

func haveTaint(key string) types.GomegaMatcher {
	return HaveField("Spec.Taints", ContainElement(HaveField("Key", key)))
}

func havePhase(phase corev1.PodPhase) types.GomegaMatcher { return HaveField("Status.Phase", phase) }

func haveAmount(name corev1.ResourceName, amount string) types.GomegaMatcher {
	return HaveKeyWithValue(name, BeComparableTo(resource.MustParse(amount)))
}

// inject returns once a fault is in force. It lasts until end is called, or the test is over.
func (w world) inject(fault any) (end func()) {
	w.t.Helper()
	stop, err := w.Inject(w.t.Context(), fault)
	w.Expect(err).NotTo(HaveOccurred())
	end = func() { w.Expect(stop()).To(Succeed()) }
	w.t.Cleanup(end)
	return end
}

// callsFromNow returns the journal of what is still to come.
func (w world) callsFromNow() testbed.Calls {
	calls, err := w.Calls().FromNow(w.t.Context())
	w.Expect(err).NotTo(HaveOccurred())
	return calls
}
