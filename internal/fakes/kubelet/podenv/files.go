package podenv

import (
	"path"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/script"
)

// Files returns the files that a container starts with. Each volume is read
// once, when a path in it is first looked up.
//
// An emptyDir is empty, unless another container can write to it: then, like a
// volume of any other kind, it is a directory whose content is unknown.
func (p Pod) Files(c *corev1.Container) script.FileSystem { return p.files(c, p.environment(c)) }

type fileSystem struct {
	pod       Pod
	container *corev1.Container
	mounts    func() []mount
}

type mount struct {
	// at is a clean, absolute path.
	at string
	// lookup takes a path relative to at.
	lookup func(name string) (script.Entry, error)
}

func (p Pod) files(c *corev1.Container, env *environment) *fileSystem {
	return &fileSystem{pod: p, container: c, mounts: sync.OnceValue(func() []mount {
		var mounts []mount
		for _, m := range c.VolumeMounts {
			if i := slices.IndexFunc(p.Pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == m.Name }); i >= 0 {
				mounts = append(mounts, mount{path.Join("/", m.MountPath), p.mount(c, m, &p.Pod.Spec.Volumes[i], env)})
			}
		}
		// The deepest mount hides the others.
		slices.SortStableFunc(mounts, func(a, b mount) int { return len(b.at) - len(a.at) })
		return mounts
	})}
}

func (fs *fileSystem) Lookup(file string) (script.Entry, error) {
	var deeper []string
	for _, m := range fs.mounts() {
		if name, ok := within(file, m.at); ok && name != "" {
			child, _, _ := strings.Cut(name, "/")
			deeper = append(deeper, child)
		} else if name, ok := within(m.at, file); ok && (name == "" || m.at != "/etc" || !isManaged(file)) {
			entry, err := m.lookup(name)
			return withMountPoints(entry, deeper), err
		}
	}
	return withMountPoints(fs.unmounted(file), deeper), nil
}

// within returns the path of a file relative to a directory that holds it, or is it.
func within(dir, file string) (string, bool) {
	if dir == file {
		return "", true
	}
	return strings.CutPrefix(file, strings.TrimSuffix(dir, "/")+"/")
}

// withMountPoints adds the children that the runtime creates to mount volumes on.
func withMountPoints(entry script.Entry, children []string) script.Entry {
	if len(children) > 0 {
		names := slices.Concat(entry.Names, children)
		slices.Sort(names)
		entry.Opaque = entry.Opaque || entry.Kind == script.Unknown
		entry.Kind, entry.Names = script.Directory, slices.Compact(names)
	}
	return entry
}

func isManaged(file string) bool { return file == "/etc/hostname" || file == "/etc/hosts" }

func (fs *fileSystem) unmounted(file string) script.Entry {
	_, temporary := within("/tmp", file)
	entry := script.Entry{ReadOnly: !temporary && !fs.pod.runsAsRoot(fs.container)}
	if sc := fs.container.SecurityContext; sc != nil && ptr.Deref(sc.ReadOnlyRootFilesystem, false) {
		entry.ReadOnly, entry.ReadOnlyMount = true, true
	}
	switch file {
	case "/etc/hostname":
		entry.Kind, entry.Data = script.File, []byte(fs.pod.Hostname()+"\n")
	case "/etc/hosts":
		entry.Kind, entry.Data = script.File, fs.pod.hostsFile()
	}
	return entry
}

const loopbackHosts = `127.0.0.1	localhost
::1	localhost ip6-localhost ip6-loopback
fe00::0	ip6-localnet
fe00::0	ip6-mcastprefix
fe00::1	ip6-allnodes
fe00::2	ip6-allrouters
`

func (p Pod) hostsFile() []byte {
	var out strings.Builder
	if p.Pod.Spec.HostNetwork {
		out.WriteString("# Kubernetes-managed hosts file (host network).\n" + loopbackHosts)
	} else {
		out.WriteString("# Kubernetes-managed hosts file.\n" + loopbackHosts)
		names, domain := p.hostAndDomain()
		if domain != "" {
			names = names + "." + domain + "\t" + names
		}
		for _, ip := range p.PodIPs {
			out.WriteString(ip + "\t" + names + "\n")
		}
	}
	if len(p.Pod.Spec.HostAliases) > 0 {
		out.WriteString("\n# Entries added by HostAliases.\n")
	}
	for _, alias := range p.Pod.Spec.HostAliases {
		out.WriteString(alias.IP + "\t" + strings.Join(alias.Hostnames, "\t") + "\n")
	}
	return []byte(out.String())
}
