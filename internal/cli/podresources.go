package cli

import (
	"net"
	"syscall"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet"
)

func newPodResources() *cobra.Command {
	var socket string
	command := &cobra.Command{
		Use:     "podresources NODE --socket PATH",
		Short:   "Serve a node's podresources gRPC API on a Unix socket, until Ctrl-C",
		Example: "  backlot podresources gpu-0 --socket ./kubelet.sock",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			dir, err := folderOf(command)
			if err != nil {
				return err
			}
			if err := dir.CheckRunning(); err != nil {
				return err
			}
			config, err := clientcmd.BuildConfigFromFlags("", dir.Kubeconfig())
			if err != nil {
				return err
			}
			config.QPS = -1
			cluster, err := client.New(config, client.Options{})
			if err != nil {
				return err
			}
			ctx, stop := untilSignalled(command.Context())
			defer stop()
			inventory, err := kubelet.NewInventory(ctx, cluster, args[0])
			if err != nil {
				return err
			}
			// The socket's mode is its only guard, so it has it from the start.
			syscall.Umask(0o177)
			listener, err := net.Listen("unix", socket)
			if err != nil {
				return err
			}
			command.PrintErrf("Serving the pod resources of %s on %s\n", args[0], socket)
			return inventory.Serve(ctx, listener)
		},
	}
	command.Flags().StringVar(&socket, "socket", "", "the path of the socket to make")
	cobra.CheckErr(command.MarkFlagRequired("socket"))
	return command
}
