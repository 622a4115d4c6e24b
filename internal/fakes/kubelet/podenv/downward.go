package podenv

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// field returns the value of a fieldRef.
func (p Pod) field(path string) (string, error) {
	switch path {
	case "metadata.name":
		return p.Pod.Name, nil
	case "metadata.namespace":
		return p.Pod.Namespace, nil
	case "metadata.uid":
		return string(p.Pod.UID), nil
	case "metadata.labels":
		return quotedPairs(p.Pod.Labels), nil
	case "metadata.annotations":
		return quotedPairs(p.Pod.Annotations), nil
	case "spec.nodeName", "spec.host":
		return p.Pod.Spec.NodeName, nil
	case "spec.serviceAccountName":
		return p.Pod.Spec.ServiceAccountName, nil
	case "status.podIP":
		return primary(p.PodIPs), nil
	case "status.podIPs":
		return strings.Join(p.PodIPs, ","), nil
	case "status.hostIP":
		return primary(p.HostIPs), nil
	case "status.hostIPs":
		return strings.Join(p.HostIPs, ","), nil
	}
	switch field, key, _ := strings.Cut(strings.TrimSuffix(path, "']"), "['"); field {
	case "metadata.labels":
		return p.Pod.Labels[key], nil
	case "metadata.annotations":
		return p.Pod.Annotations[key], nil
	}
	return "", configErrorf("unsupported fieldPath: %s", path)
}

func primary(addresses []string) string {
	if len(addresses) == 0 {
		return ""
	}
	return addresses[0]
}

func quotedPairs(pairs map[string]string) string {
	lines := slices.Sorted(maps.Keys(pairs))
	for i, key := range lines {
		lines[i] = key + "=" + strconv.Quote(pairs[key])
	}
	return strings.Join(lines, "\n")
}

// resourceField returns the value of a resourceFieldRef: of the container that
// it names, or else of c, which is nil for a volume.
func (p Pod) resourceField(c *corev1.Container, ref *corev1.ResourceFieldSelector) (string, error) {
	for other := range p.containers {
		if other.Name == ref.ContainerName {
			c = other
		}
	}
	if c == nil || ref.ContainerName != "" && c.Name != ref.ContainerName {
		return "", configErrorf("container %s not found", ref.ContainerName)
	}
	list, suffix, _ := strings.Cut(ref.Resource, ".")
	name := corev1.ResourceName(suffix)
	var amount resource.Quantity
	switch list {
	case "requests":
		amount = c.Resources.Requests[name]
	case "limits":
		amount = p.limit(c, name)
	default:
		return "", configErrorf("unsupported container resource : %s", ref.Resource)
	}
	divisor := ref.Divisor
	if divisor.IsZero() {
		divisor = *resource.NewQuantity(1, resource.DecimalSI)
	}
	scale := resource.Scale(0)
	if name == corev1.ResourceCPU {
		scale = resource.Milli
	}
	units := math.Ceil(float64(amount.ScaledValue(scale)) / float64(divisor.ScaledValue(scale)))
	return strconv.FormatInt(int64(units), 10), nil
}

// limit returns a container's limit, or else the pod's, or else all that the node has.
func (p Pod) limit(c *corev1.Container, name corev1.ResourceName) resource.Quantity {
	if own := c.Resources.Limits[name]; !own.IsZero() || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) {
		return own
	}
	if resources := p.Pod.Spec.Resources; resources != nil {
		if shared := resources.Limits[name]; !shared.IsZero() {
			return shared
		}
	}
	return p.Allocatable[name]
}
