package testbed

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/fakes/fault"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet"
	"github.com/backlot-testbed/backlot/internal/journal"
	"github.com/backlot-testbed/backlot/internal/operator"
	"github.com/backlot-testbed/backlot/internal/scratch"
)

// Testbed is a running cluster. Its methods are safe for concurrent use.
type Testbed struct {
	// t is nil after New.
	t           testing.TB
	credentials operator.Credentials
	config      *rest.Config
	client      client.WithWatch
	scheme      *runtime.Scheme
	environment *envtest.Environment
	scratch     *scratch.Dir
	kubeconfig  string
	// ownServer is false after Attach.
	ownServer bool
	// hooks is nil after Attach. linked says that the API server can call the kubelet.
	hooks  *kubelet.Hooks
	linked bool
	// control is nil unless the control plane is Backlot's. surroundings has faults and a journal only after Start.
	control      *control.Client
	surroundings cloud.Surroundings
	// clouds holds each Provider that was asked for, by name.
	clouds sync.Map

	mu sync.Mutex
	// undo holds what Stop does, in the order of the start.
	undo []func() error
}

// Start starts a cluster with a default cloud and three nodes, and stops it when
// the test ends. If the test has failed, it logs the cluster's latest errors.
func Start(t testing.TB, options ...Option) *Testbed {
	t.Helper()
	// The test's own context ends before its clean-ups, and may have ended already.
	tb, err := New(context.Background(), options...)
	if err != nil {
		t.Fatalf("Starting the testbed: %v", err)
	}
	tb.t = t
	t.Cleanup(func() {
		if t.Failed() {
			if logged := tb.lastErrors(); logged != "" {
				t.Logf("The cluster's latest errors:\n%s", logged)
			}
		}
		if err := tb.Stop(); err != nil {
			t.Errorf("Stopping the testbed: %v", err)
		}
	})
	return tb
}

// Attach is Start with [Existing].
func Attach(t testing.TB, cluster string, options ...Option) *Testbed {
	t.Helper()
	return Start(t, append(slices.Clone(options), Existing(cluster))...)
}

// New is Start for TestMain and Ginkgo. The caller calls Stop. ctx bounds only the start.
func New(ctx context.Context, options ...Option) (*Testbed, error) {
	var s settings
	for _, option := range options {
		option(&s)
	}
	tb := &Testbed{}
	if err := tb.start(ctx, &s); err != nil {
		return nil, errors.Join(err, tb.Stop())
	}
	return tb, nil
}

func (tb *Testbed) start(ctx context.Context, s *settings) (err error) {
	if err := s.check(); err != nil {
		return err
	}
	routeGlobalLogs()
	if tb.scratch, err = scratch.New(); err != nil {
		return err
	}
	tb.onStop(tb.scratch.Remove)
	tb.environment = s.userEnvironment()
	tb.scheme = schemeWith(tb.environment.Scheme)
	tb.ownServer = s.existing == nil

	switch {
	case s.existing != nil:
		err = tb.connect(ctx, *s.existing)
	case s.stock:
		err = tb.startStock()
	default:
		err = tb.startChild(ctx, s.changes)
	}
	if err != nil {
		return err
	}
	// Backlot's own world comes first: the user's webhooks are not served yet.
	if tb.ownServer {
		if err := tb.startOperator(ctx, s); err != nil {
			return err
		}
	}
	if tb.config, err = tb.credentials(ctx, operator.Admin(UserUnderTest)); err != nil {
		return err
	}
	testConfig, err := tb.credentials(ctx, operator.Admin(testUser))
	if err != nil {
		return err
	}
	if tb.client, err = client.NewWithWatch(testConfig, client.Options{Scheme: tb.scheme}); err != nil {
		return err
	}
	return tb.installEnvironment(ctx, testConfig)
}

func (tb *Testbed) startOperator(ctx context.Context, s *settings) error {
	log, closeLog, err := tb.logger()
	if err != nil {
		return err
	}
	tb.onStop(closeLog)
	tb.hooks, tb.linked = &kubelet.Hooks{}, !s.stock
	tb.onStop(func() error {
		tb.hooks.Switchboard.Close()
		return nil
	})
	tb.surroundings.Faults, tb.surroundings.Journal = &fault.Board{}, &journal.Journal{}
	if tb.control != nil {
		tb.surroundings.Journal = &journal.Relay{Send: tb.control.Record}
	}
	controllers, err := operator.Start(ctx, operator.Options{
		Credentials: tb.credentials, Log: log, Stock: s.stock, Hooks: tb.hooks, Surroundings: tb.surroundings,
	})
	if err != nil {
		return err
	}
	tb.onStop(controllers.Stop)
	if s.empty {
		return nil
	}
	return controllers.AddDefaults(ctx)
}

func (tb *Testbed) onStop(undo func() error) { tb.undo = append(tb.undo, undo) }

// Stop stops the cluster and removes its files. Open watches do not hold it up.
// Further calls do nothing.
func (tb *Testbed) Stop() (err error) {
	tb.mu.Lock()
	defer tb.mu.Unlock()
	for _, undo := range slices.Backward(tb.undo) {
		err = errors.Join(err, undo())
	}
	tb.undo = nil
	return err
}

// Client returns the test's own client. It reads past any cache, may do everything,
// and has an identity apart from that of the code under test.
func (tb *Testbed) Client() client.WithWatch { return tb.client }

// Scheme returns the scheme of Client: Kubernetes' kinds, Backlot's and the user's.
func (tb *Testbed) Scheme() *runtime.Scheme { return tb.scheme }

// Kubeconfig returns the path of an admin's kubeconfig, for programs that a test runs.
func (tb *Testbed) Kubeconfig() string { return tb.kubeconfig }
