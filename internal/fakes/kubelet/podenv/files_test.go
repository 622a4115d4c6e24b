package podenv

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

const serviceAccountVolume = `projected: {sources: [
	{serviceAccountToken: {path: token}},
	{configMap: {name: kube-root-ca.crt, items: [{key: ca.crt, path: ca.crt}]}},
	{downwardAPI: {items: [{path: namespace, fieldRef: {fieldPath: metadata.namespace}}]}}]}`

func TestCheckVolumes(t *testing.T) {
	const failed = `MountVolume.SetUp failed for volume "v" : `
	for volume, want := range map[string]string{
		`configMap: {name: x}`: failed + `configmap "x" not found`,
		`configMap: {name: settings, items: [{key: k, path: p}]}`:             failed + "configmap references non-existent config key: k",
		`configMap: {name: settings, items: [{key: blob, path: p}]}`:          "",
		`secret: {secretName: login, items: [{key: k, path: p}]}`:             failed + "references non-existent secret key: k",
		`secret: {secretName: x, optional: true, items: [{key: k, path: p}]}`: "",
		`projected: {sources: [{secret: {name: a}}, {configMap: {name: b}}]}`: failed + `[secret "a" not found, configmap "b" not found]`,
	} {
		p, _, _ := newPod(t, "containers: [{}], initContainers: [{volumeMounts: [{name: v, mountPath: /v}]}], volumes: [{name: v, "+volume+"}]")
		expectConfigError(t, p.CheckVolumes(), want)
	}
}

func TestUnmountedAndServiceAccountVolumesCostNoReads(t *testing.T) {
	g := NewWithT(t)
	p, _, sources := newPod(t, `containers: [{volumeMounts: [{name: sa, mountPath: /sa}]}],
		volumes: [{name: unused, secret: {secretName: x}}, {name: sa, `+serviceAccountVolume+"}]")
	g.Expect(p.CheckVolumes()).To(Succeed())
	g.Expect(sources.reads).To(BeEmpty())
}

const mounting = `subdomain: s, hostAliases: [{ip: 192.0.2.9, hostnames: [a, b]}],
	initContainers: [{name: init, volumeMounts: [{name: shared, mountPath: /out}]}],
	containers: [{name: app, env: [{name: KEY, value: level}], securityContext: {readOnlyRootFilesystem: true}, volumeMounts: [
		{name: config, mountPath: /config/},
		{name: config, mountPath: /one, subPath: mode},
		{name: config, mountPath: /two, subPathExpr: "$(KEY)"},
		{name: login, mountPath: /config/login},
		{name: info, mountPath: /info},
		{name: sa, mountPath: /run/sa},
		{name: scratch, mountPath: /scratch},
		{name: shared, mountPath: /shared},
		{name: disk, mountPath: /disk}]}],
	volumes: [
		{name: config, configMap: {name: settings}},
		{name: login, secret: {secretName: login, items: [{key: user, path: a/b/name}, {key: user, path: a/c}]}},
		{name: info, downwardAPI: {items: [
			{path: labels, fieldRef: {fieldPath: metadata.labels}},
			{path: cpu, resourceFieldRef: {containerName: app, resource: limits.cpu}}]}},
		{name: scratch, emptyDir: {}},
		{name: shared, emptyDir: {}},
		{name: disk, persistentVolumeClaim: {claimName: disk}},
		{name: sa, ` + serviceAccountVolume + "}]"

func TestFiles(t *testing.T) {
	p, c, _ := newPod(t, mounting)
	for source, want := range map[string]string{
		"ls /config":                 "blob\nlevel\nlogin\nmode\n",
		"cat /config/mode /one /two": "fastfast3",
		"ls /config/login/a; cat /config/login/a/b/name": "b\nc\nann",
		"[ -e /config/none ] || echo no":                 "no\n",
		"cat /info/cpu /info/labels":                     "4app=\"web\"\ntier=\"a\"",
		"ls /run/sa; cat /run/sa/namespace":              "ca.crt\nnamespace\ntoken\nshop",
		"ls /scratch; touch /scratch/f; ls /scratch":     "f\n",
		"test -d /run && echo a >/disk/f; cat /disk/f":   "a\n",
		"cat /etc/hostname":                              "web\n",
		"tail -n 4 /etc/hosts":                           "fd00::5\tweb.s.shop.svc.cluster.local\tweb\n\n# Entries added by HostAliases.\n192.0.2.9\ta\tb\n",
	} {
		NewWithT(t).Expect(run(t, p, c, source)).To(Equal(want), source)
	}
}

func TestFilesThatNobodyKnows(t *testing.T) {
	p, c, _ := newPod(t, mounting)
	for _, source := range []string{"cat /shared/f", "ls /shared", "cat /disk/f", "ls /run", "cat /configs", "touch /config/f", "touch /tmp/f"} {
		_, ok, err := p.Exec(c, []string{"sh", "-c", source}, nil, time.Time{})
		NewWithT(t).Expect(ok, err).To(BeFalse(), source)
	}
}

func TestAVolumeIsReadOnceAndOnlyWhenUsed(t *testing.T) {
	p, c, sources := newPod(t, mounting)
	run(t, p, c, "cat /config/mode /config/level")
	NewWithT(t).Expect(sources.reads).To(Equal([]string{"configmap settings"}))
}
