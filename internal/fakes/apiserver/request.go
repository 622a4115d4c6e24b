package apiserver

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/journal"
)

// maxBody is more than the API server takes.
const maxBody = 4 << 20

// Request is a request for a resource, as the filter sees it.
type Request struct {
	User string `json:"user"`
	Verb string `json:"verb"`
	// Resource has its group and its subresource, as in deployments.apps/status.
	Resource  string `json:"resource"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
	// Body is that of a write, in the media type ContentType.
	Body        []byte `json:"body,omitempty"`
	ContentType string `json:"contentType,omitempty"`

	info *request.RequestInfo
	// created describes the object in the body of a create.
	created *metav1.ObjectMeta
}

func newRequest(r *http.Request, user string, info *request.RequestInfo) *Request {
	req := &Request{User: user, Verb: info.Verb, Resource: resourceName(info.Resource, info.APIGroup, info.Subresource), Namespace: info.Namespace, Name: info.Name, info: info}
	if req.Resource == "namespaces" {
		req.Namespace = ""
	}
	if req.Verb == "create" && info.Subresource == "" {
		req.readBody(r)
		var object metav1.PartialObjectMetadata
		req.decode(&object)
		req.Name, req.created = object.Name, &object.ObjectMeta
	}
	return req
}

// readBody leaves the request to be read again, errors and all.
func (req *Request) readBody(r *http.Request) {
	if req.Body != nil || r.Body == nil || r.Header.Get("Upgrade") != "" {
		return
	}
	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), maxBody)+bytes.MinRead))
	_, _ = body.ReadFrom(io.LimitReader(r.Body, maxBody))
	req.Body, req.ContentType = body.Bytes(), r.Header.Get("Content-Type")
	r.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(req.Body), r.Body), r.Body}
}

// decode takes what it can from the body. The server refuses one that is malformed.
func (req *Request) decode(into interface{ Unmarshal([]byte) error }) {
	var envelope runtime.Unknown
	switch wrapped, isProtobuf := bytes.CutPrefix(req.Body, []byte("k8s\x00")); {
	case isProtobuf:
		if envelope.Unmarshal(wrapped) == nil {
			_ = into.Unmarshal(envelope.Raw)
		}
	case strings.Contains(req.ContentType, "yaml"):
		_ = yaml.Unmarshal(req.Body, into)
	default:
		_ = json.Unmarshal(req.Body, into)
	}
}

// Decode reads the body of a create or an update, or the options of a delete.
func (req *Request) Decode(into runtime.Object) error {
	if bytes.HasPrefix(req.Body, []byte("k8s\x00")) {
		return runtime.DecodeInto(scheme.Codecs.UniversalDeserializer(), req.Body, into)
	}
	return yaml.Unmarshal(req.Body, into)
}

// entry returns the journal's record of the request, so far as it is known before the answer.
func (req *Request) entry(r *http.Request) journal.Call {
	call := journal.Call{Layer: journal.API, Caller: req.User, Method: req.Verb, Resource: req.Resource, Namespace: req.Namespace, Name: req.Name}
	if call.Name == "" && req.created != nil && req.created.GenerateName != "" {
		call.Name = req.created.GenerateName + "*"
	}
	if req.Verb == "create" && (req.Resource == "pods/binding" || req.Resource == "bindings") {
		var binding corev1.Binding
		req.readBody(r)
		req.decode(&binding)
		if binding.Target.Name != "" {
			call.Arguments = "node=" + binding.Target.Name
		}
	}
	return call
}

// matches leaves the selector to the caller, since that may cost a read.
func (req *Request) matches(wanted *v1alpha1.Requests) bool {
	among := func(values []string, value string) bool { return len(values) == 0 || slices.Contains(values, value) }
	return among(wanted.Verbs, req.Verb) && among(wanted.Users, req.User) && among(wanted.Names, req.Name) &&
		(wanted.Namespace == "" || wanted.Namespace == req.Namespace) &&
		(len(wanted.Resources) == 0 || slices.ContainsFunc(wanted.Resources, func(pattern string) bool { return journal.NamesResource(pattern, req.Resource) }))
}
