package main

import (
	"maps"
	"strings"
)

// anyKindFile picks a kind's schema by an object's apiVersion and kind.
const anyKindFile = "backlot.json"

type schema = map[string]any

type kind struct {
	apiVersion, name string
	schema           schema
}

func (k kind) file() string { return strings.ToLower(k.name) + ".json" }

// typeFields matches the kind's apiVersion and kind, and no others.
func (k kind) typeFields() schema {
	return schema{
		"apiVersion": schema{"type": "string", "enum": []string{k.apiVersion}},
		"kind":       schema{"type": "string", "enum": []string{k.name}},
	}
}

// editorSchemas returns the content of each file. It changes the kinds' schemas.
func editorSchemas(kinds []kind) map[string]schema {
	files := map[string]schema{}
	var choices []schema
	for _, k := range kinds {
		files[k.file()] = objectSchema(k)
		choices = append(choices, schema{
			"if":   schema{"type": "object", "properties": k.typeFields(), "required": []string{"apiVersion", "kind"}},
			"then": schema{"$ref": k.file()},
		})
	}
	files[anyKindFile] = schema{"description": "An object of one of Backlot's kinds. Other kinds are not checked.", "allOf": choices}

	steps := field(files["scenario.json"], "spec", "steps")
	for _, step := range []schema{items(steps), items(field(items(steps), "repeat", "steps"))} {
		completeStep(step, field(files["fault.json"], "spec"))
	}
	return files
}

func objectSchema(k kind) schema {
	fields := properties(k.schema)
	delete(fields, "status")
	maps.Copy(fields, k.typeFields())
	fields["metadata"] = metadataSchema()
	required, _ := k.schema["required"].([]any)
	k.schema["required"] = append(required, "apiVersion", "kind", "metadata")
	k.schema["title"] = k.name
	convert(k.schema)
	return k.schema
}

// metadataSchema stands in for the metadata of a CRD, which names no fields.
func metadataSchema() schema {
	text := schema{"type": "string"}
	texts := schema{"type": "object", "additionalProperties": text}
	fields := schema{
		"name": text, "generateName": text, "namespace": text, "labels": texts, "annotations": texts,
		"finalizers":      schema{"type": "array", "items": text},
		"ownerReferences": schema{"type": "array", "items": schema{"type": "object"}},
	}
	for name := range strings.FieldsSeq("uid resourceVersion generation creationTimestamp deletionTimestamp deletionGracePeriodSeconds managedFields") {
		fields[name] = schema{"description": "The server sets this field."}
	}
	return schema{"type": "object", "properties": fields}
}

// convert turns Kubernetes' dialect of OpenAPI into JSON Schema, in which unknown fields are errors.
func convert(s schema) {
	if properties(s) != nil && s["x-kubernetes-preserve-unknown-fields"] != true {
		s["additionalProperties"] = false
	}
	if s["x-kubernetes-int-or-string"] == true {
		delete(s, "anyOf")
		s["type"] = []string{"integer", "string"}
	}
	if s["type"] == "integer" {
		delete(s, "format")
	}
	maps.DeleteFunc(s, func(keyword string, _ any) bool { return strings.HasPrefix(keyword, "x-kubernetes-") })
	for _, inner := range properties(s) {
		convert(inner.(schema))
	}
	for _, keyword := range []string{"items", "additionalProperties"} {
		if inner, ok := s[keyword].(schema); ok {
			convert(inner)
		}
	}
}

// completeStep fills in the fields of a Scenario's step that have no schema in its CRD.
func completeStep(step, faultSpec schema) {
	for name, own := range properties(field(step, "fault")) {
		if own := own.(schema); own["type"] == "object" && properties(own) == nil {
			maps.Copy(own, field(faultSpec, name))
		}
	}
	for _, object := range []schema{items(field(step, "apply")), field(step, "generate", "template")} {
		object["allOf"] = []schema{{"$ref": anyKindFile}}
	}
}

func properties(s schema) schema {
	fields, _ := s["properties"].(schema)
	return fields
}

func items(s schema) schema { return s["items"].(schema) }

func field(s schema, path ...string) schema {
	for _, name := range path {
		s = properties(s)[name].(schema)
	}
	return s
}
