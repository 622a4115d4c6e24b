package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/backlot-testbed/backlot/internal/scenario/report"
	"github.com/backlot-testbed/backlot/internal/scenario/suite"
)

func newValidate() *cobra.Command {
	return &cobra.Command{
		Use:   "validate FILE|DIR...",
		Short: "Check scenarios and other objects, with no cluster",
		Long: `Check fields and their types, the rules of Backlot's kinds and of the CRDs in the files, and a
scenario's expressions, traces and references to steps. Each problem has its file and line.
The exit code is 0 if there is none, and otherwise 2.`,
		Args:        cobra.MinimumNArgs(1),
		Annotations: map[string]string{givesVerdict: "true"},
		RunE: func(command *cobra.Command, paths []string) error {
			documents, err := readFiles(command, paths)
			if err != nil {
				return err
			}
			cases, err := suite.Load(command.Context(), documents)
			if err != nil {
				return err
			}
			fmt.Fprintf(command.OutOrStdout(), "No problem in %s and %s.\n", report.Plural(len(cases), "scenario"), report.Plural(len(documents)-len(cases), "other object"))
			if kinds := suite.UncheckedKinds(command.Context(), documents, cases); len(kinds) > 0 {
				fmt.Fprintf(command.OutOrStdout(), "The fields of %s were not checked; add the files of their CRDs.\n", report.Printable(strings.Join(kinds, ", ")))
			}
			return nil
		},
	}
}
