package link

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"time"
)

// Listener takes calls on loopback from those who know its secret.
type Listener struct {
	net.Listener
	Address Address
}

// Listen binds a free port and makes a secret.
func Listen() (*Listener, error) {
	tcp, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return &Listener{tcp, Address{Port: tcp.Addr().(*net.TCPAddr).Port, Secret: rand.Text()}}, nil
}

// Router refuses a call, or returns a connection to join it to, or neither to have it accepted. It may rewrite the call.
type Router func(context.Context, *Call) (net.Conn, error)

// Answer returns a listener of the calls that route accepts.
func (l *Listener) Answer(ctx context.Context, route Router) net.Listener {
	ctx, stop := context.WithCancel(ctx)
	a := &answering{Listener: l, route: route, accepted: make(chan net.Conn), closed: ctx.Done()}
	go func() {
		defer stop()
		for {
			conn, err := l.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			} else if err != nil {
				// Running out of descriptors passes.
				<-time.After(100 * time.Millisecond)
				continue
			}
			go a.greet(ctx, conn)
		}
	}()
	return a
}

type answering struct {
	*Listener
	route    Router
	accepted chan net.Conn
	closed   <-chan struct{}
}

func (a *answering) Accept() (net.Conn, error) {
	select {
	case conn := <-a.accepted:
		return conn, nil
	case <-a.closed:
		return nil, net.ErrClosed
	}
}

func (a *answering) greet(ctx context.Context, conn net.Conn) {
	call, other, err := a.hear(ctx, conn)
	if err != nil {
		_ = writeLine(conn, err.Error())
		_ = conn.Close()
		return
	}
	// A caller that has gone is noticed by whoever reads next.
	_ = errors.Join(writeLine(conn), conn.SetDeadline(time.Time{}))
	if other != nil {
		join(ctx, conn, other)
		return
	}
	select {
	case a.accepted <- callConn{conn, call}:
	case <-a.closed:
		_ = conn.Close()
	}
}

func (a *answering) hear(ctx context.Context, conn net.Conn) (Call, net.Conn, error) {
	_ = conn.SetDeadline(time.Now().Add(greetingTimeout))
	line, _ := readLine(conn)
	words := strings.SplitN(line, " ", 3)
	if len(words) != 3 || subtle.ConstantTimeCompare([]byte(words[0]), []byte(a.Address.Secret)) != 1 {
		return Call{}, nil, errors.New("Unauthorized")
	}
	call := Call{Kind(words[1]), words[2]}
	other, err := a.route(ctx, &call)
	return call, other, err
}

// join copies each way, passing on the end of either side's data, until both have ended.
func join(ctx context.Context, a, b net.Conn) {
	hangUp := func() { _ = errors.Join(a.Close(), b.Close()) }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	forward := func(to, from net.Conn) {
		_, err := io.Copy(to, from)
		if half, ok := to.(interface{ CloseWrite() error }); !ok || err != nil || half.CloseWrite() != nil {
			hangUp()
		}
	}
	var both sync.WaitGroup
	both.Go(func() { forward(a, b) })
	forward(b, a)
	both.Wait()
}

type callConn struct {
	net.Conn
	call Call
}

type callKey struct{}

// WithCall is an http.Server's ConnContext, for TLS on the listener of Answer.
func WithCall(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, callKey{}, conn.(*tls.Conn).NetConn().(callConn).call)
}

// CallOf returns the call that a request came by.
func CallOf(ctx context.Context) Call {
	call, _ := ctx.Value(callKey{}).(Call)
	return call
}
