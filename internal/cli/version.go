package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/backlot-testbed/backlot/internal/cluster"
	"github.com/backlot-testbed/backlot/internal/controlplane"
)

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Show the versions of Backlot and of its Kubernetes",
		Args:  cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			fmt.Fprintf(command.OutOrStdout(), "Backlot %s, Kubernetes %s, %s %s/%s\n",
				cluster.Version(), controlplane.KubernetesVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}
