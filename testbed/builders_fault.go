package testbed

import (
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/fault"
)

// FaultBuilder builds a Fault.
type FaultBuilder struct{ Builder[*v1alpha1.Fault] }

// Fault starts a fault. One of Nodes, Pods, Cloud, Kubelet and API must come next.
func Fault(name string) *FaultBuilder {
	b := &FaultBuilder{}
	b.object = &v1alpha1.Fault{ObjectMeta: metav1.ObjectMeta{Name: name}}
	return b
}

// Nodes makes it a fault of the fake Nodes that have these labels.
func (b *FaultBuilder) Nodes(action v1alpha1.NodeAction, labels map[string]string) *FaultBuilder {
	b.object.Spec.Node = &v1alpha1.NodeFault{Action: action, Victims: v1alpha1.Victims{Selector: &metav1.LabelSelector{MatchLabels: labels}}}
	return b
}

// Pods makes it a fault of the pods, in any namespace, that have these labels.
func (b *FaultBuilder) Pods(action v1alpha1.PodAction, labels map[string]string) *FaultBuilder {
	b.object.Spec.Pod = &v1alpha1.PodFault{Action: action, Victims: v1alpha1.Victims{Selector: &metav1.LabelSelector{MatchLabels: labels}}}
	return b
}

// Cloud makes it a fault of a cloud's calls.
func (b *FaultBuilder) Cloud(spec v1alpha1.CloudFault) *FaultBuilder {
	b.object.Spec.Cloud = &spec
	return b
}

// Kubelet makes it a fault of container managers' calls.
func (b *FaultBuilder) Kubelet(spec v1alpha1.KubeletFault) *FaultBuilder {
	b.object.Spec.Kubelet = &spec
	return b
}

// Estimator makes it a fault of the calls by which Karmada asks about FakeClusters.
func (b *FaultBuilder) Estimator(spec v1alpha1.EstimatorFault) *FaultBuilder {
	b.object.Spec.Estimator = &spec
	return b
}

// API makes it a fault of requests.
func (b *FaultBuilder) API(spec v1alpha1.APIFault) *FaultBuilder {
	b.object.Spec.API = &spec
	return b
}

// Named narrows the Nodes or pods to those of these names.
func (b *FaultBuilder) Named(names ...string) *FaultBuilder {
	b.victims("Named").Names = names
	return b
}

// Count chooses so many of the Nodes or pods.
func (b *FaultBuilder) Count(count int32) *FaultBuilder {
	b.victims("Count").Count = &count
	return b
}

// Percent chooses a share of the Nodes or pods, or is the chance of each call.
func (b *FaultBuilder) Percent(percent int32) *FaultBuilder {
	if choice := fault.ChoiceOf(&b.object.Spec); choice != nil {
		choice.Percent = &percent
	} else {
		b.victims("Percent").Percent = &percent
	}
	return b
}

// Skip lets so many calls pass first.
func (b *FaultBuilder) Skip(calls int64) *FaultBuilder {
	b.choice("Skip").Skip = calls
	return b
}

// Times ends the fault once it has hit so many calls.
func (b *FaultBuilder) Times(calls int64) *FaultBuilder {
	b.choice("Times").Times = &calls
	return b
}

// Seed changes the choice of victims and of calls.
func (b *FaultBuilder) Seed(seed int64) *FaultBuilder {
	b.object.Spec.Seed = seed
	return b
}

// After delays the fault's beginning.
func (b *FaultBuilder) After(delay time.Duration) *FaultBuilder {
	b.object.Spec.Delay = Duration(delay)
	return b
}

// For sets how long the fault lasts.
func (b *FaultBuilder) For(duration time.Duration) *FaultBuilder {
	b.object.Spec.Duration = Duration(duration)
	return b
}

// Every has the fault begin again this often.
func (b *FaultBuilder) Every(period time.Duration) *FaultBuilder {
	b.object.Spec.Period = Duration(period)
	return b
}

func (b *FaultBuilder) victims(method string) *v1alpha1.Victims {
	if victims := fault.VictimsOf(&b.object.Spec); victims != nil {
		return victims
	}
	b.err = errors.Join(b.err, fmt.Errorf("fault %s: %s must come after Nodes or Pods", b.object.Name, method))
	return &v1alpha1.Victims{}
}

func (b *FaultBuilder) choice(method string) *v1alpha1.CallChoice {
	if choice := fault.ChoiceOf(&b.object.Spec); choice != nil {
		return choice
	}
	b.err = errors.Join(b.err, fmt.Errorf("fault %s: %s must come after Cloud, Kubelet or API", b.object.Name, method))
	return &v1alpha1.CallChoice{}
}
