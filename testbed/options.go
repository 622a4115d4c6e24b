package testbed

import (
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/speed"
)

// Option changes how a testbed starts.
type Option func(*settings)

type settings struct {
	empty    bool
	stock    bool
	existing *string
	changes  control.Changes

	environment  *envtest.Environment
	scheme       *runtime.Scheme
	crdPaths     []string
	webhookPaths []string

	err error
}

// Empty leaves out the default cloud and nodes.
func Empty() Option { return func(s *settings) { s.empty = true } }

// WithControllers chooses Kubernetes' controllers, in the controller manager's syntax:
// "*" for the usual ones, "name" to add one and "-name" to leave one out.
func WithControllers(first string, more ...string) Option {
	return func(s *settings) {
		s.changes.Controllers = new(strings.Split(strings.Join(append([]string{first}, more...), ","), ","))
	}
}

// WithoutScheduler leaves pods for a scheduler of the test's own.
func WithoutScheduler() Option { return func(s *settings) { s.changes.NoScheduler = new(true) } }

// WithSchedulerConfig reads a KubeSchedulerConfiguration from a file.
func WithSchedulerConfig(path string) Option {
	return func(s *settings) { s.err = errors.Join(s.err, s.changes.ReadSchedulerConfig(path)) }
}

// WithFeatureGates sets Kubernetes' feature gates, each as "Name=true" or "Name=false".
func WithFeatureGates(gates ...string) Option {
	return func(s *settings) { s.changes.FeatureGates = new(strings.Join(gates, ",")) }
}

// WithRuntimeConfig switches APIs on or off, each as "group/version=true" or "group/version=false".
func WithRuntimeConfig(apis ...string) Option {
	return func(s *settings) { s.changes.RuntimeConfig = new(strings.Join(apis, ",")) }
}

// WithSpeed has simulated time run so many times faster than the clock, up to 300.
func WithSpeed(factor int) Option {
	return func(s *settings) {
		s.changes.Speed = new(speed.Factor(factor))
		s.err = errors.Join(s.err, s.changes.Speed.Check())
	}
}

// WithScheme gives the scheme of the user's kinds. The default is client-go's global one.
func WithScheme(scheme *runtime.Scheme) Option { return func(s *settings) { s.scheme = scheme } }

// WithCRDs installs the CRDs in these files and directories. Kinds that the scheme
// can convert get a conversion webhook; see [Testbed.ManagerOptions].
func WithCRDs(paths ...string) Option {
	return func(s *settings) { s.crdPaths = append(s.crdPaths, paths...) }
}

// WithWebhooks installs the webhook configurations in these files and directories,
// pointed at the server of [Testbed.ManagerOptions].
func WithWebhooks(paths ...string) Option {
	return func(s *settings) { s.webhookPaths = append(s.webhookPaths, paths...) }
}

// WithEnvironment takes the scheme, CRDs and webhooks of an envtest suite. The testbed
// starts and stops the environment, and fills in its fields as envtest does.
func WithEnvironment(environment *envtest.Environment) Option {
	return func(s *settings) { s.environment = environment }
}

// OnStockBinaries runs on the etcd and kube-apiserver that envtest finds, in place of
// Backlot's control plane. There is then no scheduler and no controller manager.
func OnStockBinaries() Option { return func(s *settings) { s.stock = true } }

// Existing uses a running cluster, given by its folder or a kubeconfig file. An empty
// string means the folder that `backlot up` would use. Stop removes the webhooks that
// the testbed installed, and leaves the cluster and its objects.
func Existing(cluster string) Option { return func(s *settings) { s.existing = &cluster } }

// check refuses options that would have no effect.
func (s *settings) check() error {
	shapesControlPlane := s.changes != control.Changes{}
	switch {
	case s.existing != nil && (shapesControlPlane || s.stock || s.empty):
		return errors.New("an existing cluster keeps its own components and nodes; it takes only a scheme, CRDs and webhooks")
	case s.stock && shapesControlPlane:
		return errors.New("stock binaries have no scheduler, controllers or speed, and take their flags from the ControlPlane of WithEnvironment")
	case s.environment != nil && s.environment.ControlPlane.APIServer != nil && !s.stock && s.environment.Config == nil:
		return errors.New("the environment's ControlPlane configures stock binaries; add OnStockBinaries, or use WithFeatureGates and WithRuntimeConfig")
	}
	return s.err
}
