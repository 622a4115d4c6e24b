package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backlot-testbed/backlot/test/internal/fixture"
)

// patchedFile is the one that the tutorial puts its bug in.
const patchedFile = "internal/controller/website_status.go"

// unstable matches what differs from one run to the next: durations, ages and time stamps.
var unstable = regexp.MustCompile(`\b[\d.]+s\b|\d{4}-[\d-]+T[\d:]+Z`)

// unchecked matches an omission, and the lines that say how far the steps had got as an invariant broke.
var unchecked = regexp.MustCompile(`^(\.\.\.$|ok |during: )`)

// tutorial types the commands of docs/tutorial.md, in a copy of the sample operator.
type tutorial struct {
	*shell
	text string
	// operator stands in for `go run ./cmd`, which would find no build cache in the shell's home.
	operator string
}

func TestTheTutorial(t *testing.T) {
	correct := newTutorial(t, "").build()

	t.Run("the operator serves a Website", func(t *testing.T) {
		r := newTutorial(t, correct)
		r.follow("backlot up --detach -f config/crd/bases -f config/samples", 0)
		operator := r.command(r.arguments("backlot exec -- go run ./cmd")...)
		r.Expect(operator.Start()).To(Succeed())
		t.Cleanup(func() { _ = operator.Process.Kill() })
		r.follow("backlot kubectl wait --for=condition=Ready website/shop", 0)
		r.follow("backlot kubectl get websites,deployments", 0)
		r.Expect(operator.Process.Signal(syscall.SIGINT)).To(Succeed())
		r.Expect(operator.Wait()).To(Succeed())
		r.follow("backlot down", 0)
	})

	t.Run("the bug fails the scenario", func(t *testing.T) {
		r := newTutorial(t, "")
		original := r.read(patchedFile)
		r.git("git apply hack/bug.patch")
		r.checkExcerpts(original, r.read(patchedFile), r.read("scenarios/rollout.yaml"))
		r.operator = r.build()
		r.follow("backlot run config/crd/bases scenarios/rollout.yaml --report rollout.html -- go run ./cmd", 1)
		r.Expect(r.read("rollout.html")).To(ContainSubstring("the new spec is not Ready"))
		r.git("git apply -R hack/bug.patch")
		r.Expect(r.read(patchedFile)).To(Equal(original))
	})

	t.Run("the fix passes it", func(t *testing.T) {
		newTutorial(t, correct).follow("backlot run config/crd/bases scenarios/rollout.yaml -- go run ./cmd", 0)
	})

	t.Run("it survives a crash, under its own account", func(t *testing.T) {
		newTutorial(t, correct).follow("backlot run config/crd/bases config/rbac scenarios/crash.yaml --service-account website-system/manager -- go run ./cmd", 0)
	})
}

func newTutorial(t *testing.T, operator string) tutorial {
	s := newShell(t)
	s.Expect(os.CopyFS(s.home, os.DirFS(fixture.Root("examples", "operator")))).To(Succeed())
	text, err := os.ReadFile(fixture.Root("docs", "tutorial.md"))
	s.Expect(err).NotTo(HaveOccurred())
	return tutorial{shell: s, text: string(text), operator: operator}
}

// build links the operator with the copy's version of the patched file, and returns its path.
func (r tutorial) build() string {
	source, program := fixture.Root("examples", "operator"), filepath.Join(r.home, "operator")
	overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{filepath.Join(source, patchedFile): filepath.Join(r.home, patchedFile)}})
	r.Expect(err).NotTo(HaveOccurred())
	runGo(r.t, source, nil, "build", "-ldflags=-s -w", "-overlay", r.write("overlay.json", string(overlay)), "-o", program, "./cmd")
	return program
}

// arguments returns those of a line, which must be in the tutorial.
func (r tutorial) arguments(line string) []string {
	r.t.Helper()
	r.Expect(r.text).To(ContainSubstring(line + "\n"))
	if before, runsOperator := strings.CutSuffix(line, "go run ./cmd"); runsOperator {
		return append(strings.Fields(before)[1:], r.operator)
	}
	return strings.Fields(line)[1:]
}

func (r tutorial) git(line string) {
	command := exec.CommandContext(r.t.Context(), "git", r.arguments(line)...)
	command.Dir, command.Env = r.home, r.env
	out, err := command.CombinedOutput()
	r.Expect(err).NotTo(HaveOccurred(), "%s\n%s", line, out)
}

// follow runs a line, and wants this exit code and each line of output that the tutorial shows below it.
func (r tutorial) follow(line string, code int) {
	r.t.Helper()
	got := r.run(r.arguments(line)...)
	r.Expect(got.Code).To(Equal(code), "%s\n%s%s", line, got.Err, got.Out)
	_, below, _ := strings.Cut(r.text, "$ "+line+"\n")
	for shown := range strings.Lines(below) {
		if strings.HasPrefix(shown, "$ ") || strings.HasPrefix(shown, "```") {
			break
		}
		if shown = steady(shown); !unchecked.MatchString(shown) {
			r.Expect(steady(got.Err + got.Out)).To(ContainSubstring(shown))
		}
	}
}

// checkExcerpts wants the code that the tutorial shows to come from these sources.
func (r tutorial) checkExcerpts(sources ...string) {
	excerpts := regexp.MustCompile("(?s)```(?:go|yaml)\n(.*?)```").FindAllStringSubmatch(r.text, -1)
	r.Expect(excerpts).NotTo(BeEmpty())
	for _, excerpt := range excerpts {
		r.Expect(steady(strings.Join(sources, ""))).To(ContainSubstring(steady(excerpt[1])))
	}
}

func steady(text string) string {
	return strings.Join(strings.Fields(unstable.ReplaceAllString(text, "TIME")), " ")
}
