package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	nodeutil "k8s.io/component-helpers/node/util"

	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/folder"
)

const statusTimeout = 30 * time.Second

func newStatus() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show whether the cluster runs; the exit code is 0 only if it is ready",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			dir, err := folderOf(command)
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(command.Context(), statusTimeout)
			defer cancel()
			table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
			err = printStatus(ctx, table, dir)
			return errors.Join(table.Flush(), err)
		},
	}
}

func printStatus(ctx context.Context, out io.Writer, dir folder.Path) error {
	if _, err := dir.ReadRecord(); err != nil {
		return err
	}
	pid, running, err := dir.Holder()
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Folder:\t%s\nLog:\t%s\n", dir, dir.Log())
	state := func(name string) error {
		fmt.Fprintf(out, "State:\t%s\n", name)
		return exitCode(1)
	}
	if !running {
		return errors.Join(state("stopped"), printSpace(out, dir))
	}
	fmt.Fprintf(out, "Process:\t%d\n", pid)
	if _, err := os.Stat(dir.Kubeconfig()); errors.Is(err, fs.ErrNotExist) {
		return state("starting")
	}
	config, err := clientcmd.BuildConfigFromFlags("", dir.Kubeconfig())
	if err != nil {
		return err
	}
	api, err := control.NewClient(config)
	if err != nil {
		return err
	}
	info, err := api.Info(ctx)
	if err != nil {
		return state(fmt.Sprintf("not answering: %v", err))
	} else if !info.Ready {
		return state("starting")
	}
	fmt.Fprintf(out, "State:\tready\nBacklot:\t%s\nServer:\t%s\nKubeconfig:\t%s\n", info.Version, config.Host, dir.Kubeconfig())
	if info.Speed.Fast() {
		fmt.Fprintf(out, "Speed:\t%d\n", info.Speed)
	}
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	if err := printCounts(ctx, out, client); err != nil {
		return err
	}
	return printSpace(out, dir)
}

func printSpace(out io.Writer, dir folder.Path) error {
	if err := dir.CheckSpace(); err != nil {
		fmt.Fprintf(out, "Problem:\t%v\n", err)
		return exitCode(1)
	}
	return nil
}

func printCounts(ctx context.Context, out io.Writer, client kubernetes.Interface) error {
	nodes, err := client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	ready := 0
	for i := range nodes.Items {
		if _, c := nodeutil.GetNodeCondition(&nodes.Items[i].Status, corev1.NodeReady); c != nil && c.Status == corev1.ConditionTrue {
			ready++
		}
	}
	// One page of one pod carries the count of the rest.
	pods, err := client.CoreV1().Pods("").List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return err
	}
	count := int64(len(pods.Items))
	if pods.RemainingItemCount != nil {
		count += *pods.RemainingItemCount
	}
	fmt.Fprintf(out, "Nodes:\t%d, of which %d ready\nPods:\t%d\n", len(nodes.Items), ready, count)
	return nil
}
