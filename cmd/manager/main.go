// Command manager runs Backlot's controllers against an existing cluster.
package main

import (
	"errors"
	"flag"
	"os"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/backlot-testbed/backlot/controllers"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/logging"
)

// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,verbs=get;create;update

func main() {
	options := ctrl.Options{
		LeaderElectionID:              "manager.backlot.test",
		LeaderElectionReleaseOnCancel: true,
		Metrics:                       metricsserver.Options{BindAddress: "0"},
	}
	var placement controllers.Options
	flag.BoolVar(&options.LeaderElection, "leader-elect", false, "run only while this replica holds the lease")
	flag.StringVar(&options.HealthProbeBindAddress, "health-probe-bind-address", "", "where to serve /healthz and /readyz; empty for nowhere")
	flag.BoolVar(&placement.Dedicated, "dedicated", false, "the cluster has no real nodes and no real cloud")
	flag.Parse()

	log := logging.Install(logging.Without(logging.New(os.Stderr), cloud.IsChatter))
	if err := run(options, placement); err != nil {
		log.Error(err, "The manager has stopped")
		os.Exit(1)
	}
}

func run(options ctrl.Options, placement controllers.Options) error {
	// The user's own kubeconfig is never used unasked.
	if flag.Lookup("kubeconfig").Value.String() == "" && os.Getenv("KUBERNETES_SERVICE_HOST") == "" {
		return errors.New("outside a cluster, give --kubeconfig")
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	ctx := ctrl.SetupSignalHandler()
	mgr, err := controllers.NewManager(ctx, config, options, placement)
	if err != nil {
		return err
	}
	if err := errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("ping", healthz.Ping)); err != nil {
		return err
	}
	return mgr.Start(ctx)
}
