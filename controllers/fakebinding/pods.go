package fakebinding

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

// firstBatch bounds a share's first creates, so that the status shows progress. Each later reconcile may double its pods.
const firstBatch = 500

// podError is a write of a pod that failed.
type podError struct {
	reason, verb string
	pod          *corev1.Pod
	cause        error
}

func (e *podError) Error() string {
	return fmt.Sprintf("cannot %s pod %s in member %s: %v", e.verb, e.pod.Name, e.pod.Labels[v1alpha1.LabelCluster], e.cause)
}

// runPods deletes the surplus, and makes the pods that the shares lack. One member's failure does not hold up the others.
func (r *Reconciler) runPods(ctx context.Context, binding *v1alpha1.FakeBinding, shares []*share, surplus []*corev1.Pod) error {
	// Names are chosen first: one that is freed now could still show in the cache.
	var batches [][]*corev1.Pod
	for _, s := range shares {
		batches = append(batches, r.missingPods(ctx, binding, s))
	}
	slices.SortFunc(surplus, func(a, b *corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	deleted, err := writeAll(ctx, surplus, r.deletePod)
	var created []*corev1.Pod
	for _, batch := range batches {
		made, createErr := writeAll(ctx, batch, r.createPod)
		created, err = append(created, made...), cmp.Or(err, createErr)
	}
	// The next survey must count these.
	awaitCache(ctx, created, func(pod *corev1.Pod) bool { return r.cached(ctx, pod.Namespace, pod.Name) != nil })
	awaitCache(ctx, deleted, func(pod *corev1.Pod) bool {
		cached := r.cached(ctx, pod.Namespace, pod.Name)
		return cached == nil || cached.UID != pod.UID || cached.DeletionTimestamp != nil
	})
	return err
}

// missingPods takes the lowest free numbers, so that a create that is repeated makes nothing twice.
func (r *Reconciler) missingPods(ctx context.Context, binding *v1alpha1.FakeBinding, s *share) (pods []*corev1.Pod) {
	missing := min(int(s.Replicas)-len(s.pods), max(firstBatch, len(s.pods)))
	if !s.runsPods() || missing <= 0 {
		return nil
	}
	prefix, predecessor := podPrefix(binding.Name, s.Name), false
	for number := 0; len(pods) < missing; number++ {
		name := prefix + strconv.Itoa(number)
		if holder := r.cached(ctx, binding.Namespace, name); holder == nil {
			pods = append(pods, newPod(binding, s, name))
		} else if !metav1.IsControlledBy(holder, binding) {
			predecessor = true
		}
	}
	// The garbage collector has yet to free the room of an earlier binding of this name.
	if predecessor {
		for _, pod := range pods {
			pod.Annotations[v1alpha1.AnnotationEarly] = "true"
		}
	}
	return pods
}

func (r *Reconciler) cached(ctx context.Context, namespace, name string) *corev1.Pod {
	pod, _ := index.Peek[corev1.Pod](ctx, r.Client, client.ObjectKey{Namespace: namespace, Name: name})
	return pod
}

func (r *Reconciler) createPod(ctx context.Context, pod *corev1.Pod) error {
	pod.Annotations[v1alpha1.AnnotationCreatedAt] = time.Now().UTC().Format(time.RFC3339Nano)
	if err := r.Client.Create(ctx, pod); client.IgnoreAlreadyExists(err) != nil {
		return &podError{v1alpha1.ReasonReplicaCreateFailed, "create", pod, err}
	}
	return nil
}

func (r *Reconciler) deletePod(ctx context.Context, pod *corev1.Pod) error {
	if err := r.Client.Delete(ctx, pod.DeepCopy(), client.Preconditions{UID: &pod.UID}); client.IgnoreNotFound(err) != nil {
		return &podError{v1alpha1.ReasonReplicaDeleteFailed, "delete", pod, err}
	}
	return nil
}

// writeAll writes in groups that double, and stops at the first with a failure: a quota that refuses one would refuse them all.
func writeAll(ctx context.Context, pods []*corev1.Pod, write func(context.Context, *corev1.Pod) error) (written []*corev1.Pod, err error) {
	for size := 1; len(pods) > 0 && err == nil; size = min(2*size, 32) {
		var group sync.WaitGroup
		failures := make([]error, min(size, len(pods)))
		for i := range failures {
			group.Go(func() { failures[i] = write(ctx, pods[i]) })
		}
		group.Wait()
		for i, failure := range failures {
			if err = cmp.Or(err, failure); failure == nil {
				written = append(written, pods[i])
			}
		}
		pods = pods[len(failures):]
	}
	return written, err
}

// awaitCache waits until the cache shows each write. One that was undone at once never shows, hence the limit.
func awaitCache[T any](ctx context.Context, written []T, shows func(T) bool) {
	_ = wait.PollUntilContextTimeout(ctx, 2*time.Millisecond, 2*time.Second, true, func(context.Context) (bool, error) {
		written = slices.DeleteFunc(written, shows)
		return len(written) == 0, nil
	})
}
