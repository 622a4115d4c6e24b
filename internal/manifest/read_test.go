package manifest_test

import (
	"io"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/backlot-testbed/backlot/internal/manifest"
)

const (
	first  = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  text: |\n    one\n    two\n"
	second = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: b}\n"
	clean  = first + "---\n" + second

	firstJSON  = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"text": "one\ntwo\n"}}`
	secondJSON = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}`
)

func read(text string) ([]manifest.Document, error) {
	return manifest.Read("f.yaml", strings.NewReader(text))
}

func TestFilesReadTheSameHoweverTheyAreSaved(t *testing.T) {
	g := NewWithT(t)
	want, err := read(clean)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(want).To(HaveExactElements(HaveField("Object.Object", HaveKeyWithValue("data", map[string]any{"text": "one\ntwo\n"})), HaveField("Object.GetName()", "b")))
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	g.Expect(err).NotTo(HaveOccurred())

	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"BOM":             "\ufeff" + clean,
		"UTF-16":          utf16,
		"comments":        "# top\n" + first + "--- # next\n" + second + "# end",
		"empty documents": "---\n---\n# nothing\n---\n" + clean + "---\n\n---\nnull\n",
		"document ends":   first + "...\n---\n" + second + "...\n",
		"flow style":      "{apiVersion: v1, kind: List, items: [" + firstJSON + ", " + secondJSON + "]}",
		"merge key":       first + "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  <<: {name: other}\n  name: b\n",
		"List":            "apiVersion: v1\nkind: List\nitems:\n- " + firstJSON + "\n- " + secondJSON,
		"typed list":      "apiVersion: v1\nkind: ConfigMapList\nitems:\n- " + firstJSON + "\n- metadata: {name: b}",
		"JSON stream":     "\ufeff" + firstJSON + "\n" + secondJSON,
		"JSON documents":  firstJSON + "\n---\n" + secondJSON,
	} {
		g.Expect(read(text)).To(Equal(want), name)
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		first + second:       `line 9: mapping key "apiVersion" already defined at line 1`,
		clean + "\tdata: {}": "line 13",
		first + "---\nkind: Pod\nmetadata: {name: x}":  "document 2: apiVersion is missing",
		"apiVersion: v1\nkind: Pod":                    "has no metadata.name",
		"apiVersion: v1\nkind: List\nitem: []":         "needs a list of items",
		`{"kind": "Pod", "kind": "Node"}`:              `duplicate field "kind"`,
		"just some words":                              "not an object",
		"apiVersion: v1\nkind: List\nitems: [{a: b}]":  "item 1",
		"kind: Pod\nmetadata: {name: x, namespace: 7}": "metadata.namespace is read as 7",
		"metadata: {annotations: {fake: true}}":        "put the value in quotes",
		strings.Repeat("[", 20000):                     "depth",
	} {
		NewWithT(t).Expect(read(text)).Error().To(MatchError(And(HavePrefix("f.yaml"), ContainSubstring(cause))))
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestAnEndlessPipeIsRefused(t *testing.T) {
	NewWithT(t).Expect(manifest.Read("pipe", io.Reader(endless{}))).Error().To(MatchError(ContainSubstring("larger than 64 MiB")))
}
