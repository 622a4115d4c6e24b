package testbed

import (
	"context"
	"errors"
	"fmt"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/backlot-testbed/backlot/internal/control"
)

// The users that Config and Client act as.
const (
	// UserUnderTest is the user of [Testbed.Config], by which faults and the journal can tell its requests.
	UserUnderTest = control.UserUnderTest
	testUser      = control.UserTest
)

const tokenLifetime = 24 * time.Hour

// Config returns credentials for the code under test. They may do everything, and are not rate-limited.
func (tb *Testbed) Config() *rest.Config { return rest.CopyConfig(tb.config) }

// Subject is someone whom RBAC grants rights to: a [User] or a [ServiceAccount].
type Subject interface {
	config(context.Context, *Testbed) (*rest.Config, error)
}

// User returns the subject of that name, in those groups.
func User(name string, groups ...string) Subject { return user{User: name, Groups: groups} }

// ServiceAccount returns the subject of a ServiceAccount that exists.
func ServiceAccount(namespace, name string) Subject { return serviceAccount{namespace, name} }

// ConfigFor returns credentials that have just the rights which the cluster's RBAC gives the subject.
func (tb *Testbed) ConfigFor(ctx context.Context, subject Subject) (*rest.Config, error) {
	return subject.config(ctx, tb)
}

type user control.Identity

func (u user) config(ctx context.Context, tb *Testbed) (*rest.Config, error) {
	// Impersonating no one would leave the admin's rights.
	if u.User == "" {
		return nil, errors.New("a user needs a name")
	}
	return tb.credentials(ctx, control.Identity(u))
}

type serviceAccount struct{ namespace, name string }

func (a serviceAccount) config(ctx context.Context, tb *Testbed) (*rest.Config, error) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, Name: a.name}}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(tokenLifetime.Seconds()))}}
	if err := tb.client.SubResource("token").Create(ctx, account, request); err != nil {
		return nil, fmt.Errorf("getting a token for ServiceAccount %s/%s: %w", a.namespace, a.name, err)
	}
	config := rest.AnonymousClientConfig(tb.config)
	config.BearerToken = request.Status.Token
	return config, nil
}
