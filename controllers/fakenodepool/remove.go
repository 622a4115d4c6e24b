package fakenodepool

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
)

const drainRecheck = 50 * time.Millisecond

// drainAndRemove takes members out of the pool, each once its pods have left.
func (r *Reconciler) drainAndRemove(ctx context.Context, members []member) error {
	// All are cordoned before any is drained, so that no pod moves twice.
	uncordoned := slices.DeleteFunc(slices.Clone(members), func(m member) bool {
		return m.node == nil || m.draining
	})
	if len(uncordoned) > 0 {
		if err := inParallel(ctx, uncordoned, r.cordon); err != nil {
			return err
		}
		return outcome.Waiting(v1alpha1.ReasonScaling, "draining %d nodes", len(members))
	}

	var draining atomic.Int32
	err := inParallel(ctx, members, func(ctx context.Context, m member) error {
		empty, err := r.drain(ctx, m.node)
		if !empty {
			draining.Add(1)
			return err
		}
		return r.remove(ctx, m)
	})
	if err == nil && draining.Load() > 0 {
		return outcome.Waiting(v1alpha1.ReasonScaling, "draining %d nodes", draining.Load()).Recheck(drainRecheck)
	}
	return err
}

func (r *Reconciler) cordon(ctx context.Context, m member) error {
	node := m.node.DeepCopy()
	node.Spec.Unschedulable = true
	metav1.SetMetaDataAnnotation(&node.ObjectMeta, v1alpha1.AnnotationDrainingSince, r.Kubelet.Clock.Now().UTC().Format(time.RFC3339))
	return client.IgnoreNotFound(r.Client.Update(ctx, node))
}

// takeBack ends the drain of members that are wanted after all.
func (r *Reconciler) takeBack(ctx context.Context, members []member) error {
	return inParallel(ctx, slices.DeleteFunc(slices.Clone(members), func(m member) bool { return !m.draining }), func(ctx context.Context, m member) error {
		node := m.node.DeepCopy()
		node.Spec.Unschedulable = false
		delete(node.Annotations, v1alpha1.AnnotationDrainingSince)
		return client.IgnoreNotFound(r.Client.Update(ctx, node))
	})
}

// drain evicts a Node's pods and reports whether they are gone. A Node that is down
// cannot stop its pods, and counts as empty.
func (r *Reconciler) drain(ctx context.Context, node *corev1.Node) (empty bool, err error) {
	if node == nil || !lookup.NodeHealthy(node) {
		return true, nil
	}
	var pods corev1.PodList
	if err := r.Client.List(ctx, &pods, index.OnNode(node.Name), client.UnsafeDisableDeepCopy); err != nil {
		return false, err
	}
	since, _ := time.Parse(time.RFC3339, node.Annotations[v1alpha1.AnnotationDrainingSince])
	empty = true
	// A disk that is still in use when its Node goes would be stuck there for six minutes.
	unmounting := len(node.Status.VolumesInUse) > 0
	for i := range pods.Items {
		if pod := &pods.Items[i]; holdsDrain(pod, since) {
			empty = false
			if evictErr := lookup.Evict(ctx, r.Evictions, pod); err == nil {
				err = evictErr
			}
		} else if !lifecycle.Terminal(pod.Status.Phase) && len(claimsOf(pod)) > 0 {
			unmounting = false
		}
	}
	return empty && !unmounting, err
}

// holdsDrain leaves out the pods that would come back as fast as they are evicted.
func holdsDrain(pod *corev1.Pod, since time.Time) bool {
	return isWork(pod) && !pod.CreationTimestamp.After(since)
}

// isWork reports whether a pod runs, and is not one that every Node has.
func isWork(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOfNoCopy(pod)
	_, mirror := pod.Annotations[corev1.MirrorPodAnnotationKey]
	return !lifecycle.Terminal(pod.Status.Phase) && !mirror && (owner == nil || owner.Kind != "DaemonSet")
}

// remove deletes the instance first, so that nothing registers the Node again.
func (r *Reconciler) remove(ctx context.Context, m member) error {
	var objects []client.Object
	if m.instance != nil {
		objects = append(objects, m.instance)
	}
	if m.node != nil {
		objects = append(objects, m.node)
	}
	for _, object := range objects {
		err := r.Client.Delete(ctx, object.DeepCopyObject().(client.Object), client.Preconditions{UID: new(object.GetUID())})
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
