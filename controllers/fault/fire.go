package fault

import (
	"context"
	"encoding/json"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	faults "github.com/backlot-testbed/backlot/internal/fakes/fault"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

// +kubebuilder:rbac:groups="",resources=pods,verbs=patch

// fire carries out an action that happens once. Each order names its victim's UID and the
// round's time, so that giving it again, as after a restart, changes nothing.
func (r *Reconciler) fire(ctx context.Context, fault *v1alpha1.Fault) error {
	armed, err := faults.Arm(fault)
	if err != nil {
		return err
	}
	victims, err := r.victims(ctx, r.Live, armed)
	if err != nil {
		return err
	}
	if fault.Status.Targets == 0 || len(victims) == len(fault.Status.Round.Victims) {
		show(fault, namesOf(victims))
	}
	var group errgroup.Group
	group.SetLimit(16)
	refused := make([]bool, len(victims))
	for i, victim := range victims {
		group.Go(func() (err error) {
			if node, ok := victim.(*corev1.Node); ok {
				err = r.strikeNode(ctx, fault, node)
			} else {
				err = r.strikePod(ctx, fault, victim.(*corev1.Pod))
			}
			refused[i] = client.IgnoreNotFound(err) != nil
			return client.IgnoreNotFound(err)
		})
	}
	err = group.Wait()

	status := &fault.Status
	struck, stored := int32(len(status.Round.Victims)), r.stateOf(fault.Name)
	if now := (stage{uid: fault.UID, round: status.Round.Number}); stored.stage != now {
		*stored = state{stage: now, told: sets.New[types.UID]()}
	}
	for i := range victims {
		if refused[i] {
			struck--
		} else {
			r.tell(fault, victims[i:i+1], stored.told)
		}
	}
	status.Targets, status.Hits = int32(len(status.Round.Victims)), status.Hits+int64(max(struck-status.Round.Struck, 0))
	if status.Round.Struck, status.Round.Fired = max(struck, status.Round.Struck), err == nil; err == nil {
		r.Events.Eventf(fault, nil, corev1.EventTypeNormal, "FaultFired", "Fire", "%s has befallen %d", status.Action, struck)
	}
	return err
}

func (r *Reconciler) strikeNode(ctx context.Context, fault *v1alpha1.Fault, node *corev1.Node) error {
	instance, err := instanceOf(ctx, r.Live, node)
	switch action := fault.Spec.Node.Action; {
	case err != nil || instance == nil && ownership.CloudOf(node) != "":
		return err
	case action == v1alpha1.NodeReclaim:
		return r.patch(ctx, instance, map[string]any{"spec": map[string]any{"reclaim": true}}, nil)
	case action == v1alpha1.NodeTerminate && instance != nil:
		return r.Client.Delete(ctx, instance, client.Preconditions{UID: &instance.UID})
	case action == v1alpha1.NodeTerminate:
		return r.Client.Delete(ctx, node, client.Preconditions{UID: &node.UID})
	}
	upAt := fault.Status.Round.At.Time
	if home, err := lookup.FindCloud(ctx, r.Client, ownership.CloudOf(node)); err == nil {
		upAt = upAt.Add(r.Speed.Wall(home.Spec.Instances.BootTime.Or(0)))
	}
	return r.patch(ctx, node, map[string]any{}, map[string]string{v1alpha1.AnnotationRebootAt: upAt.UTC().Format(time.RFC3339Nano)})
}

func (r *Reconciler) strikePod(ctx context.Context, fault *v1alpha1.Fault, pod *corev1.Pod) error {
	spec := fault.Spec.Pod
	crash := lifecycle.Crash{At: fault.Status.Round.At.UTC(), Exit: lifecycle.Exit{Code: ptr.Deref(spec.ExitCode, 1)}}
	switch spec.Action {
	case v1alpha1.PodDelete:
		return r.Client.Delete(ctx, pod, client.Preconditions{UID: &pod.UID})
	case v1alpha1.PodEvict:
		return lookup.Evict(ctx, r.Evictions, pod)
	case v1alpha1.PodOOMKill:
		crash.Exit = lifecycle.Exit{Code: lifecycle.CodeKilled, Reason: "OOMKilled"}
	}
	order, err := json.Marshal(crash)
	if err != nil {
		return err
	}
	orders := map[string]string{}
	for container, role := range lifecycle.Containers(pod) {
		if kubelet.Aims(spec.Container, container, role) {
			orders[v1alpha1.AnnotationCrashPrefix+container.Name] = string(order)
		}
	}
	return r.patch(ctx, pod, map[string]any{}, orders)
}

// patch changes just this object, and no successor of its name.
func (r *Reconciler) patch(ctx context.Context, object client.Object, fields map[string]any, annotations map[string]string) error {
	metadata := map[string]any{"uid": object.GetUID()}
	if fields["metadata"] = metadata; annotations != nil {
		metadata["annotations"] = annotations
	}
	patch, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	return r.Client.Patch(ctx, object.DeepCopyObject().(client.Object), client.RawPatch(types.MergePatchType, patch))
}
