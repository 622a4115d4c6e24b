package controlplane

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apiserver/pkg/authentication/authenticator"
	"k8s.io/apiserver/pkg/authentication/request/bearertoken"
	"k8s.io/apiserver/pkg/authentication/request/union"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/backlot-testbed/backlot/internal/control"
)

// identities gives every built-in client a name of its own, so that real RBAC applies
// to it, at the cost of a map lookup for each request. The zero value is ready.
type identities struct {
	// users is keyed by a token's hash, so that a lookup's timing tells nothing of a token.
	users  sync.Map
	tokens sync.Map
}

func (i *identities) issue(identity control.Identity) string {
	token, _ := i.tokens.LoadOrStore(fmt.Sprintf("%q", identity), rand.Text())
	i.admit(token.(string), identity)
	return token.(string)
}

func (i *identities) admit(token string, identity control.Identity) {
	groups := slices.Clone(identity.Groups)
	if !slices.Contains(groups, user.AllAuthenticated) {
		groups = append(groups, user.AllAuthenticated)
	}
	i.users.Store(sha256.Sum256([]byte(token)), &user.DefaultInfo{Name: identity.User, Groups: groups})
}

// before returns an authenticator that tries these identities first, and then next.
func (i *identities) before(next authenticator.Request, audiences authenticator.Audiences) authenticator.Request {
	tokens := authenticator.TokenFunc(func(_ context.Context, token string) (*authenticator.Response, bool, error) {
		info, ok := i.users.Load(sha256.Sum256([]byte(token)))
		if !ok {
			return nil, false, nil
		}
		return &authenticator.Response{User: info.(user.Info)}, true, nil
	})
	return union.New(bearertoken.New(authenticator.WrapAudienceAgnosticToken(audiences, tokens)), next)
}
