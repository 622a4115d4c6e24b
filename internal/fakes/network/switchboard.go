package network

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"

	"k8s.io/apimachinery/pkg/types"
)

// Endpoint is a port of a pod or of a Service.
type Endpoint struct {
	Service bool
	types.NamespacedName
	Port int32
}

// Network implements net.Addr.
func (Endpoint) Network() string { return "backlot" }

func (e Endpoint) String() string {
	kind := "pod"
	if e.Service {
		kind = "Service"
	}
	return fmt.Sprintf("%s %s, port %d", kind, e.NamespacedName, e.Port)
}

// Switchboard connects callers of simulated addresses to listeners in this process.
// Nothing goes on any network. The zero value has no listeners.
type Switchboard struct {
	mu    sync.Mutex
	lines map[Endpoint]*line
}

// Listen takes the calls to an endpoint, which need not exist yet.
func (s *Switchboard) Listen(endpoint Endpoint) (net.Listener, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lines[endpoint] != nil {
		return nil, fmt.Errorf("listening on %s: %w", endpoint, syscall.EADDRINUSE)
	}
	l := &line{endpoint: endpoint, calls: make(chan net.Conn), closed: make(chan struct{})}
	l.close = sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.lines, endpoint)
		close(l.closed)
	})
	if s.lines == nil {
		s.lines = map[Endpoint]*line{}
	}
	s.lines[endpoint] = l
	return l, nil
}

// Close closes every listener.
func (s *Switchboard) Close() {
	for _, l := range s.listening() {
		l.close()
	}
}

func (s *Switchboard) listening() []*line {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.lines), func(a, b *line) int { return strings.Compare(a.endpoint.String(), b.endpoint.String()) })
}

// line is a listener.
type line struct {
	endpoint Endpoint
	calls    chan net.Conn
	closed   chan struct{}
	close    func()
}

func (l *line) Addr() net.Addr { return l.endpoint }

func (l *line) Close() error {
	l.close()
	return nil
}

func (l *line) Accept() (net.Conn, error) {
	select {
	case conn := <-l.calls:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *line) call(ctx context.Context) (net.Conn, error) {
	near, far, err := socketPair()
	if err != nil {
		return nil, err
	}
	select {
	case l.calls <- far:
		return near, nil
	case <-l.closed:
		err = refused(l.endpoint.String())
	case <-ctx.Done():
		err = ctx.Err()
	}
	return nil, errors.Join(err, near.Close(), far.Close())
}

func refused(target string) error {
	return fmt.Errorf("nothing answers at the simulated address %s: %w", target, syscall.ECONNREFUSED)
}

// socketPair returns two ends that, unlike net.Pipe's, buffer and can be half closed, as TCP's can.
func socketPair() (near, far net.Conn, err error) {
	syscall.ForkLock.RLock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(ends[0])
		syscall.CloseOnExec(ends[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	nearFile, farFile := os.NewFile(uintptr(ends[0]), "near"), os.NewFile(uintptr(ends[1]), "far")
	defer nearFile.Close()
	defer farFile.Close()
	if near, err = net.FileConn(nearFile); err != nil {
		return nil, nil, err
	}
	if far, err = net.FileConn(farFile); err != nil {
		return nil, nil, errors.Join(err, near.Close())
	}
	return near, far, nil
}
