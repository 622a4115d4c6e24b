package kubelet

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/fault"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/containermanager"
)

const defaultShutdownGrace = 30 * time.Second

// trouble is what the faults that are in force do to a Node.
type trouble struct {
	silent, notReady bool
	pressures        []corev1.NodeConditionType
	devices          []*v1alpha1.NodeFault
	// stop is the fault that has switched the machine off. An abrupt one outranks a graceful one.
	stop *v1alpha1.NodeFault
}

// frozen reports whether the kubelet does nothing for its pods.
func (t trouble) frozen() bool { return t.silent || t.notReady }

var pressureOf = map[v1alpha1.NodeAction]corev1.NodeConditionType{
	v1alpha1.NodeMemoryPressure: corev1.NodeMemoryPressure,
	v1alpha1.NodeDiskPressure:   corev1.NodeDiskPressure,
	v1alpha1.NodePIDPressure:    corev1.NodePIDPressure,
}

func (k *Kubelet) troubleOf(node *corev1.Node) (t trouble) {
	for _, armed := range k.Faults.OnNode(node) {
		switch spec := armed.Spec.Node; spec.Action {
		case v1alpha1.NodeSilence:
			t.silent = true
		case v1alpha1.NodeNotReady:
			t.notReady = true
		case v1alpha1.NodeStop:
			t.stop = spec
		case v1alpha1.NodeShutdown:
			t.stop = cmp.Or(t.stop, spec)
		case v1alpha1.NodeUnhealthyDevices:
			if !HasDevices(node, spec.Resource) {
				continue
			}
			t.devices = append(t.devices, spec)
		default:
			t.pressures = append(t.pressures, pressureOf[spec.Action])
		}
		armed.Affects(node)
	}
	return t
}

// StoppedByFault reports whether a fault has a Node's machine switched off.
func (k *Kubelet) StoppedByFault(node *corev1.Node) bool { return k.troubleOf(node).stop != nil }

// HasDevices reports whether a plugin offers devices of a kind on a Node, or of any kind for "".
func HasDevices(node *corev1.Node, resource corev1.ResourceName) bool {
	machine, _ := machineOf(node)
	return slices.ContainsFunc(machine.Hardware.Devices, func(d v1alpha1.Device) bool { return d.DRA == nil && cmp.Or(resource, d.Resource) == d.Resource })
}

// suffer brings the books in line with a Node's trouble. h must be locked.
func (h *host) suffer(t trouble) {
	h.forcedPressures = t.pressures
	if len(t.devices) == 0 && !h.devicesAfflicted {
		return
	}
	h.devicesAfflicted = len(t.devices) > 0
	for _, device := range h.machine.Hardware.Devices {
		broken := int32(0)
		for _, spec := range t.devices {
			if cmp.Or(spec.Resource, device.Resource) == device.Resource {
				broken = max(broken, ptr.Deref(spec.Devices, device.Count))
			}
		}
		for i := range device.Count - device.Unhealthy {
			// This fails only for devices that no plugin offers.
			_ = h.manager.GetPluginRegistrationHandler().SetDeviceHealth(device.Resource, containermanager.DeviceID(device.Resource, int(i)), i >= broken)
		}
	}
}

// graceOfStop returns how long the pods of a machine that is being switched off have, where that is not the machine's own setting.
func (k *Kubelet) graceOfStop(h *host, node *corev1.Node, t trouble) (time.Duration, bool) {
	if t.stop != nil && t.stop.Action == v1alpha1.NodeShutdown {
		return t.stop.GracePeriod.Or(cmp.Or(h.machine.shutdownGrace(), defaultShutdownGrace)), true
	}
	return 0, t.stop != nil || k.rebootLeft(node) > 0
}

// shutdownGrace returns the wall time that the pods of a stopped Node were given.
func (k *Kubelet) shutdownGrace(h *host, node *corev1.Node) time.Duration {
	grace := h.machine.shutdownGrace()
	if text, given := node.Annotations[v1alpha1.AnnotationShutdownGrace]; given {
		grace, _ = time.ParseDuration(text)
	}
	return k.Speed.Wall(grace)
}

// rebootLeft returns how long a machine that has been ordered to reboot is still to be down.
func (k *Kubelet) rebootLeft(node *corev1.Node) time.Duration {
	order, ordered := node.Annotations[v1alpha1.AnnotationRebootAt]
	if !ordered {
		return 0
	}
	upAt, _ := time.Parse(time.RFC3339Nano, order)
	bootedAt, _ := time.Parse(time.RFC3339Nano, node.Annotations[v1alpha1.AnnotationBootedAt])
	if !upAt.After(bootedAt) {
		return 0
	}
	if _, down := stoppedAt(node); !down {
		return max(upAt.Sub(k.Clock.Now()), 1)
	}
	return upAt.Sub(k.Clock.Now())
}

// fallSilent is a silenced kubelet's one write: in a fast cluster, the node controller goes by this mark.
func (k *Kubelet) fallSilent(ctx context.Context, node *corev1.Node) error {
	if !k.Speed.Fast() || metav1.HasAnnotation(node.ObjectMeta, v1alpha1.AnnotationSilent) {
		return nil
	}
	node = node.DeepCopy()
	metav1.SetMetaDataAnnotation(&node.ObjectMeta, v1alpha1.AnnotationSilent, "true")
	_, err := k.Client.CoreV1().Nodes().UpdateStatus(ctx, node, metav1.UpdateOptions{})
	return err
}

// OnNodeFault has wake told of the Nodes on which a fault of theirs, or of their kubelet's, begins or ends.
func (k *Kubelet) OnNodeFault(wake func([]ctrl.Request)) {
	k.Faults.Listen(func(armed *fault.Armed) {
		if armed.Spec.Node != nil || armed.Spec.Kubelet != nil {
			wake(covered[corev1.Node](k, armed, &corev1.NodeList{}))
		}
	})
}

func (k *Kubelet) listenToFaults() {
	k.OnNodeFault(func(nodes []ctrl.Request) {
		k.nodeBell.Ring(0, nodes...)
		k.leaseBell.Ring(0, nodes...)
		for _, node := range nodes {
			k.podBell.Ring(0, index.Requests(context.Background(), k.Cache, &corev1.PodList{}, index.OnNode(node.Name))...)
		}
	})
	k.Faults.Listen(func(armed *fault.Armed) {
		if spec := armed.Spec.Pod; spec != nil {
			k.podBell.Ring(0, covered[corev1.Pod](k, armed, &corev1.PodList{}, client.InNamespace(spec.Namespace))...)
		}
	})
}

func covered[T any, P index.Object[T]](k *Kubelet, armed *fault.Armed, list client.ObjectList, options ...client.ListOption) (requests []ctrl.Request) {
	// A cache that has started does not fail.
	objects, _ := index.List[T, P](context.Background(), k.Cache, list, options...)
	for _, object := range objects {
		if armed.Covers(object) {
			requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(object)})
		}
	}
	return requests
}
