// Package ownership draws the line between what is Backlot's and what is not.
// Nothing may write to a Node, a Node's pods or a Service without asking it.
package ownership

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

const kwokAnnotation = "kwok.x-k8s.io/node"

// Boundary is the line for one cluster. The zero value suits one that has real Nodes.
type Boundary struct {
	// Dedicated says that the control plane exists for Backlot: nothing in it is real.
	Dedicated bool
}

// OwnsNode reports whether a Node is fake. Labels are not enough, since a real
// Node can acquire one; its provider ID cannot change.
func (b Boundary) OwnsNode(node *corev1.Node) bool {
	return Registered(node) ||
		node.Annotations[v1alpha1.AnnotationFake] == "true" ||
		b.Dedicated && node.Annotations[kwokAnnotation] == "fake"
}

// WantsBalancer reports whether a Service asks Backlot for a balancer. One with no
// class asks the cluster's own cloud, which only a dedicated cluster leaves to Backlot.
func (b Boundary) WantsBalancer(service *corev1.Service) bool {
	if service.Spec.Type != corev1.ServiceTypeLoadBalancer {
		return false
	}
	if class := service.Spec.LoadBalancerClass; class != nil {
		return *class == v1alpha1.LoadBalancerClass
	}
	return b.Dedicated
}

// Fence keeps real pods and real balancers off a new Node.
func (b Boundary) Fence(node *corev1.Node) {
	if b.Dedicated {
		return
	}
	metav1.SetMetaDataLabel(&node.ObjectMeta, corev1.LabelNodeExcludeBalancers, "true")
	node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: v1alpha1.TaintFake, Value: "true", Effect: corev1.TaintEffectNoSchedule})
}

// Registered reports whether a pool or an instance made the Node.
func Registered(node *corev1.Node) bool {
	return strings.HasPrefix(node.Spec.ProviderID, v1alpha1.ProviderIDPrefix)
}

// CloudOf returns the name of the FakeCloud that a Node runs in, or "".
func CloudOf(node *corev1.Node) string {
	cloud, _ := ParseProviderID(node.Spec.ProviderID)
	return cloud
}

// ParseProviderID returns the names of the cloud and the instance in an ID. They are empty for another provider's.
func ParseProviderID(providerID string) (cloud, instance string) {
	rest, ours := strings.CutPrefix(providerID, v1alpha1.ProviderIDPrefix)
	if !ours {
		return "", ""
	}
	cloud, rest, _ = strings.Cut(rest, "/")
	return cloud, rest[:max(strings.LastIndex(rest, "-"), 0)]
}

// ProviderID returns an instance's ID. An instance that takes over a name gets a new one.
func ProviderID(instance *v1alpha1.FakeInstance) string {
	return fmt.Sprintf("%s%s/%s-%.8s", v1alpha1.ProviderIDPrefix, instance.Spec.Cloud, instance.Name, instance.UID)
}

// CloudlessProviderID returns the ID of a Node that has no instance.
func CloudlessProviderID(node string) string { return v1alpha1.ProviderIDPrefix + "/" + node }

// PoolOf returns the name of the pool that made an instance or a bare Node, or "". Its label is not asked, since anyone can change that.
func PoolOf(member metav1.Object) string {
	if owner := metav1.GetControllerOfNoCopy(member); owner != nil && owner.Kind == "FakeNodePool" {
		return owner.Name
	}
	return ""
}

// Reference returns the reference by which an object of one of Backlot's kinds controls another.
func Reference(kind string, owner metav1.Object) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: kind, Name: owner.GetName(), UID: owner.GetUID(), Controller: new(true)}
}
