package controlplane

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"

	apidiscoveryv2 "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apiserver/pkg/endpoints/request"
	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/client-go/rest"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	apiregistration "k8s.io/kube-aggregator/pkg/client/clientset_generated/clientset/typed/apiregistration/v1"
	"k8s.io/utils/clock"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/server"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/server/metricsapi"
	"github.com/backlot-testbed/backlot/internal/link"
)

// dialer hands the API server's calls of one kind to the fake kubelet. Users can give
// pods and nodes any address or name, and a real machine may have the same, so none is ever dialled.
func (cp *ControlPlane) dialer(kind link.Kind) utilnet.DialFunc {
	return func(ctx context.Context, _, address string) (net.Conn, error) {
		kubelet := cp.kubelet.Load()
		if kubelet == nil {
			return nil, fmt.Errorf("%s is a simulated address, and no fake kubelet is attached to answer for it", address)
		}
		return kubelet.Dial(ctx, link.Call{Kind: kind, Target: address})
	}
}

// serveMetricsAPI serves metrics.k8s.io as one of the server's own groups. Discovery
// then never fails for want of a kubelet, which would stop namespaces from being deleted.
func (cp *ControlPlane) serveMetricsAPI(kube *genericapiserver.GenericAPIServer) {
	proxy := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: "https", Host: "metrics"}) },
		// The link has authenticated both ends.
		Transport: &http.Transport{DialContext: cp.dialer(link.Metrics), TLSClientConfig: &tls.Config{InsecureSkipVerify: true}},
	}
	local := metricsapi.NewHandler(noMetrics{}, clock.RealClock{})
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if info, ok := request.RequestInfoFrom(r.Context()); ok && info.IsResourceRequest && cp.kubelet.Load() != nil {
			proxy.ServeHTTP(w, r)
		} else {
			local.ServeHTTP(w, r)
		}
	})
	for _, version := range metricsapi.Versions() {
		path := "/apis/" + version.String()
		kube.Handler.NonGoRestfulMux.Handle(path, handler)
		kube.Handler.NonGoRestfulMux.UnlistedHandlePrefix(path+"/", handler)
		resource := func(name, kind string, scope apidiscoveryv2.ResourceScope) apidiscoveryv2.APIResourceDiscovery {
			return apidiscoveryv2.APIResourceDiscovery{
				Resource: name, Scope: scope, Verbs: []string{"get", "list"},
				ResponseKind: &metav1.GroupVersionKind{Group: version.Group, Version: version.Version, Kind: kind},
			}
		}
		kube.AggregatedDiscoveryGroupManager.AddGroupVersion(version.Group, apidiscoveryv2.APIVersionDiscovery{
			Version: version.Version, Freshness: apidiscoveryv2.DiscoveryFreshnessCurrent,
			Resources: []apidiscoveryv2.APIResourceDiscovery{
				resource("nodes", "NodeMetrics", apidiscoveryv2.ScopeCluster), resource("pods", "PodMetrics", apidiscoveryv2.ScopeNamespace),
			},
		})
	}
}

// registerMetricsAPI lists the group among the server's. An APIService that a user has put in its place stays.
func registerMetricsAPI(ctx context.Context, loopback *rest.Config) error {
	client, err := apiregistration.NewForConfig(loopback)
	for _, version := range metricsapi.Versions() {
		if err != nil {
			break
		}
		err = createIfMissing(ctx, client.APIServices(), &apiregistrationv1.APIService{
			ObjectMeta: metav1.ObjectMeta{Name: version.Version + "." + version.Group},
			Spec:       apiregistrationv1.APIServiceSpec{Group: version.Group, Version: version.Version, GroupPriorityMinimum: 100, VersionPriority: 100},
		})
	}
	return err
}

type noMetrics struct{}

func (noMetrics) Nodes(context.Context, metricsapi.Query) ([]server.NodeUsage, error) {
	return nil, nil
}
func (noMetrics) Pods(context.Context, metricsapi.Query) ([]server.PodUsage, error) { return nil, nil }
