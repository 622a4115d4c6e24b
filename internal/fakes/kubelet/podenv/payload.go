package podenv

import (
	"cmp"
	"maps"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/utils/ptr"
)

const (
	placeholderToken = "placeholder-token"
	placeholderCert  = "placeholder-certificate\n"
)

// payload holds a volume's files by their relative paths.
type payload map[string][]byte

func (p Pod) project(volume *corev1.Volume, sources []corev1.VolumeProjection) (payload, error) {
	files := payload{}
	var problems []error
	for _, source := range sources {
		switch err := p.projectOne(files, source); {
		case err == nil:
		case !IsConfigError(err):
			return nil, err
		case isRootCA(volume, source):
			for _, item := range source.ConfigMap.Items {
				files.add(item.Path, []byte(placeholderCert))
			}
		default:
			problems = append(problems, err)
		}
	}
	if len(problems) > 0 {
		return nil, configErrorf("MountVolume.SetUp failed for volume %q : %v", volume.Name, utilerrors.NewAggregate(problems))
	}
	return files, nil
}

func (p Pod) projectOne(files payload, source corev1.VolumeProjection) error {
	switch {
	case source.ConfigMap != nil:
		from := source.ConfigMap
		configMap, err := p.configMap(from.Name, from.Optional)
		if err != nil {
			return err
		}
		data := payload{}
		maps.Copy(data, configMap.BinaryData)
		for key, value := range configMap.Data {
			data[key] = []byte(value)
		}
		return files.addKeys(data, from.Items, from.Optional, "configmap references non-existent config key")
	case source.Secret != nil:
		from := source.Secret
		secret, err := p.secret(from.Name, from.Optional)
		if err != nil {
			return err
		}
		return files.addKeys(secret.Data, from.Items, from.Optional, "references non-existent secret key")
	case source.DownwardAPI != nil:
		return p.projectFields(files, source.DownwardAPI.Items)
	case source.ServiceAccountToken != nil:
		token, err := p.Sources.Token(p.Pod, source.ServiceAccountToken)
		files.add(source.ServiceAccountToken.Path, []byte(cmp.Or(token, placeholderToken)))
		return err
	case source.ClusterTrustBundle != nil:
		bundles, err := p.Sources.TrustBundles(source.ClusterTrustBundle)
		if err == nil && len(bundles) == 0 && !ptr.Deref(source.ClusterTrustBundle.Optional, false) {
			return configErrorf("no ClusterTrustBundle matches the projection at %s", source.ClusterTrustBundle.Path)
		}
		files.add(source.ClusterTrustBundle.Path, []byte(strings.Join(bundles, "")))
		return err
	case source.PodCertificate != nil:
		from := source.PodCertificate
		for _, name := range []string{from.CredentialBundlePath, from.KeyPath, from.CertificateChainPath} {
			files.add(name, []byte(placeholderCert))
		}
	}
	return nil
}

func (p Pod) projectFields(files payload, items []corev1.DownwardAPIVolumeFile) error {
	for _, item := range items {
		var (
			value string
			err   error
		)
		if item.FieldRef != nil {
			value, err = p.field(item.FieldRef.FieldPath)
		} else if item.ResourceFieldRef != nil {
			value, err = p.resourceField(nil, item.ResourceFieldRef)
		}
		if err != nil {
			return err
		}
		files.add(item.Path, []byte(value))
	}
	return nil
}

func (files payload) add(name string, data []byte) {
	if name != "" {
		files[path.Clean(name)] = data
	}
}

// addKeys adds the keys that items choose, or all keys if there are no items.
func (files payload) addKeys(data payload, items []corev1.KeyToPath, optional *bool, complaint string) error {
	if len(items) == 0 {
		maps.Copy(files, data)
	}
	for _, item := range items {
		if value, ok := data[item.Key]; ok {
			files.add(item.Path, value)
		} else if !ptr.Deref(optional, false) {
			return configErrorf("%s: %s", complaint, item.Key)
		}
	}
	return nil
}
