package podenv

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestCheckEnv(t *testing.T) {
	for container, want := range map[string]string{
		`envFrom: [{configMapRef: {name: x}}]`:                                           `configmap "x" not found`,
		`envFrom: [{secretRef: {name: x}}]`:                                              `secret "x" not found`,
		`envFrom: [{secretRef: {name: x, optional: true}}]`:                              "",
		`env: [{name: A, valueFrom: {configMapKeyRef: {name: settings, key: blob}}}]`:    "couldn't find key blob in ConfigMap shop/settings",
		`env: [{name: A, valueFrom: {secretKeyRef: {name: login, key: k}}}]`:             "couldn't find key k in Secret shop/login",
		`env: [{name: A, valueFrom: {secretKeyRef: {name: x, key: k, optional: true}}}]`: "",
		`name: app, securityContext: {runAsUser: 0}`:                                     `container's runAsUser breaks non-root policy (pod: "web_shop(u1)", container: app)`,
		`securityContext: {runAsUser: 0, runAsNonRoot: false}`:                           "",
	} {
		p, c, _ := newPod(t, "securityContext: {runAsNonRoot: true}, containers: [{"+container+"}]")
		expectConfigError(t, p.CheckEnv(c), want)
	}
}

func TestEnv(t *testing.T) {
	p, c, _ := newPod(t, `resources: {limits: {memory: 1Gi}}, containers: [{
		resources: {requests: {cpu: 250m}},
		envFrom: [{prefix: C_, configMapRef: {name: settings}}, {secretRef: {name: login}}],
		env: [
			{name: C_level, value: "9"},
			{name: HOME, value: /app},
			{name: REFS, value: "$(C_mode) $$(C_mode) $$$(user) $(IP) $(HOSTNAME) $(MY_DNS_SERVICE_PORT) $x $( $$ $"},
			{name: IP, valueFrom: {fieldRef: {fieldPath: status.podIPs}}},
			{name: APP, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}},
			{name: ABSENT, valueFrom: {configMapKeyRef: {name: settings, key: k, optional: true}}},
			{name: CORES, valueFrom: {resourceFieldRef: {resource: requests.cpu}}},
			{name: MILLIS, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}},
			{name: MEGS, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}},
			{name: KUBERNETES_PORT, value: mine}]}]`)
	NewWithT(t).Expect(run(t, p, c, "env")).To(Equal(`PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
HOSTNAME=web
C_level=9
C_mode=fast
user=ann
HOME=/app
REFS=fast $(C_mode) $ann $(IP) $(HOSTNAME) 53 $x $( $ $
IP=10.0.0.5,fd00::5
APP=web
CORES=1
MILLIS=4000
MEGS=1024
KUBERNETES_PORT=mine
KUBERNETES_SERVICE_HOST=10.96.0.1
KUBERNETES_SERVICE_PORT=443
KUBERNETES_PORT_443_TCP=tcp://10.96.0.1:443
KUBERNETES_PORT_443_TCP_PROTO=tcp
KUBERNETES_PORT_443_TCP_PORT=443
KUBERNETES_PORT_443_TCP_ADDR=10.96.0.1
MY_DNS_SERVICE_HOST=fd00::a
MY_DNS_SERVICE_PORT=53
MY_DNS_PORT=udp://[fd00::a]:53
MY_DNS_SERVICE_PORT_DNS_UDP=53
MY_DNS_PORT_53_UDP=udp://[fd00::a]:53
MY_DNS_PORT_53_UDP_PROTO=udp
MY_DNS_PORT_53_UDP_PORT=53
MY_DNS_PORT_53_UDP_ADDR=fd00::a
`))
}

func TestWithoutServiceLinksOnlyTheAPIServerIsLinked(t *testing.T) {
	p, c, _ := newPod(t, "enableServiceLinks: false, containers: [{}]")
	NewWithT(t).Expect(run(t, p, c, "env | grep _SERVICE_HOST")).To(Equal("KUBERNETES_SERVICE_HOST=10.96.0.1\n"))
}

func TestValuesThatDoubleAreBounded(t *testing.T) {
	p, c, _ := newPod(t, `containers: [{env: [{name: A, value: a}`+strings.Repeat(`, {name: A, value: "$(A)$(A)"}`, 64)+"]}]")
	_, err := p.Env(c)
	expectConfigError(t, err, "argument list too long")
}

func TestCommand(t *testing.T) {
	for container, want := range map[string][]string{
		`command: [app, "$(A)"], args: ["$$(A)", "$(HOSTNAME)"]`: {"app", "1", "$(A)", "$(HOSTNAME)"},
		`args: [sleep, "$(A)"]`:                                  {"sleep", "1"},
		`args: [serve]`:                                          nil,
	} {
		g := NewWithT(t)
		p, c, _ := newPod(t, `containers: [{env: [{name: A, value: "1"}], `+container+"}]")
		env, err := p.Env(c)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(p.Command(c, env)).To(Equal(want))
	}
}

func TestScript(t *testing.T) {
	const env = `env: [{name: WAIT, value: "5"}, {name: FILED, valueFrom: {fileKeyRef: {volumeName: v, path: p, key: k}}}], `
	for container, want := range map[string]string{
		`command: [sleep, "$(WAIT)"]`:                    "5s",
		`args: [sh, -c, "echo $(date $X); sleep $WAIT"]`: "5s",
		`command: [sh]`:                                  "0s",
		`command: [sh], stdin: true`:                     "forever",
		`command: [nginx, "$(DB_PORT)"]`:                 "not understood",
		`command: [sh, -c, "echo $FILED"]`:               "not understood",
		`image: app`:                                     "not understood",
	} {
		g := NewWithT(t)
		p, c, sources := newPod(t, "containers: [{"+env+container+"}]")
		g.Expect(p.CheckEnv(c)).To(Succeed())
		s, ok, err := p.Script(c, time.Time{})
		g.Expect(err).NotTo(HaveOccurred())
		got := "not understood"
		if ok && s.Forever {
			got = "forever"
		} else if ok {
			got = s.Duration.String()
		}
		g.Expect(got).To(Equal(want), container)
		g.Expect(sources.reads).To(BeEmpty(), container)
	}
}
