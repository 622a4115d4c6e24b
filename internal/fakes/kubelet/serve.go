package kubelet

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	stdlog "log"
	"net"
	"net/http"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	certutil "k8s.io/client-go/util/cert"

	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/server"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/server/metricsapi"
	"github.com/backlot-testbed/backlot/internal/ipam"
	"github.com/backlot-testbed/backlot/internal/link"
)

// Serve answers the API server's calls, for all fake Nodes, until ctx ends.
func (k *Kubelet) Serve(ctx context.Context, listener *link.Listener) error {
	nodes := server.NewHandler(backend{k}, func(r *http.Request) string { return link.CallOf(r.Context()).Target }, k.Clock)
	metrics := metricsapi.NewHandler(metricsSource{backend{k}}, k.Clock)
	web := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if link.CallOf(r.Context()).Kind == link.Metrics {
				metrics.ServeHTTP(w, r)
			} else {
				nodes.ServeHTTP(w, r)
			}
		}),
		TLSConfig:         &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return certificate() }},
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ConnContext:       link.WithCall,
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          stdlog.New(io.Discard, "", 0),
	}
	defer context.AfterFunc(ctx, func() { _ = web.Close() })()
	if err := web.ServeTLS(listener.Answer(ctx, k.route), "", ""); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// certificate only serves the API server's habit of speaking TLS; the link authenticates. It is slow to make, and seldom needed.
var certificate = sync.OnceValues(func() (*tls.Certificate, error) {
	certPEM, keyPEM, err := certutil.GenerateSelfSignedCertKey("kubelet", nil, nil)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	return &pair, err
})

// route decides what answers at the address that the API server wants. A kubelet's address becomes its Node's name.
func (k *Kubelet) route(ctx context.Context, call *link.Call) (net.Conn, error) {
	switch call.Kind {
	case link.Metrics:
		return nil, nil
	case link.Proxy:
		return k.Hooks.Switchboard.Dial(ctx, k.Cache, ipam.APIServer, call.Target)
	}
	host, _, _ := net.SplitHostPort(call.Target)
	nodes, err := index.List[corev1.Node](ctx, k.Cache, &corev1.NodeList{}, index.AtAddress(host))
	for _, node := range nodes {
		if _, stopped := stoppedAt(node); !k.Boundary.OwnsNode(node) {
			continue
		} else if stopped {
			return nil, fmt.Errorf("the machine of node %s is stopped", node.Name)
		}
		if k.troubleOf(node).frozen() {
			return nil, fmt.Errorf("the kubelet of node %s does not answer"+byFault, node.Name)
		}
		call.Target = node.Name
		return nil, nil
	}
	return nil, cmp.Or(err, fmt.Errorf("no fake node has the simulated address %s", host))
}
