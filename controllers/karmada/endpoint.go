package karmada

import (
	"context"
	"net"
	"strconv"

	"google.golang.org/grpc"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/backlot-testbed/backlot/internal/fakes/estimator"
)

// The Secret that keeps the estimator's credentials and its port, and its keys. It outlives
// Karmada's definitions, since a Karmada that still runs holds on to both.
const (
	secretName = "backlot-estimator"
	keyPEM     = "pem"
	keyPort    = "port"
)

// endpoint is the estimator's one listener.
type endpoint struct {
	listener    net.Listener
	server      *grpc.Server
	credentials estimator.Credentials
}

func (e *endpoint) port() int { return e.listener.Addr().(*net.TCPAddr).Port }

func (e *endpoint) close() {
	e.server.Stop()
	// The server closes it too, but only if it has begun to serve.
	_ = e.listener.Close()
}

func blankSecret() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: secretName}}
}

// listen starts the estimator as the Secret says, as far as it can.
func (m *Mirror) listen(ctx context.Context, secrets client.Reader) (_ *endpoint, err error) {
	secret := blankSecret()
	if err := secrets.Get(ctx, client.ObjectKeyFromObject(secret), secret); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	e := &endpoint{credentials: secret.Data[keyPEM]}
	if _, unusable := e.credentials.TLS(); unusable != nil {
		if e.credentials, err = estimator.NewCredentials(); err != nil {
			return nil, err
		}
	}
	if e.server, err = m.Estimator.NewServer(e.credentials); err != nil {
		return nil, err
	}
	// With no port on record, any will do.
	if e.listener, err = net.Listen("tcp", net.JoinHostPort(estimator.Host, string(secret.Data[keyPort]))); err != nil {
		m.Events.Eventf(secret, nil, corev1.EventTypeWarning, reasonPortTaken, "Listen", "%v; the estimator moves, so restart Karmada, which keeps its connections", err)
		if e.listener, err = net.Listen("tcp", net.JoinHostPort(estimator.Host, "0")); err != nil {
			return nil, err
		}
	}
	go func() { _ = e.server.Serve(e.listener) }()
	return e, nil
}

// publish keeps the Secret true, and the namespace there.
func (m *Mirror) publish(ctx context.Context, secrets client.Client, e *endpoint) error {
	secret := blankSecret()
	_, err := controllerutil.CreateOrUpdate(ctx, secrets, secret, func() error {
		secret.Data = map[string][]byte{keyPEM: e.credentials, keyPort: []byte(strconv.Itoa(e.port()))}
		if secret.UID != "" {
			return nil
		}
		return client.IgnoreAlreadyExists(m.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}))
	})
	// One that the cache has yet to show brings another look.
	return client.IgnoreAlreadyExists(err)
}
