// Package manifest reads Kubernetes objects from files and applies them as kubectl does.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/json"
)

// MaxFileSize is the largest file that is read.
const MaxFileSize = 64 << 20

// Document is one object, and where it came from.
type Document struct {
	Source string                     `json:"source"`
	Object *unstructured.Unstructured `json:"object"`
}

// String names the object and its source, for messages.
func (d Document) String() string {
	name := d.Object.GetName()
	if name == "" {
		name = d.Object.GetGenerateName()
	}
	return strings.TrimPrefix(fmt.Sprintf("%s: %s %q", d.Source, d.Object.GetKind(), name), ": ")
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

// Text returns the content of a file in UTF-8, without a byte order mark.
func Text(name string, in io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), MaxFileSize+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(text) > MaxFileSize {
		return nil, fmt.Errorf("%s is larger than %d MiB; split it", name, MaxFileSize>>20)
	}
	return text, nil
}

// Read reads a stream of YAML or JSON documents. It unpacks Lists and passes over empty documents.
func Read(name string, in io.Reader) ([]Document, error) {
	text, err := Text(name, in)
	if err != nil {
		return nil, err
	}
	// To YAML a lone carriage return ends a line too, which Kubernetes' decoder does not know.
	text = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))
	if err := checkYAML(text); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var documents []Document
	decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(text), 4096)
	for number := 1; ; number++ {
		var raw runtime.RawExtension
		var value any
		err := decoder.Decode(&raw)
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err == nil && len(raw.Raw) > 0 {
			duplicates, invalid := json.UnmarshalStrict(raw.Raw, &value, json.DisallowDuplicateFields)
			err = errors.Join(append(duplicates, invalid)...)
		}
		if err == nil {
			documents, err = appendObjects(documents, name, value)
		}
		if err != nil {
			return nil, fmt.Errorf("%s, document %d: %w", name, number, err)
		}
	}
}

// checkYAML catches what Kubernetes' decoder passes over in silence, such as a key
// given twice, which is how a forgotten "---" shows. Its line numbers are the file's.
func checkYAML(text []byte) error {
	if yaml.IsJSONBuffer(text) {
		return nil
	}
	for decoder := yamlv3.NewDecoder(bytes.NewReader(text)); ; {
		var document any
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func appendObjects(documents []Document, source string, value any) ([]Document, error) {
	if value == nil {
		return documents, nil
	}
	fields, ok := value.(map[string]any)
	if !ok {
		return nil, errors.New("it is not an object with an apiVersion and a kind")
	}
	object := &unstructured.Unstructured{Object: fields}
	if items, ok := fields["items"].([]any); strings.HasSuffix(object.GetKind(), "List") && (ok || object.GetKind() == "List") {
		if given, present := fields["items"]; !present || !ok && given != nil {
			return nil, errors.New("a List needs a list of items")
		}
		var err error
		for i, item := range items {
			// The items of a PodList or the like need not repeat their type.
			if item, ok := item.(map[string]any); ok && item["kind"] == nil && object.GetKind() != "List" {
				item["apiVersion"], item["kind"] = object.GetAPIVersion(), strings.TrimSuffix(object.GetKind(), "List")
			}
			if documents, err = appendObjects(documents, source, item); err != nil {
				return nil, fmt.Errorf("item %d: %w", i+1, err)
			}
		}
		return documents, nil
	}
	if err := checkObject(object); err != nil {
		return nil, err
	}
	return append(documents, Document{Source: source, Object: object}), nil
}

func checkObject(object *unstructured.Unstructured) error {
	// The accessors take a value of the wrong type for no value, which would lose it.
	for _, field := range []string{"name", "namespace"} {
		if value, _, _ := unstructured.NestedFieldNoCopy(object.Object, "metadata", field); value != nil {
			if _, ok := value.(string); !ok {
				return fmt.Errorf("metadata.%s is read as %v, which is not text; put it in quotes", field, value)
			}
		}
	}
	if _, _, err := unstructured.NestedNullCoercingStringMap(object.Object, "metadata", "annotations"); err != nil {
		return fmt.Errorf("annotations must be text; put the value in quotes: %w", err)
	}
	switch {
	case object.GetAPIVersion() == "":
		return errors.New("apiVersion is missing")
	case object.GetKind() == "":
		return errors.New("kind is missing")
	case object.GetName() == "" && object.GetGenerateName() == "":
		return fmt.Errorf("the %s has no metadata.name", object.GetKind())
	}
	return nil
}
