// Package cli is the backlot command, with one file for each subcommand.
package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/backlot-testbed/backlot/internal/folder"
	"github.com/backlot-testbed/backlot/internal/scenario/report"
)

// exitCode is an error that has been reported already.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// Main runs the command line and returns the exit code.
func Main() int {
	if args, ok := kubectlArgs(os.Args[1:]); ok {
		return exit(runKubectl(args))
	}
	command, err := newRoot().ExecuteC()
	// The commands that give a verdict keep 1 for that.
	if code := exit(err); code != 1 || command.Annotations[givesVerdict] == "" || errors.Is(err, exitCode(1)) {
		return code
	}
	return 2
}

// givesVerdict annotates a command whose errors exit with 2.
const givesVerdict = "verdict"

func exit(err error) int {
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "backlot:", report.Printable(err.Error()))
		return 1
	}
	return 0
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "backlot",
		Short: "A real Kubernetes control plane with a fake cloud, fake nodes and pods that run no containers",
		Example: `  backlot up --detach -f cluster.yaml
  backlot kubectl get nodes,pods,services
  backlot down --purge
  backlot run scenario.yaml -- go run ./operator`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().String("dir", "", "the cluster's folder (default $BACKLOT_DIR, else backlot/default in your state directory)")
	cobra.CheckErr(root.MarkPersistentFlagDirname("dir"))
	root.AddCommand(newUp(), newRun(), newValidate(), newDown(), newStatus(), newKubectl(), newExec(), newCalls(), newProxy(), newPodResources(), newVersion(), newServe())
	return root
}

func folderOf(command *cobra.Command) (folder.Path, error) {
	if flag := command.Flag("dir"); flag.Changed {
		return resolveFolder(new(flag.Value.String()))
	}
	return resolveFolder(nil)
}

func resolveFolder(given *string) (folder.Path, error) {
	if given == nil {
		return folder.Resolve("")
	}
	// An unset shell variable must not turn `down --purge` on the default cluster.
	if *given == "" {
		return "", errors.New("--dir is empty")
	}
	return folder.Resolve(*given)
}
