package manifest_test

import (
	"io"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"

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

func objects(text string) ([]map[string]any, error) {
	documents, err := read(text)
	var all []map[string]any
	for _, document := range documents {
		all = append(all, document.Object.Object)
	}
	return all, err
}

func TestFilesReadTheSameHoweverTheyAreSaved(t *testing.T) {
	g := NewWithT(t)
	want, err := objects(clean)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(want).To(HaveExactElements(HaveKeyWithValue("data", map[string]any{"text": "one\ntwo\n"}), HaveKeyWithValue("metadata", map[string]any{"name": "b"})))
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	g.Expect(err).NotTo(HaveOccurred())

	for name, text := range map[string]string{
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"BOM":              "\ufeff" + clean,
		"UTF-16":           utf16,
		"comments":         "# top\n" + first + "--- # next\n" + second + "# end",
		"empty documents":  "---\n---\n# nothing\n---\n" + clean + "---\n\n---\nnull\n",
		"document ends":    first + "...\n---\n" + second + "...\n",
		"flow style":       "{apiVersion: v1, kind: List, items: [" + firstJSON + ", " + secondJSON + "]}",
		"merge key":        first + "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  <<: {name: other}\n  name: b\n",
		"List":             "apiVersion: v1\nkind: List\nitems:\n- " + firstJSON + "\n- " + secondJSON,
		"typed list":       "apiVersion: v1\nkind: ConfigMapList\nitems:\n- " + firstJSON + "\n- metadata: {name: b}",
		"JSON stream":      "\ufeff" + firstJSON + "\n" + secondJSON,
		"joined files":     "\ufeff" + first + "\ufeff---\n\ufeff" + second,
		"directive":        "%YAML 1.2\n---\n" + clean,
		"separators":       "---\t\n" + first + "---# next\n...\n--- " + secondJSON,
		"key before merge": first + "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: b\n  <<: [{name: other}]\n",
		"JSON with tabs":   strings.ReplaceAll(firstJSON+secondJSON, ", ", ",\r\n\t"),
		"JSON as typed":    "# top\n" + firstJSON + "\n---\n" + strings.Replace(secondJSON, "}}", "},} # end", 1),
		"JSON documents":   firstJSON + "\n---\n" + secondJSON,
	} {
		g.Expect(objects(text)).To(Equal(want), name)
	}
}

func TestValuesAreThoseThatKubectlReads(t *testing.T) {
	for _, value := range []string{
		"yes", "No", "off", "y", `"yes"`, "!!str on", "!!bool yes", "~", "", "null", "0644", "0o17", "0x1F", "1_000", "08", "-0", "+1",
		"1.0", "1.10", "1e3", ".5", "1e30", "9223372036854775807", "9223372036854775808", "12:30", "2024-01-02", "2024-01-02T03:04:05Z",
		"!!float 1", "!!binary aGk=", "!own text", "<<", "=", "Zoë 東京", "10\u00a0km", "'\u00a0'", ">-\n  a\n\n  b", "|+\n  a\n  \tb\n\n",
		"[&a {b: [1]}, *a, {<<: *a, c: 2}]", "{80: http}", "[]", "{}",
	} {
		g, text := NewWithT(t), second+"value: "+value+"\n"
		var want map[string]any
		g.Expect(yaml.Unmarshal([]byte(text), &want)).To(Succeed(), value)
		g.Expect(objects(text)).To(HaveExactElements(want), value)
	}
}

func TestJSONValuesAreThoseThatKubectlReads(t *testing.T) {
	text := `{"apiVersion":"v1","kind":"A","metadata":{"name":"a"},"<<":{"":[]},
		"values":["\ud83d\ude00\/\"\\","é","yes","1",-1,2.5e-3,true,false,null,{},[[0]]]}`
	var want map[string]any
	NewWithT(t).Expect(json.Unmarshal([]byte(text), &want)).To(Succeed())
	NewWithT(t).Expect(objects(text)).To(HaveExactElements(want))
}

func TestKeysStayAsTyped(t *testing.T) {
	NewWithT(t).Expect(objects(second + "data: {n: a, on: b, 1.10: c}")).To(HaveExactElements(
		HaveKeyWithValue("data", map[string]any{"n": "a", "on": "b", "1.10": "c"})))
}

func TestBadFilesNameTheLineAndTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		first + second:                                 `9: the key "apiVersion" is already given at line 1`,
		clean + "\tdata: {}":                           "13: .*line 13 has a tab",
		clean + "data:\n  a: b\n\tc: d":                "1[45]: .*line 15 has a tab",
		clean + "data:\n\u00a0\u00a0a: b":              "14: .* has a no-break",
		clean + "data:\n  a:\u00a0b":                   "14: .* has a no-break",
		clean + "data:\n  a:\u00a0b\n  c: d":           "1[45]: .*line 14 has a tab or a no-break space",
		clean + "data:\n  a: b\n  c: d\n e: f":         "16: did not find expected key",
		clean + "data: 'open\n\n":                      "13: found unexpected end",
		clean + "data: *lost":                          "13: unknown anchor",
		clean + "data: {{size}}":                       "13: a key must be text",
		clean + "data: {<<: 1}":                        "13: << needs a map",
		clean + "data: .inf":                           "13: .inf is not a number",
		clean + "data: \x1b[0m":                        "13: control characters",
		clean + "# caf\xe9":                            "13: the byte 0xE9 is not UTF-8",
		"\ufeff{\r\n\"a\": \"caf\xe9\"}":               "2: the byte 0xE9 is not UTF-8",
		"k\x00i\x00":                                   "1: a zero byte",
		"  kind: Pod\n  a: b\nc: d":                    "3: did not find expected <document start>",
		firstJSON + "\n{\n\"a\": 1\n\"b\": 2}":         "4: invalid character",
		firstJSON + "\n{\"a\":\n":                      "2: unexpected end",
		first + "---\nkind: Pod\nmetadata: {name: x}":  "10: apiVersion is missing",
		"apiVersion: v1\nkind: Pod":                    "1: the Pod has no metadata.name",
		"apiVersion: v1\nkind: List\nitem: []":         "1: a List needs a list of items",
		"{\"kind\": \"Pod\",\n\"kind\": \"Node\"}":     `2: the key "kind" is already given`,
		"{kind: Pod, kind: Node}":                      `1: the key "kind" is already given`,
		"// note\n{\n\"a\": 1}":                        "3: .*line 1 begins with //",
		"```yaml\n" + clean:                            "1: .*line 1 is Markdown's",
		"resources: [role.yaml]":                       "1: this is a kustomization",
		"just some words":                              "1: this is not an object",
		"apiVersion: v1\nkind: List\nitems: [{a: b}]":  "3: apiVersion is missing",
		"kind: Pod\nmetadata: {name: x, namespace: 7}": "2: metadata.namespace is read as 7",
		"metadata: {annotations: {fake: true}}":        "1: .*put the value in quotes",
	} {
		NewWithT(t).Expect(read(text)).Error().To(MatchError(MatchRegexp("^f.yaml:"+cause)), text)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestAnEndlessPipeIsRefused(t *testing.T) {
	NewWithT(t).Expect(manifest.Read("pipe", io.Reader(endless{}))).Error().To(MatchError(ContainSubstring("larger than 64 MiB")))
}
