package server_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/portforward"
	spdytransport "k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"
)

const tunnel, webPorts = "tunnel", "/portForward/shop/web"

// listeningPod serves port 80 of shop/web over TCP, which can be half-closed, and refuses all else.
func listeningPod(t *testing.T, handle func(*net.TCPConn)) backend {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.AcceptTCP(); err == nil; conn, err = listener.AcceptTCP() {
			handle(conn)
			_ = conn.Close()
		}
	}()
	return backend{dial: func(pod types.NamespacedName, port int32) (net.Conn, error) {
		if pod.String() != "shop/web" || port != 80 {
			return nil, fmt.Errorf("nothing listens on %d", port)
		}
		return net.Dial("tcp", listener.Addr().String())
	}}
}

func dialer(g *WithT, protocol, address string) httpstream.Dialer {
	target, err := url.Parse(address + webPorts)
	g.Expect(err).NotTo(HaveOccurred())
	config := &rest.Config{Host: address}
	if protocol == tunnel {
		dialer, err := portforward.NewSPDYOverWebsocketDialerForStreaming(target, config)
		g.Expect(err).NotTo(HaveOccurred())
		return dialer
	}
	transport, upgrader, err := spdytransport.RoundTripperFor(config)
	g.Expect(err).NotTo(HaveOccurred())
	return spdytransport.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, target)
}

// forward does what kubectl port-forward does, and returns a way to connect to its local port.
func forward(t *testing.T, protocol string, b backend) (connect func() *net.TCPConn) {
	g := NewWithT(t)
	forwarder, err := portforward.NewOnAddressesForStreaming(dialer(g, protocol, serve(t, b)),
		[]string{"127.0.0.1"}, []string{":80"}, t.Context().Done(), make(chan struct{}), nil, nil)
	g.Expect(err).NotTo(HaveOccurred())
	go func() { _ = forwarder.ForwardPorts() }()
	g.Eventually(forwarder.Ready, patience).Should(BeClosed())
	ports, err := forwarder.GetPorts()
	g.Expect(err).NotTo(HaveOccurred())
	return func() *net.TCPConn {
		conn, err := net.DialTCP("tcp", nil, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: int(ports[0].Local)})
		g.Expect(err).NotTo(HaveOccurred())
		t.Cleanup(func() { _ = conn.Close() })
		g.Expect(conn.SetDeadline(time.Now().Add(patience))).To(Succeed())
		return conn
	}
}

// openStreams makes one forwarded connection by hand, for what client-go's forwarder hides.
func openStreams(t *testing.T, protocol string, b backend, port string) (session httpstream.Connection, data, failure httpstream.Stream) {
	g := NewWithT(t)
	session, _, err := dialer(g, protocol, serve(t, b)).Dial(portforward.PortForwardProtocolV1Name)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = session.Close() })
	session.SetIdleTimeout(patience)
	open := func(kind string) httpstream.Stream {
		stream, err := session.CreateStream(http.Header{"Streamtype": {kind}, "Port": {port}, "Requestid": {"0"}})
		g.Expect(err).NotTo(HaveOccurred())
		return stream
	}
	failure = open("error")
	return session, open("data"), failure
}

func TestPodAnswersAfterTheClientHalfCloses(t *testing.T) {
	forProtocols(t, func(t *testing.T, g *WithT, protocol string) {
		connect := forward(t, protocol, listeningPod(t, func(conn *net.TCPConn) {
			n, _ := io.Copy(io.Discard, conn)
			_, _ = fmt.Fprint(conn, n)
		}))
		for _, size := range []int{1, 500_000} {
			conn := connect()
			g.Expect(conn.Write(make([]byte, size))).To(Equal(size))
			g.Expect(conn.CloseWrite()).To(Succeed())
			g.Expect(io.ReadAll(conn)).To(BeEquivalentTo(fmt.Sprint(size)))
		}
	}, spdy, tunnel)
}

func TestClientSendsAfterThePodHalfCloses(t *testing.T) {
	forProtocols(t, func(t *testing.T, g *WithT, protocol string) {
		received := make(chan []byte, 1)
		_, data, _ := openStreams(t, protocol, listeningPod(t, func(conn *net.TCPConn) {
			_ = conn.CloseWrite()
			input, _ := io.ReadAll(conn)
			received <- input
		}), "80")
		g.Expect(io.ReadAll(data)).To(BeEmpty())
		g.Expect(io.WriteString(data, "late")).To(Equal(4))
		g.Expect(data.Close()).To(Succeed())
		g.Eventually(received, patience).Should(Receive(BeEquivalentTo("late")))
	}, spdy, tunnel)
}

func TestConnectionWithoutHalfCloseAnswersAndIsClosed(t *testing.T) {
	g := NewWithT(t)
	near, far := net.Pipe()
	go func() { _, _ = io.Copy(far, far) }()
	conn := forward(t, spdy, backend{dial: func(types.NamespacedName, int32) (net.Conn, error) { return near, nil }})()
	g.Expect(io.WriteString(conn, "echo")).To(Equal(4))
	g.Expect(conn.CloseWrite()).To(Succeed())
	g.Expect(io.ReadAll(conn)).To(BeEquivalentTo("echo"))
}

func TestLeavingClosesForwardedConnections(t *testing.T) {
	forProtocols(t, func(t *testing.T, g *WithT, protocol string) {
		closed := make(chan struct{})
		session, data, _ := openStreams(t, protocol, listeningPod(t, func(conn *net.TCPConn) {
			_, _ = io.Copy(conn, endless{})
			close(closed)
		}), "80")
		g.Expect(data.Read(make([]byte, 1))).To(Equal(1))
		g.Expect(session.Close()).To(Succeed())
		g.Eventually(closed, patience).Should(BeClosed())
	}, spdy, tunnel)
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestRefusedPortIsReported(t *testing.T) {
	forProtocols(t, func(t *testing.T, g *WithT, protocol string) {
		_, _, failure := openStreams(t, protocol, listeningPod(t, nil), "81")
		g.Expect(io.ReadAll(failure)).To(HaveSuffix("nothing listens on 81"))
	}, spdy, tunnel)
}

func TestPortForwardOverWebSocketChannels(t *testing.T) {
	g := NewWithT(t)
	address := serve(t, listeningPod(t, func(conn *net.TCPConn) { _, _ = io.CopyN(conn, conn, 4) }))
	socket, response, err := (&websocket.Dialer{Subprotocols: []string{webSocketV4}}).
		DialContext(t.Context(), strings.Replace(address, "http", "ws", 1)+webPorts+"?port=80", nil)
	g.Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	defer func() { _ = socket.Close() }()
	g.Expect(socket.SetReadDeadline(time.Now().Add(patience))).To(Succeed())
	g.Expect(socket.WriteMessage(websocket.BinaryMessage, []byte("\x00ping"))).To(Succeed())

	// The data and error channels each open with the port's number.
	for _, want := range []string{"\x00\x50\x00", "\x01\x50\x00", "\x00ping"} {
		_, message, err := socket.ReadMessage()
		g.Expect(string(message), err).To(Equal(want))
	}
	_, _, err = socket.ReadMessage()
	g.Expect(err).To(BeAssignableToTypeOf(&websocket.CloseError{}))
}
