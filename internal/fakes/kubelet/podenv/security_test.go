package podenv

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestACommandSeesWhoItIsAndWhatItMayNotWrite(t *testing.T) {
	g := NewWithT(t)
	pod, container, _ := newPod(t, `securityContext: {runAsUser: 7, runAsGroup: 9, fsGroup: 3}, containers: [{name: app,
		securityContext: {readOnlyRootFilesystem: true}, command: [/bin/sh, -c, "id; id -u; echo x > /file || echo $?"]}]`)
	program, understood, err := pod.Script(container, time.Time{})
	g.Expect(understood, err).To(BeTrue())
	var output strings.Builder
	for chunk := range program.Output(0, 0) {
		output.WriteString(chunk.Text)
	}
	g.Expect(output.String()).To(Equal("uid=7 gid=9 groups=3,9\n7\n/bin/sh: can't create /file: Read-only file system\n1\n"))
}

func TestASubPathStaysInsideItsVolume(t *testing.T) {
	for value, want := range map[string]OmegaMatcher{
		"logs": Succeed(), "a/../..": MatchError(ContainSubstring("must not contain '..'")), "/etc": MatchError(ContainSubstring("absolute")),
	} {
		pod, container, _ := newPod(t, `containers: [{name: app, env: [{name: DIR, value: "`+value+`"}], volumeMounts: [{name: v, mountPath: /v, subPathExpr: $(DIR)}]}]`)
		NewWithT(t).Expect(pod.CheckEnv(container)).To(want)
	}
}

func TestAMissingTrustBundleBlocksUnlessItIsOptional(t *testing.T) {
	for source, want := range map[string]OmegaMatcher{
		"name: roots": Succeed(), "name: other, optional: true": Succeed(), "name: other": MatchError(ContainSubstring("no ClusterTrustBundle")),
	} {
		pod, _, _ := newPod(t, `containers: [{name: app, volumeMounts: [{name: v, mountPath: /v}]}],
			volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {path: ca.pem, `+source+`}}]}}]`)
		NewWithT(t).Expect(pod.CheckVolumes()).To(want)
	}
}
