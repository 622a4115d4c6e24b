package testbed

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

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

// Autoscale has the pool follow demand, and give up a node that has been empty for scaleDownAfter.
func (b *NodePoolBuilder) Autoscale(minReplicas, maxReplicas int32, scaleDownAfter time.Duration) *NodePoolBuilder {
	b.object.Spec.Autoscaling = &v1alpha1.Autoscaling{MinReplicas: minReplicas, MaxReplicas: maxReplicas, ScaleDownAfter: Duration(scaleDownAfter)}
	return b
}

// Spot takes the nodes from the cloud's spot capacity.
func (b *NodePoolBuilder) Spot() *NodePoolBuilder {
	b.object.Spec.Spot = true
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
