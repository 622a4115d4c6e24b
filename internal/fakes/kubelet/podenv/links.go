package podenv

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

const apiService = "kubernetes"

// mayBeLink says whether a Service could define a name, so that other names cost no list.
func mayBeLink(name string) bool {
	return strings.HasSuffix(name, "_SERVICE_HOST") || strings.Contains(name, "_PORT")
}

// serviceLinks returns the variables that tell a pod where Services are.
func (p Pod) serviceLinks() (*variables, error) {
	linked := ptr.Deref(p.Pod.Spec.EnableServiceLinks, corev1.DefaultEnableServiceLinks)
	namespaces := []string{metav1.NamespaceDefault}
	if linked && p.Pod.Namespace != metav1.NamespaceDefault {
		namespaces = append(namespaces, p.Pod.Namespace)
	}
	byName := map[string]*corev1.Service{}
	for _, namespace := range namespaces {
		services, err := p.Sources.Services(namespace)
		if err != nil {
			return nil, fmt.Errorf("listing the Services of namespace %q: %w", namespace, err)
		}
		for _, service := range services {
			ip := service.Spec.ClusterIP
			visible := service.Name == apiService || linked && namespace == p.Pod.Namespace
			if visible && ip != "" && ip != corev1.ClusterIPNone && len(service.Spec.Ports) > 0 {
				byName[service.Name] = service
			}
		}
	}
	links := &variables{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		link(links, byName[name])
	}
	return links, nil
}

func link(links *variables, service *corev1.Service) {
	prefix, ip := variableName(service.Name), service.Spec.ClusterIP
	links.set(prefix+"_SERVICE_HOST", ip)
	for i, port := range service.Spec.Ports {
		number, protocol := strconv.Itoa(int(port.Port)), string(cmp.Or(port.Protocol, corev1.ProtocolTCP))
		url := strings.ToLower(protocol) + "://" + net.JoinHostPort(ip, number)
		if i == 0 {
			links.set(prefix+"_SERVICE_PORT", number)
			links.set(prefix+"_PORT", url)
		}
		if port.Name != "" {
			links.set(prefix+"_SERVICE_PORT_"+variableName(port.Name), number)
		}
		stem := prefix + "_PORT_" + number + "_" + protocol
		links.set(stem, url)
		links.set(stem+"_PROTO", strings.ToLower(protocol))
		links.set(stem+"_PORT", number)
		links.set(stem+"_ADDR", ip)
	}
}

func variableName(name string) string { return strings.ToUpper(strings.ReplaceAll(name, "-", "_")) }
