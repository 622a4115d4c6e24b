// Package controllers registers Backlot's reconcilers and fakes. The CLI, the Go
// library and the in-cluster manager all run this one set.
package controllers

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/disk"
	"github.com/backlot-testbed/backlot/controllers/fakebalancer"
	"github.com/backlot-testbed/backlot/controllers/fakecloud"
	"github.com/backlot-testbed/backlot/controllers/fakeinstance"
	"github.com/backlot-testbed/backlot/controllers/fakenodepool"
	"github.com/backlot-testbed/backlot/controllers/fault"
	"github.com/backlot-testbed/backlot/controllers/ingress"
	"github.com/backlot-testbed/backlot/controllers/internal/cloudcall"
	"github.com/backlot-testbed/backlot/controllers/podbehavior"
	"github.com/backlot-testbed/backlot/controllers/scenario"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	faults "github.com/backlot-testbed/backlot/internal/fakes/fault"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet"
	"github.com/backlot-testbed/backlot/internal/fakes/network"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
	"github.com/backlot-testbed/backlot/internal/journal"
	"github.com/backlot-testbed/backlot/internal/link"
	runs "github.com/backlot-testbed/backlot/internal/scenario"
	"github.com/backlot-testbed/backlot/internal/schema"
)

// Options says where the controllers run.
type Options struct {
	// Dedicated says that the control plane exists for Backlot, so that nothing in it is real.
	Dedicated bool
	// ConfigOf, if set, gives a controller an identity of its own. The manager's is that of the cache and the fakes.
	ConfigOf func(controller string) (*rest.Config, error)
	// Surroundings holds the speed, the journal and the board of faults, which is made here if there is none.
	Surroundings cloud.Surroundings
	// SetAPIFaults, if set, hands the API server its faults.
	SetAPIFaults func(context.Context, []*v1alpha1.Fault) error
	// Calls and AwaitStart, if set, are those of scenario.Cluster.
	Calls      func(context.Context, journal.Query) (journal.Page, error)
	AwaitStart func(context.Context) error
	// Link, if set, brings the API server's calls for logs, exec and metrics.
	Link *link.Listener
	// Hooks, if set, lets a test take part.
	Hooks *kubelet.Hooks
}

// NewManager returns a manager with everything registered. What the fakes start ends with ctx.
func NewManager(ctx context.Context, config *rest.Config, managerOptions ctrl.Options, options Options) (ctrl.Manager, error) {
	managerOptions.Scheme = schema.NewScheme()
	managerOptions.Cache.DefaultTransform = cache.TransformStripManagedFields()
	// One process may hold several clusters.
	managerOptions.Controller.SkipNameValidation = new(true)
	mgr, err := ctrl.NewManager(unthrottled(config), managerOptions)
	if err != nil {
		return nil, err
	}
	if err := setup(ctx, mgr, options); err != nil {
		return nil, fmt.Errorf("setting up the controllers: %w", err)
	}
	return mgr, nil
}

func setup(ctx context.Context, mgr ctrl.Manager, options Options) error {
	if err := index.Register(ctx, mgr.GetFieldIndexer()); err != nil {
		return err
	}
	// With these known now, all caches fill together when the manager starts.
	for _, kind := range []client.Object{
		&v1alpha1.FakeCloud{}, &v1alpha1.PodBehavior{}, &v1alpha1.Fault{}, &v1alpha1.Scenario{}, &corev1.Service{},
		&storagev1.StorageClass{}, &storagev1.CSIDriver{}, &networkingv1.Ingress{}, &networkingv1.IngressClass{},
	} {
		if _, err := mgr.GetCache().GetInformer(ctx, kind); err != nil {
			return err
		}
	}
	fakes, err := connect(mgr, mgr.GetConfig())
	if err != nil {
		return err
	}
	around, boundary := options.Surroundings, ownership.Boundary{Dedicated: options.Dedicated}
	board := cmp.Or(around.Faults, &faults.Board{})
	around.Faults = board
	shared, own := wiring{mgr: mgr, options: options, boundary: boundary, around: around, fakes: fakes}, map[string]connection{}
	for _, name := range []string{"podbehavior", "fakecloud", "fakeinstance", "fakenodepool", "fakebalancer", "ingress", "fault", "scenario"} {
		if own[name], err = shared.connectAs(name); err != nil {
			return err
		}
	}
	clientset, err := kubernetes.NewForConfig(inProtobuf(fakes.config))
	if err != nil {
		return err
	}
	server, err := clientset.Discovery().ServerVersion()
	if err != nil {
		return err
	}

	board.Store = faults.StatusStore(own["fault"].Client)
	board.Load = func() ([]*v1alpha1.Fault, error) {
		return index.List[v1alpha1.Fault](ctx, mgr.GetCache(), &v1alpha1.FaultList{})
	}
	live := mgr.GetAPIReader()
	addresses, usage := network.New(mgr.GetCache()), &cloud.Usage{Cache: mgr.GetCache()}
	kubelets := &kubelet.Kubelet{
		Client: clientset, Cache: mgr.GetCache(), Live: live, Hooks: cmp.Or(options.Hooks, &kubelet.Hooks{}),
		Clock: clock.RealClock{}, Network: addresses, Boundary: boundary, Version: server.GitVersion,
		Faults: board, Journal: around.Journal, Speed: around.Speed,
	}
	if options.Link != nil {
		if err := mgr.Add(manager.RunnableFunc(func(ctx context.Context) error { return kubelets.Serve(ctx, options.Link) })); err != nil {
			return err
		}
	}
	clouds := &cloud.Clouds{Client: fakes.Client, Live: live, Clientset: clientset, Boundary: boundary, Surroundings: around}

	actor, err := client.NewWithWatch(own["scenario"].config, client.Options{Scheme: mgr.GetScheme()})
	if err != nil {
		return err
	}
	return errors.Join(
		shared.setupGangs(ctx), shared.setupBindings(ctx), shared.setupKarmada(ctx),
		kubelets.SetupWithManager(ctx, mgr),
		(&disk.Driver{Reporter: fakes.Reporter, Usage: usage, Clock: kubelets.Clock, Surroundings: around}).SetupWithManager(mgr),
		(&podbehavior.Reconciler{Reporter: own["podbehavior"].Reporter, Boundary: boundary}).SetupWithManager(mgr),
		(&fakecloud.Reconciler{Reporter: own["fakecloud"].Reporter, Clouds: clouds}).SetupWithManager(ctx, mgr),
		(&fakeinstance.Reconciler{
			Reporter: own["fakeinstance"].Reporter, Live: live, Kubelet: kubelets, Usage: usage, Calls: &cloudcall.Calls{Surroundings: around, Caller: "instances"},
		}).SetupWithManager(mgr),
		(&fakenodepool.Reconciler{
			Reporter: own["fakenodepool"].Reporter, Kubelet: kubelets, Evictions: own["fakenodepool"].core,
		}).SetupWithManager(mgr),
		(&fakebalancer.Reconciler{
			Reporter: own["fakebalancer"].Reporter, Network: addresses, Usage: usage, Hosts: &clouds.Hosts, Clock: kubelets.Clock, Speed: around.Speed,
		}).SetupWithManager(mgr),
		(&ingress.Reconciler{Reporter: own["ingress"].Reporter}).SetupWithManager(mgr),
		(&fault.Reconciler{
			Reporter: own["fault"].Reporter, Live: live, Discovery: clientset.Discovery(), Evictions: own["fault"].core,
			Boundary: boundary, Board: board, Speed: around.Speed, SetAPIFaults: options.SetAPIFaults,
		}).SetupWithManager(mgr),
		(&scenario.Reconciler{Reporter: own["scenario"].Reporter, Cluster: &runs.Cluster{
			Client: actor, Evictions: own["scenario"].core, Boundary: boundary, Speed: around.Speed, Calls: options.Calls, AwaitStart: options.AwaitStart,
		}}).SetupWithManager(mgr),
	)
}
