package podenv

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// configMap returns a ConfigMap that the pod refers to. A missing optional one is empty.
func (p Pod) configMap(name string, optional *bool) (*corev1.ConfigMap, error) {
	found, err := p.Sources.ConfigMap(p.Pod.Namespace, name)
	return required(found, err, "configmap", name, optional)
}

// secret returns a Secret that the pod refers to. A missing optional one is empty.
func (p Pod) secret(name string, optional *bool) (*corev1.Secret, error) {
	found, err := p.Sources.Secret(p.Pod.Namespace, name)
	return required(found, err, "secret", name, optional)
}

func required[T any](found *T, err error, kind, name string, optional *bool) (*T, error) {
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading %s %q: %w", kind, name, err)
	case found != nil:
		return found, nil
	case ptr.Deref(optional, false):
		return new(T), nil
	}
	return nil, configErrorf("%s %q not found", kind, name)
}

// keyValue returns the value of a configMapKeyRef or secretKeyRef, and whether it has one.
func (p Pod) keyValue(from *corev1.EnvVarSource) (string, bool, error) {
	if ref := from.ConfigMapKeyRef; ref != nil {
		configMap, err := p.configMap(ref.Name, ref.Optional)
		if err != nil {
			return "", false, err
		}
		value, ok := configMap.Data[ref.Key]
		return value, ok, p.keyError(ok, ref.Optional, "ConfigMap", ref.Name, ref.Key)
	}
	if ref := from.SecretKeyRef; ref != nil {
		secret, err := p.secret(ref.Name, ref.Optional)
		if err != nil {
			return "", false, err
		}
		value, ok := secret.Data[ref.Key]
		return string(value), ok, p.keyError(ok, ref.Optional, "Secret", ref.Name, ref.Key)
	}
	return "", false, nil
}

func (p Pod) keyError(found bool, optional *bool, kind, name, key string) error {
	if found || ptr.Deref(optional, false) {
		return nil
	}
	return configErrorf("couldn't find key %s in %s %s/%s", key, kind, p.Pod.Namespace, name)
}

// CheckEnv returns the ConfigError for which a kubelet holds a container in
// CreateContainerConfigError, or a failure of Sources. It reads only the
// ConfigMaps and Secrets that the container's environment names.
func (p Pod) CheckEnv(c *corev1.Container) error {
	if err := p.checkReferences(c); err != nil {
		return err
	}
	for _, mount := range c.VolumeMounts {
		if mount.SubPathExpr == "" {
			continue
		}
		if _, err := subPath(mount, p.environment(c)); reportable(err) != nil {
			return err
		}
	}
	if uid, nonRoot := p.user(c); nonRoot && uid != nil && *uid == 0 {
		return configErrorf(`container's runAsUser breaks non-root policy (pod: "%s_%s(%s)", container: %s)`, p.Pod.Name, p.Pod.Namespace, p.Pod.UID, c.Name)
	}
	return nil
}

func (p Pod) checkReferences(c *corev1.Container) error {
	for _, from := range c.EnvFrom {
		var err error
		if ref := from.ConfigMapRef; ref != nil {
			_, err = p.configMap(ref.Name, ref.Optional)
		} else if ref := from.SecretRef; ref != nil {
			_, err = p.secret(ref.Name, ref.Optional)
		}
		if err != nil {
			return err
		}
	}
	for _, v := range c.Env {
		if v.ValueFrom == nil {
			continue
		}
		if _, _, err := p.keyValue(v.ValueFrom); err != nil {
			return err
		}
	}
	return nil
}
