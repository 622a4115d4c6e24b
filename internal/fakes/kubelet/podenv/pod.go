// Package podenv computes what a container sees, from API objects, as a real
// kubelet would: its environment, command, host name and mounted files.
package podenv

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

const (
	maxHostname          = 63
	defaultClusterDomain = "cluster.local"
)

// Sources reads the objects that pods refer to. Results are never modified.
type Sources interface {
	// ConfigMap returns nil and no error if there is no such ConfigMap.
	ConfigMap(namespace, name string) (*corev1.ConfigMap, error)
	// Secret returns nil and no error if there is no such Secret.
	Secret(namespace, name string) (*corev1.Secret, error)
	// Services returns the Services of a namespace, in any order.
	Services(namespace string) ([]*corev1.Service, error)
	// TrustBundles returns the PEM text of each ClusterTrustBundle that a projection selects.
	TrustBundles(*corev1.ClusterTrustBundleProjection) ([]string, error)
	// Token returns a token of the pod's ServiceAccount, or "" if it is not to have a real one.
	Token(*corev1.Pod, *corev1.ServiceAccountTokenProjection) (string, error)
}

// Pod is a pod on its node. A Script or FileSystem made from it keeps it, so
// its fields must not be modified afterwards.
type Pod struct {
	Pod *corev1.Pod
	// PodIPs and HostIPs have the primary address first.
	PodIPs, HostIPs []string
	// Allocatable is the node's, and stands in for limits that are not set.
	Allocatable corev1.ResourceList
	// ClusterDomain defaults to cluster.local.
	ClusterDomain string
	Sources       Sources
}

// ConfigError says that a container cannot start until the pod or an object
// that it refers to changes. Its text is what a real kubelet reports.
type ConfigError struct {
	Message string
}

// Error implements error.
func (e *ConfigError) Error() string { return e.Message }

// IsConfigError tells a ConfigError from a failure of Sources, which a retry may cure.
func IsConfigError(err error) bool {
	_, ok := errors.AsType[*ConfigError](err)
	return ok
}

func configErrorf(format string, args ...any) error {
	return &ConfigError{Message: fmt.Sprintf(format, args...)}
}

// Hostname returns the host name that the pod's containers see.
func (p Pod) Hostname() string {
	if p.Pod.Spec.HostNetwork {
		return p.Pod.Spec.NodeName
	}
	name, domain := p.hostAndDomain()
	if domain != "" && ptr.Deref(p.Pod.Spec.SetHostnameAsFQDN, false) {
		return name + "." + domain
	}
	return name
}

func (p Pod) hostAndDomain() (name, domain string) {
	spec := &p.Pod.Spec
	name = ptr.Deref(spec.HostnameOverride, cmp.Or(spec.Hostname, p.Pod.Name))
	if len(name) > maxHostname {
		name = strings.TrimRight(name[:maxHostname], "-.")
	}
	if spec.Subdomain != "" && spec.HostnameOverride == nil {
		domain = spec.Subdomain + "." + p.Pod.Namespace + ".svc." + cmp.Or(p.ClusterDomain, defaultClusterDomain)
	}
	return name, domain
}

// user returns whom a container runs as, if the pod says so, and whether that must not be root.
func (p Pod) user(c *corev1.Container) (uid *int64, nonRoot bool) {
	if sc := p.Pod.Spec.SecurityContext; sc != nil {
		uid, nonRoot = sc.RunAsUser, ptr.Deref(sc.RunAsNonRoot, false)
	}
	if sc := c.SecurityContext; sc != nil {
		uid, nonRoot = cmp.Or(sc.RunAsUser, uid), ptr.Deref(sc.RunAsNonRoot, nonRoot)
	}
	return uid, nonRoot
}

func (p Pod) groups(c *corev1.Container) (gid *int64, further []int64) {
	if sc := p.Pod.Spec.SecurityContext; sc != nil {
		gid, further = sc.RunAsGroup, slices.Clone(sc.SupplementalGroups)
		if sc.FSGroup != nil {
			further = append(further, *sc.FSGroup)
		}
	}
	if sc := c.SecurityContext; sc != nil {
		gid = cmp.Or(sc.RunAsGroup, gid)
	}
	return gid, further
}

func (p Pod) runsAsRoot(c *corev1.Container) bool {
	uid, nonRoot := p.user(c)
	return ptr.Deref(uid, 0) == 0 && !nonRoot
}

// containers yields the pod's containers of every kind.
func (p Pod) containers(yield func(*corev1.Container) bool) {
	spec := &p.Pod.Spec
	for _, list := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range list {
			if !yield(&list[i]) {
				return
			}
		}
	}
	for i := range spec.EphemeralContainers {
		if !yield((*corev1.Container)(&spec.EphemeralContainers[i].EphemeralContainerCommon)) {
			return
		}
	}
}
