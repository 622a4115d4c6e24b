package fault

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	faults "github.com/backlot-testbed/backlot/internal/fakes/fault"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

// candidates returns the fake Nodes, or the pods on them, that a fault matches and that its action could befall.
func (r *Reconciler) candidates(ctx context.Context, reader client.Reader, armed *faults.Armed) ([]client.Object, error) {
	found, err := r.matching(ctx, reader, armed, armed.Selector())
	return slices.DeleteFunc(found, func(object client.Object) bool {
		return !armed.Matches(object) || !r.exposed(ctx, reader, &armed.Spec, object)
	}), err
}

// victims returns what a fault covers now. Those that it has chosen stay so, whatever becomes of their labels.
func (r *Reconciler) victims(ctx context.Context, reader client.Reader, armed *faults.Armed) ([]client.Object, error) {
	if !faults.Fixed(&armed.Spec) {
		return r.candidates(ctx, reader, armed)
	}
	found, err := r.matching(ctx, reader, armed, labels.Everything())
	return slices.DeleteFunc(found, func(object client.Object) bool { return !armed.Covers(object) }), err
}

func (r *Reconciler) matching(ctx context.Context, reader client.Reader, armed *faults.Armed, selector labels.Selector) (found []client.Object, err error) {
	chosen := client.MatchingLabelsSelector{Selector: selector}
	if armed.Spec.Pod == nil {
		nodes, err := index.List[corev1.Node](ctx, reader, &corev1.NodeList{}, chosen)
		for _, node := range nodes {
			if r.Boundary.OwnsNode(node) {
				found = append(found, node)
			}
		}
		return found, err
	}
	pods, err := index.List[corev1.Pod](ctx, reader, &corev1.PodList{}, chosen, client.InNamespace(armed.Spec.Pod.Namespace))
	for _, pod := range pods {
		if node, _ := index.Peek[corev1.Node](ctx, r.Client, client.ObjectKey{Name: pod.Spec.NodeName}); node != nil && r.Boundary.OwnsNode(node) {
			found = append(found, pod)
		}
	}
	return found, err
}

func (r *Reconciler) exposed(ctx context.Context, reader client.Reader, spec *v1alpha1.FaultSpec, object client.Object) bool {
	if node, ok := object.(*corev1.Node); ok {
		switch action := ptr.Deref(spec.Node, v1alpha1.NodeFault{}).Action; action {
		case v1alpha1.NodeUnhealthyDevices:
			return kubelet.HasDevices(node, spec.Node.Resource)
		case v1alpha1.NodeTerminate, v1alpha1.NodeReclaim:
			// A Node outlives its machine by some seconds, and must not be chosen again.
			instance, _ := instanceOf(ctx, reader, node)
			if action == v1alpha1.NodeTerminate {
				return instance != nil || ownership.CloudOf(node) == ""
			}
			return instance != nil && instance.Spec.Spot && !instance.Spec.Reclaim
		}
		return true
	}
	pod, action := object.(*corev1.Pod), spec.Pod.Action
	if lifecycle.Terminal(pod.Status.Phase) || pod.DeletionTimestamp != nil && action != v1alpha1.PodStuckTerminating {
		return false
	}
	for container, role := range lifecycle.Containers(pod) {
		status := lifecycle.StatusOf(&pod.Status, container.Name)
		switch {
		case !kubelet.Aims(spec.Pod.Container, container, role):
		case action == v1alpha1.PodFailLiveness && container.LivenessProbe == nil:
		case (action == v1alpha1.PodCrash || action == v1alpha1.PodOOMKill) && (status == nil || status.State.Running == nil):
		default:
			return true
		}
	}
	return false
}

func describeCandidates(spec *v1alpha1.FaultSpec) string {
	if spec.Pod == nil {
		return "the fake Nodes" + map[v1alpha1.NodeAction]string{
			v1alpha1.NodeUnhealthyDevices: " that have such devices", v1alpha1.NodeReclaim: " of spot machines",
		}[ptr.Deref(spec.Node, v1alpha1.NodeFault{}).Action]
	}
	return "the pods on fake Nodes" + map[v1alpha1.PodAction]string{
		v1alpha1.PodFailLiveness: " that have a liveness probe", v1alpha1.PodCrash: " that are running", v1alpha1.PodOOMKill: " that are running",
	}[spec.Pod.Action]
}

// instanceOf returns the machine behind a Node, or nil.
func instanceOf(ctx context.Context, reader client.Reader, node *corev1.Node) (*v1alpha1.FakeInstance, error) {
	instance, err := index.Peek[v1alpha1.FakeInstance](ctx, reader, client.ObjectKeyFromObject(node))
	if instance == nil || ownership.ProviderID(instance) != node.Spec.ProviderID {
		return nil, err
	}
	return instance, nil
}
