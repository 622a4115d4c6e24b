package integration

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

func (w world) logs(pod string, options corev1.PodLogOptions) (string, error) {
	result := w.clientset(w.Config()).CoreV1().Pods("default").GetLogs(pod, &options).Do(w.t.Context())
	text, err := result.Raw()
	if err != nil {
		return "", result.Error()
	}
	return string(text), nil
}

func (w world) exec(protocol, pod, stdin string, command ...string) (string, error) {
	url := w.clientset(w.Config()).CoreV1().RESTClient().Post().Namespace("default").Resource("pods").Name(pod).SubResource("exec").
		VersionedParams(&corev1.PodExecOptions{Command: command, Stdin: true, Stdout: true}, scheme.ParameterCodec).URL()
	executor, err := remotecommand.NewSPDYExecutor(w.Config(), http.MethodPost, url)
	if protocol == "WebSockets" {
		executor, err = remotecommand.NewWebSocketExecutor(w.Config(), http.MethodGet, url.String())
	}
	w.Expect(err).NotTo(HaveOccurred())
	var out strings.Builder
	if err := executor.StreamWithContext(w.t.Context(), remotecommand.StreamOptions{Stdin: strings.NewReader(stdin), Stdout: &out}); err != nil {
		return "", err
	}
	return out.String(), nil
}

func TestTheKubeletsServer(t *testing.T) {
	w := start(t)

	w.run("logs show this run and the one before", func(w world) {
		pod, stuck := fixture.Pod("logged"), fixture.Pod("stuck")
		stuck.Spec.Containers[0].Image = "Not/Valid:"
		w.apply(behaviorOf("logged", v1alpha1.ContainerBehavior{Runs: []v1alpha1.Run{{ExitCode: new(int32(1)), Logs: []string{"panic"}}, {Logs: []string{"one", "two"}}}}), pod, stuck)
		w.Eventually(pod).Should(w.Match(haveContainer("RestartCount", int32(1))))
		w.Expect(w.logs("logged", corev1.PodLogOptions{Previous: true})).To(Equal("panic\n"))
		w.Expect(w.logs("logged", corev1.PodLogOptions{TailLines: new(int64(1)), Timestamps: true})).To(MatchRegexp(`^\S+Z two\n$`))
		w.Eventually(stuck).Should(w.Match(haveContainer("State.Waiting.Reason", "InvalidImageName")))
		w.Expect(w.logs("stuck", corev1.PodLogOptions{})).Error().To(MatchError(ContainSubstring("is waiting to start: InvalidImageName")))
	})

	w.run("a log ends where its container was killed", func(w world) {
		pod := shell(fixture.Pod("cut-short"), `echo early; sleep 1.5; echo late`)
		pod.Spec.RestartPolicy = corev1.RestartPolicyNever
		pod.Annotations = map[string]string{v1alpha1.AnnotationRunFor: "1s", v1alpha1.AnnotationExitCode: "143"}
		w.apply(pod)
		w.Eventually(pod).Should(w.Match(haveContainer("State.Terminated", HaveValue(HaveField("ExitCode", int32(143))))))
		w.Expect(w.logs(pod.Name, corev1.PodLogOptions{})).To(Equal("early\n"))
	})

	w.run("a followed log grows, and ends with its container", func(w world) {
		pod := shell(fixture.Pod("counter"), `i=0; while true; do echo $i; i=$((i+1)); sleep 0.2; done`)
		w.ready(pod)
		stream, err := w.clientset(w.Config()).CoreV1().Pods("default").GetLogs(pod.Name, &corev1.PodLogOptions{Follow: true}).Stream(w.t.Context())
		w.Expect(err).NotTo(HaveOccurred())
		defer stream.Close()
		count := 0
		for lines := bufio.NewScanner(stream); lines.Scan(); count++ {
			w.Expect(lines.Text()).To(Equal(fmt.Sprint(count)))
			if count == 15 {
				w.delete(pod)
			}
		}
		w.Expect(count).To(BeNumerically(">", 15))
	})

	for _, protocol := range []string{"SPDY", "WebSockets"} {
		w.run("exec over "+protocol+" asks the test, the behaviour, then the command", func(w world) {
			name := strings.ToLower(protocol)
			w.ready(behaviorOf(name, v1alpha1.ContainerBehavior{Exec: []v1alpha1.ExecReply{{Command: []string{"psql"}, Stdout: "1 row"}}}), fixture.Pod(name))
			remove, err := w.OnExec(func(_ context.Context, exec testbed.Exec) (int, error) {
				if exec.Pod.Name != name || exec.Command[0] != "psql" {
					return 0, testbed.ErrNotHandled
				}
				_, err := io.Copy(exec.Stdout, exec.Stdin)
				return 0, err
			})
			w.Expect(err).NotTo(HaveOccurred())
			w.Expect(w.exec(protocol, name, "select 1", "psql")).To(Equal("select 1"))
			w.Expect(w.exec(protocol, name, "!", "sh", "-c", "hostname; cat")).To(Equal(name + "\n!"))
			remove()
			w.Expect(w.exec(protocol, name, "", "psql", "-c", "select 1")).To(Equal("1 row"))
			w.Expect(w.exec(protocol, name, "", "sh", "-c", "exit 7")).Error().To(HaveField("Code", 7))
			w.Expect(w.exec(protocol, name, "", "redis-cli")).Error().To(MatchError(ContainSubstring("nothing scripts the command")))
		})
	}

	w.run("a pod's token is its ServiceAccount's", func(w world) {
		w.ready(fixture.Pod("bearer"))
		config := rest.AnonymousClientConfig(w.Config())
		var err error
		config.BearerToken, err = w.exec("SPDY", "bearer", "", "cat", "/var/run/secrets/kubernetes.io/serviceaccount/token")
		w.Expect(err).NotTo(HaveOccurred())
		w.Expect(w.getRaw(w.clientset(config), "/api/v1/secrets")).Error().To(MatchError(ContainSubstring("system:serviceaccount:default:default")))
	})

	w.run("a test's handler answers at a Service's addresses while a pod is ready", func(w world) {
		pod, service := fixture.Pod("served"), fixture.LoadBalancer("served")
		service.Spec.Ports[0].TargetPort = intstr.FromInt32(8080)
		w.ready(pod, service)
		dialer, err := w.Dialer()
		w.Expect(err).NotTo(HaveOccurred())
		_, err = dialer.Handle(service, 80, http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) { fmt.Fprint(out, "hello") }))
		w.Expect(err).NotTo(HaveOccurred())
		web := &http.Client{Transport: &http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true}}
		get := func(host string) ([]byte, error) {
			response, err := web.Get("http://" + host)
			if err != nil {
				return nil, err
			}
			defer response.Body.Close()
			return io.ReadAll(response.Body)
		}
		for _, host := range []string{service.Spec.ClusterIP, service.Status.LoadBalancer.Ingress[0].IP, "served.default.svc.cluster.local", pod.Status.PodIP + ":8080"} {
			w.Expect(get(host)).To(BeEquivalentTo("hello"), host)
		}
		w.Expect(w.getRaw(w.clientset(w.Config()), "/api/v1/namespaces/default/pods/served:8080/proxy/")).To(Equal("hello"))
		w.Expect(get(pod.Status.PodIP)).Error().To(MatchError(syscall.ECONNREFUSED))
		w.delete(pod)
		w.Expect(get(service.Spec.ClusterIP)).Error().To(MatchError(syscall.ECONNREFUSED))
	})

	w.run("a node serves its pods' usage", func(w world) {
		usage := v1alpha1.Usage{CPU: testbed.Quantity("3"), Memory: testbed.Quantity("1000")}
		w.ready(behaviorOf("busy", v1alpha1.ContainerBehavior{Usage: usage}), podOn("default-2", "busy", "cpu", "2"))
		admin := w.clientset(w.Config())
		w.Eventually(w.getRaw).WithArguments(admin, "/api/v1/nodes/default-2/proxy/stats/summary").Should(MatchRegexp(`"usageNanoCores": ?2000000000`))
		w.Expect(w.getRaw(admin, "/api/v1/nodes/default-2/proxy/metrics/resource")).To(MatchRegexp(`container_memory_working_set_bytes\{.*pod="busy"\} 1000 \d+`))
		w.Expect(w.getRaw(w.as(testbed.User("stranger")), "/apis/metrics.k8s.io/v1beta1/nodes")).Error().To(MatchError(ContainSubstring("forbidden")))
	})

	w.run("hooks say that they cannot work after Attach", func(w world) {
		guest := testbed.Attach(w.t, w.Kubeconfig())
		w.Expect(guest.Dialer()).Error().To(MatchError(testbed.ErrAttached))
		w.Expect(guest.OnExec(nil)).Error().To(MatchError(testbed.ErrAttached))
	})
}
