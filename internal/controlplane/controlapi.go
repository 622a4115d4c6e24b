package controlplane

import (
	"encoding/json"
	"net/http"
	"slices"

	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/link"
)

var adminIdentity = control.Identity{User: "backlot:admin", Groups: []string{user.SystemPrivilegedGroup}}

const maxControlRequest = 64 << 10

// controlAPI sits behind the server's authentication. It hands out credentials, so a
// role that happens to cover its paths is not enough.
func (cp *ControlPlane) controlAPI() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+control.PathInfo, func(w http.ResponseWriter, _ *http.Request) {
		responsewriters.WriteRawJSON(http.StatusOK, control.Info{
			Protocol: control.Protocol, Version: cp.options.Version, Ready: cp.ready.Load(),
		}, w)
	})
	mux.HandleFunc("POST "+control.PathTokens, func(w http.ResponseWriter, r *http.Request) {
		var identity control.Identity
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxControlRequest)).Decode(&identity); err != nil || identity.User == "" {
			http.Error(w, "the request must name a user", http.StatusBadRequest)
			return
		}
		responsewriters.WriteRawJSON(http.StatusOK, control.Token{Token: cp.identities.issue(identity)}, w)
	})
	mux.HandleFunc("PUT "+control.PathKubelet, func(w http.ResponseWriter, r *http.Request) {
		var address link.Address
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxControlRequest)).Decode(&address); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		cp.kubelet.Store(&address)
		responsewriters.WriteRawJSON(http.StatusOK, struct{}{}, w)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if caller, ok := request.UserFrom(r.Context()); !ok || !slices.Contains(caller.GetGroups(), user.SystemPrivilegedGroup) {
			http.Error(w, "the control API is for the group "+user.SystemPrivilegedGroup, http.StatusForbidden)
			return
		}
		mux.ServeHTTP(w, r)
	})
}
