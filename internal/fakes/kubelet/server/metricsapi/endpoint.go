package metricsapi

import (
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apiserver/pkg/endpoints/handlers/negotiation"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/metrics/pkg/apis/metrics/install"
)

var (
	scheme = newScheme()
	codecs = serializer.NewCodecFactory(scheme)
)

func newScheme() *runtime.Scheme {
	s := runtime.NewScheme()
	install.Install(s)
	return s
}

// reader finds what a request asks for, in no particular version.
type reader func(*http.Request) (runtime.Object, error)

// endpoint serves a reader's object in one version, in the encoding that the client prefers.
type endpoint struct {
	version schema.GroupVersion
	read    reader
}

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := e.serve(w, r); err != nil {
		responsewriters.ErrorNegotiated(err, codecs, e.version, w, r)
	}
}

func (e endpoint) serve(w http.ResponseWriter, r *http.Request) error {
	if r.Method != http.MethodGet {
		return apierrors.NewGenericServerResponse(http.StatusMethodNotAllowed, r.Method, schema.GroupResource{}, "", "", 0, false)
	}
	object, err := e.read(r)
	if err != nil {
		return err
	}
	if wantsTable(r) {
		if table, ok := tableOf(object); ok {
			responsewriters.WriteRawJSON(http.StatusOK, table, w)
			return nil
		}
	}
	responsewriters.WriteObjectNegotiated(codecs, negotiation.DefaultEndpointRestrictions, e.version, w, r, http.StatusOK, object, false)
	return nil
}

func wantsTable(r *http.Request) bool {
	media, _, err := negotiation.NegotiateOutputMediaType(r, codecs, allowTables{negotiation.DefaultEndpointRestrictions})
	return err == nil && media.Convert != nil
}

type allowTables struct {
	negotiation.EndpointRestrictions
}

func (allowTables) AllowsMediaTypeTransform(_, subtype string, target *schema.GroupVersionKind) bool {
	return target == nil || subtype == "json" && *target == metav1.SchemeGroupVersion.WithKind("Table")
}
