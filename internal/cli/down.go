package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/backlot-testbed/backlot/internal/folder"
)

// signalTimeout is how long a cluster gets to act on each signal.
const signalTimeout = 15 * time.Second

func newDown() *cobra.Command {
	var purge bool
	command := &cobra.Command{
		Use:   "down",
		Short: "Stop the cluster; `up` resumes it",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			dir, err := folderOf(command)
			if err != nil {
				return err
			}
			message, err := down(command.Context(), dir, purge)
			if err == nil {
				command.PrintErrln(message)
			}
			return err
		},
	}
	command.Flags().BoolVar(&purge, "purge", false, "also remove the cluster and all its objects from the disk")
	return command
}

func down(ctx context.Context, dir folder.Path, purge bool) (string, error) {
	if entries, err := os.ReadDir(string(dir)); errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return fmt.Sprintf("There is no cluster in %s.", dir), nil
	}
	if _, err := dir.ReadRecord(); errors.Is(err, folder.ErrNoCluster) {
		return "", fmt.Errorf("%w; nothing was changed", err)
	}
	if err := stopHolder(ctx, dir); err != nil {
		return "", err
	}
	if !purge {
		return fmt.Sprintf("The cluster in %s is stopped.", dir), nil
	}
	kept, err := folder.Purge(dir)
	if len(kept) > 0 {
		return fmt.Sprintf("The cluster in %s is removed. These are not Backlot's, and stay: %s", dir, strings.Join(kept, ", ")), err
	}
	return fmt.Sprintf("The cluster in %s is removed.", dir), err
}

// stopHolder asks first. A kill loses nothing either, and only makes the next start replay the log.
func stopHolder(ctx context.Context, dir folder.Path) error {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		pid, running, err := dir.Holder()
		if err != nil || !running {
			return err
		}
		if pid == 0 {
			return fmt.Errorf("the cluster in %s runs in another container or on another machine; stop it there", dir)
		}
		if err := syscall.Kill(pid, signal); err != nil && !errors.Is(err, syscall.ESRCH) {
			return fmt.Errorf("stopping process %d: %w", pid, err)
		}
		err = wait.PollUntilContextTimeout(ctx, 5*time.Millisecond, signalTimeout, true, func(context.Context) (bool, error) {
			holder, running, err := dir.Holder()
			return !running || holder != pid, err
		})
		if !wait.Interrupted(err) {
			return err
		}
	}
	return fmt.Errorf("the cluster in %s does not stop", dir)
}
