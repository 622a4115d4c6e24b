package cli

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/backlot-testbed/backlot/internal/scenario/suite"
)

// commandFlags describe the programs that run beside a scenario.
type commandFlags struct {
	further, accounts []string
	startTimeout      time.Duration
}

func (f *commandFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&f.further, "command", nil, "a further command to run, as NAME=LINE, where a shell reads LINE; may be repeated")
	flags.StringArrayVar(&f.accounts, "service-account", nil, "whom a command acts as, in place of an admin: NAMESPACE/ACCOUNT, or NAME=NAMESPACE/ACCOUNT; may be repeated")
	flags.DurationVar(&f.startTimeout, "start-timeout", 2*time.Minute, "how long a command may take to make its first request")
}

func (f *commandFlags) commands(program []string) (commands []suite.Command, err error) {
	if program != nil {
		if _, err := exec.LookPath(program[0]); err != nil {
			return nil, err
		}
		commands = append(commands, suite.Command{Name: suite.MainCommand, Args: program, Line: shellLine(program)})
	}
	find := func(name string) int {
		return slices.IndexFunc(commands, func(c suite.Command) bool { return c.Name == name })
	}
	for _, given := range f.further {
		name, line, _ := strings.Cut(given, "=")
		if len(validation.IsDNS1123Label(name)) > 0 || strings.TrimSpace(line) == "" {
			return nil, fmt.Errorf("--command is %q; give NAME=LINE, with a name of lower-case letters, digits and dashes", given)
		} else if find(name) >= 0 {
			return nil, fmt.Errorf("two commands are named %s", name)
		}
		commands = append(commands, suite.Command{Name: name, Args: []string{"/bin/sh", "-c", line}, Line: line})
	}
	for _, given := range f.accounts {
		name, account, named := strings.Cut(given, "=")
		if !named {
			name, account = suite.MainCommand, given
		}
		var key types.NamespacedName
		switch key.Namespace, key.Name, _ = strings.Cut(account, "/"); {
		case key.Namespace == "" || key.Name == "":
			return nil, fmt.Errorf("--service-account is %q; give NAMESPACE/ACCOUNT, or NAME=NAMESPACE/ACCOUNT", given)
		case find(name) < 0:
			return nil, fmt.Errorf("--service-account is for the command %s, and there is none of that name", name)
		case slices.ContainsFunc(commands, func(c suite.Command) bool { return c.ServiceAccount == key }):
			return nil, fmt.Errorf("two commands act as %s, so that their requests could not be told apart", key)
		}
		commands[find(name)].ServiceAccount = key
	}
	return commands, nil
}
