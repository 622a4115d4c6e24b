package podenv

import (
	"path"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/script"
)

// mount returns the lookup for paths relative to a mount point.
func (p Pod) mount(c *corev1.Container, m corev1.VolumeMount, volume *corev1.Volume, env *environment) func(string) (script.Entry, error) {
	sources, fromAPI := projections(volume)
	if !fromAPI {
		empty := volume.EmptyDir != nil && !p.writtenElsewhere(c, m)
		readOnly := m.ReadOnly || volume.Image != nil || volume.PersistentVolumeClaim != nil && volume.PersistentVolumeClaim.ReadOnly
		maybeFile := m.SubPath+m.SubPathExpr != "" || volume.HostPath != nil && !isDirectory(volume.HostPath.Type)
		return func(name string) (script.Entry, error) {
			entry := script.Entry{ReadOnly: readOnly}
			if name == "" && (empty || !maybeFile) {
				entry.Kind, entry.Opaque = script.Directory, !empty
			} else if empty {
				entry.Kind = script.Missing
			}
			return entry, nil
		}
	}
	load := sync.OnceValues(func() (map[string]script.Entry, error) {
		files, err := p.project(volume, sources)
		return files.entries(), err
	})
	return func(name string) (script.Entry, error) {
		root, err := subPath(m, env)
		if err != nil {
			return script.Entry{}, err
		}
		entries, err := load()
		if err != nil {
			return script.Entry{}, err
		}
		entry, ok := entries[path.Join(".", root, name)]
		if !ok && name == "" {
			// The kubelet creates a subPath that does not exist.
			entry.Kind = script.Directory
		} else if !ok {
			entry.Kind = script.Missing
		}
		entry.ReadOnly, entry.ReadOnlyMount = true, true
		return entry, nil
	}
}

func isDirectory(kind *corev1.HostPathType) bool {
	return kind != nil && (*kind == corev1.HostPathDirectory || *kind == corev1.HostPathDirectoryOrCreate)
}

// writtenElsewhere says whether a volume can be written through any mount but this one.
func (p Pod) writtenElsewhere(c *corev1.Container, m corev1.VolumeMount) bool {
	for other := range p.containers {
		for _, o := range other.VolumeMounts {
			if o.Name == m.Name && !o.ReadOnly && (other.Name != c.Name || o.MountPath != m.MountPath) {
				return true
			}
		}
	}
	return false
}

func subPath(m corev1.VolumeMount, env *environment) (string, error) {
	if m.SubPathExpr == "" {
		return m.SubPath, nil
	}
	x := expander{lookup: func(name string) (string, bool, error) {
		value, _, err := env.reference(name)
		if err == nil && value == "" {
			err = configErrorf("missing value for %s", name)
		}
		return value, true, err
	}}
	expanded, err := x.expand(m.SubPathExpr)
	switch {
	case err != nil:
		return "", err
	case path.IsAbs(expanded):
		return "", configErrorf("error SubPath `%s` must not be an absolute path", expanded)
	case slices.Contains(strings.Split(expanded, "/"), ".."):
		return "", configErrorf("unable to provision SubPath `%s`: must not contain '..'", expanded)
	}
	return expanded, nil
}

// entries describes each file and each directory that leads to one. The top is ".".
func (files payload) entries() map[string]script.Entry {
	entries := map[string]script.Entry{}
	for name, data := range files {
		entries[name] = script.Entry{Kind: script.File, Data: data}
	}
	for name := range files {
		for listed := false; !listed && name != path.Dir(name); name = path.Dir(name) {
			var dir script.Entry
			dir, listed = entries[path.Dir(name)]
			entries[path.Dir(name)] = script.Entry{Kind: script.Directory, Names: append(dir.Names, path.Base(name))}
		}
	}
	for _, entry := range entries {
		slices.Sort(entry.Names)
	}
	return entries
}
