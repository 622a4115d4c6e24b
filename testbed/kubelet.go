package testbed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet"
	"github.com/backlot-testbed/backlot/internal/fakes/network"
)

// Exec is a command that someone runs in a container: its Pod, Container and Command,
// its Stdin, Stdout and Stderr, none of which is nil, and whether it has a TTY.
type Exec = kubelet.Exec

var (
	// ErrNotHandled is what an exec handler returns to pass the command on.
	ErrNotHandled = kubelet.ErrNotHandled
	// ErrAttached is the error of what needs the kubelet in the test's own process.
	ErrAttached = errors.New("the cluster's kubelet runs in another process; this needs testbed.Start, not Attach")
)

// OnExec has handler answer `kubectl exec` and its like, until remove is called. It is
// asked before earlier handlers, PodBehaviors and the command itself.
func (tb *Testbed) OnExec(handler func(context.Context, Exec) (exitCode int, err error)) (remove func(), err error) {
	if tb.hooks == nil {
		return nil, ErrAttached
	}
	if !tb.linked {
		return nil, errors.New("stock binaries cannot reach the fake kubelet, so no exec comes to it")
	}
	return tb.hooks.OnExec(handler), nil
}

// Dialer puts a test's own servers behind the addresses of pods and Services. Port
// forwarding and the API server's proxy reach them too. Nothing goes on any network.
type Dialer struct {
	board   *network.Switchboard
	cluster client.Reader
	source  netip.Addr
}

// Dialer returns the cluster's dialer.
func (tb *Testbed) Dialer() (*Dialer, error) {
	if tb.hooks == nil {
		return nil, ErrAttached
	}
	return &Dialer{board: &tb.hooks.Switchboard, cluster: tb.client}, nil
}

// Listen takes the connections to a port of a *corev1.Pod or a *corev1.Service, until
// the listener is closed or the testbed stops. A Service's listener also answers for
// its pods, at the target port, unless they have their own.
func (d *Dialer) Listen(target client.Object, port int32) (net.Listener, error) {
	endpoint := network.Endpoint{Port: port}
	endpoint.Namespace, endpoint.Name = cmp.Or(target.GetNamespace(), metav1.NamespaceDefault), target.GetName()
	switch target.(type) {
	case *corev1.Pod:
	case *corev1.Service:
		endpoint.Service = true
	default:
		return nil, fmt.Errorf("only a *corev1.Pod or a *corev1.Service has an address, not a %T", target)
	}
	return d.board.Listen(endpoint)
}

// Handle is Listen with an HTTP server, which runs until it is closed or the testbed stops.
func (d *Dialer) Handle(target client.Object, port int32, handler http.Handler) (*http.Server, error) {
	listener, err := d.Listen(target, port)
	if err != nil {
		return nil, err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	go func() {
		_ = server.Serve(listener)
		_ = server.Close()
	}()
	return server, nil
}

// From returns a dialer whose calls come from source, which a balancer's source ranges
// are checked against. Otherwise they come from no range but the whole internet.
func (d *Dialer) From(source netip.Addr) *Dialer { return &Dialer{d.board, d.cluster, source} }

// DialContext connects to a pod's address, a Service's or its balancer's, or a name such
// as web.default.svc. A pod must be running, and a Service with a selector needs a ready
// pod. Every other address is refused. It fits http.Transport.
func (d *Dialer) DialContext(ctx context.Context, _, address string) (net.Conn, error) {
	return d.board.Dial(ctx, d.cluster, d.source, address)
}

// ServePodResources serves a node's podresources gRPC API until the testbed stops, and returns the path of its Unix socket.
func (tb *Testbed) ServePodResources(ctx context.Context, node string) (string, error) {
	inventory, err := kubelet.NewInventory(ctx, tb.client, node)
	if err != nil {
		return "", err
	}
	tb.mu.Lock()
	defer tb.mu.Unlock()
	// The name is short, since a socket's path has about a hundred bytes.
	socket := tb.scratch.Path(fmt.Sprint(len(tb.undo), ".sock"))
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return "", err
	}
	lifetime, stop := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan error, 1)
	go func() { done <- inventory.Serve(lifetime, listener) }()
	tb.onStop(func() error {
		stop()
		return <-done
	})
	return socket, nil
}
