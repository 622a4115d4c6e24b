package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/yaml"

	"github.com/backlot-testbed/backlot/internal/manifest"
)

// load reads a published schema for Kubernetes' validator, which knows neither $ref nor if.
// References are followed to a depth, and "if A then B" is put as "B or not A".
func load(g Gomega, file string, depth int) schema {
	text, err := os.ReadFile(filepath.Join("..", file))
	g.Expect(err).NotTo(HaveOccurred())
	var root schema
	g.Expect(json.Unmarshal(text, &root)).To(Succeed())
	var rewrite func(any)
	rewrite = func(value any) {
		switch value := value.(type) {
		case []any:
			for _, inner := range value {
				rewrite(inner)
			}
		case schema:
			for _, inner := range value {
				rewrite(inner)
			}
			if target, ok := value["$ref"].(string); ok && depth > 0 {
				value["allOf"] = []any{load(g, target, depth-1)}
			}
			if condition, ok := value["if"]; ok {
				value["anyOf"] = []any{value["then"], schema{"not": condition}}
			}
			for _, keyword := range []string{"$ref", "if", "then", "description"} {
				delete(value, keyword)
			}
		}
	}
	rewrite(root)
	return root
}

func validator(g Gomega, file string, depth int) func(any) error {
	text, err := json.Marshal(load(g, file, depth))
	g.Expect(err).NotTo(HaveOccurred())
	var parsed spec.Schema
	g.Expect(json.Unmarshal(text, &parsed)).To(Succeed())
	return func(object any) error { return validate.AgainstSchema(&parsed, object, strfmt.Default) }
}

func TestTheExamplesAreValid(t *testing.T) {
	g := NewWithT(t)
	check := validator(g, anyKindFile, 1)
	documents, err := manifest.ReadPath("../../examples")
	g.Expect(documents, err).NotTo(BeEmpty())
	for _, document := range documents {
		g.Expect(check(document.Object.Object)).To(Succeed(), document.String())
	}
}

const scenario = `
apiVersion: backlot.test/v1alpha1
kind: Scenario
metadata: {name: a, labels: {b: c}}
spec:
  steps:
  - apply:
    - {apiVersion: v1, kind: Pod, anything: goes}
    - {apiVersion: backlot.test/v1alpha1, kind: FakeNodePool, metadata: {name: a}, spec: {replicas: 1}}
  - generate:
      count: 1
      size: {uniform: {min: 1, max: 2Gi}}
      template: {apiVersion: backlot.test/v1alpha1, kind: FakeCloud, metadata: {name: a}, spec: {region: a, zones: [b]}}
  - repeat:
      times: 2
      steps:
      - fault: {node: {action: Silence, selector: {matchLabels: {a: b}}}}
`

func TestMistakesAreInvalid(t *testing.T) {
	g := NewWithT(t)
	validateObject := validator(g, "scenario.json", 2)
	check := func(text string) error {
		var object any
		g.Expect(yaml.Unmarshal([]byte(text), &object)).To(Succeed())
		return validateObject(object)
	}
	g.Expect(check(scenario)).To(Succeed())
	for right, wrong := range map[string]string{
		"kind: Scenario": "kind: Fault", "v1alpha1": "v1", "labels": "lables", "count": "cuont", "replicas": "replica",
		"region": "regoin", "matchLabels": "matchLabel", "Silence": "Silent", "min: 1": "min: true", "\nspec:": "\nstatus: {}\nspec:",
	} {
		g.Expect(check(strings.Replace(scenario, right, wrong, 1))).NotTo(Succeed(), wrong)
	}
}
