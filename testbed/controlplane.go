package testbed

import (
	"context"
	"fmt"
	"os"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/folder"
)

func (tb *Testbed) startChild(ctx context.Context, changes control.Changes) error {
	binary, err := Binary(ctx)
	if err != nil {
		return err
	}
	dir := tb.scratch.Cluster()
	child, err := control.StartChild(ctx, binary, control.Request{Dir: string(dir), Scratch: tb.scratch.Path(""), Bare: true, Changes: changes}, func(string) {})
	if err != nil {
		return err
	}
	tb.onStop(func() error {
		if err := child.Stop(); err != nil {
			return fmt.Errorf("the control plane ended with %w\n%s", err, tb.lastErrors())
		}
		return nil
	})
	return tb.connect(ctx, dir.Kubeconfig())
}

func (tb *Testbed) startStock() error {
	user := tb.environment
	stock := &envtest.Environment{
		UseExistingCluster:           new(false),
		ControlPlane:                 user.ControlPlane,
		BinaryAssetsDirectory:        user.BinaryAssetsDirectory,
		DownloadBinaryAssets:         user.DownloadBinaryAssets,
		DownloadBinaryAssetsVersion:  user.DownloadBinaryAssetsVersion,
		DownloadBinaryAssetsIndexURL: user.DownloadBinaryAssetsIndexURL,
		ControlPlaneStartTimeout:     user.ControlPlaneStartTimeout,
		ControlPlaneStopTimeout:      user.ControlPlaneStopTimeout,
		AttachControlPlaneOutput:     user.AttachControlPlaneOutput,
	}
	// No controller would lift the taint that this plugin puts on each new Node.
	stock.ControlPlane.GetAPIServer().Configure().Append("disable-admission-plugins", "TaintNodesByCondition")
	// Without this, an open watch holds the server's stop up for a minute.
	stock.ControlPlane.GetAPIServer().Configure().Set("shutdown-watch-termination-grace-period", "1s")
	admin, err := stock.Start()
	if admin != nil {
		tb.onStop(stock.Stop)
	}
	if err != nil {
		return err
	}
	tb.credentials, tb.kubeconfig = impersonating(admin), tb.scratch.Path("kubeconfig")
	return os.WriteFile(tb.kubeconfig, stock.KubeConfig, 0o600)
}

// connect takes credentials from a folder or a kubeconfig.
func (tb *Testbed) connect(ctx context.Context, cluster string) error {
	tb.kubeconfig = cluster
	if info, err := os.Stat(cluster); cluster == "" || err == nil && info.IsDir() {
		dir, err := folder.Resolve(cluster)
		if err != nil {
			return err
		}
		if err := dir.CheckRunning(); err != nil {
			return err
		}
		tb.kubeconfig = dir.Kubeconfig()
	}
	admin, err := clientcmd.BuildConfigFromFlags("", tb.kubeconfig)
	if err != nil {
		return err
	}
	admin.QPS = -1
	switch api, info, err := control.Dial(ctx, admin); {
	case err != nil:
		return fmt.Errorf("reaching the cluster of %s: %w", tb.kubeconfig, err)
	case api == nil:
		tb.credentials = asCaller(admin)
	default:
		tb.credentials, tb.control, tb.surroundings.Speed = api.ConfigFor, api, info.Speed
	}
	return nil
}

func impersonating(admin *rest.Config) func(context.Context, control.Identity) (*rest.Config, error) {
	return func(_ context.Context, identity control.Identity) (*rest.Config, error) {
		config := rest.CopyConfig(admin)
		config.Impersonate = rest.ImpersonationConfig{UserName: identity.User, Groups: identity.Groups}
		return config, nil
	}
}

// asCaller is for someone else's cluster, where the testbed takes no more rights than it was given.
func asCaller(caller *rest.Config) func(context.Context, control.Identity) (*rest.Config, error) {
	return func(ctx context.Context, identity control.Identity) (*rest.Config, error) {
		if identity.User == testUser || identity.User == UserUnderTest {
			return rest.CopyConfig(caller), nil
		}
		return impersonating(caller)(ctx, identity)
	}
}
