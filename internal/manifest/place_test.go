package manifest_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backlot-testbed/backlot/internal/manifest"
)

const placedYAML = `apiVersion: v1
kind: ConfigMap
metadata: {name: before}
--- # line 4
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Pod
  metadata: &shared
    name: first
    labels:
      app: a
      app.kubernetes.io/name: b
# line 15
- apiVersion: v1
  kind: Pod
  metadata:
    <<: *shared
    name: second
  spec:
    steps:
    - *shared
    - expect:
        cel: |
          true
      with:
        <<: *shared
        labels: {}
`

const placedJSON = secondJSON + `

{"apiVersion": "v1", "kind": "PodList", "items": [
	{"metadata": {"name": "a\nb"}},
	{
		"metadata": {"name": "c", "labels": {
			"a.b/c": "d"}},
		"spec": [1,
			2]
	}
]}`

func TestPlacesAreTheLinesOfFields(t *testing.T) {
	for text, lines := range map[string]map[string]int{
		placedYAML: {
			"": 16, "status.phase": 16, "kind": 17, "metadata.name": 20, "metadata.names": 18,
			"metadata.labels.app": 13, "metadata.labels[app.kubernetes.io/name]": 14, "metadata.labels.app.kubernetes.io/name": 14,
			"metadata.labels[app.other]": 12, "spec.steps[0]": 23, "spec.steps[0].name": 11, "spec.steps[1].expect.cel": 25,
			"spec.steps[1].expect.within": 24, "spec.steps[2].expect": 22, "spec.steps[1].with.labels.app": 29,
		},
		placedJSON: {"": 5, "kind": 5, "metadata.labels[a.b/c]": 7, "spec[0]": 8, "spec[1]": 9},
	} {
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			g := NewWithT(t)
			documents, err := read(saved)
			g.Expect(documents, err).To(HaveLen(3))
			g.Expect(documents[0].Place("apiVersion")).To(Equal("f.yaml:1"))
			for path, line := range lines {
				g.Expect(documents[2].Place(path)).To(Equal(fmt.Sprint("f.yaml:", line)), path)
			}
		}
	}
}

func TestTheFirstLineSurvivesJSON(t *testing.T) {
	g := NewWithT(t)
	documents, err := read(clean)
	g.Expect(err).NotTo(HaveOccurred())
	sent, err := json.Marshal(documents[1])
	g.Expect(err).NotTo(HaveOccurred())
	var received manifest.Document
	g.Expect(json.Unmarshal(sent, &received)).To(Succeed())
	g.Expect(received.Source).To(Equal("f.yaml"))
	g.Expect(received.Place("metadata.name")).To(Equal("f.yaml:10"))
	g.Expect(received.String()).To(Equal(`f.yaml:10: ConfigMap "b"`))

	g.Expect(manifest.Document{Source: "code", Object: received.Object}.Place("kind")).To(Equal("code"))
	g.Expect(manifest.Document{Object: received.Object}.String()).To(Equal(`ConfigMap "b"`))
}

func TestPlacesParseADocumentOnce(t *testing.T) {
	g := NewWithT(t)
	documents, err := read("apiVersion: v1\nkind: PodList\nitems:\n" + strings.Repeat("- metadata: {name: a}\n", 2000))
	g.Expect(err).NotTo(HaveOccurred())
	once := allocated(func() { documents[0].Place("metadata.name") })
	g.Expect(allocated(func() {
		for _, document := range documents[1:100] {
			document.Place("metadata.name")
		}
	})).To(BeNumerically("<", once))
}
