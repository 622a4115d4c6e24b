package testbed

import (
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// GangBuilder builds a FakeGang.
type GangBuilder struct{ Builder[*v1alpha1.FakeGang] }

// Gang starts a gang in the default namespace. It needs at least one TaskGroup.
func Gang(name string) *GangBuilder {
	b := &GangBuilder{}
	b.object = &v1alpha1.FakeGang{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}}
	return b
}

// Namespace puts the gang in another namespace.
func (b *GangBuilder) Namespace(namespace string) *GangBuilder {
	b.object.Namespace = namespace
	return b
}

// Driver says who keeps the gang together.
func (b *GangBuilder) Driver(driver v1alpha1.GangDriver) *GangBuilder {
	b.object.Spec.Driver = driver
	return b
}

// Timeout sets how long reserving may take, in simulated time, and what happens then.
func (b *GangBuilder) Timeout(timeout time.Duration, style v1alpha1.GangStyle) *GangBuilder {
	b.object.Spec.Timeout, b.object.Spec.Style = Duration(timeout), style
	return b
}

// Queue sets the gang's queue.
func (b *GangBuilder) Queue(queue string) *GangBuilder {
	b.object.Spec.Queue = queue
	return b
}

// TaskGroup adds a task group. Request, NodeSelector and RunFor describe the latest.
func (b *GangBuilder) TaskGroup(name string, minMember int32) *GangBuilder {
	b.object.Spec.TaskGroups = append(b.object.Spec.TaskGroups, v1alpha1.TaskGroup{Name: name, MinMember: minMember, MinResource: v1alpha1.Resources{}})
	return b
}

// Request sets how much of a resource is reserved for each member.
func (b *GangBuilder) Request(name corev1.ResourceName, amount string) *GangBuilder {
	b.setAmount(&b.latest("Request").MinResource, name, amount)
	return b
}

// NodeSelector keeps the task group to the Nodes that have these labels.
func (b *GangBuilder) NodeSelector(labels map[string]string) *GangBuilder {
	b.latest("NodeSelector").NodeSelector = labels
	return b
}

// RunFor has the gang make the task group's members, which run for so long in simulated time.
func (b *GangBuilder) RunFor(length time.Duration) *GangBuilder {
	b.latest("RunFor").Members = &v1alpha1.GangMembers{RunFor: Duration(length)}
	return b
}

func (b *GangBuilder) latest(method string) *v1alpha1.TaskGroup {
	if groups := b.object.Spec.TaskGroups; len(groups) > 0 {
		return &groups[len(groups)-1]
	}
	b.err = errors.Join(b.err, fmt.Errorf("gang %s: %s must come after TaskGroup", b.object.Name, method))
	return &v1alpha1.TaskGroup{}
}
