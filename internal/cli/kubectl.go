package cli

import (
	"context"
	"errors"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/rest"
	componentcli "k8s.io/component-base/cli"
	"k8s.io/component-base/logs"
	kubectlcmd "k8s.io/kubectl/pkg/cmd"
	"k8s.io/kubectl/pkg/cmd/plugin"
	kubectlutil "k8s.io/kubectl/pkg/cmd/util"

	"github.com/backlot-testbed/backlot/internal/scenario/suite"
)

// newKubectl lists the command in help and completion. Main hands its arguments to
// kubectl before cobra sees them.
func newKubectl() *cobra.Command {
	return &cobra.Command{
		Use:     "kubectl [ARG]...",
		Short:   "Run the built-in kubectl against the cluster",
		Example: "  backlot kubectl get pods\n  backlot kubectl --dir ./cluster get pods",
		Run:     func(*cobra.Command, []string) {},
	}
}

type kubectlCall struct {
	// dir is nil without --dir.
	dir  *string
	args []string
}

// kubectlArgs picks out a call of kubectl, or a request to complete one. --dir may
// stand anywhere before "--", since kubectl has no such flag.
func kubectlArgs(args []string) (call kubectlCall, ok bool) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			call.args = append(call.args, args[i:]...)
			return call, ok
		case arg == "--dir" && i+1 < len(args):
			i++
			call.dir = &args[i]
		case strings.HasPrefix(arg, "--dir="):
			call.dir = new(strings.TrimPrefix(arg, "--dir="))
		case ok || i == 0 && isCompletion(arg):
			call.args = append(call.args, arg)
		case arg == "kubectl" && (!isCompletion(args[0]) || i < len(args)-1):
			ok = true
		default:
			return call, false
		}
	}
	return call, ok
}

func isCompletion(arg string) bool {
	return arg == cobra.ShellCompRequestCmd || arg == cobra.ShellCompNoDescRequestCmd
}

func runKubectl(call kubectlCall) error {
	dir, err := resolveFolder(call.dir)
	if err != nil {
		return err
	}
	// A command that `backlot run` runs keeps its own identity.
	kubeconfig := os.Getenv(suite.KubeconfigVariable)
	if kubeconfig == "" || call.dir != nil {
		kubeconfig = dir.Kubeconfig()
	} else {
		call.args = append([]string{"--kubeconfig=" + kubeconfig}, call.args...)
	}
	if err := errors.Join(os.Setenv("KUBECONFIG", kubeconfig), os.Setenv("KUBECACHEDIR", dir.Cache())); err != nil {
		return err
	}
	os.Args = append([]string{"kubectl"}, call.args...)
	// kubectl reports a bad level itself, when it parses its flags.
	_, _ = logs.GlogSetter(kubectlcmd.GetLogVerbosity(os.Args))

	streams := genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr}
	flags := genericclioptions.NewConfigFlags(true).WithDiscoveryBurst(300).WithDiscoveryQPS(50).WithWarningPrinter(streams)
	// With no kubeconfig, kubectl would fall back on localhost:8080 or the cluster that it runs in.
	flags.WrapConfigFn = func(config *rest.Config) *rest.Config {
		if *flags.KubeConfig == "" && *flags.APIServer == "" {
			if stopped := dir.CheckRunning(); stopped != nil {
				config.Dial = func(context.Context, string, string) (net.Conn, error) {
					// kubectl would bury the cause under its retries.
					os.Exit(exit(stopped))
					return nil, stopped
				}
			}
		}
		return config
	}
	command := kubectlcmd.NewDefaultKubectlCommandWithArgs(kubectlcmd.KubectlOptions{
		PluginHandler: kubectlcmd.NewDefaultPluginHandler(plugin.ValidPluginFilenamePrefixes),
		Arguments:     os.Args,
		ConfigFlags:   flags,
		IOStreams:     streams,
	})
	kubectlutil.CheckErr(componentcli.RunNoErrOutput(command))
	return nil
}
