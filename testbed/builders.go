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
