package suite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/operator"
	"github.com/backlot-testbed/backlot/internal/procgroup"
	"github.com/backlot-testbed/backlot/internal/scenario"
	"github.com/backlot-testbed/backlot/internal/scenario/report"
)

// MainCommand is the name of the one after --.
const MainCommand = "main"

// KubeconfigVariable gives `backlot kubectl` a command's kubeconfig, since that heeds no KUBECONFIG.
const KubeconfigVariable = "BACKLOT_RUN_KUBECONFIG"

// keptOutput is how much of the end of a command's output a result has.
const keptOutput = 256 << 10

// Commands are programs to run beside a scenario.
type Commands struct {
	List []Command
	// Dir is a directory for their kubeconfigs and their temporary files, which the caller removes.
	Dir string
	// Env is added to their environment.
	Env []string
	// StartTimeout is how long each may take to make its first request.
	StartTimeout time.Duration
	// Progress is told what is being waited for.
	Progress func(string)
}

// Command is one program.
type Command struct {
	Name string
	Args []string
	// Line is Args as the user typed them.
	Line string
	// ServiceAccount is whom it acts as. With none it may do everything.
	ServiceAccount types.NamespacedName
}

func namesOf(commands []Command) (names []string) {
	for _, command := range commands {
		names = append(names, command.Name)
	}
	return names
}

func (c Command) identity() control.Identity {
	if account := c.ServiceAccount; account.Name != "" {
		return control.Identity{User: serviceaccount.MakeUsername(account.Namespace, account.Name), Groups: serviceaccount.MakeGroupNames(account.Namespace)}
	}
	return operator.Admin(c.user())
}

// user is what a scenario calls it, whomever it acts as.
func (c Command) user() string {
	if c.Name == MainCommand {
		return control.UserUnderTest
	}
	return control.UserUnderTest + ":" + c.Name
}

// standIn lets one scenario serve a command with a ServiceAccount and without.
func (c Command) standIn(spec *v1alpha1.ScenarioSpec) {
	actual := c.identity().User
	for _, step := range scenario.Steps(spec) {
		if step.Expect != nil && step.Expect.Calls != nil && step.Expect.Calls.Caller == c.user() {
			step.Expect.Calls.Caller = actual
		}
		if step.Fault != nil && step.Fault.API != nil && !bytes.Contains(step.Fault.API.Raw, []byte(strconv.Quote(actual))) {
			step.Fault.API.Raw = bytes.ReplaceAll(step.Fault.API.Raw, []byte(strconv.Quote(c.user())), []byte(strconv.Quote(actual)))
		}
	}
}

// process is a Command in one run.
type process struct {
	Command
	env    []string
	output tail
	lives  []report.Life
	// group is nil while it is down. since is the journal's mark as it last started.
	group *procgroup.Group
	since uint64
	// requested says that it has made a request in any of its lives.
	requested bool
}

func (c *crew) prepare(ctx context.Context, command Command) (*process, error) {
	if account := command.ServiceAccount; account.Name != "" {
		if err := c.Client.Get(ctx, account, &corev1.ServiceAccount{}); err != nil {
			return nil, fmt.Errorf("%w; give it in a document beside the scenario", err)
		}
	}
	config, err := c.Control.ConfigFor(ctx, command.identity())
	if err != nil {
		return nil, err
	}
	kubeconfig, temporary := filepath.Join(c.Dir, command.Name+".kubeconfig"), filepath.Join(c.Dir, "tmp")
	const name = "backlot"
	err = errors.Join(os.MkdirAll(temporary, 0o700), clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: config.Host, CertificateAuthorityData: config.CAData, CertificateAuthority: config.CAFile}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: config.BearerToken}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: command.ServiceAccount.Namespace}},
		CurrentContext: name,
	}, kubeconfig))
	c.secrets.Add(config.BearerToken)
	// Clients prefer these to a kubeconfig, and in a CI pod they name a real cluster.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "KUBERNETES_SERVICE_") || strings.HasPrefix(entry, "KUBERNETES_MASTER=")
	})
	// A killed `go run` or the like cannot remove its own temporary files.
	env = append(env, "KUBECONFIG="+kubeconfig, KubeconfigVariable+"="+kubeconfig, "TMPDIR="+temporary, "GOTMPDIR="+temporary)
	return &process{Command: command, env: append(env, c.Env...)}, err
}

func (p *process) start() (err error) {
	command := exec.Command(p.Args[0], p.Args[1:]...)
	command.Env = p.env
	if p.group, err = procgroup.Start(command, &p.output); err != nil {
		return fmt.Errorf("starting the command %s: %w", p.Name, err)
	}
	p.lives = append(p.lives, report.Life{Started: time.Now()})
	return nil
}

// exit returns how it has ended by itself, or nil.
func (p *process) exit() *os.ProcessState {
	if p.group == nil {
		return nil
	}
	select {
	case <-p.group.Exited():
		return p.group.State()
	default:
		return nil
	}
}

// end stops it if it is up. With no grace it is killed.
func (p *process) end(how string, grace time.Duration) {
	if p.group == nil {
		return
	}
	life := &p.lives[len(p.lives)-1]
	if life.Ended, life.End = time.Now(), how; p.exit() != nil {
		life.End = p.exit().String()
	}
	if grace > 0 {
		p.group.Stop(grace)
	} else {
		p.group.Kill()
	}
	p.group = nil
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	data []byte
	cut  bool
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.data = append(t.data, data...); len(t.data) > 2*keptOutput {
		// A cut within a line could leave half a secret.
		_, kept, _ := bytes.Cut(t.data[len(t.data)-keptOutput:], []byte("\n"))
		t.data, t.cut = slices.Clone(kept), true
	}
	return len(data), nil
}

func (p *process) result() report.Command {
	p.output.mu.Lock()
	defer p.output.mu.Unlock()
	return report.Command{Name: p.Name, Line: p.Line, Output: strings.ToValidUTF8(string(p.output.data), "\ufffd"), Cut: p.output.cut}
}
