package testbed

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/manifest"
	"github.com/backlot-testbed/backlot/internal/scenario/report"
	"github.com/backlot-testbed/backlot/internal/scenario/suite"
)

// Run runs the scenarios in these files and directories, and fails the test that
// started the testbed unless all pass. In a subtest, or after New, use [Testbed.RunScenarios].
func (tb *Testbed) Run(path string, more ...string) {
	if tb.t == nil {
		panic("testbed: Run needs the test that Start was given; after New, use RunScenarios")
	}
	tb.t.Helper()
	if err := tb.RunScenarios(tb.t.Context(), path, more...); err != nil {
		tb.t.Fatal(err)
	}
}

// RunScenarios runs the scenarios in these files and directories, one after another and each after the other objects
// in them, at the testbed's speed. The error holds what `backlot run` would print of those that did not pass.
func (tb *Testbed) RunScenarios(ctx context.Context, path string, more ...string) error {
	paths := append([]string{path}, more...)
	var documents []manifest.Document
	for _, path := range paths {
		read, err := manifest.ReadPath(path)
		if err != nil {
			return err
		}
		documents = append(documents, read...)
	}
	cases, err := suite.Load(ctx, documents)
	if err == nil && len(cases) == 0 {
		return fmt.Errorf("there is no Scenario in %s", strings.Join(paths, ", "))
	}
	runner := suite.Runner{Client: tb.client, Control: tb.control}
	for _, c := range cases {
		if result := runner.Run(ctx, c); result.Phase != v1alpha1.ScenarioPassed {
			err = errors.Join(err, errors.New(report.Text(&result)))
		}
	}
	return err
}
