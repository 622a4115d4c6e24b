package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/controlplane"
	"github.com/backlot-testbed/backlot/internal/speed"
)

// clusterFlags shape a cluster that a command starts.
type clusterFlags struct {
	empty           bool
	controllers     []string
	scheduler       bool
	schedulerConfig string
	featureGates    []string
	runtimeConfig   []string
	speed           int
}

var clusterFlagNames = []string{"empty", "controllers", "scheduler", "scheduler-config", "feature-gates", "runtime-config", "speed"}

func (f *clusterFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.empty, "empty", false, "add no default cloud and nodes to a new cluster")
	flags.StringSliceVar(&f.controllers, "controllers", nil, "Kubernetes' controllers to run: '*' for the usual ones, 'name' to add one, '-name' to leave one out")
	flags.BoolVar(&f.scheduler, "scheduler", true, "run Kubernetes' scheduler")
	flags.StringVar(&f.schedulerConfig, "scheduler-config", "", "a KubeSchedulerConfiguration file")
	flags.StringSliceVar(&f.featureGates, "feature-gates", nil, "Kubernetes' feature gates, as Name=true or Name=false")
	flags.StringSliceVar(&f.runtimeConfig, "runtime-config", nil, "APIs to switch on or off, as group/version=true or group/version=false")
	flags.IntVar(&f.speed, "speed", 1, fmt.Sprint("how many times faster than the clock simulated time runs, up to ", speed.Max))
	cobra.CheckErr(command.RegisterFlagCompletionFunc("controllers", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return controlplane.KnownControllers(), cobra.ShellCompDirectiveNoFileComp
	}))
}

// changes holds the flags that were given.
func (f *clusterFlags) changes(command *cobra.Command) (changes control.Changes, err error) {
	given := command.Flags().Changed
	if given("controllers") {
		changes.Controllers = &f.controllers
	}
	if given("scheduler") {
		changes.NoScheduler = new(!f.scheduler)
	}
	if given("feature-gates") {
		changes.FeatureGates = new(strings.Join(f.featureGates, ","))
	}
	if given("runtime-config") {
		changes.RuntimeConfig = new(strings.Join(f.runtimeConfig, ","))
	}
	if given("speed") {
		changes.Speed = new(speed.Factor(f.speed))
		if err := changes.Speed.Check(); err != nil {
			return changes, err
		}
	}
	if given("scheduler-config") {
		err = changes.ReadSchedulerConfig(f.schedulerConfig)
	}
	return changes, err
}
