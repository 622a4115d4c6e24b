package integration

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/kubernetes"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

func TestAPIFaultsAndTheJournal(t *testing.T) {
	w := start(t)
	// inNamespace returns ConfigMaps of the test's own, as the code under test sees them.
	inNamespace := func(w world, name, mediaType string) corev1client.ConfigMapInterface {
		w.apply(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
		config := w.Config()
		config.ContentType = mediaType
		return kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps(name)
	}
	faultIn := func(namespace string, action v1alpha1.APIAction, verbs ...string) *testbed.FaultBuilder {
		return testbed.Fault(namespace).API(v1alpha1.APIFault{Action: action, Requests: v1alpha1.Requests{
			Verbs: verbs, Resources: []string{"configmaps"}, Namespace: namespace, Users: []string{testbed.UserUnderTest},
		}})
	}
	create := func(w world, maps corev1client.ConfigMapInterface, name string) error {
		_, err := maps.Create(w.t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: fixture.App(name)}}, metav1.CreateOptions{})
		return err
	}

	w.run("the next three status writes fail", func(w world) {
		pod := fixture.Pod("conflicted")
		w.ready(pod)
		fault := testbed.Fault("conflicts").API(v1alpha1.APIFault{
			Action: v1alpha1.APIError, Code: 409, Requests: v1alpha1.Requests{Resources: []string{"pods/status"}, Names: []string{pod.Name}},
		}).Times(3)
		w.inject(fault)
		pods := w.clientset(w.Config()).CoreV1().Pods("default")
		w.Expect(w.Client().Status().Update(w.t.Context(), pod)).To(Succeed())
		w.Expect(pods.Update(w.t.Context(), pod, metav1.UpdateOptions{})).NotTo(BeNil())
		var results []error
		for range 4 {
			_, err := pods.UpdateStatus(w.t.Context(), pod, metav1.UpdateOptions{})
			results = append(results, err)
		}
		conflict := Satisfy(apierrors.IsConflict)
		w.Expect(results).To(HaveExactElements(conflict, conflict, conflict, Succeed()))
		w.Expect(fault).To(w.Match(haveHits(3)))
		w.Expect(w.Calls()).To(testbed.HaveCalls(testbed.CallQuery{Fault: "conflicts", Caller: testbed.UserUnderTest, Failed: true}, 3))
	})

	w.run("a create commits and loses its reply", func(w world) {
		maps := inNamespace(w, "lost", runtime.ContentTypeProtobuf)
		w.inject(faultIn("lost", v1alpha1.APILoseReply).Times(1))
		w.Expect(maps.List(w.t.Context(), metav1.ListOptions{})).NotTo(BeNil())
		w.Expect(create(w, maps, "once")).To(Satisfy(apierrors.IsTimeout))
		w.Expect(create(w, maps, "once")).To(Satisfy(apierrors.IsAlreadyExists))
	})

	w.run("429 has the client wait and try again", func(w world) {
		maps, fault := inNamespace(w, "throttled", runtime.ContentTypeJSON), faultIn("throttled", v1alpha1.APIError, "create").Times(1)
		fault.Object().Spec.API.Code = 429
		w.inject(fault)
		began := time.Now()
		w.Expect(create(w, maps, "patient")).To(Succeed())
		w.Expect(time.Since(began)).To(BeNumerically(">=", time.Second))
		w.Expect(w.Calls()).To(testbed.HaveCallsInOrder(testbed.CallQuery{Name: "patient", Failed: true}, testbed.CallQuery{Name: "patient"}))
		w.Expect(w.Calls()).NotTo(testbed.HaveCallsInOrder(testbed.CallQuery{Name: "patient"}, testbed.CallQuery{Name: "patient", Failed: true}))
	})

	w.run("labels are those of the new object, or of the stored one", func(w world) {
		maps, fault := inNamespace(w, "labelled", runtime.ContentTypeProtobuf), faultIn("labelled", v1alpha1.APIError)
		fault.Object().Spec.API.Selector = &metav1.LabelSelector{MatchLabels: fixture.App("marked")}
		end := w.inject(fault)
		w.Expect(create(w, maps, "marked")).To(Satisfy(apierrors.IsInternalError))
		w.Expect(create(w, maps, "plain")).To(Succeed())
		_, err := maps.Apply(w.t.Context(), applycorev1.ConfigMap("applied", "labelled").WithLabels(fixture.App("marked")), metav1.ApplyOptions{FieldManager: "test"})
		w.Expect(err).To(Satisfy(apierrors.IsInternalError))
		end()
		w.Expect(create(w, maps, "marked")).To(Succeed())
		w.inject(fault)
		w.Expect(maps.Delete(w.t.Context(), "marked", metav1.DeleteOptions{})).To(MatchError(ContainSubstring("the fault labelled")))
		w.Expect(maps.Delete(w.t.Context(), "plain", metav1.DeleteOptions{})).To(Succeed())
	})

	w.run("a probability hits the same calls for the same seed", func(w world) {
		maps := inNamespace(w, "chancy", runtime.ContentTypeJSON)
		pattern := func() (failed []int) {
			defer w.inject(faultIn("chancy", v1alpha1.APIError, "list").Percent(30))()
			for i := range 100 {
				if _, err := maps.List(w.t.Context(), metav1.ListOptions{}); err != nil {
					failed = append(failed, i)
				}
			}
			return failed
		}
		first := pattern()
		w.Expect(len(first)).To(BeNumerically("~", 30, 15))
		w.Expect(pattern()).To(Equal(first))
	})

	w.run("a delay ends with its fault", func(w world) {
		maps, fault := inNamespace(w, "held", runtime.ContentTypeJSON), faultIn("held", v1alpha1.APIDelay, "create")
		fault.Object().Spec.API.Delay = testbed.Duration(time.Hour)
		end, result := w.inject(fault), make(chan error, 1)
		go func() { result <- create(w, maps, "held") }()
		w.Eventually(fault).Should(w.Match(haveHits(1)))
		w.Expect(result).NotTo(Receive())
		end()
		w.Eventually(result).Should(Receive(Succeed()))
	})

	for name, mediaType := range map[string]string{"json": runtime.ContentTypeJSON, "protobuf": runtime.ContentTypeProtobuf} {
		w.run("watches in "+name+" are dropped, expire and lag", func(w world) {
			maps := inNamespace(w, name, mediaType)
			open := func() <-chan watch.Event {
				watcher, err := maps.Watch(w.t.Context(), metav1.ListOptions{LabelSelector: "app"})
				w.Expect(err).NotTo(HaveOccurred())
				w.t.Cleanup(watcher.Stop)
				return watcher.ResultChan()
			}
			events := open()
			end := w.inject(faultIn(name, v1alpha1.APIDropWatch))
			w.Eventually(events).Should(BeClosed())
			end()

			events = open()
			end = w.inject(faultIn(name, v1alpha1.APIExpireWatch))
			for _, events := range []<-chan watch.Event{events, open()} {
				w.Eventually(events).Should(Receive(And(HaveField("Type", watch.Error), HaveField("Object", HaveField("Code", BeEquivalentTo(410))))))
			}
			end()

			lag := faultIn(name, v1alpha1.APILagWatch)
			lag.Object().Spec.API.Delay, events = testbed.Duration(time.Second), open()
			end = w.inject(lag)
			began := time.Now()
			for _, name := range []string{"first", "second"} {
				w.Expect(create(w, maps, name)).To(Succeed())
			}
			w.Eventually(events).Should(Receive(HaveField("Object", HaveField("Name", "first"))))
			w.Expect(time.Since(began)).To(BeNumerically(">=", time.Second))
			w.Eventually(events).Should(Receive(HaveField("Object", HaveField("Name", "second"))))
			end()

			lag.Object().Spec.API.Delay = testbed.Duration(time.Hour)
			end = w.inject(lag)
			w.Expect(create(w, maps, "third")).To(Succeed())
			w.Consistently(events).ShouldNot(Receive())
			end()
			w.Eventually(events).Should(Receive(HaveField("Object", HaveField("Name", "third"))))
		})
	}

	w.run("the scheduler and Backlot's own controllers are hit, and the fakes are not", func(w world) {
		pod, pool := fixture.Pod("unbound"), testbed.NodePool("hit").Cloud("default").Taint("hit", "", corev1.TaintEffectNoSchedule)
		end := w.inject(testbed.Fault("everyone").API(v1alpha1.APIFault{
			Action: v1alpha1.APIError, Requests: v1alpha1.Requests{Verbs: []string{"create", "update"}, Names: []string{"unbound", "hit-0", "bound"}},
		}))
		w.apply(pod, pool)
		w.ready(podOn("default-0", "bound"))
		w.Eventually(w.Calls()).Should(And(
			testbed.HaveCalls(testbed.CallQuery{Fault: "everyone", Caller: "system:kube-scheduler", Resource: "pods/binding"}, BeNumerically(">", 0)),
			testbed.HaveCalls(testbed.CallQuery{Fault: "everyone", Caller: "backlot:fakenodepool"}, BeNumerically(">", 0))))
		end()
		w.Eventually(pod).Should(w.BeReady())
		w.Eventually(pool).Should(w.BeReady())
		w.Expect(w.Calls().List(w.t.Context(), testbed.CallQuery{Resource: "pods/binding", Name: "unbound"})).To(
			ContainElement(And(HaveField("Code", 201), HaveField("Arguments", "node="+pod.Spec.NodeName))))
		w.Expect(w.Calls()).To(testbed.HaveCallsInOrder(
			testbed.CallQuery{Resource: "pods/binding", Name: "unbound"}, testbed.CallQuery{Method: "GetResources", Name: "unbound"},
			testbed.CallQuery{Resource: "pods/status", Name: "unbound", Caller: "backlot:fakes"}))
		summary, err := w.Calls().Summary(w.t.Context())
		w.Expect(summary.Bindings, err).To(And(HaveField("Errors", BeNumerically(">", 0)), HaveField("Successes", BeNumerically(">", 0))))
		w.Expect(w.getRaw(w.clientset(w.Config()), "/metrics")).To(And(
			MatchRegexp(`backlot_call_faults_total\{caller="system:kube-scheduler",layer="api",method="create",resource="pods/binding"\} [1-9]`),
			MatchRegexp(`backlot_bindings_total\{result="error"\} [1-9]`)))
	})

	w.run("a test's own function sees requests, and answers them", func(w world) {
		maps, ctx := inNamespace(w, "hooked", runtime.ContentTypeProtobuf), w.t.Context()
		seen := make(chan string, 10)
		remove, err := w.Intercept(ctx, v1alpha1.Requests{Namespace: "hooked", Users: []string{testbed.UserUnderTest}}, func(_ context.Context, r *testbed.Request) error {
			var object corev1.ConfigMap
			switch {
			case r.Verb == "get":
				return testbed.Reply(&corev1.ConfigMap{Data: map[string]string{"made": "up"}})
			case r.Verb == "delete":
				panic("oops")
			case r.Name == "refused":
				return apierrors.NewForbidden(corev1.Resource("configmaps"), r.Name, errors.New("not today"))
			}
			err := r.Decode(&object)
			seen <- object.Labels["app"]
			return err
		})
		w.Expect(err).NotTo(HaveOccurred())
		w.Expect(create(w, maps, "welcome")).To(Succeed())
		w.Expect(seen).To(Receive(Equal("welcome")))
		w.Expect(create(w, maps, "refused")).To(Satisfy(apierrors.IsForbidden))
		w.Expect(maps.Get(ctx, "absent", metav1.GetOptions{})).To(HaveField("Data", HaveKey("made")))
		w.Expect(maps.Delete(ctx, "welcome", metav1.DeleteOptions{})).To(MatchError(ContainSubstring("oops")))
		remove()
		w.Expect(create(w, maps, "refused")).To(Succeed())
		w.Expect(maps.Delete(ctx, "welcome", metav1.DeleteOptions{})).To(Succeed())
	})

	w.run("a function can remove itself, and a misspelt one is refused", func(w world) {
		maps, ctx := inNamespace(w, "once", runtime.ContentTypeJSON), w.t.Context()
		removers := make(chan func(), 1)
		remove, err := w.Intercept(ctx, v1alpha1.Requests{Namespace: "once", Names: []string{"first"}}, func(context.Context, *testbed.Request) error {
			(<-removers)()
			return apierrors.NewServiceUnavailable("once")
		})
		w.Expect(err).NotTo(HaveOccurred())
		removers <- remove
		w.Expect(create(w, maps, "first")).To(Satisfy(apierrors.IsServiceUnavailable))
		w.Expect(create(w, maps, "first")).To(Succeed())

		w.Expect(w.Intercept(ctx, v1alpha1.Requests{Verbs: []string{"post"}}, nil)).Error().To(MatchError(ContainSubstring("these verbs")))
		w.Expect(w.Calls().List(ctx, testbed.CallQuery{Resource: "pod"})).Error().To(MatchError(ContainSubstring("plural")))
		w.Expect(w.Calls().List(ctx, testbed.CallQuery{Method: "POST"})).Error().To(MatchError(ContainSubstring("no verb")))
	})

	w.run("the journal holds no Secret data and no token", func(w world) {
		const canary = "tweety"
		calls, core := w.callsFromNow(), w.clientset(w.Config()).CoreV1()
		secret := &corev1.Secret{ObjectMeta: fixture.Meta("hidden"), StringData: map[string]string{"key": canary}}
		w.Expect(core.Secrets("default").Create(w.t.Context(), secret, metav1.CreateOptions{})).NotTo(BeNil())
		secret.StringData = map[string]string{canary + " is no key": canary}
		_, err := core.Secrets("default").Update(w.t.Context(), secret, metav1.UpdateOptions{})
		w.Expect(err).To(MatchError(ContainSubstring(canary)))
		w.Expect(calls).To(testbed.HaveCalls(testbed.CallQuery{Resource: "secrets", Name: "hidden"}, 2))
		all, err := calls.List(w.t.Context(), testbed.CallQuery{})
		w.Expect(fmt.Sprintf("%#v", all), err).NotTo(Or(ContainSubstring(canary), ContainSubstring(w.Config().BearerToken)))
	})
}
