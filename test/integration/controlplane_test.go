package integration

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

func (w world) clientset(config *rest.Config) kubernetes.Interface {
	clientset, err := kubernetes.NewForConfig(config)
	w.Expect(err).NotTo(HaveOccurred())
	return clientset
}

func (w world) as(subject testbed.Subject) kubernetes.Interface {
	config, err := w.ConfigFor(w.t.Context(), subject)
	w.Expect(err).NotTo(HaveOccurred())
	return w.clientset(config)
}

func (w world) getRaw(clientset kubernetes.Interface, path string) (string, error) {
	result := clientset.Discovery().RESTClient().Get().AbsPath(path).MaxRetries(0).Do(w.t.Context())
	body, err := result.Raw()
	if err != nil {
		return "", result.Error()
	}
	return string(body), nil
}

func TestControlPlane(t *testing.T) {
	w := start(t)

	w.run("it reports its version, and knows each client", func(w world) {
		admin := w.clientset(w.Config())
		w.Expect(admin.Discovery().ServerVersion()).To(HaveField("GitVersion", "v1.37.2"))
		own, err := admin.AuthenticationV1().SelfSubjectReviews().Create(w.t.Context(), &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
		w.Expect(err).NotTo(HaveOccurred())
		review := &authenticationv1.SelfSubjectReview{}
		w.Expect(w.Client().Create(w.t.Context(), review)).To(Succeed())
		w.Expect([]string{own.Status.UserInfo.Username, review.Status.UserInfo.Username}).To(Equal([]string{"backlot:under-test", "backlot:test"}))
		w.Expect(w.getRaw(w.clientset(rest.AnonymousClientConfig(w.Config())), "/version")).Error().To(Satisfy(apierrors.IsUnauthorized))
	})

	w.run("RBAC holds for users and ServiceAccounts", func(w world) {
		w.Expect(w.applyText(`
{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: viewers}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: robot}, {kind: Group, name: viewers}]
`)).To(Succeed())
		for _, subject := range []testbed.Subject{testbed.ServiceAccount("default", "robot"), testbed.User("viewer", "viewers")} {
			limited := w.as(subject)
			w.Eventually(w.getRaw).WithArguments(limited, "/api/v1/namespaces/default/pods").Should(ContainSubstring("PodList"))
			w.Expect(w.getRaw(limited, "/api/v1/namespaces/default/secrets")).Error().To(Satisfy(apierrors.IsForbidden))
		}
		w.Expect(w.ConfigFor(w.t.Context(), testbed.ServiceAccount("default", "nobody"))).Error().To(MatchError(ContainSubstring("not found")))
	})

	w.run("a token Secret is filled in", func(w world) {
		secret := &corev1.Secret{ObjectMeta: fixture.Meta("token"), Type: corev1.SecretTypeServiceAccountToken}
		secret.Annotations = map[string]string{corev1.ServiceAccountNameKey: "default"}
		w.apply(secret)
		w.Eventually(secret).Should(w.Match(HaveField("Data", HaveKey("token"))))
		config := rest.AnonymousClientConfig(w.Config())
		config.BearerToken, config.CAData = string(secret.Data["token"]), secret.Data["ca.crt"]
		w.Expect(w.getRaw(w.clientset(config), "/version")).To(ContainSubstring("v1.37.2"))
	})

	w.run("the control API is for admins, whatever RBAC grants", func(w world) {
		w.Expect(w.applyText(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: deputy}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: User, name: deputy}]
`)).To(Succeed())
		deputy := w.as(testbed.User("deputy"))
		w.Eventually(w.getRaw).WithArguments(deputy, "/api/v1/secrets").Should(ContainSubstring("SecretList"))
		w.Expect(w.getRaw(deputy, control.PathInfo)).Error().To(Satisfy(apierrors.IsForbidden))
	})

	w.run("an aggregated server learns who calls", func(w world) {
		extension := httptest.NewUnstartedServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/apis/extension.example.com/v1" || len(r.TLS.PeerCertificates) == 0 {
				http.NotFound(out, r)
				return
			}
			out.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(out).Encode(metav1.APIResourceList{GroupVersion: "extension.example.com/v1", APIResources: []metav1.APIResource{
				{Name: r.TLS.PeerCertificates[0].Subject.CommonName + " for " + r.Header.Get("X-Remote-User")},
			}})
		}))
		extension.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
		extension.StartTLS()
		defer extension.Close()
		w.Expect(w.applyText(fmt.Sprintf(`
{apiVersion: v1, kind: Service, metadata: {name: extension}, spec: {type: ExternalName, externalName: localhost}}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.extension.example.com}
spec:
  {group: extension.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 1, insecureSkipTLSVerify: true,
   service: {namespace: default, name: extension, port: %d}}
`, extension.Listener.Addr().(*net.TCPAddr).Port))).To(Succeed())
		w.Eventually(w.getRaw).WithArguments(w.clientset(w.Config()), "/apis/extension.example.com/v1").
			Should(ContainSubstring("front-proxy-client for backlot:under-test"))
	})

	// The node's address is this machine's, so a dial would be seen.
	w.run("a fake node's address is never dialled", func(w world) {
		var calls atomic.Int32
		bystander := httptest.NewUnstartedServer(http.NotFoundHandler())
		bystander.Config.ConnState = func(net.Conn, http.ConnState) { calls.Add(1) }
		bystander.StartTLS()
		defer bystander.Close()
		node, pod := fixture.Node("localhost"), fixture.Pod("remote")
		node.Annotations, node.Spec.Unschedulable, pod.Spec.NodeName = map[string]string{"backlot.test/fake": "true"}, true, node.Name
		node.Status.Addresses = []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.1"}}
		pod.Spec.Containers[0].Command = []string{"sh", "-c", "echo hello; sleep infinity"}
		node.Status.DaemonEndpoints.KubeletEndpoint.Port = int32(bystander.Listener.Addr().(*net.TCPAddr).Port)
		w.ready(node, pod)
		w.Expect(w.getRaw(w.clientset(w.Config()), "/api/v1/namespaces/default/pods/remote/log")).To(Equal("hello\n"))
		w.Expect(calls.Load()).To(BeZero())
	})
}

func TestComponentsCanBeConfigured(t *testing.T) {
	config := filepath.Join(t.TempDir(), "scheduler.yaml")
	NewWithT(t).Expect(os.WriteFile(config, []byte(`
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles: [{schedulerName: mine}]
`), 0o600)).To(Succeed())
	w := start(t, testbed.WithSchedulerConfig(config), testbed.WithFeatureGates("ContainerStopSignals=true"), testbed.WithRuntimeConfig("autoscaling/v1=false"))

	ignored, mine := fixture.Pod("ignored"), fixture.Pod("mine")
	mine.Spec.SchedulerName, mine.Spec.OS = "mine", &corev1.PodOS{Name: corev1.Linux}
	mine.Spec.Containers[0].Lifecycle = &corev1.Lifecycle{StopSignal: new(corev1.SIGUSR1)}
	w.apply(ignored)
	w.ready(mine)
	w.Expect(mine.Spec.Containers[0].Lifecycle.StopSignal).To(HaveValue(Equal(corev1.SIGUSR1)))
	w.Expect(ignored).To(w.Match(HaveField("Spec.NodeName", BeEmpty())))
	w.Expect(w.getRaw(w.clientset(w.Config()), "/apis/autoscaling/v1")).Error().To(Satisfy(apierrors.IsNotFound))
}
