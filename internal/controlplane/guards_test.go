package controlplane

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
)

func TestAFullDiskRefusesWritesUntilThereIsRoom(t *testing.T) {
	g := NewWithT(t)
	space := errors.New("the disk is full")
	handler := refuseWritesWhen(func() error { return space }, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	call := func(method string) *httptest.ResponseRecorder {
		answer := httptest.NewRecorder()
		handler.ServeHTTP(answer, httptest.NewRequest(method, "/api/v1/pods", nil))
		return answer
	}
	g.Expect(call(http.MethodPost)).To(And(HaveHTTPStatus(http.StatusInsufficientStorage), HaveHTTPBody(ContainSubstring("the disk is full"))))
	g.Expect(call(http.MethodGet)).To(HaveHTTPStatus(http.StatusOK))
	space = nil
	g.Expect(call(http.MethodPost)).To(HaveHTTPStatus(http.StatusOK))
}

// The guards are asked directly, so that even a broken one sends nothing anywhere.
func TestSimulatedAddressesAreRefused(t *testing.T) {
	g := NewWithT(t)
	for _, address := range []string{"240.0.0.1:80", "244.0.0.1:10250", "245.0.3.4:443", "[::ffff:246.0.0.1]:443"} {
		g.Expect(refuseSimulated("tcp", address, nil)).To(MatchError(ContainSubstring("simulated address")))
	}
	g.Expect(refuseSimulated("tcp", "127.0.0.1:443", nil)).To(Succeed())

	services := cache.NewIndexer(cache.MetaNamespaceKeyFunc, cache.Indexers{})
	g.Expect(services.Add(&corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: "system", Name: "webhook"},
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeClusterIP, ClusterIP: "245.0.3.4"},
	})).To(Succeed())
	g.Expect(serviceResolver{corelisters.NewServiceLister(services)}.ResolveEndpoint("system", "webhook", 443)).Error().
		To(MatchError(ContainSubstring("no server runs behind Service system/webhook")))
}
