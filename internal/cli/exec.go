package cli

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"syscall"

	"github.com/spf13/cobra"
)

func newExec() *cobra.Command {
	command := &cobra.Command{
		Use:     "exec -- COMMAND [ARG]...",
		Short:   "Run a command with KUBECONFIG set to the cluster, and return its exit code",
		Example: "  backlot exec -- helm install web ./chart --wait",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			dir, err := folderOf(command)
			if err != nil {
				return err
			}
			if err := errors.Join(dir.CheckRunning(), os.Setenv("KUBECONFIG", dir.Kubeconfig()), os.Setenv("BACKLOT_DIR", string(dir))); err != nil {
				return err
			}
			path, err := exec.LookPath(args[0])
			if err == nil {
				// The command takes this process's place, so its signals and exit code are its own.
				err = syscall.Exec(path, args, os.Environ())
			}
			// These are the codes of a shell.
			command.PrintErrln("backlot:", err)
			if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
				return exitCode(127)
			}
			return exitCode(126)
		},
	}
	command.Flags().SetInterspersed(false)
	return command
}
