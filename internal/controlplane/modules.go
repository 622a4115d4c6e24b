//go:build modules

package controlplane

// k8s.io/kubernetes requires its staging modules at v0.0.0, which does not exist, so
// go.mod must name each at a real version. These imports keep `go mod tidy` from
// dropping the ones that Backlot does not use, which would break `go list -m all`.
import (
	_ "go.etcd.io/etcd/server/v3/etcdmain"
	_ "k8s.io/code-generator/pkg/namer"
	_ "k8s.io/component-base/logs/json/register"
	_ "k8s.io/cri-streaming/pkg/streaming/portforward"
	_ "k8s.io/sample-apiserver/pkg/apis/wardle"
)
