// Package operator runs Backlot on a control plane that exists for it: it installs
// the kinds, starts the controllers and adds the default world.
package operator

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/backlot-testbed/backlot/config"
	"github.com/backlot-testbed/backlot/controllers"
	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet"
	"github.com/backlot-testbed/backlot/internal/link"
	"github.com/backlot-testbed/backlot/internal/manifest"
	"github.com/backlot-testbed/backlot/internal/schema"
)

// Credentials returns the credentials of an identity.
type Credentials func(context.Context, control.Identity) (*rest.Config, error)

// Admin returns an identity that may do everything.
func Admin(name string) control.Identity {
	return control.Identity{User: name, Groups: []string{user.SystemPrivilegedGroup}}
}

// Operator is Backlot's controllers, running.
type Operator struct {
	// Applier acts as the one who sets the cluster up.
	Applier manifest.Applier

	stop context.CancelFunc
	done chan struct{}
	err  error
}

// Options says where the controllers run.
type Options struct {
	Credentials Credentials
	Log         logr.Logger
	// Stock says that the control plane is not Backlot's, and cannot call the fake kubelet.
	Stock bool
	Hooks *kubelet.Hooks
	// Surroundings must have a board.
	Surroundings cloud.Surroundings
}

// Start returns once the controllers run. ctx bounds only the start.
func Start(ctx context.Context, options Options) (*Operator, error) {
	credentials, log := options.Credentials, options.Log
	setupConfig, setupErr := credentials(ctx, Admin(control.UserSetup))
	fakesConfig, fakesErr := credentials(ctx, Admin(control.UserFakes))
	if err := errors.Join(setupErr, fakesErr); err != nil {
		return nil, err
	}
	setupConfig.QPS = -1
	setupClient, err := client.New(setupConfig, client.Options{Scheme: schema.NewScheme()})
	if err != nil {
		return nil, err
	}
	o := &Operator{Applier: manifest.Applier{Client: setupClient, SoleServer: true}, done: make(chan struct{})}
	if err := o.installCRDs(ctx); err != nil {
		return nil, fmt.Errorf("installing Backlot's kinds: %w", err)
	}

	var lifetime context.Context
	lifetime, o.stop = context.WithCancel(logr.NewContext(context.WithoutCancel(ctx), log))
	placement := controllers.Options{
		Dedicated: true, Hooks: options.Hooks, Surroundings: options.Surroundings,
		ConfigOf: func(controller string) (*rest.Config, error) { return credentials(ctx, Admin("backlot:"+controller)) },
	}
	if !options.Stock {
		if err := attach(ctx, lifetime, setupConfig, &placement); err != nil {
			o.stop()
			return nil, fmt.Errorf("attaching the fake kubelet: %w", err)
		}
	}
	mgr, err := controllers.NewManager(lifetime, fakesConfig, ctrl.Options{
		Logger:                  log,
		BaseContext:             func() context.Context { return logr.NewContext(context.Background(), log) },
		Metrics:                 metricsserver.Options{BindAddress: "0"},
		GracefulShutdownTimeout: new(5 * time.Second),
	}, placement)
	if err != nil {
		o.stop()
		return nil, err
	}
	go func() {
		defer close(o.done)
		o.err = mgr.Start(lifetime)
	}()
	select {
	case <-mgr.Elected():
		// The stored faults hold from the moment that the start is over.
		if placement.SetAPIFaults != nil {
			if err := options.Surroundings.Faults.Forward(ctx, placement.SetAPIFaults); err != nil {
				return nil, errors.Join(err, o.Stop())
			}
		}
		return o, nil
	case <-o.done:
		return nil, o.Stop()
	case <-ctx.Done():
		o.stop()
		return nil, context.Cause(ctx)
	}
}

// attach connects the controllers to a control plane of Backlot's own.
func attach(ctx, lifetime context.Context, admin *rest.Config, placement *controllers.Options) error {
	api, err := control.NewClient(admin)
	if err != nil {
		return err
	}
	listener, err := link.Listen()
	if err != nil {
		return err
	}
	placement.Link, placement.SetAPIFaults = listener, api.SetFaults
	placement.Calls = api.CallsAfter(placement.Surroundings.Journal)
	placement.AwaitStart = func(ctx context.Context) error {
		return wait.PollUntilContextCancel(ctx, 10*time.Millisecond, true, func(ctx context.Context) (bool, error) {
			info, err := api.Info(ctx)
			return info.Ready, err
		})
	}
	context.AfterFunc(lifetime, func() { _ = listener.Close() })
	return api.AttachKubelet(ctx, listener.Address)
}

// Done is closed when the controllers have ended.
func (o *Operator) Done() <-chan struct{} { return o.done }

// Stop ends the controllers, and returns the error that had ended them, if any.
func (o *Operator) Stop() error {
	o.stop()
	<-o.done
	return o.err
}

func (o *Operator) installCRDs(ctx context.Context) error {
	var group errgroup.Group
	for _, definition := range config.Definitions() {
		group.Go(func() error {
			if err := retry.RetryOnConflict(retry.DefaultRetry, func() error { return o.installCRD(ctx, definition) }); err != nil {
				return err
			}
			return o.Applier.AwaitCRDs(ctx, definition.Name)
		})
	}
	return group.Wait()
}

// installCRD finds nothing to do on Backlot's own control plane, unless the folder is an older release's.
func (o *Operator) installCRD(ctx context.Context, definition config.Definition) error {
	api, stored := o.Applier.Client, &metav1.PartialObjectMetadata{}
	stored.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
	missing := api.Get(ctx, client.ObjectKey{Name: definition.Name}, stored)
	if client.IgnoreNotFound(missing) != nil || definition.Is(stored) {
		return missing
	}
	crd, err := definition.Read()
	if err != nil {
		return err
	} else if missing != nil {
		return api.Create(ctx, crd)
	}
	crd.ResourceVersion, crd.Labels, crd.Finalizers = stored.ResourceVersion, stored.Labels, stored.Finalizers
	return api.Update(ctx, crd)
}
