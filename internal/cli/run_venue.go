package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/folder"
	"github.com/backlot-testbed/backlot/internal/logging"
	"github.com/backlot-testbed/backlot/internal/operator"
	"github.com/backlot-testbed/backlot/internal/scenario/suite"
	"github.com/backlot-testbed/backlot/internal/schema"
	"github.com/backlot-testbed/backlot/internal/scratch"
	"github.com/backlot-testbed/backlot/internal/speed"
)

// venue says where scenarios run: in the cluster of kubeconfig, or else each in a new one.
type venue struct {
	kubeconfig string
	dir        folder.Path

	changes     control.Changes
	empty, keep bool
}

func (f *runFlags) venue(command *cobra.Command) (v venue, err error) {
	// Trouble with a connection is reported as an error; client-go would log it besides.
	logging.Install(logging.New(io.Discard))
	given := command.Flags().Changed
	switch {
	case !given("dir") && !given("kubeconfig"):
		v.changes, err = f.changes(command)
		v.empty, v.keep = f.empty, f.keep
		return v, err
	case given("dir") && given("kubeconfig"):
		return v, errors.New("give --dir or --kubeconfig, not both")
	case slices.ContainsFunc(clusterFlagNames, given):
		return v, fmt.Errorf("a given cluster keeps its own settings, so --%s has no effect", clusterFlagNames[slices.IndexFunc(clusterFlagNames, given)])
	case given("kubeconfig") && f.kubeconfig == "":
		// An unset shell variable must not mean the user's own cluster.
		return v, errors.New("--kubeconfig is empty")
	case given("kubeconfig"):
		return venue{kubeconfig: f.kubeconfig}, nil
	}
	if v.dir, err = folderOf(command); err != nil {
		return v, err
	}
	v.kubeconfig = v.dir.Kubeconfig()
	return v, v.dir.CheckRunning()
}

// stage is the cluster of one run.
type stage struct {
	scratch *scratch.Dir
	// dir does not exist for a cluster that is given by its kubeconfig. child is nil for any that is given.
	dir     folder.Path
	child   *control.Child
	client  client.WithWatch
	control *control.Client
}

func (v venue) open(ctx context.Context, c suite.Case) (s *stage, err error) {
	s = &stage{}
	if s.scratch, err = scratch.New(); err != nil {
		return nil, err
	}
	if s.dir = cmp.Or(v.dir, s.scratch.Cluster()); v.kubeconfig == "" {
		err = s.startCluster(ctx, v, c)
	}
	if err == nil {
		err = s.connect(ctx, cmp.Or(v.kubeconfig, s.dir.Kubeconfig()))
	}
	if err != nil {
		s.close(false)
	}
	return s, err
}

func (s *stage) startCluster(ctx context.Context, v venue, c suite.Case) error {
	request := control.Request{Scratch: s.scratch.Path(""), Changes: v.changes, Empty: v.empty || operator.DeclaresNodes(c.Documents())}
	if v.keep {
		// One that may outlive the run lies apart from the run's own files.
		s.dir = folder.Path(filepath.Join(filepath.Dir(request.Scratch), "backlot-kept-"+strings.ToLower(rand.Text()[:8])))
		request.Scratch = string(s.dir)
	}
	request.Dir = string(s.dir)
	request.Changes.Speed = cmp.Or(v.changes.Speed, new(speed.Factor(max(c.Scenario.Spec.Speed, 1))))
	self, err := os.Executable()
	if err == nil {
		s.child, err = control.StartChild(ctx, self, request, func(string) {})
	}
	if err != nil && v.keep {
		err = errors.Join(err, os.RemoveAll(request.Dir))
	}
	return err
}

func (s *stage) connect(ctx context.Context, kubeconfig string) error {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	if s.control, _, err = control.Dial(ctx, config); s.control != nil {
		// No fault hits this user.
		config, err = s.control.ConfigFor(ctx, operator.Admin(control.UserSetup))
	}
	if err != nil {
		return fmt.Errorf("reaching the cluster of %s: %w", kubeconfig, err)
	}
	s.client, err = client.NewWithWatch(config, client.Options{Scheme: schema.NewScheme()})
	return err
}

// close returns what the user should know of it, if anything.
func (s *stage) close(keep bool) (note string) {
	var err error
	if dir := shellQuote(string(s.dir)); s.child != nil && keep {
		note = fmt.Sprintf("The cluster is kept.\nbacklot kubectl --dir %s get pods\nbacklot down --purge --dir %[1]s", dir)
		err = s.child.Keep()
	} else if s.child != nil {
		logged := logging.LastErrors(s.dir.Log(), 3)
		if err = s.child.Stop(); err != nil {
			err = errors.Join(fmt.Errorf("the cluster ended with %w\n%s", err, logged), os.RemoveAll(string(s.dir)))
		}
	}
	if err = errors.Join(err, s.scratch.Remove()); err != nil {
		return err.Error()
	}
	return note
}
