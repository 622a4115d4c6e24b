// Package proxy puts the API filter in front of a server that is not Backlot's.
package proxy

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	certutil "k8s.io/client-go/util/cert"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/fakes/apiserver"
	"github.com/backlot-testbed/backlot/internal/fakes/fault"
	"github.com/backlot-testbed/backlot/internal/journal"
)

// Proxy serves one cluster on loopback, to those who have its token.
type Proxy struct {
	listener net.Listener
	server   *http.Server
	certPEM  []byte
	token    string
}

// Listen returns a proxy whose faults begin now. Its callers act as the user of config.
func Listen(ctx context.Context, config *rest.Config, faults []*v1alpha1.Fault) (*Proxy, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1
	filter, caller, err := newFilter(ctx, config, faults)
	if err != nil {
		return nil, err
	}
	forward, err := forwarder(config)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	control.ServeJournal(mux, filter.Journal)
	mux.Handle(control.PathPrefix, http.NotFoundHandler())

	p := &Proxy{token: rand.Text()}
	var keyPEM []byte
	if p.certPEM, keyPEM, err = certutil.GenerateSelfSignedCertKey("127.0.0.1", nil, nil); err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(p.certPEM, keyPEM)
	if err != nil {
		return nil, err
	}
	p.server = &http.Server{
		Handler: p.guard(caller, mux, filter.Wrap(forward)), TLSConfig: &tls.Config{Certificates: []tls.Certificate{pair}}, ReadHeaderTimeout: time.Minute,
	}
	p.listener, err = net.Listen("tcp", "127.0.0.1:0")
	return p, err
}

func newFilter(ctx context.Context, config *rest.Config, faults []*v1alpha1.Fault) (*apiserver.Filter, user.Info, error) {
	clientset, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, nil, err
	}
	review, err := clientset.AuthenticationV1().SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	if err != nil {
		return nil, nil, fmt.Errorf("asking %s who the kubeconfig's user is: %w", config.Host, err)
	}
	objects, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, nil, err
	}
	for _, given := range faults {
		if _, err := apiserver.NamedResources(clientset.Discovery(), apiserver.RequestsOf(given.Spec.API)); err != nil {
			return nil, nil, fmt.Errorf("fault %s: %w", given.Name, err)
		}
		given.UID = types.UID(given.Name)
		given.Status = v1alpha1.FaultStatus{}
		fault.Anchor(given, 1, time.Now())
	}
	filter := &apiserver.Filter{Journal: journal.New(), Faults: &fault.Board{}, Objects: objects}
	filter.Enable()
	return filter, &user.DefaultInfo{Name: review.Status.UserInfo.Username}, filter.SetFaults(faults)
}

// forwarder passes requests on with the cluster's credentials. An upgrade, as for exec, needs HTTP/1.1.
func forwarder(config *rest.Config) (http.Handler, error) {
	target, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	through := func(protocols ...string) (*httputil.ReverseProxy, error) {
		config := rest.CopyConfig(config)
		config.NextProtos, config.DisableCompression = protocols, true
		transport, err := rest.TransportFor(config)
		return &httputil.ReverseProxy{Transport: transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0), ErrorHandler: unreachable,
			Rewrite: func(r *httputil.ProxyRequest) {
				r.SetURL(target)
				// The filter can add to a stream only if that is not compressed.
				r.Out.Header.Del("Accept-Encoding")
				r.Out.Header.Del("Authorization")
			},
		}, err
	}
	plain, plainErr := through()
	upgrades, err := through("http/1.1")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") != "" {
			upgrades.ServeHTTP(w, r)
		} else {
			plain.ServeHTTP(w, r)
		}
	}), errors.Join(plainErr, err)
}

func unreachable(w http.ResponseWriter, _ *http.Request, err error) {
	http.Error(w, "backlot proxy: "+err.Error(), http.StatusBadGateway)
}

// guard checks the token, and tells the filter what an API server would have.
func (p *Proxy) guard(caller user.Info, own, cluster http.Handler) http.Handler {
	parser := &request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+p.token)) != 1 {
			http.Error(w, "Unauthorized", http.StatusUnauthorized)
		} else if strings.HasPrefix(r.URL.Path, control.PathPrefix) {
			own.ServeHTTP(w, r)
		} else if info, err := parser.NewRequestInfo(r); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		} else {
			cluster.ServeHTTP(w, r.WithContext(request.WithUser(request.WithRequestInfo(r.Context(), info), caller)))
		}
	})
}

// Kubeconfig returns the file with which to use the proxy.
func (p *Proxy) Kubeconfig(namespace string) []byte {
	const name = "backlot-proxy"
	// Encoding this cannot fail.
	text, _ := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: "https://" + p.listener.Addr().String(), CertificateAuthorityData: p.certPEM}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: p.token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: namespace}},
		CurrentContext: name,
	})
	return text
}

// Serve returns when ctx ends.
func (p *Proxy) Serve(ctx context.Context) error {
	defer context.AfterFunc(ctx, func() { _ = p.server.Close() })()
	if err := p.server.ServeTLS(p.listener, "", ""); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
