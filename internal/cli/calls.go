package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/journal"
)

// followPeriod is how often --follow asks for more.
const followPeriod = 200 * time.Millisecond

type callsFlags struct {
	query                 journal.Query
	kubeconfig, output    string
	follow, summary, mark bool
}

func newCalls() *cobra.Command {
	var f callsFlags
	command := &cobra.Command{
		Use:   "calls",
		Short: "Show the journal of API requests, cloud calls, container manager calls and estimates",
		Example: `  backlot calls --resource pods/binding --follow
  backlot calls --layer cloud --failed -o json
  backlot calls --summary
  mark=$(backlot calls --mark); kubectl apply -f app.yaml; backlot calls --since $mark --writes`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return f.run(command) },
	}
	flags, q := command.Flags(), &f.query
	flags.StringVar((*string)(&q.Layer), "layer", "", "only calls of api, cloud, kubelet or estimator")
	flags.StringVar(&q.Caller, "caller", "", "only calls by this user, caller of a cloud, or node")
	flags.StringVar(&q.Method, "method", "", "only this verb or method")
	flags.StringVar(&q.Resource, "resource", "", "only this resource, such as pods/status or pods/*, or this cloud or FakeCluster")
	flags.StringVarP(&q.Namespace, "namespace", "n", "", "only calls about objects in this namespace")
	flags.StringVar(&q.Name, "name", "", "only calls about objects of this name")
	flags.StringVar(&q.Fault, "fault", "", "only calls that this fault hit")
	flags.BoolVar(&q.Failed, "failed", false, "only calls that failed")
	flags.BoolVar(&q.Writes, "writes", false, "only writes to the API; the default of --summary, unless --layer or --method is given")
	flags.Uint64Var(&q.Since, "since", 0, "only calls after this mark")
	flags.BoolVar(&f.mark, "mark", false, "print the present mark, and nothing else")
	flags.BoolVarP(&f.follow, "follow", "f", false, "go on printing calls, until Ctrl-C")
	flags.BoolVar(&f.summary, "summary", false, "count the calls since the start by caller, method and resource, and sum up the bindings of pods")
	flags.StringVarP(&f.output, "output", "o", "table", "table, or json: an object on each line")
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "ask the cluster or the proxy of this file, in place of the folder's")
	for _, other := range []string{"namespace", "name", "fault", "failed", "since", "follow", "mark"} {
		command.MarkFlagsMutuallyExclusive("summary", other)
	}
	command.MarkFlagsMutuallyExclusive("mark", "follow")
	return command
}

func (f *callsFlags) run(command *cobra.Command) error {
	if f.output != "table" && f.output != "json" {
		return fmt.Errorf("--output is %q; it must be table or json", f.output)
	}
	if err := f.query.Check(); err != nil {
		return err
	}
	api, err := f.connect(command)
	if err != nil {
		return err
	}
	ctx, stop := untilSignalled(command.Context())
	defer stop()
	switch {
	case f.summary:
		if !command.Flags().Changed("writes") {
			f.query.Writes = f.query.Layer == "" && f.query.Method == ""
		}
		summary, err := api.Summary(ctx, f.query)
		if err != nil {
			return explainMissingJournal(err)
		} else if f.output == "json" {
			return json.NewEncoder(command.OutOrStdout()).Encode(summary)
		}
		return printSummary(command.OutOrStdout(), summary)
	case f.mark:
		mark, err := api.Mark(ctx)
		if err == nil {
			fmt.Fprintln(command.OutOrStdout(), mark)
		}
		return explainMissingJournal(err)
	}
	for first := true; ; first = false {
		page, err := api.Calls(ctx, f.query)
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return explainMissingJournal(err)
		} else if page.Mark < f.query.Since {
			return fmt.Errorf("--since is %d, which is no mark of this cluster's", f.query.Since)
		}
		if page.Incomplete {
			command.PrintErrf("This is incomplete: the journal keeps only the latest %d calls since the cluster last started.\n", journal.Capacity)
		}
		if err := printCalls(command.OutOrStdout(), page.Calls, f.output == "json", first); err != nil || !f.follow {
			return err
		}
		f.query.Since = page.Mark
		select {
		case <-time.After(followPeriod):
		case <-ctx.Done():
		}
	}
}

func (f *callsFlags) connect(command *cobra.Command) (*control.Client, error) {
	if f.kubeconfig == "" {
		dir, err := folderOf(command)
		if err != nil {
			return nil, err
		}
		if err := dir.CheckRunning(); err != nil {
			return nil, err
		}
		f.kubeconfig = dir.Kubeconfig()
	}
	config, err := clientcmd.BuildConfigFromFlags("", f.kubeconfig)
	if err != nil {
		return nil, err
	}
	return control.NewClient(config)
}

func explainMissingJournal(err error) error {
	if apierrors.IsNotFound(err) {
		return errors.New("this server keeps no journal; only Backlot's own and `backlot proxy` do")
	}
	return err
}
