package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

// runGo runs the go command with the Makefile's flags, so that nothing is compiled twice.
func runGo(t *testing.T, dir string, env []string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir = dir
	command.Env = append(append(command.Environ(), "CGO_ENABLED=0", "GOFLAGS=-trimpath -buildvcs=false"), env...)
	out, err := command.CombinedOutput()
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), "go %s\n%s", args, out)
	return string(out)
}

func TestAnotherModuleUsesTheLibrary(t *testing.T) {
	g, module, home := NewWithT(t), t.TempDir(), t.TempDir()
	for _, name := range []string{"one", "two"} {
		g.Expect(os.CopyFS(filepath.Join(module, name), os.DirFS(fixture.Root("examples", "gotest")))).To(Succeed())
	}
	sums, err := os.ReadFile(fixture.Root("go.sum"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.WriteFile(filepath.Join(module, "go.sum"), sums, 0o600)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(module, "go.mod"), fmt.Appendf(nil,
		"module example.com/user\ngo 1.26.0\nrequire %[1]s v0.0.0\nreplace %[1]s => %[2]q\n", "github.com/backlot-testbed/backlot", fixture.Root()), 0o600)).To(Succeed())

	// The user's cache is new, and Go's own settings and caches are the usual ones.
	env := []string{"BACKLOT_BINARY=", "HOME=" + home, "XDG_CACHE_HOME=" + home}
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOENV"} {
		env = append(env, name+"="+strings.TrimSpace(runGo(t, module, nil, "env", name)))
	}
	runGo(t, module, env, "test", "-mod=mod", "-vet=off", "-count=1", "./...")
	g.Expect(runGo(t, module, env, "list", "-m", "all")).To(ContainSubstring("k8s.io/kubernetes v1.37.2"))
	g.Expect(runGo(t, module, env, "list", "-deps", "-test", "./...")).NotTo(MatchRegexp(`(?m)^(k8s.io/kubernetes|go.etcd.io)/`))

	prebuilt := runGo(t, module, env, "run", "github.com/backlot-testbed/backlot/testbed/prebuild")
	g.Expect(filepath.Glob(filepath.Join(filepath.Dir(prebuilt), "backlot-*"))).To(ConsistOf(strings.TrimSpace(prebuilt)), "one build serves all")
}

func TestTheManagerDoesNotLinkTheControlPlane(t *testing.T) {
	NewWithT(t).Expect(runGo(t, fixture.Root(), nil, "list", "-deps", "./cmd/manager")).To(And(
		ContainSubstring("internal/fakes/kubelet"), Not(MatchRegexp(`(?m)^(k8s.io/kubernetes|go.etcd.io)/`))))
}

func TestStockBinariesRunNodesPodsAndBalancers(t *testing.T) {
	g, assets := testbed.Gomega(t), fixture.Root("bin", "stock")
	for name, source := range map[string]string{"kube-apiserver": "k8s.io/kubernetes/cmd/kube-apiserver", "etcd": "go.etcd.io/etcd/server/v3"} {
		runGo(t, fixture.Root(), nil, "build", "-ldflags=-s -w", "-o", filepath.Join(assets, name), source)
	}
	t.Setenv("KUBEBUILDER_ASSETS", assets)
	environment := &envtest.Environment{}
	// The server would otherwise look for this machine's address on the network.
	environment.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "192.0.2.1")
	tb := testbed.Start(t, testbed.OnStockBinaries(), testbed.WithEnvironment(environment))

	pod, service := fixture.Pod("bound"), fixture.LoadBalancer("web")
	pod.Spec.NodeName = "default-0"
	g.Expect(tb.Apply(t.Context(), pod, service)).To(Succeed())
	g.Eventually(pod).Should(tb.BeReady())
	g.Eventually(service).Should(tb.BeReady())

	config, err := tb.ConfigFor(t.Context(), testbed.User("stranger"))
	g.Expect(err).NotTo(HaveOccurred())
	stranger, err := client.New(config, client.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(stranger.List(t.Context(), &corev1.PodList{})).To(MatchError(ContainSubstring(`User "stranger" cannot list`)))
}
