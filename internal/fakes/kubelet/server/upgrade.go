package server

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"time"
)

const (
	// idleTimeout is the kubelet's default for a stream that carries nothing.
	idleTimeout = 4 * time.Hour
	// closeGrace is how long a connection that is about to be closed has for its last words.
	closeGrace = time.Second
)

// upgradable ties a request's context to its connection, as net/http stops doing once
// the connection is hijacked: when either ends, so does the other.
func upgradable(serve route) route {
	return func(w http.ResponseWriter, r *http.Request) error {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		return serve(hijackWatcher{ResponseWriter: w, ctx: ctx, cancel: cancel}, r.WithContext(ctx))
	}
}

// hijackWatcher must have no Unwrap method, or the streaming libraries would go around it.
type hijackWatcher struct {
	http.ResponseWriter
	ctx    context.Context
	cancel context.CancelFunc
}

func (w hijackWatcher) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(w.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	context.AfterFunc(w.ctx, func() { closeSoon(conn) })
	watched := watchedConn{Conn: conn, reader: buffered.Reader, ended: w.cancel}
	return watched, bufio.NewReadWriter(bufio.NewReader(watched), buffered.Writer), nil
}

func closeSoon(conn net.Conn) {
	time.AfterFunc(closeGrace, func() { _ = conn.Close() })
}

// watchedConn reports the end of a connection, whichever side brings it about.
type watchedConn struct {
	net.Conn
	reader io.Reader
	ended  func()
}

func (c watchedConn) Read(p []byte) (int, error) {
	n, err := c.reader.Read(p)
	if err != nil {
		c.ended()
	}
	if errors.Is(err, net.ErrClosed) {
		// The WebSocket library would log its own closing as an error.
		err = io.EOF
	}
	return n, err
}

func (c watchedConn) Close() error {
	c.ended()
	return c.Conn.Close()
}

// pour copies src to dst and calls done. It reads on to the end even if dst has failed,
// because an unread stream stalls all the others on its connection.
func pour(dst io.Writer, src io.Reader, done func()) {
	_, _ = io.Copy(dst, src)
	done()
	_, _ = io.Copy(io.Discard, src)
}
