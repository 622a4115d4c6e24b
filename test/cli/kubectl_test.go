package cli

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

const loadedApp = `
apiVersion: backlot.test/v1alpha1
kind: PodBehavior
metadata: {name: load}
spec:
  selector: {matchLabels: {app: web}}
  containers: [{usage: {cpu: %s}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 3
  metrics: [{type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 100m}}}]
  behavior: {scaleDown: {stabilizationWindowSeconds: 0}}
`

func TestEverydayKubectlOnADefaultCluster(t *testing.T) {
	s := newShell(t)
	s.ok("up", "--detach")
	s.ok("kubectl", "create", "deployment", "web", "--image=busybox", "--", "sh", "-c", "echo up on $HOSTNAME; sleep infinity")
	s.kubectl("rollout status deployment/web")
	pod := s.names("pods")[0]
	s.Expect(s.kubectl("logs deployment/web")).To(Equal("up on " + filepath.Base(pod) + "\n"))
	s.Expect(s.kubectl("exec " + pod + " -- printenv HOSTNAME")).To(Equal(filepath.Base(pod) + "\n"))
	s.Expect(s.kubectl("debug --quiet --attach --image=busybox " + pod + " -- echo debugging")).To(Equal("debugging\n"))
	s.Expect(s.run("kubectl", "run", "once", "--quiet", "--rm", "--attach", "--restart=Never", "--image=busybox", "--", "sh", "-c", "sleep 3; echo done; exit 3")).
		To(And(HaveField("Out", "done\n"), HaveField("Code", 3)))

	node := s.kubectl("get -o jsonpath={.spec.nodeName} " + pod)
	s.kubectl("drain " + node)
	s.kubectl("rollout restart deployment/web")
	s.kubectl("rollout status deployment/web")
	s.Expect(s.names("pods --field-selector spec.nodeName=" + node)).To(BeEmpty())

	s.kubectl("apply -f " + s.write("load.yaml", fmt.Sprintf(loadedApp, "400m")))
	s.Eventually(s.kubectl).WithArguments("top pods").Should(ContainSubstring("400m"))
	s.Expect(s.kubectl("top nodes")).To(ContainSubstring("default-2"))
	s.kubectl("wait --timeout=90s --for=jsonpath={.status.readyReplicas}=3 deployment/web")
	s.kubectl("apply -f " + s.write("load.yaml", fmt.Sprintf(loadedApp, "10m")))
	s.kubectl("wait --timeout=90s --for=jsonpath={.status.replicas}=1 deployment/web")
}

// background starts a command, and returns what it writes. It is interrupted when the test ends.
func (s *shell) background(args ...string) *gbytes.Buffer {
	command, out := s.command(args...), gbytes.NewBuffer()
	command.Stdout, command.Stderr = out, out
	s.Expect(command.Start()).To(Succeed())
	s.t.Cleanup(func() {
		s.Expect(command.Process.Signal(os.Interrupt)).To(Succeed())
		s.Expect(command.Wait()).To(Succeed(), "%s", out.Contents())
	})
	return out
}

func TestPortForwardingAndPodResourcesFromTheCommandLine(t *testing.T) {
	s, tb, pod := newShell(t), testbed.Start(t), fixture.Pod("web")
	s.Expect(tb.Apply(t.Context(), pod)).To(Succeed())
	s.Eventually(pod).Should(tb.BeReady())
	dialer, err := tb.Dialer()
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(dialer.Handle(pod, 80, http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) { fmt.Fprint(out, "hello") }))).Error().NotTo(HaveOccurred())

	for _, webSockets := range []string{"true", "false"} {
		s.env = append(s.env, "KUBECTL_PORT_FORWARD_WEBSOCKETS="+webSockets)
		out := s.background("kubectl", "--kubeconfig", tb.Kubeconfig(), "--cache-dir", t.TempDir(), "port-forward", "--address=127.0.0.1", "web", ":80")
		s.Eventually(out).Should(gbytes.Say("-> 80"))
		response, err := http.Get("http://" + string(regexp.MustCompile(`127\.0\.0\.1:\d+`).Find(out.Contents())))
		s.Expect(err).NotTo(HaveOccurred())
		s.Expect(io.ReadAll(response.Body)).To(BeEquivalentTo("hello"))
		s.Expect(response.Body.Close()).To(Succeed())
	}

	dir := filepath.Dir(tb.Kubeconfig())
	s.fails(`"nowhere" not found`, "podresources", "--dir", dir, "nowhere", "--socket", "k.sock")
	s.Eventually(s.background("podresources", "--dir", dir, pod.Spec.NodeName, "--socket", "k.sock")).Should(gbytes.Say("Serving"))
	s.Expect(os.Stat(filepath.Join(s.home, "k.sock"))).To(HaveField("Mode()", os.ModeSocket|0o600))
}
