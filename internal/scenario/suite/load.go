// Package suite is the client's side of scenarios: it finds them in files, checks them, submits them, and follows them to a result.
package suite

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/manifest"
	"github.com/backlot-testbed/backlot/internal/redact"
	"github.com/backlot-testbed/backlot/internal/scenario"
	"github.com/backlot-testbed/backlot/internal/schema"
	"github.com/backlot-testbed/backlot/internal/shape"
)

// maxScenario leaves room for the status within the 1.5 MiB that etcd takes.
const maxScenario = 1200 << 10

// Case is a scenario, with the other objects that are applied before it.
type Case struct {
	Document  manifest.Document
	Scenario  *v1alpha1.Scenario
	Manifests []manifest.Document
	// Again is the command that runs it, if there is one.
	Again string
}

// Load checks every document, and returns the scenarios. Each gets the other objects of its own
// file, and those of the files that have no scenario. The error has a line for each problem.
func Load(ctx context.Context, documents []manifest.Document) (cases []Case, err error) {
	var secrets redact.Redactor
	withScenario := sets.New[string]()
	shared := &schema.Catalog{}
	for _, document := range documents {
		if secrets.Learn(document.Object); isScenario(document) {
			withScenario.Insert(document.Source)
		}
		shared.Learn(document.Object)
	}
	for _, document := range documents {
		if !isScenario(document) {
			err = errors.Join(err, schema.Explain(document, shared.Check(ctx, nil, document.Object)))
			continue
		}
		c, kinds := Case{Document: document, Scenario: &v1alpha1.Scenario{}}, &schema.Catalog{}
		for _, other := range documents {
			if !isScenario(other) && (other.Source == document.Source || !withScenario.Has(other.Source)) {
				c.Manifests = append(c.Manifests, other)
				kinds.Learn(other.Object)
			}
		}
		cases, err = append(cases, c), errors.Join(err, schema.Explain(document, c.read(ctx, kinds)))
	}
	if err != nil {
		return nil, errors.New(secrets.Text(err.Error()))
	}
	return cases, nil
}

func isScenario(document manifest.Document) bool {
	return document.Object.GroupVersionKind() == v1alpha1.GroupVersion.WithKind("Scenario")
}

func (c Case) read(ctx context.Context, kinds *schema.Catalog) field.ErrorList {
	if problems := schema.Decode(ctx, c.Document.Object, c.Scenario); len(problems) > 0 {
		return problems
	}
	// One that was saved from a cluster starts afresh.
	s := c.Scenario
	s.ObjectMeta, s.Status = metav1.ObjectMeta{Name: cmp.Or(s.Name, strings.TrimSuffix(s.GenerateName, "-")), Labels: s.Labels}, v1alpha1.ScenarioStatus{}
	if faults := validation.IsDNS1123Subdomain(s.Name); len(faults) > 0 {
		return field.ErrorList{shape.Problem(field.NewPath("metadata", "name"), "%s", faults[0])}
	}
	if problems := c.readTraces(); len(problems) > 0 {
		return problems
	}
	if encoded, _ := json.Marshal(s); len(encoded) > maxScenario {
		return field.ErrorList{shape.Problem(field.NewPath("spec"),
			"with its objects and traces it has %d KiB, and the limit is %d KiB; put objects beside it, as documents of their own", len(encoded)>>10, maxScenario>>10)}
	}
	return scenario.Validate(ctx, &s.Spec, kinds)
}

func (c Case) readTraces() (problems field.ErrorList) {
	for path, step := range scenario.Steps(&c.Scenario.Spec) {
		if step.Generate == nil || step.Generate.Trace == nil || step.Generate.Trace.File == "" {
			continue
		}
		if err := readTrace(step.Generate.Trace, filepath.Dir(c.Document.Source)); err != nil {
			problems = append(problems, shape.Problem(path.Child("generate", "trace", "file"), "%v", err))
		}
	}
	return problems
}

func readTrace(trace *v1alpha1.Trace, dir string) error {
	if trace.CSV != "" {
		return errors.New("give csv or file, not both")
	}
	path := trace.File
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := manifest.Text(path, file)
	if err == nil && len(text) > v1alpha1.MaxTrace {
		err = fmt.Errorf("%s is larger than %d KiB", path, v1alpha1.MaxTrace>>10)
	}
	*trace = v1alpha1.Trace{CSV: string(text)}
	return err
}

// Documents returns all that the case applies, its steps' objects and templates included.
func (c Case) Documents() []manifest.Document {
	documents := slices.Clone(c.Manifests)
	for _, object := range scenario.Objects(&c.Scenario.Spec) {
		documents = append(documents, manifest.Document{Object: object})
	}
	return documents
}

// CheckCommands returns an error for each step that names a command which is not among these.
func (c Case) CheckCommands(commands []Command) error {
	return schema.Explain(c.Document, scenario.ValidateCommands(&c.Scenario.Spec, namesOf(commands)))
}

// UncheckedKinds returns the kinds that documents and their cases use, and that none of them defines.
func UncheckedKinds(ctx context.Context, documents []manifest.Document, cases []Case) []string {
	catalog, used, unchecked := &schema.Catalog{}, sets.New[runtimeschema.GroupVersionKind](), sets.New[string]()
	for _, c := range cases {
		documents = slices.Concat(documents, c.Documents())
		used.Insert(scenario.PickedKinds(&c.Scenario.Spec)...)
	}
	for _, document := range documents {
		catalog.Learn(document.Object)
		used.Insert(document.Object.GroupVersionKind())
	}
	for kind := range used {
		if known, _ := catalog.Shape(ctx, kind); known == shape.Unknown {
			unchecked.Insert(kind.GroupKind().String())
		}
	}
	return sets.List(unchecked)
}
