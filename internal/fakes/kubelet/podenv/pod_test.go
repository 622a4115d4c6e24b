package podenv

import (
	"errors"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

var errDown = errors.New("the cache is down")

// cluster has the ConfigMap "settings", the Secret "login" and a few Services.
type cluster struct {
	reads []string
	err   error
}

func (c *cluster) ConfigMap(_, name string) (*corev1.ConfigMap, error) {
	if c.reads = append(c.reads, "configmap "+name); name != "settings" {
		return nil, c.err
	}
	return &corev1.ConfigMap{Data: map[string]string{"mode": "fast", "level": "3"}, BinaryData: map[string][]byte{"blob": {1}}}, c.err
}

func (c *cluster) Secret(_, name string) (*corev1.Secret, error) {
	if c.reads = append(c.reads, "secret "+name); name != "login" {
		return nil, c.err
	}
	return &corev1.Secret{Data: map[string][]byte{"user": []byte("ann")}}, c.err
}

func (c *cluster) Services(namespace string) ([]*corev1.Service, error) {
	c.reads = append(c.reads, "services "+namespace)
	service := func(name, ip string, port corev1.ServicePort) *corev1.Service {
		return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.ServiceSpec{ClusterIP: ip, Ports: []corev1.ServicePort{port}}}
	}
	return map[string][]*corev1.Service{
		"default": {service("kubernetes", "10.96.0.1", corev1.ServicePort{Port: 443}), service("other", "10.96.0.2", corev1.ServicePort{Port: 80})},
		"shop":    {service("my-dns", "fd00::a", corev1.ServicePort{Name: "dns-udp", Port: 53, Protocol: "UDP"}), service("headless", "None", corev1.ServicePort{Port: 80})},
	}[namespace], c.err
}

func (c *cluster) TrustBundles(from *corev1.ClusterTrustBundleProjection) ([]string, error) {
	if from.Name == nil || *from.Name != "roots" {
		return nil, c.err
	}
	return []string{"PEM\n"}, c.err
}

func (c *cluster) Token(*corev1.Pod, *corev1.ServiceAccountTokenProjection) (string, error) {
	return "", c.err
}

// newPod makes the pod shop/web from the fields of its spec, in YAML's flow style.
func newPod(t *testing.T, spec string) (Pod, *corev1.Container, *cluster) {
	t.Helper()
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web", UID: "u1", Labels: map[string]string{"app": "web", "tier": "a"}}}
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte("{"+strings.ReplaceAll(spec, "\t", " ")+"}"), &pod.Spec)).To(Succeed())
	sources := &cluster{}
	return Pod{
		Pod: pod, PodIPs: []string{"10.0.0.5", "fd00::5"}, HostIPs: []string{"192.0.2.1"}, Sources: sources,
		Allocatable: corev1.ResourceList{"cpu": resource.MustParse("4"), "memory": resource.MustParse("8Gi")},
	}, &pod.Spec.Containers[0], sources
}

// run returns all that a shell command prints in a container.
func run(t *testing.T, p Pod, c *corev1.Container, source string) string {
	t.Helper()
	s, ok, err := p.Exec(c, []string{"sh", "-c", source}, nil, time.Time{})
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(ok).To(BeTrue(), "%q is not understood", source)
	var out strings.Builder
	for chunk := range s.Output(0, 0) {
		out.WriteString(chunk.Text)
	}
	return out.String()
}

func expectConfigError(t *testing.T, err error, want string) {
	t.Helper()
	g := NewWithT(t)
	if want == "" {
		g.Expect(err).NotTo(HaveOccurred())
		return
	}
	g.Expect(err).To(MatchError(want))
	g.Expect(IsConfigError(err)).To(BeTrue())
}

func TestHostname(t *testing.T) {
	for spec, want := range map[string]string{
		"subdomain: s":                                "web",
		"hostname: h":                                 "h",
		"hostname: h, hostnameOverride: o":            "o",
		"subdomain: s, setHostnameAsFQDN: true":       "web.s.shop.svc.cluster.local",
		"hostNetwork: true, nodeName: node-1":         "node-1",
		"hostname: " + strings.Repeat("a", 62) + "-b": strings.Repeat("a", 62),
	} {
		p, _, _ := newPod(t, "containers: [{}], "+spec)
		NewWithT(t).Expect(p.Hostname()).To(Equal(want), spec)
	}
}

func TestFailuresOfSourcesAreNotConfigErrors(t *testing.T) {
	p, c, sources := newPod(t, `volumes: [{name: v, secret: {secretName: login}}], containers: [{
		command: [cat, /v/user], envFrom: [{configMapRef: {name: settings, optional: true}}], volumeMounts: [{name: v, mountPath: /v}]}]`)
	sources.err = errDown
	_, envErr := p.Env(c)
	_, _, scriptErr := p.Script(c, time.Time{})
	_, _, execErr := p.Exec(c, []string{"env"}, nil, time.Time{})
	for _, err := range []error{p.CheckEnv(c), p.CheckVolumes(), envErr, scriptErr, execErr} {
		NewWithT(t).Expect(err).To(And(MatchError(errDown), Not(Satisfy(IsConfigError))))
	}
}
