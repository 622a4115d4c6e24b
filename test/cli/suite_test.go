// Package cli tests the built program, and the library from other processes and modules.
package cli

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backlot-testbed/backlot/internal/folder"
	"github.com/backlot-testbed/backlot/testbed"
)

// shell runs backlot as a user would, with a home of the test's own.
type shell struct {
	*WithT
	t         *testing.T
	binary    string
	home, dir string
	env       []string
}

type result struct {
	Out, Err string
	Code     int
}

func newShell(t *testing.T) *shell {
	t.Parallel()
	s := &shell{WithT: testbed.Gomega(t), t: t, home: t.TempDir()}
	var err error
	s.binary, err = testbed.Binary(t.Context())
	s.Expect(err).NotTo(HaveOccurred())
	s.dir = filepath.Join(s.home, ".local", "state", "backlot", "default")
	s.env = []string{"HOME=" + s.home, "PATH=" + os.Getenv("PATH")}
	t.Cleanup(func() { s.run("down", "--dir", s.dir) })
	return s
}

func (s *shell) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(context.WithoutCancel(s.t.Context()), s.binary, args...)
	command.Env, command.Dir = s.env, s.home
	return command
}

func (s *shell) run(args ...string) result { return s.pipe("", args...) }

func (s *shell) pipe(input string, args ...string) result {
	var stdout, stderr strings.Builder
	command := s.command(args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(input), &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		s.t.Fatal(err)
	}
	return result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// ok runs a command that must succeed, and returns its output.
func (s *shell) ok(args ...string) string {
	s.t.Helper()
	r := s.run(args...)
	s.Expect(r.Code).To(BeZero(), "backlot %s\n%s%s", args, r.Out, r.Err)
	return r.Out
}

// fails runs a command that must fail, and name the cause.
func (s *shell) fails(cause string, args ...string) {
	s.t.Helper()
	s.Expect(s.run(args...)).To(And(HaveField("Code", 1), HaveField("Err", ContainSubstring(cause))))
}

func (s *shell) kubectl(line string) string {
	s.t.Helper()
	return s.ok(append([]string{"kubectl"}, strings.Fields(line)...)...)
}

func (s *shell) names(kind string) []string { return strings.Fields(s.kubectl("get -o name " + kind)) }

func (s *shell) write(name, content string) string {
	path := filepath.Join(s.home, name)
	s.Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
	s.Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}

// kill ends the cluster's process as `kill -9` does.
func (s *shell) kill() {
	pid, running, err := folder.Path(s.dir).Holder()
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(running && pid > 0).To(BeTrue())
	s.Expect(syscall.Kill(pid, syscall.SIGKILL)).To(Succeed())
	s.Eventually(folder.Path(s.dir).CheckRunning).Should(MatchError(ContainSubstring("stopped")))
}
