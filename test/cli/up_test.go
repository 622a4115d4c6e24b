package cli

import (
	"bufio"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/backlot-testbed/backlot/internal/folder"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

func TestTheFirstExampleSurvivesStopsAndScales(t *testing.T) {
	s := newShell(t)
	example := fixture.Root("examples", "cluster.yaml")
	s.Expect(s.ok("up", "--detach", "-f", example)).To(Equal("export KUBECONFIG=" + s.dir + "/kubeconfig\n"))
	settle := func(nodes int) {
		s.kubectl("wait --for=condition=Ready fakenodepool/workers fakecloud/demo")
		s.kubectl("wait --for=jsonpath={.status.readyReplicas}=6 deployment/web")
		s.kubectl("wait --for=jsonpath={.status.loadBalancer.ingress[0].ip}=203.0.113.1 service/web")
		zones := s.kubectl(`get nodes -o jsonpath={.items[*].metadata.labels.topology\.kubernetes\.io/zone}`)
		for _, zone := range []string{"north-1a", "north-1b", "north-1c"} {
			s.Expect(strings.Count(zones, zone)).To(Equal(nodes / 3))
		}
	}
	state := func() string {
		return s.kubectl("config view --raw") + s.kubectl("get nodes,pods,services,fakeinstances -o custom-columns="+
			"UID:.metadata.uid,A:.status.addresses,B:.status.podIP,C:.spec.podCIDR,D:.spec.clusterIP,E:.status.loadBalancer,F:.status.containerStatuses")
	}
	settle(6)
	before := state()

	for _, stop := range []func(){func() { s.ok("down") }, s.kill} {
		stop()
		s.Expect(s.run("status")).To(And(HaveField("Code", 1), HaveField("Out", ContainSubstring("stopped"))))
		s.fails("is stopped", "kubectl", "get", "nodes")
		s.ok("up", "--detach")
		settle(6)
		s.Expect(state()).To(Equal(before))
	}
	s.Expect(s.ok("status")).To(And(MatchRegexp(`State: +ready`), MatchRegexp(`Nodes: +6, of which 6 ready`), MatchRegexp(`Pods: +6`)))

	for _, nodes := range []int{9, 3} {
		s.kubectl(fmt.Sprint("scale fakenodepool/workers --replicas=", nodes))
		settle(nodes)
	}
	s.Expect(s.run("kubectl", "apply", "-f", example)).To(And(HaveField("Code", 0), HaveField("Err", BeEmpty())))
	s.kubectl("delete -f " + example)
	s.Expect(s.names("nodes,backlot")).To(BeEmpty())

	s.ok("down", "--purge")
	s.Expect(s.dir).NotTo(BeADirectory())
	s.Expect(filepath.Join(s.home, ".kube")).NotTo(BeADirectory())
}

func TestAKillLosesNoAcknowledgedWrite(t *testing.T) {
	s := newShell(t)
	s.ok("up", "--detach", "--empty")
	tb := testbed.Attach(t, s.dir)
	var next atomic.Int32
	var acknowledged sync.Map
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			for {
				config := &corev1.ConfigMap{ObjectMeta: fixture.Meta(fmt.Sprint("write-", next.Add(1)))}
				if tb.Client().Create(t.Context(), config) != nil {
					return
				}
				acknowledged.Store("configmap/"+config.Name, true)
			}
		})
	}
	s.Eventually(next.Load).Should(BeNumerically(">", 300))
	s.kill()
	writers.Wait()

	s.ok("up", "--detach")
	for _, name := range s.names("configmaps") {
		acknowledged.Delete(name)
	}
	for lost := range acknowledged.Range {
		t.Errorf("%s was acknowledged, and is lost", lost)
	}
	s.Expect(s.names("nodes")).To(BeEmpty(), "only a new folder gets default nodes")
}

func TestTheForegroundClusterEndsOnCtrlC(t *testing.T) {
	s := newShell(t)
	// The path is longer than a socket's may be, and needs quotes.
	s.dir = filepath.Join(s.home, "it's "+strings.Repeat("long ", 30))
	s.env = append(s.env, "BACKLOT_DIR="+s.dir, "KUBECONFIG="+s.write("own", "not even YAML: ["))
	up := s.command("up")
	stdout, err := up.StdoutPipe()
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(up.Start()).To(Succeed())
	line, err := bufio.NewReader(stdout).ReadString('\n')
	s.Expect(err).NotTo(HaveOccurred())

	kubeconfig := filepath.Join(s.dir, "kubeconfig")
	s.Expect(s.ok("exec", "--", "sh", "-c", "unset KUBECONFIG; "+line+`printf %s "$KUBECONFIG"`)).To(Equal(kubeconfig))
	s.Expect(s.run("exec", "--", "sh", "-c", `printf %s "$KUBECONFIG"; exit 42`)).To(Equal(result{Out: kubeconfig, Code: 42}))
	s.Expect(s.run("exec", "--", "no-such-program").Code).To(Equal(127))
	s.Expect(s.names("nodes")).To(HaveLen(3))
	s.Expect(os.Stat(s.dir)).To(HaveField("Mode()", fs.ModeDir|0o700))
	s.Expect(os.Stat(kubeconfig)).To(HaveField("Mode()", fs.FileMode(0o600)))
	s.Expect(s.ok("__complete", "kubectl", "get", "nodes", "")).To(ContainSubstring("default-2"))
	s.fails(fmt.Sprintf("is busy: process %d", up.Process.Pid), "up", "--detach")

	s.Expect(up.Process.Signal(os.Interrupt)).To(Succeed())
	s.Expect(up.Wait()).To(Succeed())
}

func TestFilesComeFromDirectoriesAndPipesInAnyOrder(t *testing.T) {
	s := newShell(t)
	s.write("objects/notes.txt", "not a manifest")
	s.write("objects/a.yaml", "\ufeff# saved on Windows\r\n---\r\napiVersion: example.com/v1\r\nkind: Widget\r\nmetadata: {name: early}\r\n---\r\n")
	definition, err := os.ReadFile(fixture.Root("test", "integration", "testdata", "widgets.yaml"))
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(s.pipe(string(definition), "up", "--detach", "-f", "objects", "-f", "-")).To(HaveField("Code", 0))
	s.Expect(s.names("widgets")).To(ConsistOf("widget.example.com/early"))
	s.Expect(s.names("nodes")).To(HaveLen(3))
}

func TestAFailedStartCanBeTriedAgain(t *testing.T) {
	s := newShell(t)
	s.fails("line 2", "up", "-f", s.write("tabs.yaml", "kind: Pod\n\tspec: {}"))
	s.Expect(s.dir).NotTo(BeADirectory())
	s.fails(`"no-such-controller"`, "up", "--detach", "--controllers=no-such-controller")
	s.fails("profile", "up", "--detach", "--scheduler-config", s.write("scheduler.yaml",
		"apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\nprofile: []"))
	pool := "apiVersion: backlot.test/v1alpha1\nkind: FakeNodePool\nmetadata: {name: mine}\nspec: {%s: 1}"
	s.fails(`unknown field "spec.replica"`, "up", "--detach", "-f", s.write("pool.yaml", fmt.Sprintf(pool, "replica")))

	s.ok("up", "--detach", "--scheduler=false", "-f", s.write("pool.yaml", fmt.Sprintf(pool, "replicas")))
	s.kubectl("wait --for=condition=Ready fakenodepool/mine")
	s.Expect(s.names("nodes")).To(ConsistOf("node/mine-0"))

	s.ok("down")
	record, err := folder.Path(s.dir).ReadRecord()
	s.Expect(err).NotTo(HaveOccurred())
	var squatter net.Listener
	s.Eventually(func() (err error) {
		squatter, err = net.Listen("tcp", fmt.Sprint("127.0.0.1:", record.Port))
		return err
	}).Should(Succeed())
	s.fails("another program is using", "up", "--detach")
	s.Expect(squatter.Close()).To(Succeed())

	// The folder has kept --scheduler=false.
	s.ok("up", "--detach")
	s.kubectl("run waiting --image=example/app:1")
	s.kubectl(`run bound --image=example/app:1 --overrides={"spec":{"nodeName":"mine-0"}}`)
	s.kubectl("wait --for=condition=Ready pod/bound")
	s.Expect(s.kubectl("get pod waiting -o jsonpath={.spec.nodeName}")).To(BeEmpty())
}

func TestAWebhookThatIsDownDoesNotLockTheFolder(t *testing.T) {
	s := newShell(t)
	example := fixture.Root("examples", "cluster.yaml")
	s.ok("up", "--detach", "-f", example, "-f", s.write("webhook.yaml", `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: everything}
webhooks:
- name: everything.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {namespace: default, name: web}}
  rules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE, UPDATE]}]
`))
	s.ok("down")
	s.ok("up", "--detach", "-f", example)
	s.fails("no server runs behind Service default/web", "kubectl", "create", "configmap", "refused")
	s.kubectl("delete validatingwebhookconfiguration everything")
	s.kubectl("wait --for=condition=Ready fakenodepool/workers")
}

func TestAFailedFirstStartKeepsItsChoiceOfNodes(t *testing.T) {
	s := newShell(t)
	s.fails("dtaa", "up", "--detach", "-f", fixture.Root("examples", "cluster.yaml"),
		"-f", s.write("bad.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: bad}, dtaa: {}}"))
	s.ok("up", "--detach")
	s.Expect(s.names("fakeclouds")).To(ConsistOf("fakecloud.backlot.test/demo"))
}

func TestOnlyBacklotsOwnFilesAreTouched(t *testing.T) {
	s := newShell(t)
	theirs := s.write("project/kubeconfig", "precious")
	s.fails("holds other files", "up", "--dir", "project")
	s.fails("nothing was changed", "down", "--purge", "--dir", "project")
	s.fails("--dir is empty", "down", "--purge", "--dir", "")
	s.Expect(os.ReadDir(filepath.Dir(theirs))).To(HaveLen(1))

	s.write("future/backlot.json", `{"kind": "BacklotCluster", "format": 99, "port": "other"}`)
	s.fails("has format 99", "up", "--dir", "future")

	s.ok("up", "--detach", "--empty")
	notes := s.write(".local/state/backlot/default/notes.md", "mine")
	s.Expect(s.run("down", "--purge").Err).To(ContainSubstring("stay: notes.md"))
	s.Expect(os.ReadDir(filepath.Dir(notes))).To(HaveLen(1))
}

func TestHelpVersionAndCompletionNeedNoCluster(t *testing.T) {
	s := newShell(t)
	s.Expect(s.ok("version")).To(ContainSubstring("Kubernetes v1.37.2"))
	s.Expect(s.kubectl("version --client")).To(ContainSubstring("v1.37.2"))
	s.Expect(s.ok("completion", "bash")).To(ContainSubstring("__start_backlot"))
	s.Expect(s.ok("__complete", "up", "--controllers", "")).To(ContainSubstring("garbage-collector-controller"))
	s.fails("start one with `backlot up`", "kubectl", "get", "pods")
	s.fails("start one with `backlot up`", "exec", "--", "true")
	s.Expect(os.ReadDir(s.home)).To(BeEmpty())
}
