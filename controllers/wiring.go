package controllers

import (
	"k8s.io/apimachinery/pkg/runtime"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

// wiring is what every controller is set up from.
type wiring struct {
	mgr      ctrl.Manager
	options  Options
	boundary ownership.Boundary
	around   cloud.Surroundings
	fakes    connection
}

// connectAs returns a controller's own clients, or the manager's where it cannot have any.
func (w wiring) connectAs(controller string) (connection, error) {
	if w.options.ConfigOf == nil {
		return w.fakes, nil
	}
	config, err := w.options.ConfigOf(controller)
	if err != nil {
		return connection{}, err
	}
	return connect(w.mgr, config)
}

// connection is the clients of one identity. They read from the shared cache.
type connection struct {
	outcome.Reporter
	config *rest.Config
	// core is a client of the core group, for evictions.
	core rest.Interface
}

func connect(mgr ctrl.Manager, config *rest.Config) (c connection, err error) {
	c.config = unthrottled(config)
	c.Events = mgr.GetEventRecorder("backlot")
	if c.Client, err = client.New(c.config, client.Options{
		Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(), Cache: &client.CacheOptions{Reader: mgr.GetCache()},
	}); err != nil {
		return c, err
	}
	core, err := corev1client.NewForConfig(inProtobuf(c.config))
	c.core = core.RESTClient()
	return c, err
}

func inProtobuf(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.ContentType = runtime.ContentTypeProtobuf
	return config
}

// unthrottled leaves the pacing to the server: one client speaks for thousands of machines.
func unthrottled(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.QPS, config.RateLimiter = -1, nil
	return config
}
