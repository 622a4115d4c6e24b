package controlplane

import (
	"runtime/debug"
	"strings"
	_ "unsafe" // for go:linkname

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	_ "k8s.io/client-go/pkg/version" // holds clientVersion
	"k8s.io/component-base/version"
)

// Kubernetes takes its version from linker flags, which `go install` does not pass.
// Left at v0.0.0 it breaks Helm and every version check, and it has no setter.

//go:linkname serverVersion k8s.io/component-base/version.gitVersion
var serverVersion string

//go:linkname serverMajor k8s.io/component-base/version.gitMajor
var serverMajor string

//go:linkname serverMinor k8s.io/component-base/version.gitMinor
var serverMinor string

//go:linkname serverCommit k8s.io/component-base/version.gitCommit
var serverCommit string

//go:linkname clientVersion k8s.io/client-go/pkg/version.gitVersion
var clientVersion string

func init() {
	build, ok := debug.ReadBuildInfo()
	if !ok {
		return
	}
	for _, module := range build.Deps {
		if module.Path == "k8s.io/kubernetes" {
			serverVersion, clientVersion, serverCommit = module.Version, module.Version, ""
			serverMajor, serverMinor, _ = strings.Cut(version.DefaultKubeBinaryVersion, ".")
			utilruntime.Must(version.SetDynamicVersion(module.Version))
		}
	}
}

// KubernetesVersion returns the version of the embedded Kubernetes.
func KubernetesVersion() string { return version.Get().GitVersion }
