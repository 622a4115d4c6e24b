package controlplane

import (
	"errors"
	"net/http"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/metadata"
	"k8s.io/component-base/metrics/legacyregistry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/fakes/apiserver"
	"github.com/backlot-testbed/backlot/internal/fakes/fault"
	"github.com/backlot-testbed/backlot/internal/journal"
	"github.com/backlot-testbed/backlot/internal/link"
)

var adminIdentity = control.Identity{User: "backlot:admin", Groups: []string{user.SystemPrivilegedGroup}}

// controlAPI sits behind the server's authentication. It hands out credentials, so a
// role that happens to cover its paths is not enough.
func (cp *ControlPlane) controlAPI() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+control.PathInfo, func(w http.ResponseWriter, _ *http.Request) {
		responsewriters.WriteRawJSON(http.StatusOK, control.Info{
			Protocol: control.Protocol, Version: cp.options.Version, Speed: cp.options.Settings.Speed, Ready: cp.ready.Load(),
		}, w)
	})
	control.Handle(mux, control.PathTokens, func(identity control.Identity) (control.Token, error) {
		if identity.User == "" {
			return control.Token{}, errors.New("the request must name a user")
		}
		return control.Token{Token: cp.identities.issue(identity)}, nil
	})
	control.Handle(mux, control.PathKubelet, func(address link.Address) (struct{}, error) {
		cp.kubelet.Store(&address)
		return struct{}{}, nil
	})
	control.Handle(mux, control.PathFaults, func(faults []*v1alpha1.Fault) (struct{}, error) { return struct{}{}, cp.filter.SetFaults(faults) })
	control.Handle(mux, control.PathJournal, func(calls []journal.Call) (struct{}, error) {
		cp.filter.Journal.Record(calls...)
		return struct{}{}, nil
	})
	control.ServeJournal(mux, cp.filter.Journal)
	control.ServeInterception(mux, cp.filter)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if caller, ok := request.UserFrom(r.Context()); !ok || !slices.Contains(caller.GetGroups(), user.SystemPrivilegedGroup) {
			http.Error(w, "the control API is for the group "+user.SystemPrivilegedGroup, http.StatusForbidden)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

// newFilter returns the server's filter, whose journal is among the server's metrics.
func (cp *ControlPlane) newFilter() (*apiserver.Filter, error) {
	config := cp.ConfigFor(control.Identity{User: control.UserFaults, Groups: adminIdentity.Groups})
	objects, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	kinds := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(kinds); err != nil {
		return nil, err
	}
	api, err := client.New(config, client.Options{Scheme: kinds})
	filter := &apiserver.Filter{
		Journal: journal.New(), Faults: &fault.Board{Store: fault.StatusStore(api)},
		Spared: control.Spared(), Objects: objects,
	}
	return filter, errors.Join(err, legacyregistry.Registerer().Register(filter.Journal))
}
