package podenv

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

const rootCAConfigMap = "kube-root-ca.crt"

// CheckVolumes returns a ConfigError with the message of a FailedMount event if
// a mounted volume lacks a ConfigMap, a Secret, a key or a trust bundle, or a failure of Sources.
//
// The cluster's root certificate never holds a pod back, so a pod with only its
// service account's volume reads nothing.
func (p Pod) CheckVolumes() error {
	for i := range p.Pod.Spec.Volumes {
		volume := &p.Pod.Spec.Volumes[i]
		sources, _ := projections(volume)
		var blocking []corev1.VolumeProjection
		for _, source := range sources {
			if source.Secret != nil || source.ClusterTrustBundle != nil || source.ConfigMap != nil && !isRootCA(volume, source) {
				blocking = append(blocking, source)
			}
		}
		if len(blocking) == 0 || !p.mounted(volume.Name) {
			continue
		}
		if _, err := p.project(volume, blocking); err != nil {
			return err
		}
	}
	return nil
}

func (p Pod) mounted(volume string) bool {
	for c := range p.containers {
		if slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume }) {
			return true
		}
	}
	return false
}

func isRootCA(volume *corev1.Volume, source corev1.VolumeProjection) bool {
	return volume.Projected != nil && source.ConfigMap != nil && source.ConfigMap.Name == rootCAConfigMap
}

// projections describes any volume that is filled from the API as a projected one.
func projections(volume *corev1.Volume) ([]corev1.VolumeProjection, bool) {
	var only corev1.VolumeProjection
	switch {
	case volume.Projected != nil:
		return volume.Projected.Sources, true
	case volume.ConfigMap != nil:
		from := volume.ConfigMap
		only.ConfigMap = &corev1.ConfigMapProjection{LocalObjectReference: from.LocalObjectReference, Items: from.Items, Optional: from.Optional}
	case volume.Secret != nil:
		from := volume.Secret
		only.Secret = &corev1.SecretProjection{LocalObjectReference: corev1.LocalObjectReference{Name: from.SecretName}, Items: from.Items, Optional: from.Optional}
	case volume.DownwardAPI != nil:
		only.DownwardAPI = &corev1.DownwardAPIProjection{Items: volume.DownwardAPI.Items}
	default:
		return nil, false
	}
	return []corev1.VolumeProjection{only}, true
}
