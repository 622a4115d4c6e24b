package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/proxy"
	"github.com/backlot-testbed/backlot/internal/schema"
)

func newProxy() *cobra.Command {
	var upstream, output string
	var files []string
	command := &cobra.Command{
		Use:   "proxy --kubeconfig FILE --output FILE [-f FAULTS]...",
		Short: "Put API faults and a journal in front of any API server, until Ctrl-C",
		Long: `Serve the cluster of a kubeconfig on loopback, through the filter that Backlot's own API
server has. Programs that use the new kubeconfig act as the old one's user, and meet the
API faults in the files. The cluster needs nothing installed.`,
		Example: `  backlot proxy --kubeconfig ~/.kube/config --output proxied.yaml -f conflicts.yaml
  KUBECONFIG=proxied.yaml go run ./operator
  backlot calls --kubeconfig proxied.yaml --summary`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			faults, err := readAPIFaults(command, files)
			if err != nil {
				return err
			}
			// An unset shell variable must not mean the user's own cluster.
			if upstream == "" {
				return errors.New("--kubeconfig is empty")
			}
			loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(&clientcmd.ClientConfigLoadingRules{ExplicitPath: upstream}, nil)
			config, err := loader.ClientConfig()
			if err != nil {
				return err
			}
			ctx, stop := untilSignalled(command.Context())
			defer stop()
			server, err := proxy.Listen(ctx, config, faults)
			if err != nil {
				return err
			}
			namespace, _, _ := loader.Namespace()
			if err := writeNew(output, server.Kubeconfig(namespace)); err != nil {
				return err
			}
			command.PrintErrf("Serving %s with %d faults; Ctrl-C stops it. Point programs at it:\n", config.Host, len(faults))
			absolute, _ := filepath.Abs(output)
			fmt.Fprintf(command.OutOrStdout(), "export KUBECONFIG=%s\n", shellQuote(absolute))
			return errors.Join(server.Serve(ctx), os.Remove(output))
		},
	}
	flags := command.Flags()
	flags.StringVar(&upstream, "kubeconfig", "", "the cluster to stand in front of, by its current context")
	flags.StringVarP(&output, "output", "o", "", "the kubeconfig to make, which must not exist; it is removed at the end")
	flags.StringArrayVarP(&files, "filename", "f", nil, "a file or directory of API Faults, or - for standard input; may be repeated")
	cobra.CheckErr(errors.Join(command.MarkFlagRequired("kubeconfig"), command.MarkFlagRequired("output")))
	return command
}

func readAPIFaults(command *cobra.Command, files []string) (faults []*v1alpha1.Fault, err error) {
	documents, err := readFiles(command, files)
	for _, document := range documents {
		fault := &v1alpha1.Fault{}
		if document.Object.GroupVersionKind() != v1alpha1.GroupVersion.WithKind("Fault") {
			return nil, fmt.Errorf("%s is not a Fault of %s", document, v1alpha1.GroupVersion)
		} else if err := schema.Explain(document, schema.Decode(command.Context(), document.Object, fault)); err != nil {
			return nil, err
		} else if fault.Spec.API == nil {
			return nil, fmt.Errorf("%s is not an API fault, which is all that a proxy can bring about", document)
		} else if slices.ContainsFunc(faults, func(other *v1alpha1.Fault) bool { return other.Name == fault.Name }) {
			return nil, fmt.Errorf("%s has the name of an earlier fault", document)
		}
		faults = append(faults, fault)
	}
	return faults, err
}

// writeNew never replaces a file, which might be the user's own kubeconfig.
func writeNew(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
