// Package server speaks the kubelet's HTTP API on behalf of all fake Nodes: logs,
// exec, attach, port-forward and resource usage. Listening, TLS and authentication
// are the caller's.
package server

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"
)

type server struct {
	backend Backend
	nodeOf  func(*http.Request) string
	clock   clock.PassiveClock
}

// NewHandler returns the handler for every node. nodeOf says which node a request was
// addressed to, or "" if it cannot tell; routes about a whole node then answer 404.
// The clock is the one that stamps log lines.
//
// An http.Server forgets upgraded connections. To end them, cancel its BaseContext.
func NewHandler(backend Backend, nodeOf func(*http.Request) string, clock clock.PassiveClock) http.Handler {
	s := &server{backend: backend, nodeOf: nodeOf, clock: clock}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { writeText(w, http.StatusOK, "ok") })
	mux.Handle("GET /pods", s.forNode(s.pods))
	mux.Handle("GET /pods/{$}", s.forNode(s.pods))
	mux.Handle("GET /stats/summary", s.forNode(s.summary))
	mux.Handle("GET /metrics/resource", s.forNode(s.resourceMetrics))
	mux.Handle("GET /containerLogs/{namespace}/{pod}/{container}", route(s.logs))
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		mux.Handle(method+" /exec/{namespace}/{pod}/{container}", upgradable(s.exec))
		mux.Handle(method+" /attach/{namespace}/{pod}/{container}", upgradable(s.attach))
		mux.Handle(method+" /portForward/{namespace}/{pod}", upgradable(s.portForward))
	}
	return mux
}

// route is a handler that may fail, as long as it has written nothing.
type route func(http.ResponseWriter, *http.Request) error

func (serve route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := serve(w, r)
	if err == nil {
		return
	}
	code := http.StatusInternalServerError
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && status.ErrStatus.Code >= http.StatusBadRequest {
		code = int(status.ErrStatus.Code)
	}
	writeText(w, code, err.Error())
}

func (s *server) forNode(serve func(w http.ResponseWriter, r *http.Request, node string) error) route {
	return func(w http.ResponseWriter, r *http.Request) error {
		node := s.nodeOf(r)
		if node == "" {
			return refusal(http.StatusNotFound, "no node has this address")
		}
		return serve(w, r, node)
	}
}

func (s *server) containerOf(r *http.Request) ContainerRef {
	return ContainerRef{
		Node:      s.nodeOf(r),
		Namespace: r.PathValue("namespace"),
		Pod:       r.PathValue("pod"),
		Container: r.PathValue("container"),
	}
}

func (s *server) pods(w http.ResponseWriter, r *http.Request, node string) error {
	pods, err := s.backend.Pods(r.Context(), node)
	if err != nil {
		return err
	}
	list := corev1.PodList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "PodList"}, Items: make([]corev1.Pod, len(pods))}
	for i, pod := range pods {
		list.Items[i] = *pod
	}
	return writeJSON(w, list)
}

func refusal(code int32, message string) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: code, Message: message}}
}

// writeText differs from http.Error in adding no newline, which the API server would
// copy into the message that it shows.
func writeText(w http.ResponseWriter, code int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(code)
	_, _ = io.WriteString(w, text)
}

func writeJSON(w http.ResponseWriter, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(body)
	return nil
}
