package fault

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/chance"
)

// Armed is a fault on a Board. It does not change; a change of the fault arms it anew.
type Armed struct {
	*v1alpha1.Fault
	*Tally
	selector labels.Selector
	victims  sets.Set[string]
}

// Arm prepares a fault that is on no Board, to ask what it covers.
func Arm(fault *v1alpha1.Fault) (*Armed, error) {
	armed := &Armed{Fault: fault}
	var selector *metav1.LabelSelector
	switch spec := fault.Spec; {
	case VictimsOf(&spec) != nil:
		selector = VictimsOf(&spec).Selector
	case spec.Kubelet != nil:
		selector = spec.Kubelet.NodeSelector
	case spec.API != nil:
		selector = spec.API.Selector
	}
	var err error
	if armed.selector, err = metav1.LabelSelectorAsSelector(cmp.Or(selector, &metav1.LabelSelector{})); err != nil {
		return nil, fmt.Errorf("selector: %w", err)
	}
	if round := fault.Status.Round; round != nil {
		armed.victims = sets.New(round.Victims...)
	}
	return armed, nil
}

// VictimsOf returns how a fault chooses its Nodes or pods, or nil for a fault of calls.
func VictimsOf(spec *v1alpha1.FaultSpec) *v1alpha1.Victims {
	switch {
	case spec.Node != nil:
		return &spec.Node.Victims
	case spec.Pod != nil:
		return &spec.Pod.Victims
	default:
		return nil
	}
}

// ChoiceOf returns how a fault chooses its calls, or nil for a fault of Nodes or pods.
func ChoiceOf(spec *v1alpha1.FaultSpec) *v1alpha1.CallChoice {
	switch {
	case spec.Cloud != nil:
		return &spec.Cloud.CallChoice
	case spec.Kubelet != nil:
		return &spec.Kubelet.CallChoice
	case spec.Estimator != nil:
		return &spec.Estimator.CallChoice
	case spec.API != nil:
		return &spec.API.CallChoice
	default:
		return nil
	}
}

// Fixed reports whether a fault chooses its victims before it acts, and so spares newcomers.
func Fixed(spec *v1alpha1.FaultSpec) bool {
	victims := VictimsOf(spec)
	return victims != nil && (victims.Count != nil || victims.Percent != nil || Once(spec))
}

// VictimID is what stands for a victim in a fault's status.
func VictimID(object metav1.Object) string { return fmt.Sprintf("%.13s", object.GetUID()) }

// Moment returns where now lies in the fault's schedule.
func (a *Armed) Moment(now time.Time) Moment { return At(a.Fault, now) }

// InForce reports whether the fault holds at this time.
func (a *Armed) InForce(now time.Time) bool {
	moment := a.Moment(now)
	return moment.Phase == v1alpha1.FaultActive && (!Fixed(&a.Spec) || a.Status.Round != nil && a.Status.Round.Number == moment.Round)
}

// Selector returns the fault's selector of Nodes, pods or requests' objects.
func (a *Armed) Selector() labels.Selector { return a.selector }

// Matches reports whether a Node or a pod is among those that the fault chooses from.
func (a *Armed) Matches(object metav1.Object) bool {
	if victims := VictimsOf(&a.Spec); victims != nil && len(victims.Names) > 0 && !slices.Contains(victims.Names, object.GetName()) {
		return false
	}
	if pod := a.Spec.Pod; pod != nil && pod.Namespace != "" && pod.Namespace != object.GetNamespace() {
		return false
	}
	return a.selector.Matches(labels.Set(object.GetLabels()))
}

// Covers reports whether a Node or a pod is one of the fault's targets, whatever the time.
func (a *Armed) Covers(object metav1.Object) bool {
	if Fixed(&a.Spec) {
		return a.victims.Has(VictimID(object))
	}
	return a.Matches(object)
}

// Pick returns a round's victims. They depend only on the seed, the round and the candidates' names.
func Pick[T metav1.Object](spec *v1alpha1.FaultSpec, round int64, candidates []T) []T {
	wanted, victims := len(candidates), VictimsOf(spec)
	if victims.Count != nil {
		wanted = min(wanted, int(*victims.Count))
	} else if victims.Percent != nil {
		wanted = (wanted*int(*victims.Percent) + 99) / 100
	}
	ranks := map[types.UID]float64{}
	for _, candidate := range candidates {
		ranks[candidate.GetUID()] = chance.Fraction(fmt.Sprint(spec.Seed, "/", round), candidate.GetNamespace(), candidate.GetName())
	}
	return slices.SortedFunc(slices.Values(candidates), func(a, b T) int { return cmp.Compare(ranks[a.GetUID()], ranks[b.GetUID()]) })[:wanted]
}

// Hold waits for delay, or until the fault or ctx ends.
func (a *Armed) Hold(ctx context.Context, delay time.Duration) error {
	if until := a.Moment(time.Now()).Until; !until.IsZero() {
		delay = min(delay, time.Until(until))
	}
	select {
	case <-time.After(delay):
	case <-a.Removed():
	case <-ctx.Done():
	}
	return ctx.Err()
}
