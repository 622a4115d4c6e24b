package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/backlot-testbed/backlot/internal/manifest"
	"github.com/backlot-testbed/backlot/internal/scenario/report"
)

// outputs are the paths to which results are written.
type outputs struct{ json, junit, page string }

const standardOutput = "-"

func (o *outputs) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&o.json, "json", "", "write the results to this `file` as JSON, or with - to standard output")
	flags.StringVar(&o.junit, "junit", "", "write the results to this `file` as JUnit XML")
	flags.StringVar(&o.page, "report", "", "write a page with the verdict, a timeline and the journal to this `file`")
}

func (o *outputs) paths() []string {
	return slices.DeleteFunc([]string{o.json, o.junit, o.page}, func(path string) bool { return path == "" })
}

// check refuses now what would lose the results of a long run, or a file that was meant as input.
func (o *outputs) check() error {
	if paths := o.paths(); sets.New(paths...).Len() < len(paths) {
		return errors.New("--json, --junit and --report each need a file of their own")
	}
	for _, path := range o.paths() {
		info, err := os.Stat(path)
		exists := err == nil
		if path == standardOutput || exists && !info.Mode().IsRegular() && !info.IsDir() {
			continue
		}
		if documents, _ := manifest.ReadPath(path); exists && info.IsDir() || len(documents) > 0 || slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(path)) {
			return fmt.Errorf("%s is to get results, and looks like input; --json, --junit and --report each take a file to write", path)
		}
		if err := unix.Access(filepath.Dir(path), unix.W_OK); err != nil {
			return fmt.Errorf("%s cannot be written: %w", path, err)
		}
	}
	return nil
}

// textTo returns where the verdicts go.
func (o *outputs) textTo(command *cobra.Command) io.Writer {
	if slices.Contains(o.paths(), standardOutput) {
		return command.ErrOrStderr()
	}
	return command.OutOrStdout()
}

func (o *outputs) write(command *cobra.Command, results []report.Result) error {
	write := func(path string, render func(io.Writer, []report.Result) error) error {
		switch path {
		case "":
			return nil
		case standardOutput:
			return render(command.OutOrStdout(), results)
		}
		var rendered bytes.Buffer
		if err := render(&rendered, results); err != nil {
			return err
		}
		return os.WriteFile(path, rendered.Bytes(), 0o666)
	}
	return errors.Join(write(o.json, report.WriteJSON), write(o.junit, report.WriteJUnit), write(o.page, report.WritePage))
}
