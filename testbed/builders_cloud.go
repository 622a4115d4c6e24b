package testbed

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// CloudBuilder builds a FakeCloud.
type CloudBuilder struct{ Builder[*v1alpha1.FakeCloud] }

// Cloud starts a cloud with three zones and one instance type.
func Cloud(name string) *CloudBuilder {
	b := &CloudBuilder{}
	b.object = &v1alpha1.FakeCloud{ObjectMeta: metav1.ObjectMeta{Name: name}}
	return b
}

// Region sets the region and, if any are given, its zones.
func (b *CloudBuilder) Region(region string, zones ...string) *CloudBuilder {
	b.object.Spec.Region, b.object.Spec.Zones = region, zones
	return b
}

// InstanceType adds a size of machine.
func (b *CloudBuilder) InstanceType(name, cpu, memory string) *CloudBuilder {
	offered := v1alpha1.InstanceType{Name: name}
	b.setAmount(&offered.Capacity, corev1.ResourceCPU, cpu)
	b.setAmount(&offered.Capacity, corev1.ResourceMemory, memory)
	b.object.Spec.InstanceTypes = append(b.object.Spec.InstanceTypes, offered)
	return b
}

// AddressPools sets the ranges from which balancers get addresses.
func (b *CloudBuilder) AddressPools(pools ...v1alpha1.CIDR) *CloudBuilder {
	b.object.Spec.LoadBalancers.AddressPools = pools
	return b
}

// DualStack gives machines, pods and balancers IPv6 addresses too.
func (b *CloudBuilder) DualStack() *CloudBuilder {
	b.object.Spec.DualStack = true
	return b
}

// Quotas bounds what the cloud holds.
func (b *CloudBuilder) Quotas(quotas v1alpha1.Quotas) *CloudBuilder {
	b.object.Spec.Quotas = quotas
	return b
}

// Capacity sets how many machines the cloud has.
func (b *CloudBuilder) Capacity(stocks ...v1alpha1.Stock) *CloudBuilder {
	b.object.Spec.Capacity = stocks
	return b
}

// Latency slows these methods, or all if none is given.
func (b *CloudBuilder) Latency(delay time.Duration, methods ...v1alpha1.CloudMethod) *CloudBuilder {
	b.object.Spec.Latency = append(b.object.Spec.Latency, v1alpha1.Latency{Methods: methods, Delay: *Duration(delay)})
	return b
}

// Disable sets the parts that report themselves unsupported.
func (b *CloudBuilder) Disable(parts ...v1alpha1.CloudPart) *CloudBuilder {
	b.object.Spec.Disabled = parts
	return b
}

// DisableControllers sets the cloud controllers that Backlot leaves to the test.
func (b *CloudBuilder) DisableControllers(controllers ...v1alpha1.CloudController) *CloudBuilder {
	b.object.Spec.DisabledControllers = controllers
	return b
}

// BalancerBuilder builds a FakeBalancer.
type BalancerBuilder struct {
	Builder[*v1alpha1.FakeBalancer]
}

// Balancer starts a balancer in the default cloud and the default namespace.
func Balancer(name string) *BalancerBuilder {
	b := &BalancerBuilder{}
	b.object = &v1alpha1.FakeBalancer{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}}
	return b.Cloud(v1alpha1.DefaultName)
}

// Namespace puts the balancer in another namespace.
func (b *BalancerBuilder) Namespace(namespace string) *BalancerBuilder {
	b.object.Namespace = namespace
	return b
}

// Cloud puts the balancer in another cloud.
func (b *BalancerBuilder) Cloud(name string) *BalancerBuilder {
	b.object.Spec.Cloud = name
	return b
}

// Address asks for one address of the cloud's pools.
func (b *BalancerBuilder) Address(address string) *BalancerBuilder {
	b.object.Spec.Address = address
	return b
}

// Port adds a TCP port.
func (b *BalancerBuilder) Port(port int32) *BalancerBuilder {
	b.object.Spec.Ports = append(b.object.Spec.Ports, v1alpha1.BalancerPort{Port: port, Protocol: corev1.ProtocolTCP})
	return b
}
