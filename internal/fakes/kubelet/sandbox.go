package kubelet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/storage/ephemeral"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/podenv"
	"github.com/backlot-testbed/backlot/internal/fakes/network"
	"github.com/backlot-testbed/backlot/internal/ipam"
)

// +kubebuilder:rbac:groups="",resources=persistentvolumeclaims;persistentvolumes,verbs=get
// +kubebuilder:rbac:groups=storage.k8s.io,resources=csidrivers,verbs=get

// prepareSandbox gives a pod its address once its volumes are mounted, or says why not.
func (r *podReconciler) prepareSandbox(ctx context.Context, w *world) error {
	in, h := &w.in, w.host
	pod := in.Pod
	if !lifecycle.HasSandbox(pod) || lifecycle.Rebooted(pod, in.Record, h.bootID) {
		ensure := func() error { return h.manager.NewPodContainerManager().EnsureExists(pod) }
		if err := r.call(h, managerCall{method: v1alpha1.MethodPodContainer, node: w.node, about: pod}, ensure); errors.Is(err, errHeld) {
			in.NoSandbox, w.held = &lifecycle.Cause{}, true
			return nil
		} else if err != nil {
			in.NoSandbox = &lifecycle.Cause{Reason: "FailedCreatePodContainer", Message: "unable to ensure pod container exists: " + err.Error()}
			return nil
		}
		err := r.mountVolumes(ctx, w)
		if podenv.IsConfigError(err) {
			in.NoSandbox = &lifecycle.Cause{Reason: "FailedMount", Message: err.Error()}
			return nil
		} else if errors.Is(err, errAttaching) {
			in.NoSandbox = &lifecycle.Cause{}
			return nil
		} else if err != nil {
			return err
		}
	}
	if pod.Spec.HostNetwork {
		in.PodIPs = in.HostIPs
		return nil
	}
	ranges := network.PodRanges(w.node)
	addr, err := r.address(ctx, h, pod, ranges[0])
	if errors.Is(err, ipam.ErrExhausted) {
		in.NoSandbox = &lifecycle.Cause{Reason: "FailedCreatePodSandBox", Message: fmt.Sprintf("Failed to create pod sandbox: no address is free in %s", ranges[0])}
		return nil
	} else if err != nil {
		return err
	}
	in.PodIPs = []netip.Addr{addr}
	for _, twin := range ranges[1:] {
		in.PodIPs = append(in.PodIPs, ipam.Twin(twin, addr))
	}
	return nil
}

func (r *podReconciler) address(ctx context.Context, h *host, pod *corev1.Pod, podRange netip.Prefix) (netip.Addr, error) {
	addr, err := h.addresses.Address(client.ObjectKeyFromObject(pod), podRange)
	if err == nil {
		return addr, nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := r.sweep(ctx, h); err != nil {
		return addr, err
	}
	return h.addresses.Address(client.ObjectKeyFromObject(pod), podRange)
}

// errAttaching means that a volume is on its way, which is nothing to warn of yet.
var errAttaching = errors.New("a volume is being attached")

// attachPatience is how long an attachment may take before it is reported.
const attachPatience = 10 * time.Second

// mountVolumes returns a ConfigError for what is missing. A volume that attaches is
// first listed as in use, so that no one detaches it, and then waited for.
func (r *podReconciler) mountVolumes(ctx context.Context, w *world) error {
	if err := w.environment().CheckVolumes(); err != nil {
		return err
	}
	pod := w.in.Pod
	var attachable []corev1.UniqueVolumeName
	for i := range pod.Spec.Volumes {
		name, err := r.attachableName(ctx, pod, &pod.Spec.Volumes[i])
		if err != nil {
			return err
		}
		if name != "" {
			attachable = append(attachable, name)
		}
	}
	if w.in.Record.Volumes = attachable; len(attachable) == 0 {
		return nil
	}
	w.host.useVolumes(client.ObjectKeyFromObject(pod), attachable)
	for _, name := range attachable {
		if !slices.Contains(w.node.Status.VolumesInUse, name) {
			r.wakeNode(w.host)
			return errAttaching
		}
		if slices.ContainsFunc(w.node.Status.VolumesAttached, func(v corev1.AttachedVolume) bool { return v.Name == name }) {
			continue
		}
		if started := pod.Status.StartTime; started == nil || w.in.Now.Sub(started.Time) < attachPatience {
			return errAttaching
		}
		return &podenv.ConfigError{Message: fmt.Sprintf("Unable to attach or mount volumes: volume %s is not attached to the node", name)}
	}
	return nil
}

// attachableName returns the name by which a Node lists a volume, or "" for one that needs no attaching.
func (r *podReconciler) attachableName(ctx context.Context, pod *corev1.Pod, volume *corev1.Volume) (corev1.UniqueVolumeName, error) {
	key := client.ObjectKey{Namespace: pod.Namespace}
	switch {
	case volume.PersistentVolumeClaim != nil:
		key.Name = volume.PersistentVolumeClaim.ClaimName
	case volume.Ephemeral != nil:
		key.Name = ephemeral.VolumeClaimName(pod, volume)
	default:
		return "", nil
	}
	unusable := func(why string) error {
		return &podenv.ConfigError{Message: fmt.Sprintf("Unable to attach or mount volumes: error processing PVC %s: %s", key, why)}
	}
	claim, err := index.Peek[corev1.PersistentVolumeClaim](ctx, r.Live, key)
	if claim == nil {
		return "", cmp.Or(err, unusable("it does not exist"))
	}
	if claim.Status.Phase != corev1.ClaimBound {
		return "", unusable("PVC is not bound")
	}
	bound, err := index.Peek[corev1.PersistentVolume](ctx, r.Live, client.ObjectKey{Name: claim.Spec.VolumeName})
	if bound == nil {
		return "", cmp.Or(err, unusable("its volume does not exist"))
	}
	csi := bound.Spec.CSI
	if csi == nil {
		return "", nil
	}
	driver, err := index.Peek[storagev1.CSIDriver](ctx, r.Live, client.ObjectKey{Name: csi.Driver})
	if err != nil || driver != nil && driver.Spec.AttachRequired != nil && !*driver.Spec.AttachRequired {
		return "", err
	}
	return corev1.UniqueVolumeName("kubernetes.io/csi/" + csi.Driver + "^" + csi.VolumeHandle), nil
}

func (h *host) useVolumes(pod client.ObjectKey, volumes []corev1.UniqueVolumeName) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if t := h.tenants[pod]; t != nil {
		t.volumes = volumes
	}
}

func (h *host) volumesInUse() (names []corev1.UniqueVolumeName) {
	for _, t := range h.tenants {
		names = append(names, t.volumes...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
