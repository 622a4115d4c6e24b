// Package config holds the manifests that install Backlot.
package config

import "embed"

// CRDs holds the definitions of Backlot's kinds, under crd/bases.
//
//go:embed crd/bases/*.yaml
var CRDs embed.FS
