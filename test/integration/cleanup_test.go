package integration

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

func widget(version, name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "example.com/" + version, "kind": "Widget", "metadata": map[string]any{"name": name, "namespace": "default"},
	}}
}

// family makes an owner of a user's kind, and a dependent that a finalizer holds.
func (w world) family(name string) (owner client.Object, dependent *corev1.ConfigMap) {
	owner, dependent = widget("v1", name), &corev1.ConfigMap{ObjectMeta: fixture.Meta(name)}
	dependent.Finalizers = []string{"example.com/hold"}
	w.apply(owner)
	w.Expect(controllerutil.SetControllerReference(owner, dependent, w.Scheme())).To(Succeed())
	w.apply(dependent)
	return owner, dependent
}

var beDeleting = HaveField("DeletionTimestamp", Not(BeNil()))

func TestDeletionIsAsInARealCluster(t *testing.T) {
	w := start(t, testbed.WithCRDs("testdata/widgets.yaml"))
	// The collector learns of a new kind before it learns of its objects; this waits for both.
	owner, dependent := w.family("first")
	w.delete(owner)
	w.Eventually(dependent).Should(w.Match(beDeleting))

	w.run("background", func(w world) {
		owner, dependent := w.family("background")
		w.delete(owner, client.PropagationPolicy(metav1.DeletePropagationBackground))
		w.Expect(owner).To(w.BeGone())
		w.Eventually(dependent).Should(w.Match(beDeleting))
	})

	w.run("foreground", func(w world) {
		app := fixture.Deployment("foreground", 1)
		app.Spec.Template.Finalizers = []string{"example.com/hold"}
		w.ready(app)
		w.delete(app, client.PropagationPolicy(metav1.DeletePropagationForeground))
		pods := fixture.Pods(w.Client(), fixture.App(app.Name))
		w.Eventually(pods).Should(ConsistOf(And(beDeleting, havePhase(corev1.PodSucceeded))))
		w.Expect(app).To(w.Match(HaveField("Finalizers", ConsistOf(metav1.FinalizerDeleteDependents))))
		held, err := pods()
		w.Expect(err).NotTo(HaveOccurred())
		w.patch(&held[0], `{"metadata":{"finalizers":null}}`)
		w.Eventually(app).Should(w.BeGone())
	})

	w.run("orphan", func(w world) {
		job := fixture.Job("orphan")
		w.ready(job)
		w.delete(job, client.PropagationPolicy(metav1.DeletePropagationOrphan))
		w.Eventually(job).Should(w.BeGone())
		w.Expect(fixture.Pods(w.Client(), fixture.App(job.Name))()).To(ConsistOf(And(Not(beDeleting), HaveField("OwnerReferences", BeEmpty()))))
	})

	w.run("a namespace can be made again, empty", func(w world) {
		namespace, app, service := &corev1.Namespace{}, fixture.Deployment("app", 2), fixture.LoadBalancer("app")
		namespace.Name, app.Namespace, service.Namespace = "team", "team", "team"
		w.apply(namespace)
		w.ready(app, service)
		w.delete(namespace)
		w.Eventually(namespace).Should(w.BeGone())

		w.apply(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "team"}})
		w.Expect(w.Client().Get(w.t.Context(), client.ObjectKeyFromObject(service), service)).To(Satisfy(apierrors.IsNotFound))
		w.Expect(fixture.Pods(w.Client(), client.InNamespace("team"))()).To(BeEmpty())
		w.ready(app)
	})
}

func TestGarbageCollectionWithoutWorkloadControllers(t *testing.T) {
	w := start(t, testbed.WithControllers("garbage-collector-controller"), testbed.WithCRDs("testdata/widgets.yaml"))
	app := fixture.Deployment("idle", 1)
	w.apply(app)

	owner, dependent := w.family("collected")
	w.delete(owner)
	w.Eventually(dependent).Should(w.Match(beDeleting))
	w.ready(fixture.Pod("bare"))
	w.Expect(app).To(w.Match(HaveField("Status.ObservedGeneration", BeZero())))
	w.Expect(fixture.Pods(w.Client(), fixture.App(app.Name))()).To(BeEmpty())
}
