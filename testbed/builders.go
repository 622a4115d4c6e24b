package testbed

import (
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// Builder is what all builders share. Apply and the matchers take a builder in place of its object.
type Builder[T client.Object] struct {
	object T
	// err holds a bad argument until the builder is used.
	err error
}

// Object returns the object, for fields that have no method and for its status after a match.
func (b *Builder[T]) Object() T { return b.object }

func (b *Builder[T]) built() (client.Object, error) { return b.object, b.err }

func (b *Builder[T]) setAmount(resources *v1alpha1.Resources, name corev1.ResourceName, amount string) {
	quantity, err := resource.ParseQuantity(amount)
	if err != nil {
		b.err = errors.Join(b.err, fmt.Errorf("%s of %s is %q, not a quantity such as 4, 500m or 16Gi", name, b.object.GetName(), amount))
	}
	setKey(resources, name, v1alpha1.Quantity{Quantity: quantity})
}

func setKey[M ~map[K]V, K comparable, V any](m *M, key K, value V) {
	if *m == nil {
		*m = M{}
	}
	(*m)[key] = value
}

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

// NodePoolBuilder builds a FakeNodePool.
type NodePoolBuilder struct {
	Builder[*v1alpha1.FakeNodePool]
}

// NodePool starts a pool of one node, in no cloud.
func NodePool(name string) *NodePoolBuilder {
	b := &NodePoolBuilder{}
	b.object = &v1alpha1.FakeNodePool{ObjectMeta: metav1.ObjectMeta{Name: name}}
	return b
}

// Replicas sets the number of nodes.
func (b *NodePoolBuilder) Replicas(replicas int32) *NodePoolBuilder {
	b.object.Spec.Replicas = &replicas
	return b
}

// Cloud puts the pool in a cloud.
func (b *NodePoolBuilder) Cloud(name string) *NodePoolBuilder {
	b.object.Spec.Cloud = name
	return b
}

// InstanceType picks one of the cloud's sizes of machine.
func (b *NodePoolBuilder) InstanceType(name string) *NodePoolBuilder {
	b.object.Spec.InstanceType = name
	return b
}

// Zones sets the zones over which the nodes spread.
func (b *NodePoolBuilder) Zones(zones ...string) *NodePoolBuilder {
	b.object.Spec.Zones = zones
	return b
}

// Capacity sets each node's amount of one resource.
func (b *NodePoolBuilder) Capacity(name corev1.ResourceName, amount string) *NodePoolBuilder {
	b.setAmount(&b.object.Spec.Capacity, name, amount)
	return b
}

// Label puts a label on each node.
func (b *NodePoolBuilder) Label(key, value string) *NodePoolBuilder {
	setKey(&b.object.Spec.Labels, key, value)
	return b
}

// Taint puts a taint on each node.
func (b *NodePoolBuilder) Taint(key, value string, effect corev1.TaintEffect) *NodePoolBuilder {
	b.object.Spec.Taints = append(b.object.Spec.Taints, v1alpha1.Taint{Key: key, Value: value, Effect: effect})
	return b
}

// Hardware gives each node NUMA nodes and devices.
func (b *NodePoolBuilder) Hardware(hardware v1alpha1.Hardware) *NodePoolBuilder {
	b.object.Spec.Hardware = hardware
	return b
}

// Kubelet configures each node's kubelet.
func (b *NodePoolBuilder) Kubelet(settings v1alpha1.KubeletSettings) *NodePoolBuilder {
	b.object.Spec.Kubelet = settings
	return b
}

// BehaviorBuilder builds a PodBehavior.
type BehaviorBuilder struct {
	Builder[*v1alpha1.PodBehavior]
}

// Behavior starts a behaviour for the pods in the default namespace that have these labels.
func Behavior(name string, labels map[string]string) *BehaviorBuilder {
	b := &BehaviorBuilder{}
	b.object = &v1alpha1.PodBehavior{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}}
	b.object.Spec.Selector.MatchLabels = labels
	return b
}

// Namespace puts the behaviour in another namespace.
func (b *BehaviorBuilder) Namespace(namespace string) *BehaviorBuilder {
	b.object.Namespace = namespace
	return b
}

// Priority ranks the behaviour among those that select the same pod.
func (b *BehaviorBuilder) Priority(priority int32) *BehaviorBuilder {
	b.object.Spec.Priority = priority
	return b
}

// Containers sets the entries.
func (b *BehaviorBuilder) Containers(entries ...v1alpha1.ContainerBehavior) *BehaviorBuilder {
	b.object.Spec.Containers = entries
	return b
}

// Duration returns a length of time for a field of a spec.
func Duration(length time.Duration) *v1alpha1.Duration {
	return &v1alpha1.Duration{Duration: metav1.Duration{Duration: length}}
}

// Quantity returns an amount for a field of a spec. It panics if that is no quantity.
func Quantity(amount string) *v1alpha1.Quantity {
	return &v1alpha1.Quantity{Quantity: resource.MustParse(amount)}
}

// InstanceBuilder builds a FakeInstance.
type InstanceBuilder struct {
	Builder[*v1alpha1.FakeInstance]
}

// Instance starts a machine in the default cloud.
func Instance(name string) *InstanceBuilder {
	b := &InstanceBuilder{}
	b.object = &v1alpha1.FakeInstance{ObjectMeta: metav1.ObjectMeta{Name: name}}
	return b.Cloud(v1alpha1.DefaultName)
}

// Cloud puts the machine in another cloud.
func (b *InstanceBuilder) Cloud(name string) *InstanceBuilder {
	b.object.Spec.Cloud = name
	return b
}

// Zone picks one of the cloud's zones.
func (b *InstanceBuilder) Zone(zone string) *InstanceBuilder {
	b.object.Spec.Zone = zone
	return b
}

// InstanceType picks one of the cloud's sizes of machine.
func (b *InstanceBuilder) InstanceType(name string) *InstanceBuilder {
	b.object.Spec.InstanceType = name
	return b
}

// Power switches the machine on or off.
func (b *InstanceBuilder) Power(state v1alpha1.PowerState) *InstanceBuilder {
	b.object.Spec.PowerState = state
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
