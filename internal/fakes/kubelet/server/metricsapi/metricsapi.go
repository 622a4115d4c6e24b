// Package metricsapi serves metrics.k8s.io, the aggregated API behind kubectl top and
// the HorizontalPodAutoscaler. Authentication and authorization are the caller's.
package metricsapi

import (
	"context"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/metrics/pkg/apis/metrics"
	"k8s.io/utils/clock"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/server"
)

// Source samples usage. It may return more than a query asks for, in any order, and
// returns nothing rather than an error for a name that it does not know.
type Source interface {
	// Nodes samples the running nodes that match.
	Nodes(ctx context.Context, query Query) ([]server.NodeUsage, error)
	// Pods samples the pods that match. Those without running containers are not served.
	Pods(ctx context.Context, query Query) ([]server.PodUsage, error)
}

// Versions returns the versions served, the preferred one first. Each needs an
// APIService: kubectl top prefers v1, and the autoscaler knows only v1beta1.
func Versions() []schema.GroupVersion {
	return scheme.PrioritizedVersionsForGroup(metrics.GroupName)
}

type api struct {
	source Source
	clock  clock.PassiveClock
}

// NewHandler returns the handler for /apis/metrics.k8s.io and all below it. The clock
// stamps the samples of pods.
func NewHandler(source Source, clock clock.PassiveClock) http.Handler {
	a := api{source: source, clock: clock}
	mux := http.NewServeMux()
	group := &metav1.APIGroup{Name: metrics.GroupName}
	for _, version := range Versions() {
		group.Versions = append(group.Versions, metav1.GroupVersionForDiscovery{GroupVersion: version.String(), Version: version.Version})
		for path, read := range map[string]reader{
			"":                                    document(resourcesOf(version)),
			"/nodes":                              a.nodes,
			"/nodes/{name}":                       a.nodes,
			"/pods":                               a.pods,
			"/namespaces/{namespace}/pods":        a.pods,
			"/namespaces/{namespace}/pods/{name}": a.pods,
		} {
			mux.Handle("/apis/"+version.String()+path, endpoint{version: version, read: read})
		}
	}
	group.PreferredVersion = group.Versions[0]
	preferred := Versions()[0]
	mux.Handle("/apis/"+metrics.GroupName, endpoint{version: preferred, read: document(group)})
	mux.Handle("/apis", endpoint{version: preferred, read: document(&metav1.APIGroupList{Groups: []metav1.APIGroup{*group}})})
	mux.Handle("/", endpoint{version: preferred, read: func(r *http.Request) (runtime.Object, error) {
		return nil, apierrors.NewGenericServerResponse(http.StatusNotFound, r.Method, schema.GroupResource{}, "", "", 0, false)
	}})
	return mux
}

// document serves a copy, because encoding an object writes its kind into it.
func document(object runtime.Object) reader {
	return func(*http.Request) (runtime.Object, error) { return object.DeepCopyObject(), nil }
}

func resourcesOf(version schema.GroupVersion) *metav1.APIResourceList {
	verbs := metav1.Verbs{"get", "list"}
	return &metav1.APIResourceList{GroupVersion: version.String(), APIResources: []metav1.APIResource{
		{Name: "nodes", Kind: "NodeMetrics", Verbs: verbs},
		{Name: "pods", Kind: "PodMetrics", Verbs: verbs, Namespaced: true},
	}}
}
