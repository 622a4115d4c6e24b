package integration

import (
	"context"
	"net/http"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/conversion"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	webhookconversion "sigs.k8s.io/controller-runtime/pkg/webhook/conversion"

	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

func TestMatchersAndApply(t *testing.T) {
	w := start(t)

	w.run("a failure shows the state, and the events of the pods at fault", func(w world) {
		app := fixture.Deployment("greedy", 1)
		app.Spec.Template.Spec.Containers[0].Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1000")}
		w.apply(app)
		w.Eventually(func() string {
			matcher := w.BeReady()
			w.Expect(matcher.Match(app)).To(BeFalse())
			return matcher.FailureMessage(app)
		}).Should(And(
			ContainSubstring("Expected Deployment default/greedy to be ready"),
			ContainSubstring("unavailableReplicas: 1"),
			ContainSubstring("ScalingReplicaSet"),
			ContainSubstring("Insufficient cpu")))
	})

	w.run("a missing object matches nothing, negated or not", func(w world) {
		w.Expect(w.BeReady().Match(fixture.Pod("misspelt"))).Error().To(MatchError(ContainSubstring("not found")))
	})

	w.run("applying again removes what was dropped, and keeps what others added", func(w world) {
		applied := func(data map[string]string) *corev1.ConfigMap {
			config := &corev1.ConfigMap{ObjectMeta: fixture.Meta("settings"), Data: data}
			w.apply(config)
			return config
		}
		w.patch(applied(map[string]string{"dropped": "1", "changed": "1"}), `{"data":{"foreign":"1"}}`)
		w.Expect(applied(map[string]string{"changed": "2"}).Data).To(Equal(map[string]string{"changed": "2", "foreign": "1"}))
	})

	w.run("definitions and namespaces go before what needs them", func(w world) {
		item := widget("v1", "early")
		item.SetNamespace("late")
		w.apply(item, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "late"}}, "testdata/widgets.yaml")
		w.Expect(item.GetUID()).NotTo(BeEmpty())
	})

	w.run("Attach shares the cluster and leaves it running", func(w world) {
		guest, err := testbed.New(w.t.Context(), testbed.Existing(w.Kubeconfig()))
		w.Expect(err).NotTo(HaveOccurred())
		pod := fixture.Pod("guest")
		w.Expect(guest.Apply(w.t.Context(), pod)).To(Succeed())
		w.Expect(guest.Stop()).To(Succeed())
		w.Eventually(pod).Should(w.BeReady())
	})
}

func TestBadOptionsFailAtTheStart(t *testing.T) {
	t.Parallel()
	for cause, options := range map[string][]testbed.Option{
		`"no-such-controller"`:     {testbed.WithControllers("no-such-controller")},
		"NoSuchGate":               {testbed.WithFeatureGates("NoSuchGate=true")},
		"no.such/v1":               {testbed.WithRuntimeConfig("no.such/v1=true")},
		"testdata/missing":         {testbed.WithCRDs("testdata/missing")},
		"keeps its own components": {testbed.Existing(""), testbed.WithoutScheduler()},
		"no Backlot cluster":       {testbed.Existing(t.TempDir())},
	} {
		NewWithT(t).Expect(testbed.New(t.Context(), options...)).Error().To(MatchError(ContainSubstring(cause)))
	}
}

func TestEightClustersStartAtOnceAndStopWithWatchesOpen(t *testing.T) {
	g := testbed.Gomega(t)
	clusters, errs := make([]*testbed.Testbed, 8), make([]error, 8)
	var starts sync.WaitGroup
	for i := range clusters {
		starts.Go(func() { clusters[i], errs[i] = testbed.New(t.Context()) })
	}
	starts.Wait()
	g.Expect(errs).To(HaveEach(Succeed()))

	hosts := sets.New[string]()
	for _, tb := range clusters {
		hosts.Insert(tb.Config().Host)
		watch, err := tb.Client().Watch(t.Context(), &corev1.SecretList{})
		g.Expect(err).NotTo(HaveOccurred())
		// A control plane that waited for the watch would have to be killed, which is an error.
		g.Expect(tb.Stop()).To(Succeed())
		g.Eventually(watch.ResultChan()).Should(BeClosed())
		g.Expect(tb.Kubeconfig()).NotTo(BeAnExistingFile())
	}
	g.Expect(hosts).To(HaveLen(8))
}

type widgetV1 struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Metres            int `json:"metres"`
}

type widgetV2 struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Centimetres       int `json:"centimetres"`
}

func (*widgetV1) Hub() {}

func (w *widgetV1) DeepCopyObject() runtime.Object {
	return &widgetV1{w.TypeMeta, *w.DeepCopy(), w.Metres}
}

func (w *widgetV2) DeepCopyObject() runtime.Object {
	return &widgetV2{w.TypeMeta, *w.DeepCopy(), w.Centimetres}
}

func (w *widgetV2) ConvertTo(hub conversion.Hub) error {
	hub.(*widgetV1).ObjectMeta, hub.(*widgetV1).Metres = w.ObjectMeta, w.Centimetres/100
	return nil
}

func (w *widgetV2) ConvertFrom(hub conversion.Hub) error {
	w.ObjectMeta, w.Centimetres = hub.(*widgetV1).ObjectMeta, hub.(*widgetV1).Metres*100
	return nil
}

func TestAnEnvtestSuiteBringsItsSchemeAndConversionWebhook(t *testing.T) {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypeWithName(schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Widget"}, &widgetV1{})
	scheme.AddKnownTypeWithName(schema.GroupVersionKind{Group: "example.com", Version: "v2", Kind: "Widget"}, &widgetV2{})
	environment := &envtest.Environment{Scheme: scheme, CRDDirectoryPaths: []string{"testdata"}}
	w := start(t, testbed.Empty(), testbed.WithEnvironment(environment))

	hooks := environment.WebhookInstallOptions
	server := webhook.NewServer(webhook.Options{Host: hooks.LocalServingHost, Port: hooks.LocalServingPort, CertDir: hooks.LocalServingCertDir})
	server.Register("/convert", webhookconversion.NewWebhookHandler(scheme, webhookconversion.NewRegistry()))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go func() { _ = server.Start(ctx) }()
	w.Eventually(server.StartedChecker()).WithArguments((*http.Request)(nil)).Should(Succeed())

	w.apply(&widgetV2{ObjectMeta: fixture.Meta("plank"), Centimetres: 300})
	w.Expect(&widgetV1{ObjectMeta: fixture.Meta("plank")}).To(w.Match(HaveField("Metres", 3)))
}
