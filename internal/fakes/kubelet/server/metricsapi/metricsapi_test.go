package metricsapi_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/metrics/pkg/client/clientset/versioned"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/server"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/server/metricsapi"
)

var now = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)

// source records its queries and answers each with everything, out of order.
type source struct{ queries chan metricsapi.Query }

func (s source) Pods(_ context.Context, query metricsapi.Query) ([]server.PodUsage, error) {
	s.queries <- query
	if query.Namespace == "unready" {
		return nil, apierrors.NewServiceUnavailable("still starting")
	}
	starting := pod("shop", "starting", "web")
	starting.Containers = nil
	return []server.PodUsage{pod("shop", "web", "web"), pod("shop", "db", "db"), pod("blog", "web", "web"), starting}, nil
}

func (s source) Nodes(_ context.Context, query metricsapi.Query) ([]server.NodeUsage, error) {
	s.queries <- query
	return []server.NodeUsage{
		{Name: "b", SampleTime: now, Labels: map[string]string{"pool": "gpu"}},
		{Name: "a", SampleTime: now, Pods: []server.PodUsage{pod("shop", "web", "web"), pod("shop", "db", "db")}},
	}, nil
}

func pod(namespace, name, app string) server.PodUsage {
	usage := server.Usage{NanoCores: 250e6, WorkingSetBytes: 64 << 20}
	return server.PodUsage{
		Namespace: namespace, Name: name, Labels: map[string]string{"app": app},
		Containers: []server.ContainerUsage{{Name: "app", Usage: usage}, {Name: "proxy", Usage: usage}},
	}
}

func serve(t *testing.T, accept string) (*versioned.Clientset, <-chan metricsapi.Query) {
	queries := make(chan metricsapi.Query, 100)
	api := httptest.NewServer(metricsapi.NewHandler(source{queries}, clocktesting.NewFakePassiveClock(now)))
	t.Cleanup(api.Close)
	config := &rest.Config{Host: api.URL, QPS: -1, ContentConfig: rest.ContentConfig{AcceptContentTypes: accept}}
	return versioned.NewForConfigOrDie(config), queries
}

func TestDiscovery(t *testing.T) {
	g := NewWithT(t)
	client, _ := serve(t, "")
	groups, lists, err := client.Discovery().ServerGroupsAndResources()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(groups).To(ContainElement(HaveField("PreferredVersion.GroupVersion", "metrics.k8s.io/v1")))
	g.Expect(lists).To(ConsistOf(HaveField("GroupVersion", "metrics.k8s.io/v1"), HaveField("GroupVersion", "metrics.k8s.io/v1beta1")))
	g.Expect(lists).To(HaveEach(HaveField("APIResources", ConsistOf(HaveField("Kind", "NodeMetrics"), HaveField("Kind", "PodMetrics")))))
}

func TestBothVersionsInBothEncodings(t *testing.T) {
	for _, accept := range []string{runtime.ContentTypeJSON, runtime.ContentTypeProtobuf} {
		t.Run(accept, func(t *testing.T) {
			g := NewWithT(t)
			client, _ := serve(t, accept)

			var contentType string
			client.MetricsV1().RESTClient().Get().Resource("pods").Do(t.Context()).ContentType(&contentType)
			g.Expect(contentType).To(Equal(accept))

			node, err := client.MetricsV1().NodeMetricses().Get(t.Context(), "a", metav1.GetOptions{})
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(node.Usage.Cpu().String()).To(Equal("1"))
			g.Expect(node.Usage.Memory().String()).To(Equal("256Mi"))

			pod, err := client.MetricsV1beta1().PodMetricses("shop").Get(t.Context(), "db", metav1.GetOptions{})
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(pod.Timestamp.Time).To(BeTemporally("==", now))
			g.Expect(pod.Containers).To(HaveLen(2))
			g.Expect(pod.Containers[0].Usage.Cpu().String()).To(Equal("250m"))

			_, err = client.MetricsV1().PodMetricses("blog").Get(t.Context(), "db", metav1.GetOptions{})
			g.Expect(err).To(MatchError(`pods.metrics.k8s.io "db" not found`))
		})
	}
}

func TestPodSelection(t *testing.T) {
	g := NewWithT(t)
	client, queries := serve(t, "")
	list := func(namespace string, options metav1.ListOptions) (names []string) {
		pods, err := client.MetricsV1beta1().PodMetricses(namespace).List(t.Context(), options)
		g.Expect(err).NotTo(HaveOccurred())
		for _, pod := range pods.Items {
			names = append(names, pod.Namespace+"/"+pod.Name)
		}
		return names
	}
	g.Expect(list("shop", metav1.ListOptions{LabelSelector: "app=web"})).To(Equal([]string{"shop/web"}))
	g.Expect(queries).To(Receive(And(HaveField("Namespace", "shop"), HaveField("Labels", WithTransform(labels.Selector.String, Equal("app=web"))))))
	g.Expect(list("", metav1.ListOptions{})).To(Equal([]string{"blog/web", "shop/db", "shop/web"}))
	g.Expect(list("", metav1.ListOptions{FieldSelector: "metadata.name=web,metadata.namespace!=shop"})).To(Equal([]string{"blog/web"}))
	g.Expect(list("empty", metav1.ListOptions{})).To(BeEmpty())
}

func TestNodeSelection(t *testing.T) {
	g := NewWithT(t)
	client, queries := serve(t, "")
	nodes := client.MetricsV1().NodeMetricses()
	g.Expect(nodes.Get(t.Context(), "b", metav1.GetOptions{})).To(HaveField("Name", "b"))
	g.Expect(queries).To(Receive(HaveField("Name", "b")))
	g.Expect(nodes.List(t.Context(), metav1.ListOptions{})).To(HaveField("Items", HaveExactElements(HaveField("Name", "a"), HaveField("Name", "b"))))
	g.Expect(nodes.List(t.Context(), metav1.ListOptions{LabelSelector: "pool=gpu"})).To(HaveField("Items", ConsistOf(HaveField("Name", "b"))))
}

func TestTable(t *testing.T) {
	g := NewWithT(t)
	client, _ := serve(t, "application/json;as=Table;v=v1;g=meta.k8s.io,application/json")
	for path, cells := range map[string][]any{
		"pods":                    {"web", "500m", "128Mi", "1s"},
		"namespaces/shop/pods/db": {"db", "500m", "128Mi", "1s"},
		"nodes":                   {"a", "1", "256Mi", "1s"},
		"nodes/b":                 {"b", "0", "0", "1s"},
	} {
		body, err := client.MetricsV1().RESTClient().Get().Suffix(path).DoRaw(t.Context())
		g.Expect(err).NotTo(HaveOccurred())
		var table metav1.Table
		g.Expect(json.Unmarshal(body, &table)).To(Succeed())
		g.Expect(table.Kind).To(Equal("Table"))
		g.Expect(table.Rows[0].Cells).To(Equal(cells))
		g.Expect(string(table.Rows[0].Object.Raw)).To(ContainSubstring("PartialObjectMetadata"))
	}
}

func TestErrorsAreStatuses(t *testing.T) {
	g := NewWithT(t)
	client, _ := serve(t, "")
	api := client.MetricsV1().RESTClient()
	for _, test := range []struct {
		request *rest.Request
		code    int
	}{
		{api.Get().Resource("pods").Param("labelSelector", "a in"), http.StatusBadRequest},
		{api.Get().Resource("pods").Param("fieldSelector", "spec.nodeName=a"), http.StatusBadRequest},
		{api.Get().Resource("pods").Param("watch", "true"), http.StatusMethodNotAllowed},
		{api.Get().Resource("pods").SetHeader("Accept", "text/html"), http.StatusNotAcceptable},
		{api.Get().Resource("pods").Namespace("unready"), http.StatusServiceUnavailable},
		{api.Get().Resource("nodes").Name("c"), http.StatusNotFound},
		{api.Get().Resource("services"), http.StatusNotFound},
		{api.Delete().Resource("nodes").Name("a"), http.StatusMethodNotAllowed},
	} {
		body, _ := test.request.DoRaw(t.Context())
		var status metav1.Status
		g.Expect(json.Unmarshal(body, &status)).To(Succeed())
		g.Expect(status).To(And(HaveField("Kind", "Status"), HaveField("Code", int32(test.code))), "%s", test.request.URL())
	}
}
