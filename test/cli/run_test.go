package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/folder"
	"github.com/backlot-testbed/backlot/internal/scenario/report"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
)

const (
	scenarioHeader = "apiVersion: backlot.test/v1alpha1\nkind: Scenario\nmetadata: {name: %s}\nspec:\n  steps:\n"
	// beat is a controller that creates a ConfigMap each time that it starts, and has a child of its own.
	beat = `"$BACKLOT" kubectl create configmap "beat-$$" && { sleep 600 & echo $$ $! > "$HOME/pids"; wait; }`
)

// newRunner returns a shell whose temporary files can be seen.
func newRunner(t *testing.T) (s *shell, tmp string) {
	s, tmp = newShell(t), t.TempDir()
	s.env = append(s.env, "TMPDIR="+tmp, "BACKLOT="+s.binary)
	return s, tmp
}

func (s *shell) scenario(name, steps string) string {
	return s.write(name+".yaml", fmt.Sprintf(scenarioHeader, name)+steps)
}

func (s *shell) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(s.home, name))
	return string(text)
}

func (s *shell) zoneOutage(replacements ...string) string {
	text, err := os.ReadFile(fixture.Root("examples", "scenarios", "zone-outage.yaml"))
	s.Expect(err).NotTo(HaveOccurred())
	s.write("outage.yaml", strings.NewReplacer(replacements...).Replace(string(text)))
	return "outage.yaml"
}

func exit(code int, out, err OmegaMatcher) OmegaMatcher {
	return And(HaveField("Code", code), HaveField("Out", out), HaveField("Err", err))
}

func TestABrokenInvariantExitsWithOneAndIsNamedInEveryRendering(t *testing.T) {
	s, tmp := newRunner(t)
	const name = "four replicas stay ready"
	s.Expect(s.run("run", s.zoneOutage(">= 4", ">= 5"), "--json", "r.json", "--junit", "r.xml", "--report", "r.html")).To(exit(1, And(
		ContainSubstring("invariant: "+name), ContainSubstring("at:        outage.yaml:75"), ContainSubstring("object:    Deployment default/web"),
		ContainSubstring("expected:  object.status.readyReplicas >= 5"), ContainSubstring("seen:      object.status.readyReplicas is 4"),
		MatchRegexp(`events: .*`), MatchRegexp(`calls: .* update `), ContainSubstring("again:     backlot run outage.yaml --seed=1\n"),
	), ContainSubstring("ok  app is ready")))
	var document struct{ Results []report.Result }
	s.Expect(json.Unmarshal([]byte(s.read("r.json")), &document)).To(Succeed())
	s.Expect(document.Results).To(ConsistOf(And(HaveField("Phase", v1alpha1.ScenarioFailed), HaveField("Failure.Invariant", name), HaveField("Speed", BeEquivalentTo(60)))))
	s.Expect(s.read("r.xml")).To(And(ContainSubstring(`tests="9" failures="1" errors="0"`), MatchRegexp(`name="always: `+name+`".*\s+<failure`)))
	s.Expect(s.read("r.html")).To(And(ContainSubstring(name), ContainSubstring("north-1a")))
	s.Expect(os.ReadDir(tmp)).To(BeEmpty())
}

func TestBadInputExitsWithTwoBeforeAnythingStarts(t *testing.T) {
	s, tmp := newRunner(t)
	refused := func(cause string, args ...string) {
		t.Helper()
		s.Expect(s.run(args...)).To(exit(2, BeEmpty(), And(ContainSubstring(cause), Not(ContainSubstring("Running")))), "%q", args)
	}
	for _, verb := range []string{"run", "validate"} {
		refused("outage.yaml:58: spec.steps[4].expect.cel: undefined field 'readyReplica'", verb, s.zoneOutage("readyReplicas == 6", "readyReplica == 6"))
		refused("outage.yaml:78: spec.always[0].cel: Syntax error", verb, s.zoneOutage(">= 4", ">= ("))
		refused("outage.yaml:68: spec.steps[6].expect.witin: unknown field", verb, s.zoneOutage("within: 2m", "witin: 2m"))
	}
	good := s.zoneOutage("\n", "\r\n", "# A zone", "\ufeff---\r\n---\r\n# Une zone déchue")
	s.Expect(s.ok("validate", good)).To(ContainSubstring("1 scenario"))
	s.Expect(s.ok("validate", fixture.Root("examples", "operator", "scenarios"))).To(ContainSubstring("Website.web.example.com were not checked"))
	refused("unknown flag", "run", good, "--sped=3")
	refused("looks like input", "run", "--json", good, good)
	refused("no-such-program", "run", good, "--", "no-such-program")
	refused(`no command is named "main"`, "run", s.zoneOutage("  always:", "  - kill: main\n  always:"))
	refused("there is no Scenario", "run", fixture.Root("examples", "cluster.yaml"))
	s.Expect(os.ReadDir(tmp)).To(BeEmpty())
}

func TestScenariosByKubectlAndAcrossAKill(t *testing.T) {
	s, _ := newRunner(t)
	const steps = `  - {name: once, generate: {count: 1, template: {apiVersion: v1, kind: ConfigMap, metadata: {name: %[1]s}}}}
  - delete: {resource: {apiVersion: v1, kind: ConfigMap, name: %[1]s-0}}
  - expect: {resource: {apiVersion: v1, kind: ConfigMap, name: go}, count: {min: 1}, within: 5m}
  - expect: {resource: {apiVersion: v1, kind: ConfigMap, name: %[1]s-0}, absent: true, within: 0s}
`
	s.ok("up", "-d", "--speed=60", "-f", s.scenario("resumes", fmt.Sprintf(steps, "a")),
		"-f", s.scenario("watches", fmt.Sprintf(steps, "b")+"  always: [{name: nodes, resource: {apiVersion: v1, kind: Node}, count: {min: 3}}]\n"),
		"-f", s.scenario("timed", "  - fault: {optional: true, duration: 10h, pod: {action: Unready, names: [none]}}\n  - sleep: 1ms\n"+
			"  - expect: {resource: {apiVersion: v1, kind: ConfigMap, name: go}, count: {min: 1}, within: 5m}\n  - sleep: 1ms\n"))
	s.kubectl("wait scenario/resumes scenario/watches scenario/timed --for=jsonpath={.status.done}=2/4")
	finishedAt := "get scenario/resumes -o jsonpath={.status.steps[0].finishedAt}"
	before := s.kubectl(finishedAt)
	// The CRD of another release is replaced at the next start.
	s.kubectl(`patch crd faults.backlot.test --type=merge -p {"metadata":{"annotations":{"backlot.test/definition":"older"}},"spec":{"names":{"categories":["older"]}}}`)
	s.kill()
	s.ok("up", "-d")
	s.Expect(s.kubectl("get crd faults.backlot.test -o jsonpath={.spec.names.categories}")).To(Equal(`["backlot"]`))
	s.kubectl("create configmap go")
	s.kubectl("apply -f " + s.zoneOutage())
	s.kubectl("wait --for=condition=Finished --timeout=2m scenario --all")
	s.Expect(s.kubectl("get scenarios")).To(And(MatchRegexp(`resumes +Passed +4/4`), MatchRegexp(`watches +Error .* changes may have been missed`),
		MatchRegexp(`timed +Error .* time ran on`), MatchRegexp(`zone-outage +Passed`)))
	s.Expect(s.kubectl(finishedAt)).To(Equal(before))
	s.Expect(s.names("faults,deployments,fakenodepools")).To(ConsistOf("fakenodepool.backlot.test/default"))

	t.Log("An interrupt leaves a given cluster as it was.")
	waits := s.scenario("waits", "  - fault: {node: {action: NotReady, count: 1}}\n  - {name: never, expect: {resource: {apiVersion: v1, kind: Node}, absent: true, within: 1h}}\n"+
		"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: beside}}\n")
	run := s.command("run", "--dir", s.dir, waits)
	s.Expect(run.Start()).To(Succeed())
	s.Eventually(s.names).WithArguments("faults").Should(HaveLen(1))
	s.Expect(run.Process.Signal(syscall.SIGINT)).To(Succeed())
	s.Expect(run.Wait()).To(MatchError("exit status 2"))
	s.Expect(s.names("faults,scenarios,configmaps")).NotTo(ContainElement(MatchRegexp("waits|beside")))

	t.Log("A command must earn its pass.")
	idle := s.scenario("idle", "  - expect: {resource: {apiVersion: v1, kind: Node}, count: {min: 1}, holdFor: 1s}\n")
	for line, want := range map[string]OmegaMatcher{
		"sleep 600": exit(2, ContainSubstring("made no request"), Not(BeEmpty())),
		"true":      exit(2, ContainSubstring("made no request"), Not(BeEmpty())),
		`"$BACKLOT" kubectl get nodes; echo last words; exit 3`: exit(1, And(ContainSubstring("ended by itself: exit status 3"), ContainSubstring("last words")), Not(BeEmpty())),
	} {
		timeout := map[bool]string{true: "200ms", false: "1m"}[line == "sleep 600"]
		s.Expect(s.run("run", "--dir", s.dir, "--start-timeout", timeout, idle, "--", "sh", "-c", line)).To(want, line)
	}
}

func TestCommandsAreKilledAndRestartedAndSecretsStayOut(t *testing.T) {
	s, _ := newRunner(t)
	s.env = append(s.env, "KUBERNETES_SERVICE_HOST=192.0.2.1")
	file := s.scenario("crash", `  - restart: main
  - kill: main
  - {name: again, restart: main}
  - expect: {calls: {caller: "backlot:under-test", method: create, resource: configmaps, failed: false}, count: {min: 3, max: 3}}
  - expect: {calls: {caller: "backlot:under-test:helper", resource: selfsubjectaccessreviews}, count: {min: 1}}
  - name: wrong on purpose
    expect: {resource: {apiVersion: v1, kind: Secret, name: key}, cel: "object.data['token'] == ''", within: 0s}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: weak}}
---
{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {token: canary-51c7}}
`)
	r := s.run("run", file, "--keep", "--empty", "--json", "r.json", "--junit", "r.xml", "--report", "r.html",
		"--command", `helper=PW=canary-51c7; echo host=$KUBERNETES_SERVICE_HOST.; "$BACKLOT" kubectl auth can-i get secrets | sed s/^/may=/; exec sleep 600`, "--service-account", "helper=default/weak",
		"--", "sh", "-c", `printf 'token: %s-51c7 Y2FuYXJ5%s\n' canary LTUxYzc=; `+beat)
	kept := regexp.MustCompile(`backlot down --purge --dir (\S+)`).FindStringSubmatch(r.Out)
	s.Expect(kept).To(HaveLen(2), r.Out)
	s.dir = kept[1]
	s.Expect(r).To(exit(1, And(ContainSubstring("step:      wrong on purpose"), ContainSubstring("token: [redacted] [redacted]"), ContainSubstring("host=."), ContainSubstring("may=no")), ContainSubstring("ok  again")))
	s.Expect(r.Out + r.Err + s.read("r.json") + s.read("r.xml") + s.read("r.html")).NotTo(MatchRegexp("canary-51c7|Y2FuYXJ5LTUxYzc"))
	s.Expect(s.ok("kubectl", "--dir", s.dir, "get", "secrets,scenarios")).To(And(ContainSubstring("secret/key"), ContainSubstring("Failed")))
	s.ok("down", "--purge", "--dir", s.dir)
	s.Expect(s.dir).NotTo(BeAnExistingFile())
}

func TestNothingOutlivesARun(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			s, tmp := newRunner(t)
			run := s.command("run", "--empty", s.scenario("waits", "  - expect: {resource: {apiVersion: v1, kind: Node}, count: {min: 1}, within: 1h}\n"),
				"--", "sh", "-c", `trap '' TERM; touch "$TMPDIR/litter"; `+beat)
			s.Expect(run.Start()).To(Succeed())
			s.Eventually(s.read).WithArguments("pids").Should(HaveSuffix("\n"))
			folders, _ := filepath.Glob(filepath.Join(tmp, "*", "cluster"))
			s.Expect(folders).To(HaveLen(1))
			var shell, child int
			_, scanErr := fmt.Sscan(s.read("pids"), &shell, &child)
			cluster, _, err := folder.Path(folders[0]).Holder()
			s.Expect(errors.Join(scanErr, err)).To(Succeed())
			states := func() []string { return []string{processState(shell), processState(child), processState(cluster)} }
			s.Expect(states()).To(HaveEach(Not(BeEmpty())))

			s.Expect(run.Process.Signal(signal)).To(Succeed())
			s.Expect(run.Wait()).NotTo(Succeed())
			s.Eventually(states).Should(HaveEach(BeEmpty()))
			s.Expect(os.ReadDir(tmp)).To(BeEmpty())
		})
	}
}
