package server_test

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/server"
)

// patience bounds waits that end at once when all is well.
const patience = 20 * time.Second

var (
	now = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	web = server.ContainerRef{Node: "worker", Namespace: "shop", Pod: "web", Container: "app"}
)

// backend answers with whatever a test fills in.
type backend struct {
	logs func(context.Context, server.ContainerRef, bool) (server.Log, error)
	// run serves exec, and attach with no command.
	run   func(context.Context, server.ContainerRef, []string, server.Streams) (int, error)
	dial  func(types.NamespacedName, int32) (net.Conn, error)
	usage server.NodeUsage
}

func (backend) Pods(_ context.Context, node string) ([]*corev1.Pod, error) {
	return []*corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: "on-" + node}}}, nil
}

func (b backend) Logs(ctx context.Context, ref server.ContainerRef, previous bool) (server.Log, error) {
	return b.logs(ctx, ref, previous)
}

func (b backend) Exec(ctx context.Context, ref server.ContainerRef, command []string, streams server.Streams) (int, error) {
	return b.run(ctx, ref, command, streams)
}

func (b backend) Attach(ctx context.Context, ref server.ContainerRef, streams server.Streams) (int, error) {
	return b.run(ctx, ref, nil, streams)
}

func (b backend) Dial(_ context.Context, pod types.NamespacedName, port int32) (net.Conn, error) {
	return b.dial(pod, port)
}

func (b backend) Usage(context.Context, string) (server.NodeUsage, error) { return b.usage, nil }

func serve(t *testing.T, b backend) (url string) { return serveUntil(t.Context(), t, b) }

// serveUntil addresses every request to the node "worker", unless its query has "nowhere".
func serveUntil(ctx context.Context, t *testing.T, b backend) (url string) {
	nodeOf := func(r *http.Request) string {
		if r.URL.Query().Has("nowhere") {
			return ""
		}
		return web.Node
	}
	kubelet := httptest.NewUnstartedServer(server.NewHandler(b, nodeOf, clocktesting.NewFakePassiveClock(now)))
	kubelet.Config.BaseContext = func(net.Listener) context.Context { return ctx }
	kubelet.Start()
	t.Cleanup(kubelet.Close)
	return kubelet.URL
}

func get(t *testing.T, url string) *http.Response {
	t.Helper()
	response, err := (&http.Client{Timeout: patience}).Get(url)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

func getBody(t *testing.T, url string) []byte {
	t.Helper()
	g := NewWithT(t)
	response := get(t, url)
	g.Expect(response).To(HaveHTTPStatus(http.StatusOK))
	body, err := io.ReadAll(response.Body)
	g.Expect(err).NotTo(HaveOccurred())
	return body
}

func TestPods(t *testing.T) {
	g := NewWithT(t)
	var list corev1.PodList
	g.Expect(json.Unmarshal(getBody(t, serve(t, backend{})+"/pods"), &list)).To(Succeed())
	g.Expect(list.Kind).To(Equal("PodList"))
	g.Expect(list.Items).To(ConsistOf(HaveField("Name", "on-worker")))
}

func TestUnknownNode(t *testing.T) {
	g := NewWithT(t)
	url := serve(t, backend{})
	g.Expect(get(t, url+"/healthz?nowhere")).To(HaveHTTPBody("ok"))
	for _, path := range []string{"/pods", "/stats/summary", "/metrics/resource"} {
		g.Expect(get(t, url+path+"?nowhere")).To(HaveHTTPStatus(http.StatusNotFound))
	}
}

func TestBadStreamRequests(t *testing.T) {
	g := NewWithT(t)
	url := serve(t, backend{})
	for path, complaint := range map[string]string{
		"/exec/shop/web/app?output=1":            "needs a command",
		"/exec/shop/web/app?command=ls":          "stdout",
		"/exec/shop/web/app?command=ls&output=1": "upgrade",
		"/portForward/shop/web":                  "upgrade",
	} {
		g.Expect(get(t, url+path)).To(And(HaveHTTPStatus(http.StatusBadRequest), HaveHTTPBody(ContainSubstring(complaint))), path)
	}
}
