package kubelet

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/behavior"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/podenv"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/server"
)

// followPeriod is how often an open stream looks for more output, and for the end of its container.
const followPeriod = 100 * time.Millisecond

// backend answers the kubelet's server.
type backend struct{ *Kubelet }

// container is a container that a request names, with all around it.
type container struct {
	pod         *corev1.Pod
	spec        *corev1.Container
	role        lifecycle.Role
	status      *corev1.ContainerStatus
	declared    behavior.Pod
	environment podenv.Pod
}

// find reads the pod from the server, since the caller may have seen it there a moment ago.
func (b backend) find(ctx context.Context, ref server.ContainerRef) (container, error) {
	pod, err := index.Peek[corev1.Pod](ctx, b.Live, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Pod})
	if pod == nil {
		return container{}, cmp.Or(err, error(apierrors.NewNotFound(corev1.Resource("pods"), ref.Pod)))
	}
	h, node, err := b.hostOf(ctx, pod.Spec.NodeName)
	if h == nil {
		return container{}, cmp.Or(err, fmt.Errorf("node %s is not a fake node", pod.Spec.NodeName))
	}
	var podIPs []string
	for _, address := range pod.Status.PodIPs {
		podIPs = append(podIPs, address.IP)
	}
	c := container{pod: pod, environment: b.environment(pod, node, podIPs), status: lifecycle.StatusOf(&pod.Status, ref.Container)}
	for spec, role := range lifecycle.Containers(pod) {
		if spec.Name == ref.Container {
			// A pod that has ended holds no devices any more.
			injected, _ := h.withDevices(pod, spec)
			c.spec, c.role = cmp.Or(injected, spec), role
		}
	}
	if c.spec == nil || c.status == nil {
		return c, apierrors.NewBadRequest(fmt.Sprintf("container %q in pod %q is not available", ref.Container, ref.Pod))
	}
	c.declared, err = behavior.Of(ctx, b.Cache, pod)
	return c, err
}

func (c container) run() lifecycle.Run {
	return lifecycle.Run{Container: c.spec, Role: c.role, Number: c.status.RestartCount, ID: c.status.ContainerID}
}

// runningSince is zero for a container that is not running.
func (c container) runningSince() time.Time {
	if c.status.State.Running == nil {
		return time.Time{}
	}
	return cmp.Or(lifecycle.RecordOf(c.pod).RunningSince(c.spec.Name), c.status.State.Running.StartedAt.Time)
}

// sleepWhileRunning waits for a simulated time, and reports whether the run and ctx have lasted that long.
func (b backend) sleepWhileRunning(ctx context.Context, c container, simulated time.Duration) bool {
	duration := b.Speed.Wall(simulated)
	for {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(min(duration, followPeriod)):
		}
		pod, _ := index.Peek[corev1.Pod](ctx, b.Cache, client.ObjectKeyFromObject(c.pod))
		if pod == nil || pod.UID != c.pod.UID {
			return false
		}
		// The cache may still show the time before this run.
		status := lifecycle.StatusOf(&pod.Status, c.spec.Name)
		if status != nil && (status.RestartCount > c.status.RestartCount || status.ContainerID == c.status.ContainerID && status.State.Running == nil) {
			return false
		}
		if duration -= followPeriod; duration <= 0 {
			return true
		}
	}
}

// Pods implements server.Backend.
func (b backend) Pods(ctx context.Context, node string) ([]*corev1.Pod, error) {
	return index.List[corev1.Pod](ctx, b.Cache, &corev1.PodList{}, index.OnNode(node))
}

// Dial implements server.Backend.
func (b backend) Dial(ctx context.Context, pod types.NamespacedName, port int32) (net.Conn, error) {
	return b.Hooks.Switchboard.DialPod(ctx, b.Cache, pod, port)
}
