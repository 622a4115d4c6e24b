package testbed

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// ClusterBuilder builds a FakeCluster.
type ClusterBuilder struct {
	Builder[*v1alpha1.FakeCluster]
}

// Cluster starts a member that is made of these node pools.
func Cluster(name string, pools ...string) *ClusterBuilder {
	b := &ClusterBuilder{}
	b.object = &v1alpha1.FakeCluster{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1alpha1.FakeClusterSpec{NodePools: pools}}
	return b
}

// Label puts a label on the member, for a binding's selector.
func (b *ClusterBuilder) Label(key, value string) *ClusterBuilder {
	setKey(&b.object.Labels, key, value)
	return b
}

// Taint keeps rescheduled replicas that do not tolerate it away.
func (b *ClusterBuilder) Taint(key, value string, effect corev1.TaintEffect) *ClusterBuilder {
	b.object.Spec.Taints = append(b.object.Spec.Taints, v1alpha1.Taint{Key: key, Value: value, Effect: effect})
	return b
}

// Unreachable cuts the member off, or with false brings it back.
func (b *ClusterBuilder) Unreachable(unreachable bool) *ClusterBuilder {
	b.object.Spec.Unreachable = unreachable
	return b
}

// BindingBuilder builds a FakeBinding.
type BindingBuilder struct {
	Builder[*v1alpha1.FakeBinding]
}

// Binding starts a binding in the default namespace, with no replicas.
func Binding(name string) *BindingBuilder {
	b := &BindingBuilder{}
	b.object = &v1alpha1.FakeBinding{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}}
	return b
}

// Namespace puts the binding in another namespace.
func (b *BindingBuilder) Namespace(namespace string) *BindingBuilder {
	b.object.Namespace = namespace
	return b
}

// Request sets each replica's amount of one resource.
func (b *BindingBuilder) Request(name corev1.ResourceName, amount string) *BindingBuilder {
	var parsed v1alpha1.Resources
	b.setAmount(&parsed, name, amount)
	setKey(&b.object.Spec.ReplicaResources, name, parsed[name].Quantity)
	return b
}

// Assign sets a member's share.
func (b *BindingBuilder) Assign(cluster string, replicas int32) *BindingBuilder {
	b.share(cluster).Replicas = replicas
	return b
}

// Script has a member report these counts, and run no pods.
func (b *BindingBuilder) Script(cluster string, ready, unschedulable int32) *BindingBuilder {
	script := &b.share(cluster).Script
	script.ReadyReplicas, script.UnschedulableReplicas = &ready, &unschedulable
	return b
}

// LoseStatus withholds a member's ready count.
func (b *BindingBuilder) LoseStatus(cluster string) *BindingBuilder {
	b.share(cluster).Script.StatusLost = true
	return b
}

// Deschedule takes away, at each interval, the replicas that have been unschedulable for the threshold.
func (b *BindingBuilder) Deschedule(interval, threshold time.Duration) *BindingBuilder {
	descheduling := b.descheduling()
	descheduling.Interval, descheduling.UnschedulableThreshold = Duration(interval), Duration(threshold)
	return b
}

// Reschedule gives descheduled replicas to the members that have room and these labels. nil is any.
func (b *BindingBuilder) Reschedule(labels map[string]string) *BindingBuilder {
	descheduling := b.descheduling()
	descheduling.Reschedule, descheduling.ClusterSelector = true, labels
	return b
}

func (b *BindingBuilder) descheduling() *v1alpha1.Descheduling {
	if b.object.Spec.Descheduling == nil {
		b.object.Spec.Descheduling = &v1alpha1.Descheduling{}
	}
	return b.object.Spec.Descheduling
}

func (b *BindingBuilder) share(cluster string) *v1alpha1.Assignment {
	spec := &b.object.Spec
	i := slices.IndexFunc(spec.Clusters, func(share v1alpha1.Assignment) bool { return share.Name == cluster })
	if i < 0 {
		i, spec.Clusters = len(spec.Clusters), append(spec.Clusters, v1alpha1.Assignment{Name: cluster})
	}
	return &spec.Clusters[i]
}
