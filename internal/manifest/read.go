// Package manifest reads Kubernetes objects from files and applies them as kubectl does.
package manifest

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Document is one object, and where it came from.
type Document struct {
	// Source is the path of the file, if there was one.
	Source string `json:"source"`
	// Line is the object's first line in that file.
	Line   int                        `json:"line,omitempty"`
	Object *unstructured.Unstructured `json:"object"`

	part *part
	// item is the object's path in its part, such as ".items[2]", if a List held it.
	item string
}

// String names the object and its place, for messages.
func (d Document) String() string {
	name := cmp.Or(d.Object.GetName(), d.Object.GetGenerateName())
	return strings.TrimPrefix(fmt.Sprintf("%s: %s %q", d.Place(""), d.Object.GetKind(), name), ": ")
}

// ReadPath reads a file, a pipe, or the .yaml, .yml and .json files directly in a directory.
func ReadPath(path string) ([]Document, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return readFile(path)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(e.Name())))
		return e.IsDir() || !isManifest || strings.HasPrefix(e.Name(), ".")
	})
	if len(entries) == 0 {
		return nil, fmt.Errorf("%s holds no .yaml, .yml or .json file", path)
	}
	var documents []Document
	for _, entry := range entries {
		more, err := readFile(filepath.Join(path, entry.Name()))
		if err != nil {
			return nil, err
		}
		documents = append(documents, more...)
	}
	return documents, nil
}

func readFile(path string) ([]Document, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(path, file)
}

// Read reads a stream of YAML or JSON documents. It unpacks Lists and passes over empty documents.
func Read(name string, in io.Reader) ([]Document, error) {
	text, err := Text(name, in)
	if err != nil {
		return nil, err
	}
	if err := checkEntries(text); err != nil {
		return nil, inFile(name, err)
	}
	parts, err := split(text)
	if err != nil {
		return nil, inFile(name, err)
	}
	r := reader{source: name}
	for _, part := range parts {
		if err := r.readPart(part); err != nil {
			return nil, inFile(name, err)
		}
	}
	return r.documents, nil
}

// reader gathers the objects of one file.
type reader struct {
	source    string
	documents []Document
	aliased   extent
}

func (r *reader) readPart(p *part) error {
	root, err := p.parse()
	if root == nil {
		return err
	}
	walk := measurer{aliased: &r.aliased, anchors: map[*yaml.Node]extent{}}
	if _, err := walk.measure(root, 0); err != nil {
		return err
	}
	value, err := toValue(root)
	if err != nil {
		return err
	}
	return r.add(Document{Source: r.source, part: p}, root, value)
}

// add takes the value of a node as the document's object or, of a List, each of its items.
func (r *reader) add(document Document, node *yaml.Node, value any) error {
	if value == nil {
		return nil
	}
	fields, ok := value.(map[string]any)
	if !ok {
		return errorAt(node.Line, "this is not an object with an apiVersion and a kind")
	}
	document.Line, document.Object = node.Line, &unstructured.Unstructured{Object: fields}
	kind := document.Object.GetKind()
	if _, hasItems := fields["items"].([]any); kind == "List" || hasItems && strings.HasSuffix(kind, "List") {
		return r.addItems(document, node)
	}
	if err := checkObject(document.Object, node); err != nil {
		return err
	}
	if len(r.documents) == MaxObjects {
		return tooManyObjects(node.Line)
	}
	r.documents = append(r.documents, document)
	return nil
}

func (r *reader) addItems(list Document, node *yaml.Node) error {
	given, present := list.Object.Object["items"]
	items, ok := given.([]any)
	if !present || !ok && given != nil {
		return errorAt(node.Line, "a List needs a list of items")
	}
	nodes := resolve(locate(node, "items").node).Content
	itemKind := strings.TrimSuffix(list.Object.GetKind(), "List")
	for i, item := range items {
		// The items of a PodList or the like need not repeat their type.
		if item, ok := item.(map[string]any); ok && item["kind"] == nil && itemKind != "" {
			item["apiVersion"], item["kind"] = list.Object.GetAPIVersion(), itemKind
		}
		document := list
		document.item = fmt.Sprintf("%s.items[%d]", list.item, i)
		if err := r.add(document, nodes[i], item); err != nil {
			return err
		}
	}
	return nil
}

func checkObject(object *unstructured.Unstructured, node *yaml.Node) error {
	// The accessors take a value of the wrong type for no value, which would lose it.
	for _, field := range []string{"name", "namespace"} {
		if value, _, _ := unstructured.NestedFieldNoCopy(object.Object, "metadata", field); value != nil {
			if _, ok := value.(string); !ok {
				return errorAt(locate(node, "metadata."+field).line, "metadata.%s is read as %v, which is not text; put it in quotes", field, value)
			}
		}
	}
	if _, _, err := unstructured.NestedNullCoercingStringMap(object.Object, "metadata", "annotations"); err != nil {
		return errorAt(locate(node, "metadata.annotations").line, "annotations must be text; put the value in quotes: %v", err)
	}
	switch {
	case object.GetKind() == "Kustomization" && strings.HasPrefix(object.GetAPIVersion(), "kustomize.config.k8s.io/"),
		object.GetKind() == "" && object.Object["resources"] != nil:
		return errorAt(node.Line, "this is a kustomization; give <(backlot kubectl kustomize DIR) in place of its directory")
	case object.GetAPIVersion() == "":
		return errorAt(node.Line, "apiVersion is missing")
	case object.GetKind() == "":
		return errorAt(node.Line, "kind is missing")
	case object.GetName() == "" && object.GetGenerateName() == "":
		return errorAt(node.Line, "the %s has no metadata.name", object.GetKind())
	}
	return nil
}
