package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backlot-testbed/backlot/internal/folder"
	"github.com/backlot-testbed/backlot/testbed"
)

const victimEnv = "BACKLOT_TEST_VICTIM"

// TestMain turns this program into a user's test that never cleans up, when asked to.
func TestMain(m *testing.M) {
	if os.Getenv(victimEnv) == "" {
		os.Exit(m.Run())
	}
	tb, err := testbed.New(context.Background())
	if err != nil {
		panic(err)
	}
	fmt.Println(filepath.Dir(tb.Kubeconfig()))
	if os.Getenv(victimEnv) == "timeout" {
		testing.Main(regexp.MatchString, []testing.InternalTest{{Name: "TestHangs", F: func(t *testing.T) { <-t.Context().Done() }}}, nil, nil)
	}
	_, _ = io.ReadAll(os.Stdin)
	runtime.KeepAlive(tb)
	panic("the test has failed")
}

// startVictim returns a test process, the ID of its control plane, and its input, whose end makes it panic.
func startVictim(t *testing.T, tmp, how string) (*exec.Cmd, int, io.Closer) {
	g := NewWithT(t)
	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.timeout=1s")
	victim.Env = append(os.Environ(), victimEnv+"="+how, "TMPDIR="+tmp)
	stdin, err := victim.StdinPipe()
	g.Expect(err).NotTo(HaveOccurred())
	stdout, err := victim.StdoutPipe()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(victim.Start()).To(Succeed())
	var dir string
	_, err = fmt.Fscanln(bufio.NewReader(stdout), &dir)
	g.Expect(err).NotTo(HaveOccurred())
	pid, _, err := folder.Path(dir).Holder()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(pid).To(BeNumerically(">", 0))
	return victim, pid, stdin
}

// processState is empty once a process has ended, whether or not anyone has reaped it.
func processState(pid int) string {
	out, _ := exec.Command("ps", "-o", "stat=", "-p", fmt.Sprint(pid)).Output()
	if state := strings.TrimSpace(string(out)); !strings.HasPrefix(state, "Z") {
		return state
	}
	return ""
}

func TestNothingOutlivesATest(t *testing.T) {
	t.Parallel()
	NewWithT(t).Expect(processState(os.Getpid())).NotTo(BeEmpty(), "these tests need ps")
	for how, end := range map[string]func(victim *exec.Cmd, input io.Closer) error{
		"panic":   func(_ *exec.Cmd, input io.Closer) error { return input.Close() },
		"timeout": func(*exec.Cmd, io.Closer) error { return nil },
		"SIGINT":  func(victim *exec.Cmd, _ io.Closer) error { return victim.Process.Signal(syscall.SIGINT) },
		"SIGKILL": func(victim *exec.Cmd, _ io.Closer) error { return victim.Process.Kill() },
	} {
		t.Run(how, func(t *testing.T) {
			g, tmp := testbed.Gomega(t), t.TempDir()
			victim, controlPlane, input := startVictim(t, tmp, how)
			g.Expect(end(victim, input)).To(Succeed())
			g.Expect(victim.Wait()).NotTo(Succeed())
			g.Eventually(processState).WithArguments(controlPlane).Should(BeEmpty())
			g.Expect(os.ReadDir(tmp)).To(BeEmpty())
		})
	}

	t.Run("if the control plane is killed too, the next start removes the files", func(t *testing.T) {
		g, tmp := testbed.Gomega(t), t.TempDir()
		first, controlPlane, _ := startVictim(t, tmp, "killed")
		g.Expect(processState(controlPlane)).NotTo(BeEmpty())
		g.Expect(syscall.Kill(controlPlane, syscall.SIGKILL)).To(Succeed())
		g.Expect(first.Process.Kill()).To(Succeed())
		g.Expect(first.Wait()).NotTo(Succeed())
		g.Expect(os.ReadDir(tmp)).To(HaveLen(1))

		second, _, input := startVictim(t, tmp, "panic")
		g.Expect(input.Close()).To(Succeed())
		g.Expect(second.Wait()).NotTo(Succeed())
		g.Eventually(os.ReadDir).WithArguments(tmp).Should(BeEmpty())
	})
}
