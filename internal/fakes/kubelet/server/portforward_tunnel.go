package server

import (
	"bufio"
	"net"
	"net/http"
	"slices"

	"github.com/gorilla/websocket"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clientforward "k8s.io/client-go/tools/portforward"
	"k8s.io/cri-streaming/pkg/streaming/portforward"
	"k8s.io/klog/v2"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
)

// serveTunnel accepts a WebSocket that carries SPDY, and hands it to serve as though the
// client had asked for SPDY itself.
func serveTunnel(w http.ResponseWriter, r *http.Request, serve route) error {
	const protocol = portforward.WebsocketsSPDYTunnelingPortForwardV1
	if !slices.Contains(websocket.Subprotocols(r), protocol) {
		return apierrors.NewBadRequest("the only protocol that can be tunnelled is " + protocol)
	}
	upgrader := websocket.Upgrader{
		Subprotocols: []string{protocol},
		// The API server passes on its client's Origin, which never names a node.
		CheckOrigin: func(*http.Request) bool { return true },
	}
	socket, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		// The upgrader has already answered the client.
		return nil
	}
	conn := clientforward.NewTunnelingConnectionWithLogger(klog.FromContext(r.Context()), socket)

	inner := r.Clone(r.Context())
	inner.Header = http.Header{}
	inner.Header.Set(httpstream.HeaderConnection, httpstream.HeaderUpgrade)
	inner.Header.Set(httpstream.HeaderUpgrade, spdy.HeaderSpdy31)
	inner.Header.Set(httpstream.HeaderProtocolVersion, portforward.ProtocolV1Name)
	serve.ServeHTTP(tunnelWriter{conn}, inner)
	return nil
}

// tunnelWriter drops the SPDY handshake's response: the WebSocket's has taken its place.
type tunnelWriter struct{ conn net.Conn }

func (tunnelWriter) Header() http.Header         { return http.Header{} }
func (tunnelWriter) WriteHeader(int)             {}
func (tunnelWriter) Write(p []byte) (int, error) { return len(p), nil }

func (w tunnelWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return w.conn, bufio.NewReadWriter(bufio.NewReader(w.conn), bufio.NewWriter(w.conn)), nil
}
