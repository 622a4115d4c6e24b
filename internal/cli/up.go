package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/backlot-testbed/backlot/internal/cluster"
	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/folder"
)

type upFlags struct {
	files  []string
	detach bool
	clusterFlags
}

func newUp() *cobra.Command {
	var f upFlags
	command := &cobra.Command{
		Use:   "up",
		Short: "Start a cluster, or resume the one in the folder",
		Long: `Start a cluster, or resume the one in the folder with its port, addresses and objects.

A new cluster gets a default cloud and three nodes, unless --empty is given or the
files declare nodes, pools or instances. The folder keeps the flags that choose
components and the speed; give one again to change it.`,
		Example: `  backlot up -f cluster.yaml
  helm template ./chart | backlot up --detach -f -
  eval "$(backlot up --detach --controllers='*,-deployment-controller')"`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return f.run(command) },
	}
	flags := command.Flags()
	flags.StringArrayVarP(&f.files, "filename", "f", nil, "a file, pipe or directory of objects to apply, or - for standard input; may be repeated")
	flags.BoolVarP(&f.detach, "detach", "d", false, "return once the cluster is ready, and leave it running")
	f.addTo(command)
	cobra.CheckErr(command.MarkFlagFilename("filename", "yaml", "yml", "json"))
	return command
}

func (f *upFlags) run(command *cobra.Command) error {
	out := &terminal{progress: command.ErrOrStderr(), result: command.OutOrStdout(), began: time.Now(), detached: f.detach}
	request, err := f.request(command)
	if err != nil {
		return err
	}
	out.dir = folder.Path(request.Dir)
	ctx, stop := untilSignalled(command.Context())
	defer stop()
	if !f.detach {
		return cluster.Run(ctx, request, out)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if _, err := control.StartChild(ctx, self, request, out.Progress); err != nil {
		return err
	}
	out.Ready()
	return nil
}

// request reads every file, so that a bad one is reported before anything is made.
func (f *upFlags) request(command *cobra.Command) (control.Request, error) {
	dir, err := folderOf(command)
	request := control.Request{Dir: string(dir), Empty: f.empty}
	if err != nil {
		return request, err
	}
	if request.Documents, err = readFiles(command, f.files); err != nil {
		return request, err
	}
	request.Changes, err = f.changes(command)
	return request, err
}

// untilSignalled ends the context at the first signal. A second ends the process.
func untilSignalled(parent context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(parent, signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// terminal shows a start. Only the line for the shell goes to standard output.
type terminal struct {
	progress, result io.Writer
	dir              folder.Path
	began            time.Time
	detached         bool
}

func (t *terminal) Progress(message string) { fmt.Fprintln(t.progress, message) }

func (t *terminal) Ready() {
	stopping := "Ctrl-C stops it"
	if t.detached {
		stopping = "`backlot down` stops it"
	}
	fmt.Fprintf(t.progress, "The cluster is ready after %.1fs; %s. Use `backlot kubectl`, or point kubectl at it:\n", time.Since(t.began).Seconds(), stopping)
	fmt.Fprintf(t.result, "export KUBECONFIG=%s\n", shellQuote(t.dir.Kubeconfig()))
}

var plainWord = regexp.MustCompile(`^[\w./-][\w./=:,-]*$`)

func shellQuote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
