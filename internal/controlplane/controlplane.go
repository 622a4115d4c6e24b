// Package controlplane runs etcd, the API server, the controller manager and the
// scheduler in this process. Kubernetes keeps global state, so a process gets one
// control plane and ends when it has stopped.
package controlplane

import (
	"context"
	"fmt"
	"net"
	"sync/atomic"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/fakes/apiserver"
	"github.com/backlot-testbed/backlot/internal/folder"
	"github.com/backlot-testbed/backlot/internal/journal"
	"github.com/backlot-testbed/backlot/internal/link"
)

// Options says what to run, and where.
type Options struct {
	Folder   folder.Path
	Listener net.Listener
	Settings control.Settings
	// Throwaway gives up surviving a power cut, for speed.
	Throwaway bool
	// NoKinds leaves Backlot's CRDs for someone to install.
	NoKinds bool
	// Version is Backlot's.
	Version string
	Log     *zap.Logger
}

// ControlPlane is a running control plane.
type ControlPlane struct {
	options    Options
	keys       keys
	identities identities
	store      *store
	filter     *apiserver.Filter
	ready      atomic.Bool
	kubelet    atomic.Pointer[link.Address]

	// components ends the controller manager and the scheduler.
	stopComponents context.CancelFunc
	started        errgroup.Group
	failed         chan error
}

// Start returns when the API server takes requests. The other components are then
// still starting; see AwaitComponents. ctx bounds only the start.
func Start(ctx context.Context, options Options) (_ *ControlPlane, err error) {
	cp := &ControlPlane{options: options, failed: make(chan error, 1)}
	lifetime, stop := context.WithCancel(context.WithoutCancel(ctx))
	cp.stopComponents = stop
	defer func() {
		if err != nil {
			cp.Stop()
		}
	}()

	// Everything that a user may have got wrong is checked before anything runs.
	if cp.keys, err = ensureKeys(options.Folder.Keys()); err != nil {
		return nil, fmt.Errorf("making the cluster's keys: %w", err)
	}
	serverOptions, err := cp.apiServerOptions()
	if err != nil {
		return nil, err
	}
	controllers, err := cp.controllerManagerConfig()
	if err != nil {
		return nil, err
	}
	hasten(options.Settings.Speed, controllers)
	omitAdmissionWithoutControllers(serverOptions, controllers)
	scheduling, err := schedulerConfig(options.Settings.SchedulerConfig)
	if err != nil {
		return nil, err
	}

	if cp.filter, err = cp.newFilter(); err != nil {
		return nil, err
	}
	if cp.store, err = startStore(options.Folder.Store(), options.Throwaway, options.Log.Named("etcd"), cp.fail); err != nil {
		return nil, fmt.Errorf("opening the store in %s: %w", options.Folder.Store(), err)
	}
	var seeding errgroup.Group
	if !options.NoKinds {
		seeding.Go(func() error { return cp.store.seedKinds(ctx) })
	}
	if err := cp.startAPIServer(ctx, serverOptions); err != nil {
		return nil, err
	}
	if err := seeding.Wait(); err != nil {
		return nil, err
	}
	cp.started.Go(func() error { return cp.startControllerManager(lifetime, controllers) })
	if !options.Settings.NoScheduler {
		cp.started.Go(func() error { return cp.startScheduler(lifetime, scheduling) })
	}
	return cp, nil
}

// AwaitComponents returns when the controllers and the scheduler run, and pods can be made.
func (cp *ControlPlane) AwaitComponents(ctx context.Context) error {
	done := make(chan error, 1)
	go func() { done <- cp.started.Wait() }()
	select {
	case err := <-done:
		return err
	case err := <-cp.failed:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// SetReady ends the start: the control API says so, and API faults begin to act.
func (cp *ControlPlane) SetReady() {
	cp.filter.Enable()
	cp.ready.Store(true)
}

// Journal returns the cluster's journal.
func (cp *ControlPlane) Journal() *journal.Journal { return cp.filter.Journal }

// Failed delivers the error of a component that has ended by itself.
func (cp *ControlPlane) Failed() <-chan error { return cp.failed }

// Stop closes the store, with every acknowledged write in it. The API server is not
// drained: it would wait for its watches, and the end of the process closes them.
func (cp *ControlPlane) Stop() {
	cp.stopComponents()
	if cp.store != nil {
		cp.store.stop()
	}
}

// ConfigFor returns credentials for an identity.
func (cp *ControlPlane) ConfigFor(identity control.Identity) *rest.Config {
	return &rest.Config{
		Host:               "https://" + cp.options.Listener.Addr().String(),
		TLSClientConfig:    rest.TLSClientConfig{CAData: cp.keys.caPEM},
		BearerToken:        cp.identities.issue(identity),
		QPS:                -1,
		DisableCompression: true,
	}
}

func (cp *ControlPlane) fail(err error) {
	select {
	case cp.failed <- err:
	default:
	}
}
