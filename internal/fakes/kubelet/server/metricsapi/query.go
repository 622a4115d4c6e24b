package metricsapi

import (
	"net/http"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/metrics/pkg/apis/metrics"
)

// Query says which nodes or pods a request is about.
type Query struct {
	// Namespace is empty for nodes, and for the pods of all namespaces.
	Namespace string
	// Name is empty unless one object is wanted.
	Name string
	// Labels is never nil.
	Labels labels.Selector
}

// selection is a Query with the part that a Source need not know.
type selection struct {
	Query
	fields fields.Selector
}

func selectionOf(r *http.Request, resource string) (selection, error) {
	parameters := r.URL.Query()
	if watch, _ := strconv.ParseBool(parameters.Get("watch")); watch {
		return selection{}, apierrors.NewMethodNotSupported(metrics.Resource(resource), "watch")
	}
	byLabel, err := labels.Parse(parameters.Get("labelSelector"))
	if err != nil {
		return selection{}, apierrors.NewBadRequest(err.Error())
	}
	byField, err := fields.ParseAndTransformSelector(parameters.Get("fieldSelector"), runtime.DefaultMetaV1FieldSelectorConversion)
	if err != nil {
		return selection{}, apierrors.NewBadRequest(err.Error())
	}
	return selection{
		Query:  Query{Namespace: r.PathValue("namespace"), Name: r.PathValue("name"), Labels: byLabel},
		fields: byField,
	}, nil
}

func (s selection) matches(namespace, name string, set labels.Set) bool {
	return (s.Namespace == "" || s.Namespace == namespace) &&
		(s.Name == "" || s.Name == name) &&
		s.Labels.Matches(set) &&
		s.fields.Matches(fields.Set{"metadata.namespace": namespace, "metadata.name": name})
}
