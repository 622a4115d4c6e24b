package suite_test

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/manifest"
	"github.com/backlot-testbed/backlot/internal/scenario/suite"
)

const (
	header = "apiVersion: backlot.test/v1alpha1\nkind: Scenario\nmetadata: {name: s}\nspec:\n  steps:\n"
	web    = "{apiVersion: apps/v1, kind: Deployment, name: web}"
	sound  = "  - {name: sound, expect: {resource: " + web + ", condition: Available}}\n"
	pod    = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {priority: '{{size}}', containers: []}}"
	crd    = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    schema:
      openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer, maximum: 3}}}}}
`
)

func load(t *testing.T, files map[string]string) ([]suite.Case, error) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		NewWithT(t).Expect(os.WriteFile(name, []byte(text), 0o600)).To(Succeed())
	}
	documents, err := manifest.ReadPath(".")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return suite.Load(t.Context(), documents)
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	expect := func(rest string) string { return "{expect: {resource: " + web + ", " + rest + "}}" }
	for step, cause := range map[string]string{
		// Fields and expressions
		expect("conditions: Available"):                      "spec.steps[1].expect.conditions: unknown field",
		expect("cel: object.status.readyReplica == 1"):       "spec.steps[1].expect.cel: undefined field 'readyReplica'",
		expect("cel: 'objects.all(o, o.spec.replica > 0)'"):  "undefined field 'replica'",
		expect("cel: object.status.readyReplicas =="):        "Syntax error",
		expect(`cel: "object.status.readyReplicas == '1'"`):  "no matching overload",
		expect("cel: object.status.readyReplicas"):           "must be true or false",
		expect("condition: Available, within: 5"):            "within: must be a duration",
		"{sleep: 1s, endFault: sound}":                       "give exactly one of",
		"{fault: {node: {action: Silent}}}":                  "spec.steps[1].fault.node.action",
		"{fault: {node: {action: Silence, cuont: 1}}}":       "spec.steps[1].fault.node.cuont: unknown field",
		"{fault: {duration: 1m}}":                            "exactly one of node, pod",
		"{patch: {resource: " + web + ", with: {spce: {}}}}": "patch.with.spce: unknown field",

		"{expect: {resource: {apiVersion: apps/v1, kind: Deploymnt}, absent: true}}":                  `no kind "Deploymnt"`,
		"{expect: {resource: {apiVersion: v1, kind: ConfigMap}, condition: Ready}}":                   "has no conditions",
		"{expect: {resource: {apiVersion: example.com/v1, kind: Widget}, cel: object.spec.sise > 0}}": "undefined field 'sise'",
		"{expect: {cel: scheduling.waiting.p97 < duration('1s')}}":                                    "undefined field 'p97'",
		"{expect: {calls: {method: crate}, absent: true}}":                                            `no verb "crate"`,
		"{apply: [{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {port: 80}}]}":         "apply[0].data[port]: must be text; put it in quotes",
		"{apply: [{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: {size: 4}}]}": "less than or equal to 3",
		"{apply: [{apiVersion: backlot.test/v1alpha1, kind: Fault, metadata: {name: f}}]}":            "use a fault step",
		"{delete: {resource: {apiVersion: v1, kind: Pod}}}":                                           "give name, selector or where",

		// What could pass by accident
		"{expect: {resource: " + web + "}}":          "asserts nothing",
		expect("absent: false"):                      "asserts nothing",
		expect("count: {}"):                          "asserts nothing",
		expect("count: {min: 0}"):                    "asserts nothing",
		expect("cel: 1 == 1"):                        "asserts nothing",
		expect("cel: object.status != null"):         "use has()",
		expect("absent: true, condition: Available"): "would check none",

		"{expect: {calls: {method: Delete}, absent: true}}":                            "lower case",
		"{expect: {calls: {method: CreateInstanse}, absent: true}}":                    "no method of a cloud",
		"{expect: {calls: {caller: main}, absent: true}}":                              "backlot:under-test",
		"{expect: {resource: {apiVersion: v1, kind: Pod, name: web-*}, absent: true}}": "one object's name",

		// References
		"{name: sound, sleep: 1s}":                         `another step is named "sound"`,
		"{endFault: sund}":                                 `no step is named "sund"`,
		"{endFault: sound}":                                "not an earlier fault step",
		"{expect: {calls: {since: later}, absent: true}}":  `no step is named "later"`,
		"{repeat: {times: 2, steps: [{endFault: other}]}}": "spec.steps[1].repeat.steps[0].endFault",

		// Load
		"{generate: {count: 2, size: {constant: 0.5}, template: " + pod + "}}":                       "or text in quotes",
		"{generate: {count: 2, template: " + pod + "}}":                                              "nothing gives {{size}}",
		"{generate: {count: 2, size: {uniform: {min: 3, max: 1}}, template: " + pod + "}}":           "must not be less than min",
		"{generate: {count: 2, size: {constant: 1}, arrival: {constant: 5}, template: " + pod + "}}": `"5" is not a duration`,
		`{generate: {trace: {csv: "size\n1\nlarge"}, template: ` + pod + "}}":                        "must be a whole number, with line 3 of the trace",
		`{generate: {trace: {csv: "arrival;size\n1;1"}, template: ` + pod + "}}":                     "separated by commas",
		`{generate: {trace: {csv: "arrival_s,size\n1,1"}, template: ` + pod + "}}":                   "name it arrival or runTime",
		"{generate: {trace: {file: missing.csv}, template: " + pod + "}}":                            "no such file",
	} {
		_, err := load(t, map[string]string{"crd.yaml": crd, "s.yaml": header + sound + "  - " + step + "\n"})
		NewWithT(t).Expect(err).To(MatchError(And(HavePrefix("s.yaml:7: "), ContainSubstring(cause))), step)
	}
}

func TestAScenarioMustAssertSomethingWhileItRuns(t *testing.T) {
	always := func(rest string) string {
		return header + sound + "  always:\n  - {name: i, resource: " + web + rest + "}\n"
	}
	for text, cause := range map[string]string{
		header + "  - sleep: 1s\n": "s.yaml:5: spec.steps: the scenario asserts nothing",
		always(""):                 "s.yaml:8: spec.always[0]: it asserts nothing",
		always(", condition: Ready, after: sound"):   "no step runs while it holds",
		always(", condition: Ready, until: nothing"): `no step is named "nothing"`,
	} {
		NewWithT(t).Expect(load(t, map[string]string{"s.yaml": text})).Error().To(MatchError(ContainSubstring(cause)))
	}
}

func TestEachScenarioGetsItsOwnObjectsAndTheSharedOnes(t *testing.T) {
	g := NewWithT(t)
	object := func(name string) string {
		return "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}\n"
	}
	cases, err := load(t, map[string]string{
		"a.yaml": header + sound + object("a"), "shared.yaml": object("shared"), "jobs.csv": "\ufeffsize\r\n1\r\n",
		"b.yaml": header + sound + "  - {generate: {trace: {file: jobs.csv}, template: " + pod + "}}\n",
	})
	g.Expect(err).NotTo(HaveOccurred())
	named := func(name string) OmegaMatcher { return HaveField("Object.GetName()", name) }
	g.Expect(cases).To(HaveExactElements(HaveField("Manifests", ConsistOf(named("a"), named("shared"))), HaveField("Manifests", ConsistOf(named("shared")))))
	g.Expect(*cases[1].Scenario.Spec.Steps[1].Generate.Trace).To(Equal(v1alpha1.Trace{CSV: "size\n1\n"}))
}
