package controlplane

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"syscall"

	corev1 "k8s.io/api/core/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apiserver/pkg/server/egressselector"
	corelisters "k8s.io/client-go/listers/core/v1"
	aggregator "k8s.io/kube-aggregator/pkg/apiserver"

	"github.com/backlot-testbed/backlot/internal/ipam"
)

// guardedEgress dials webhooks and aggregated servers wherever they are, except in the simulated ranges.
func guardedEgress() *egressselector.EgressSelector {
	dialer := net.Dialer{Control: refuseSimulated}
	return egressselector.NewEgressSelectorWithMap(map[egressselector.EgressType]utilnet.DialFunc{
		egressselector.ControlPlane: dialer.DialContext,
		egressselector.Cluster:      dialer.DialContext,
	})
}

// refuseSimulated sees an address after its name is resolved, and before anything is sent.
func refuseSimulated(_, address string, _ syscall.RawConn) error {
	if target, err := netip.ParseAddrPort(address); err == nil && ipam.Simulated(target.Addr()) {
		return fmt.Errorf("%s is a simulated address, which Backlot does not dial", address)
	}
	return nil
}

// serviceResolver finds the server behind a webhook's or an APIService's Service.
// Only an ExternalName can lead to a real one.
type serviceResolver struct {
	services corelisters.ServiceLister
}

func newServiceResolver(services corelisters.ServiceLister, self net.Addr) aggregator.ServiceResolver {
	return aggregator.NewLoopbackServiceResolver(serviceResolver{services}, &url.URL{Scheme: "https", Host: self.String()})
}

func (r serviceResolver) ResolveEndpoint(namespace, name string, port int32) (*url.URL, error) {
	service, err := r.services.Services(namespace).Get(name)
	if err != nil {
		return nil, err
	}
	if service.Spec.Type != corev1.ServiceTypeExternalName {
		return nil, fmt.Errorf("no server runs behind Service %s/%s, since its pods are simulated; "+
			"use a URL, or a Service of type ExternalName", namespace, name)
	}
	return aggregator.NewClusterIPServiceResolver(r.services).ResolveEndpoint(namespace, name, port)
}
