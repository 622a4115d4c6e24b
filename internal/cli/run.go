package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/scenario/report"
	"github.com/backlot-testbed/backlot/internal/scenario/suite"
)

type runFlags struct {
	clusterFlags
	commandFlags
	outputs    outputs
	kubeconfig string
	only       []string
	seed       int64
	repeat     int
	keep       bool
}

func newRun() *cobra.Command {
	var f runFlags
	command := &cobra.Command{
		Use:   "run FILE|DIR... [-- COMMAND [ARG]...]",
		Short: "Run scenarios, each in a throwaway cluster, and give a verdict",
		Long: `Run each Scenario in the files in a new cluster, after the other objects in them are applied.
A command after -- runs beside it, with KUBECONFIG set. The exit code is 0 if all
have passed, 1 if one has failed, and 2 for bad input or an error.`,
		Example: `  backlot run zone-outage.yaml --report outage.html
  backlot run crds/ scenarios/ --junit results.xml -- go run ./operator
  backlot run flaky.yaml --repeat 20 --keep`,
		Args:        cobra.MinimumNArgs(1),
		Annotations: map[string]string{givesVerdict: "true"},
		RunE:        f.run,
	}
	f.clusterFlags.addTo(command)
	f.commandFlags.addTo(command)
	f.outputs.addTo(command)
	flags := command.Flags()
	flags.Lookup("speed").Usage += "; the default is the scenario's"
	flags.Lookup("speed").DefValue = "0"
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "use this cluster, which has Backlot installed, and start none; --dir does the same with a folder")
	flags.StringArrayVar(&f.only, "scenario", nil, "run only the scenario of this name; may be repeated")
	flags.Int64Var(&f.seed, "seed", 0, "replace each scenario's seed")
	flags.IntVar(&f.repeat, "repeat", 1, "run each scenario so many times, with the same seed")
	flags.BoolVar(&f.keep, "keep", false, "stop at the first run that does not pass, and leave its cluster running with its objects")
	return command
}

func (f *runFlags) run(command *cobra.Command, args []string) error {
	paths, program := args, []string(nil)
	if dash := command.ArgsLenAtDash(); dash >= 0 {
		if paths, program = args[:dash], args[dash:]; len(paths) == 0 || len(program) == 0 {
			return errors.New("give files before --, and a command after it")
		}
	}
	commands, err := f.commands(program)
	if err != nil {
		return err
	}
	cases, err := f.load(command, paths, commands)
	if err != nil {
		return err
	}
	venue, err := f.venue(command)
	if err := cmp.Or(err, f.outputs.check()); err != nil {
		return err
	}
	ctx, stop := untilSignalled(command.Context())
	defer stop()
	verdicts := f.outputs.textTo(command)
	var results []report.Result
	tally := map[v1alpha1.ScenarioPhase]int{}
runs:
	for _, c := range cases {
		c.Again = again(command, paths, program, c, len(cases) > 1)
		for round := 1; round <= f.repeat; round++ {
			result := f.runOne(ctx, command, venue, c, commands)
			if f.repeat > 1 {
				result.Round = round
			}
			fmt.Fprint(verdicts, report.Text(&result))
			results = append(results, result)
			if tally[result.Phase]++; ctx.Err() != nil || f.keep && result.Phase != v1alpha1.ScenarioPassed {
				break runs
			}
		}
	}
	planned := len(cases) * f.repeat
	if planned > 1 {
		fmt.Fprintf(verdicts, "\nOf %d runs, %d passed, %d failed, %d ended in an error and %d did not begin.\n",
			planned, tally[v1alpha1.ScenarioPassed], tally[v1alpha1.ScenarioFailed], tally[v1alpha1.ScenarioError], planned-len(results))
	}
	switch err := f.outputs.write(command, results); {
	case err != nil || tally[v1alpha1.ScenarioPassed] == planned:
		return err
	case tally[v1alpha1.ScenarioError] > 0 || ctx.Err() != nil:
		return exitCode(2)
	default:
		return exitCode(1)
	}
}

// load checks all that it can before any cluster starts.
func (f *runFlags) load(command *cobra.Command, paths []string, commands []suite.Command) ([]suite.Case, error) {
	if f.repeat < 1 {
		return nil, errors.New("--repeat must be at least 1")
	}
	documents, err := readFiles(command, paths)
	if err != nil {
		return nil, err
	}
	cases, err := suite.Load(command.Context(), documents)
	if err != nil {
		return nil, err
	} else if len(cases) == 0 {
		return nil, fmt.Errorf("there is no Scenario in %s", strings.Join(paths, ", "))
	}
	for _, name := range f.only {
		if !slices.ContainsFunc(cases, func(c suite.Case) bool { return c.Scenario.Name == name }) {
			return nil, fmt.Errorf("no Scenario is named %q", name)
		}
	}
	cases = slices.DeleteFunc(cases, func(c suite.Case) bool { return f.only != nil && !slices.Contains(f.only, c.Scenario.Name) })
	for _, c := range cases {
		if err = errors.Join(err, c.CheckCommands(commands)); command.Flags().Changed("seed") {
			c.Scenario.Spec.Seed = f.seed
		}
	}
	return cases, err
}

func (f *runFlags) runOne(ctx context.Context, command *cobra.Command, v venue, c suite.Case, commands []suite.Command) report.Result {
	shown := newProgress(command.ErrOrStderr(), c.Scenario.Name)
	defer shown.stop()
	stage, err := v.open(ctx, c)
	if err != nil {
		result := report.Result{Name: c.Scenario.Name, Seed: c.Scenario.Spec.Seed}
		result.Overrule(v1alpha1.ScenarioError, err.Error())
		result.Locate(c.Document)
		return result
	}
	runner := suite.Runner{
		Client: stage.client, Control: stage.control, Throwaway: stage.child != nil, KeepFailed: f.keep,
		Record: f.outputs.page != "", Observe: shown.observe,
	}
	if len(commands) > 0 {
		// `backlot kubectl` in a script must not reach the user's default cluster.
		env := []string{"BACKLOT_DIR=" + string(stage.dir)}
		runner.Commands = &suite.Commands{List: commands, Dir: stage.scratch.Path(""), Env: env, StartTimeout: f.startTimeout, Progress: shown.say}
	}
	result := runner.Run(ctx, c)
	if note := stage.close(f.keep && result.Phase != v1alpha1.ScenarioPassed && ctx.Err() == nil); note != "" {
		result.Notes = append(result.Notes, note)
	}
	return result
}

// again returns the command line that runs just this scenario once, as it was run.
func again(command *cobra.Command, paths, program []string, c suite.Case, oneOfMany bool) string {
	words := append([]string{"backlot", "run"}, paths...)
	if oneOfMany || command.Flags().Changed("scenario") {
		words = append(words, "--scenario="+c.Scenario.Name)
	}
	words = append(words, fmt.Sprint("--seed=", c.Scenario.Spec.Seed))
	command.Flags().Visit(func(flag *pflag.Flag) {
		if slices.Contains([]string{"scenario", "seed", "repeat", "json", "junit", "report"}, flag.Name) {
			return
		}
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			words = append(words, "--"+flag.Name+"="+value)
		}
	})
	if program != nil {
		words = append(append(words, "--"), program...)
	}
	return shellLine(words)
}

func shellLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = shellQuote(word)
	}
	return strings.Join(quoted, " ")
}
