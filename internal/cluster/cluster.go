// Package cluster runs a whole cluster in this process, from its folder.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/go-logr/logr"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/controlplane"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/fakes/fault"
	"github.com/backlot-testbed/backlot/internal/folder"
	"github.com/backlot-testbed/backlot/internal/logging"
	"github.com/backlot-testbed/backlot/internal/operator"
)

// heapFloor is memory that is reserved and never touched, so it costs nothing. It
// spares a small heap the constant collections that would slow the start.
const heapFloor = 128 << 20

// Observer is told how a start goes.
type Observer interface {
	Progress(message string)
	Ready()
}

// Run starts the requested cluster and keeps it until ctx ends. The process must then exit.
func Run(ctx context.Context, request control.Request, observer Observer) (err error) {
	defer runtime.KeepAlive(make([]byte, heapFloor))
	dir, err := folder.Open(folder.Path(request.Dir))
	if err != nil {
		return err
	}
	// The lock is left to the end of the process, when nothing writes to the folder any more.
	defer runtime.KeepAlive(dir)
	logger, log, err := startLogging(dir.Path)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			log.Error(err, "The cluster has stopped")
		}
	}()

	throwaway := request.Scratch != ""
	listener, err := listen(dir, throwaway)
	if err != nil {
		return err
	}
	settings := dir.Record.Settings.With(request.Changes)
	observer.Progress(fmt.Sprintf("Starting Kubernetes %s in %s", controlplane.KubernetesVersion(), dir.Path))
	plane, err := controlplane.Start(ctx, controlplane.Options{
		Folder: dir.Path, Listener: listener, Settings: settings, Throwaway: throwaway, NoKinds: request.NoKinds,
		Version: Version(), Log: logger,
	})
	if err != nil {
		return err
	}
	if !throwaway {
		defer plane.Stop()
	}

	var controllers *operator.Operator
	var controllersDone <-chan struct{}
	if !request.Bare {
		credentials := func(_ context.Context, identity control.Identity) (*rest.Config, error) {
			return plane.ConfigFor(identity), nil
		}
		if controllers, err = operator.Start(ctx, operator.Options{
			Credentials: credentials, Log: log.WithName("backlot"),
			Surroundings: cloud.Surroundings{Faults: &fault.Board{}, Journal: plane.Journal(), Speed: settings.Speed},
		}); err != nil {
			return err
		}
		controllersDone = controllers.Done()
		if !throwaway {
			defer func() { err = errors.Join(err, controllers.Stop()) }()
		}
	}
	if err := errors.Join(plane.AwaitComponents(ctx), plane.WriteKubeconfig()); err != nil {
		return err
	}
	// Settings are kept only once they are known to work.
	dir.Record.Settings = settings
	if !request.Bare {
		if err := populate(ctx, dir, controllers, request, observer); err != nil {
			return err
		}
	}
	plane.SetReady()
	observer.Ready()

	select {
	case <-ctx.Done():
		return nil
	case <-controllersDone:
		return errors.New("the controllers have stopped")
	case err := <-plane.Failed():
		return err
	}
}

// populate applies the files, and then the defaults that a new cluster is due. A start
// that fails on a file leaves those to the next.
func populate(ctx context.Context, dir *folder.Folder, controllers *operator.Operator, request control.Request, observer Observer) error {
	if request.Empty || operator.DeclaresNodes(request.Documents) {
		dir.Record.Seeded = true
	}
	if err := dir.Save(); err != nil {
		return err
	}
	if len(request.Documents) > 0 {
		observer.Progress(fmt.Sprintf("Applying %d objects", len(request.Documents)))
		if err := controllers.Applier.Apply(ctx, request.Documents); err != nil {
			return err
		}
	}
	if dir.Record.Seeded {
		return nil
	}
	observer.Progress(fmt.Sprintf("Adding a default cloud and %d nodes", operator.DefaultNodes))
	if err := controllers.AddDefaults(ctx); err != nil {
		return err
	}
	dir.Record.Seeded = true
	return dir.Save()
}

// startLogging sends all logs to the folder, and leaves the terminal only a dying word.
func startLogging(dir folder.Path) (*zap.Logger, logr.Logger, error) {
	logger := logging.Without(logging.New(logging.File(dir.Log())), func(entry zapcore.Entry) bool {
		return controlplane.IsFalseAlarm(entry) || cloud.IsChatter(entry)
	})
	log := logging.Install(logger)
	log.Info("Starting", "version", Version(), "pid", os.Getpid())
	klog.OsExit = func(code int) {
		fmt.Fprintf(os.Stderr, "Kubernetes gave up; the last errors in %s are:\n%s", dir.Log(), logging.LastErrors(dir.Log(), 3))
		os.Exit(code)
	}
	crashes, err := os.OpenFile(dir.Log(), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return nil, log, err
	}
	return logger, log, errors.Join(debug.SetCrashOutput(crashes, debug.CrashOptions{}), crashes.Close())
}
