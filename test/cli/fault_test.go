package cli

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/backlot-testbed/backlot/internal/folder"
	"github.com/backlot-testbed/backlot/internal/journal"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
)

func faultText(name, spec string) string {
	return fmt.Sprintf("---\n{apiVersion: backlot.test/v1alpha1, kind: Fault, metadata: {name: %s}, spec: %s}\n", name, spec)
}

// await waits until kubectl prints something that matches.
func (s *shell) await(line string, expected any) {
	s.t.Helper()
	s.Eventually(s.kubectl).WithArguments(line).WithPolling(200 * time.Millisecond).Should(WithTransform(strings.Fields, ConsistOf(expected)))
}

func TestTheFaultsExampleAndTheJournal(t *testing.T) {
	s := newShell(t)
	s.fails("from 1 to 300", "up", "--speed=0")
	s.ok("up", "--detach", "--speed=5", "-f", fixture.Root("examples", "cluster.yaml"))
	s.kubectl("wait --for=condition=Available deployment/web")
	s.kubectl("rollout status deployment/web")
	s.await("get service web -o jsonpath={.status.loadBalancer.ingress[*].ip}", []string{"203.0.113.1"})
	s.kubectl("apply -f " + fixture.Root("examples", "faults.yaml"))
	s.kubectl("wait --for=condition=Ready faults --all")
	mark, following := strings.TrimSpace(s.ok("calls", "--mark")), s.background("calls", "--follow", "--fault=third-binding-fails")

	s.kubectl("scale deployment/web --replicas=16")
	s.kubectl("create service loadbalancer second --tcp=80")
	// A pod that is chosen may be frozen on a silent node, and then is not hit.
	s.await("get faults -o jsonpath={.items[?(@.spec.pod)].status.targets}", []string{"3"})
	for name, hits := range map[string]string{"two-nodes-go-silent": "2", "balancer-api-throttles": "2", "device-injection-fails": "1", "third-binding-fails": "1"} {
		s.kubectl("wait --for=jsonpath={.status.hits}=" + hits + " fault/" + name)
	}
	s.await("get nodes -o jsonpath={.items[*].status.conditions[?(@.type=='Ready')].status}", []string{"True", "True", "True", "True", "Unknown", "Unknown"})
	s.await("get service second -o jsonpath={.status.loadBalancer.ingress[*].ip}", []string{"203.0.113.2"})
	s.Eventually(following).Should(gbytes.Say(`system:kube-scheduler +create +pods/binding +default/web-\S+ +node=workers-\d +\S+ +third-binding-fails +500`))

	var call journal.Call
	s.Expect(json.Unmarshal([]byte(s.ok("calls", "--since", mark, "--layer=kubelet", "--failed", "-o", "json")), &call)).To(Succeed())
	s.Expect(call).To(And(HaveField("Method", "GetResources"), HaveField("Error", "device is busy")))
	s.Expect(s.ok("calls", "--summary")).To(And(MatchRegexp(`system:kube-scheduler +create +pods/binding`), MatchRegexp(`Bindings: \d+ succeeded and 1 failed`)))
	s.fails(`no layer "clod"`, "calls", "--layer=clod")
	s.run("kubectl", "get", "--raw", "/api/v1/namespaces/default/pods/a%1b%5b2Jb")
	s.Expect(s.ok("calls", "--since", mark, "--failed")).To(And(ContainSubstring(`a\x1b[2Jb`), Not(ContainSubstring("\x1b"))))

	s.kubectl("delete faults --all")
	s.kubectl("rollout status deployment/web")
	s.kubectl("wait --for=condition=Ready nodes --all")
}

func TestFaultsOutlastAKill(t *testing.T) {
	s := newShell(t)
	s.ok("up", "--detach", "--speed=30")
	s.kubectl(`run app --image=example/app:1 --overrides={"spec":{"nodeName":"default-1"}}`)
	s.kubectl("wait --for=condition=Ready pod/app")
	s.kubectl("apply -f " + s.write("faults.yaml", faultText("silence", "{node: {action: Silence, names: [default-0]}}")+
		faultText("crash", "{pod: {action: Crash}}")+
		faultText("twice", "{api: {action: Error, verbs: [create], resources: [configmaps], users: [backlot:admin], times: 2}}")))
	s.kubectl("wait --for=condition=Ready faults --all")
	s.fails("the fault twice", "kubectl", "create", "configmap", "first")
	s.kubectl("wait --for=condition=Ready=Unknown node/default-0")
	const restarts = "get pod app -o jsonpath={.status.containerStatuses[0].restartCount}"
	s.await(restarts, []string{"1"})

	s.kill()
	s.ok("up", "--detach")
	s.Expect(s.ok("status")).To(MatchRegexp(`Speed: +30`))
	s.fails("the fault twice", "kubectl", "create", "configmap", "first")
	s.kubectl("create configmap first")
	s.Eventually(s.ok).WithArguments("calls", "--resource=leases", "--name=default-1", "--method=update").Should(MatchRegexp(`(.*default-1.*\n){4}`))
	s.Expect(s.ok("calls", "--caller=backlot:fakes", "--name=default-0", "--writes", "--resource=leases", "-o", "json")).To(BeEmpty())
	s.kubectl("wait --timeout=0 --for=condition=Ready=Unknown node/default-0")
	s.Expect(s.kubectl(restarts)).To(Equal("1"))

	s.kubectl("apply -f " + s.write("all.yaml", faultText("everything", "{api: {action: Error}}")))
	s.kubectl("wait --for=condition=Ready fault/everything")
	s.kill()
	s.ok("up", "--detach")
	s.fails("the fault everything", "kubectl", "get", "nodes")
	s.kubectl("delete faults --all")
	s.kubectl("wait --for=condition=Ready nodes --all")
}

func TestTheProxy(t *testing.T) {
	s := newShell(t)
	s.ok("up", "--detach")
	upstream, proxied := folder.Path(s.dir).Kubeconfig(), filepath.Join(s.home, "proxied.yaml")
	proxy := func(faults string) []string {
		return []string{"proxy", "--kubeconfig", upstream, "--output", proxied, "-f", s.write("faults.yaml", faults)}
	}
	s.fails("faults.yaml:2: spec.api.verb: unknown field", proxy(faultText("typo", "{api: {action: Error, verb: [get]}}"))...)
	s.fails("need a delay", proxy(faultText("incomplete", "{api: {action: Delay}}"))...)
	s.fails("not an API fault", proxy(faultText("node", "{node: {action: Silence}}"))...)
	s.fails(`no such resource as "pod"`, proxy(faultText("singular", "{api: {action: Error, resources: [pod]}}"))...)
	s.fails("file exists", "proxy", "--kubeconfig", upstream, "--output", upstream)

	t.Cleanup(func() { s.Expect(proxied).NotTo(BeAnExistingFile()) })
	s.Eventually(s.background(proxy(
		faultText("lost", "{api: {action: LoseReply, resources: [configmaps], users: [backlot:admin], times: 1}}") +
			faultText("expired", "{api: {action: ExpireWatch, resources: [secrets]}}"))...)).Should(gbytes.Say("export KUBECONFIG"))
	through := func(line string) []string {
		return append([]string{"kubectl", "--kubeconfig", proxied}, strings.Fields(line)...)
	}

	s.fails("the fault lost", through("create configmap once")...)
	s.Expect(s.names("configmaps")).To(ContainElement("configmap/once"))
	s.Expect(s.ok(through("get --raw /api/v1/secrets?watch=true")...)).To(ContainSubstring(`"code":410`))
	s.ok(through("run app --image=example/app:1 --annotations=backlot.test/run-for=forever")...)
	s.ok(through("wait --for=condition=Ready pod/app")...)
	s.Expect(s.ok(through("exec app -- echo upgraded")...)).To(Equal("upgraded\n"))
	s.Expect(s.run(through("get pods --token=wrong")...)).To(HaveField("Code", 1))
	s.Expect(s.ok("calls", "--kubeconfig", proxied, "--fault=lost")).To(MatchRegexp(`backlot:admin +create +configmaps +default/once .* 504`))
}
