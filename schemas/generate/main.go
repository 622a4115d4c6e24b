// Command generate writes JSON Schemas for editors from CustomResourceDefinitions.
//
//	generate CRD_FOLDER SCHEMA_FOLDER
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"sigs.k8s.io/yaml"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: generate CRD_FOLDER SCHEMA_FOLDER")
	}
	if err := generate(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func generate(from, to string) error {
	kinds, err := readKinds(from)
	if err != nil {
		return err
	}
	for name, content := range editorSchemas(kinds) {
		content["$schema"] = "http://json-schema.org/draft-07/schema#"
		text, err := json.MarshalIndent(content, "", " ")
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(to, name), append(text, '\n'), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// definition is as much of a CustomResourceDefinition as is needed. The real type is slow to compile.
type definition struct {
	Spec struct {
		Group    string
		Names    struct{ Kind string }
		Versions []struct {
			Name    string
			Storage bool
			Schema  struct{ OpenAPIV3Schema schema }
		}
	}
}

// readKinds returns the stored version of each definition in a folder.
func readKinds(folder string) ([]kind, error) {
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var kinds []kind
	for _, file := range files {
		text, err := os.ReadFile(filepath.Join(folder, file.Name()))
		if err != nil {
			return nil, err
		}
		var crd definition
		if err := yaml.Unmarshal(text, &crd); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name(), err)
		}
		for _, version := range crd.Spec.Versions {
			if version.Storage {
				kinds = append(kinds, kind{crd.Spec.Group + "/" + version.Name, crd.Spec.Names.Kind, version.Schema.OpenAPIV3Schema})
			}
		}
	}
	return kinds, nil
}
