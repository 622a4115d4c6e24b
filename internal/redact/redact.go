// Package redact keeps the data of Secrets out of all that Backlot says of a run.
package redact

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// Mask stands in for a secret.
const Mask = "[redacted]"

// shortest is the length below which a value would match too much other text. Such a one is hidden only where it is known to be a Secret's.
const shortest = 4

// Redactor knows secrets. The zero value knows none, and is safe for concurrent use.
type Redactor struct {
	mu    sync.Mutex
	forms sets.Set[string]
	// replacer is nil when it is out of date.
	replacer *strings.Replacer
}

// Learn takes the data of an object that is a Secret, or that is a Scenario which writes some.
func (r *Redactor) Learn(object runtime.Object) {
	switch object := object.(type) {
	case *corev1.Secret:
		for key, value := range object.Data {
			if object.Type != corev1.SecretTypeServiceAccountToken || key != corev1.ServiceAccountNamespaceKey {
				r.add(string(value))
			}
		}
	case *unstructured.Unstructured:
		r.search(object.Object)
	case *v1alpha1.Scenario:
		fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&object.Spec)
		r.search(fields)
	}
}

// search works on what has not been checked, since the error about it may quote it.
func (r *Redactor) search(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			r.search(item)
		}
	case map[string]any:
		secret := value
		if kind, _, _ := unstructured.NestedString(value, "resource", "kind"); kind == "Secret" {
			secret, _ = value["with"].(map[string]any)
		} else if value["kind"] != "Secret" {
			secret = nil
		}
		for _, name := range []string{"data", "stringData"} {
			entries, _ := secret[name].(map[string]any)
			for _, entry := range entries {
				if entry != nil {
					r.Add(fmt.Sprint(entry))
				}
			}
		}
		for _, inner := range value {
			r.search(inner)
		}
	}
}

// Add takes a secret, which may be in base64.
func (r *Redactor) Add(secret string) {
	r.add(secret)
	if decoded, err := base64.StdEncoding.DecodeString(secret); err == nil {
		r.add(string(decoded))
	}
}

func (r *Redactor) add(secret string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.forms == nil {
		r.forms = sets.New[string]()
	}
	if r.forms.Has(secret) {
		return
	}
	inJSON, _ := json.Marshal(secret)
	inGo := strconv.Quote(secret)
	forms := []string{secret, strings.TrimSpace(secret), string(inJSON[1 : len(inJSON)-1]), inGo[1 : len(inGo)-1], url.QueryEscape(secret),
		base64.StdEncoding.EncodeToString([]byte(secret))}
	// A key or a file may be shown a line at a time. Its short lines are braces and keywords.
	for line := range strings.Lines(secret) {
		if line = strings.TrimSpace(line); len(line) >= 4*shortest {
			forms = append(forms, line)
		}
	}
	for _, form := range forms {
		if len(form) >= shortest {
			r.forms.Insert(form)
		}
	}
	r.replacer = nil
}

// Text returns a text without the secrets. Cut a text only after this, or half a secret may stay.
func (r *Redactor) Text(text string) string {
	r.mu.Lock()
	if r.replacer == nil {
		var pairs []string
		for _, form := range slices.SortedFunc(maps.Keys(r.forms), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
			pairs = append(pairs, form, Mask)
		}
		r.replacer = strings.NewReplacer(pairs...)
	}
	replacer := r.replacer
	r.mu.Unlock()
	return replacer.Replace(text)
}

// All redacts every text that can be reached from a pointer. It leaves those of a named type, which are constants.
func (r *Redactor) All(pointer any) { r.walk(reflect.ValueOf(pointer)) }

func (r *Redactor) walk(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if v.CanSet() && v.Type() == reflect.TypeFor[string]() {
			v.SetString(r.Text(v.String()))
		}
	case reflect.Pointer:
		r.walk(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			r.walk(v.Index(i))
		}
	case reflect.Struct:
		for member, inner := range v.Fields() {
			if member.IsExported() {
				r.walk(inner)
			}
		}
	case reflect.Map:
		for key, entry := range v.Seq2() {
			copied := reflect.New(entry.Type()).Elem()
			copied.Set(entry)
			r.walk(copied)
			v.SetMapIndex(key, copied)
		}
	}
}
