// Package config holds the manifests that install Backlot.
package config

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

//go:embed crd/bases/*.yaml
var bases embed.FS

// digestAnnotation tells whether a stored CRD is this build's, without a comparison of the two.
const digestAnnotation = "backlot.test/definition"

// Definition is the CRD of one of Backlot's kinds.
type Definition struct {
	// Name is the CRD's, such as faults.backlot.test.
	Name string
	text []byte
}

// Definitions returns them all.
var Definitions = sync.OnceValue(func() (all []Definition) {
	// What is embedded can be read.
	files, _ := bases.ReadDir("crd/bases")
	for _, file := range files {
		group, plural, _ := strings.Cut(strings.TrimSuffix(file.Name(), ".yaml"), "_")
		text, _ := bases.ReadFile("crd/bases/" + file.Name())
		all = append(all, Definition{plural + "." + group, text})
	}
	return all
})

func (d Definition) digest() string { return fmt.Sprintf("%.8x", sha256.Sum256(d.text)) }

// Is reports whether a stored CRD was made from this definition.
func (d Definition) Is(stored metav1.Object) bool {
	return stored.GetAnnotations()[digestAnnotation] == d.digest()
}

// Read parses it, which takes tens of milliseconds.
func (d Definition) Read() (*apiextensionsv1.CustomResourceDefinition, error) {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	err := yaml.Unmarshal(d.text, crd)
	metav1.SetMetaDataAnnotation(&crd.ObjectMeta, digestAnnotation, d.digest())
	return crd, err
}
