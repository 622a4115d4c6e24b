package server

import (
	"context"
	"io"
	"net"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cri-streaming/pkg/streaming/portforward"
	"k8s.io/cri-streaming/pkg/streaming/remotecommand"
	"k8s.io/streaming/pkg/httpstream/wsstream"
)

func (s *server) portForward(w http.ResponseWriter, r *http.Request) error {
	if wsstream.IsWebSocketRequestWithTunnelingProtocol(r) {
		return serveTunnel(w, r, s.portForward)
	}
	options, err := portforward.NewV4Options(r)
	if err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	pod := types.NamespacedName{Namespace: r.PathValue("namespace"), Name: r.PathValue("pod")}
	portforward.ServePortForward(w, r, forwarder{ctx: r.Context(), backend: s.backend, pod: pod}, pod.String(), "",
		options, idleTimeout, remotecommand.DefaultStreamCreationTimeout, portforward.SupportedProtocols)
	return nil
}

// forwarder serves the connections of one port-forward request.
type forwarder struct {
	// ctx is the request's. The one that the library passes never ends.
	ctx     context.Context
	backend Backend
	pod     types.NamespacedName
}

// PortForward implements portforward.PortForwarder. It reports only a failure to
// connect, because kubectl answers any error by dropping all of its connections.
func (f forwarder) PortForward(_ context.Context, _, _ string, port int32, client io.ReadWriteCloser) error {
	ctx, cancel := context.WithCancel(f.ctx)
	defer cancel()
	conn, err := f.backend.Dial(ctx, f.pod, port)
	if err != nil {
		// Input that is already on its way would otherwise stall the other ports.
		go func() { _, _ = io.Copy(io.Discard, client) }()
		// The library now resets the stream. A write waits until the stream has been
		// accepted, without which the client would see the reset and miss the reason.
		_, _ = client.Write(nil)
		return err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })

	sent := make(chan struct{})
	go pour(conn, client, func() {
		closeWrite(conn)
		close(sent)
	})
	if _, err := io.Copy(client, conn); err == nil {
		// The pod has finished writing, but may still be reading.
		_ = client.Close()
		select {
		case <-sent:
		case <-ctx.Done():
		}
	}
	return nil
}

func closeWrite(conn net.Conn) {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite()
		return
	}
	closeSoon(conn)
}
