package network

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

// Dial connects to host:port, where the host is a pod's address, a Service's or its
// balancer's, or a Service's DNS name. A Service with a selector needs a ready pod.
// A balancer lets source in if it has no source ranges, or one that holds it.
func (s *Switchboard) Dial(ctx context.Context, cluster client.Reader, source netip.Addr, address string) (net.Conn, error) {
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return nil, fmt.Errorf("the port of %s: %w", address, err)
	}
	// Only a namespace that has a listener can answer.
	namespaces := map[string]bool{}
	for _, l := range s.listening() {
		namespaces[l.endpoint.Namespace] = true
	}
	for namespace := range namespaces {
		n, err := s.read(ctx, cluster, namespace)
		if err != nil {
			return nil, err
		}
		if l := n.lineAt(source, host, int32(port)); l != nil {
			return l.call(ctx)
		}
	}
	return nil, refused(address)
}

// DialPod connects to a port of a running pod.
func (s *Switchboard) DialPod(ctx context.Context, cluster client.Reader, pod types.NamespacedName, port int32) (net.Conn, error) {
	n, err := s.read(ctx, cluster, pod.Namespace)
	if err != nil {
		return nil, err
	}
	for _, candidate := range n.pods {
		if candidate.Name != pod.Name {
			continue
		}
		if l := n.lineOfPod(candidate, port); l != nil {
			return l.call(ctx)
		}
	}
	return nil, refused("of " + Endpoint{NamespacedName: pod, Port: port}.String())
}

// neighbourhood is one namespace's running pods, Services, balancers and listeners.
type neighbourhood struct {
	pods      []*corev1.Pod
	services  []*corev1.Service
	balancers []*v1alpha1.FakeBalancer
	lines     map[Endpoint]*line
}

func (s *Switchboard) read(ctx context.Context, cluster client.Reader, namespace string) (n neighbourhood, err error) {
	n.lines = map[Endpoint]*line{}
	for _, l := range s.listening() {
		n.lines[l.endpoint] = l
	}
	if n.pods, err = index.List[corev1.Pod](ctx, cluster, &corev1.PodList{}, client.InNamespace(namespace)); err != nil {
		return n, err
	}
	n.pods = slices.DeleteFunc(n.pods, func(pod *corev1.Pod) bool { return pod.Status.Phase != corev1.PodRunning })
	if n.balancers, err = index.List[v1alpha1.FakeBalancer](ctx, cluster, &v1alpha1.FakeBalancerList{}, client.InNamespace(namespace)); err != nil {
		return n, err
	}
	n.services, err = index.List[corev1.Service](ctx, cluster, &corev1.ServiceList{}, client.InNamespace(namespace))
	return n, err
}

func (n neighbourhood) lineAt(source netip.Addr, host string, port int32) *line {
	for _, pod := range n.pods {
		if !slices.Contains(pod.Status.PodIPs, corev1.PodIP{IP: host}) {
			continue
		}
		if l := n.lineOfPod(pod, port); l != nil {
			return l
		}
	}
	for _, service := range n.services {
		i := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == port })
		if i < 0 || !answersTo(service, host) && !n.balances(service, source, host) {
			continue
		}
		own := n.lines[Endpoint{true, client.ObjectKeyFromObject(service), port}]
		if len(service.Spec.Selector) == 0 {
			return own
		}
		for _, pod := range n.pods {
			if !selects(service, pod) || !serves(service, pod) {
				continue
			}
			if l := n.lineOfPod(pod, targetPort(service.Spec.Ports[i], pod)); l != nil {
				return l
			}
		}
	}
	return nil
}

// lineOfPod returns the pod's own listener, else that of a Service which leads to this port of it.
func (n neighbourhood) lineOfPod(pod *corev1.Pod, port int32) *line {
	if own := n.lines[Endpoint{false, client.ObjectKeyFromObject(pod), port}]; own != nil {
		return own
	}
	for _, service := range n.services {
		for _, servicePort := range service.Spec.Ports {
			shared := n.lines[Endpoint{true, client.ObjectKeyFromObject(service), servicePort.Port}]
			if shared != nil && selects(service, pod) && targetPort(servicePort, pod) == port {
				return shared
			}
		}
	}
	return nil
}

func answersTo(service *corev1.Service, host string) bool {
	name := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(host, "."), ".cluster.local"), ".svc")
	return name == service.Name+"."+service.Namespace || slices.Contains(service.Spec.ClusterIPs, host)
}

// balances reports whether a balancer at host would pass a call from source on to a Service.
func (n neighbourhood) balances(service *corev1.Service, source netip.Addr, host string) bool {
	holdsSource := func(cidr v1alpha1.CIDR) bool {
		allowed, err := netip.ParsePrefix(string(cidr))
		return err == nil && (allowed.Bits() == 0 && !source.IsValid() || allowed.Contains(source))
	}
	return host != "" && slices.ContainsFunc(n.balancers, func(b *v1alpha1.FakeBalancer) bool {
		return b.Spec.Service == service.Name && b.Status.UpAt == nil &&
			(b.Status.Hostname == host || slices.Contains(b.Status.Addresses, host)) &&
			(len(b.Spec.SourceRanges) == 0 || slices.ContainsFunc(b.Spec.SourceRanges, holdsSource))
	})
}

func selects(service *corev1.Service, pod *corev1.Pod) bool {
	return len(service.Spec.Selector) > 0 && labels.ValidatedSetSelector(service.Spec.Selector).Matches(labels.Set(pod.Labels))
}

func serves(service *corev1.Service, pod *corev1.Pod) bool {
	return service.Spec.PublishNotReadyAddresses || pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func targetPort(port corev1.ServicePort, pod *corev1.Pod) int32 {
	if port.TargetPort.Type == intstr.Int {
		return port.TargetPort.IntVal
	}
	for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		for _, declared := range container.Ports {
			if declared.Name == port.TargetPort.StrVal {
				return declared.ContainerPort
			}
		}
	}
	return 0
}
