package behavior

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// Barrier keeps a pod from starting ahead of a behaviour that was applied just before
// it: the two come by different watches. One read serves all the pods that are waiting.
type Barrier struct {
	Cache, Live client.Reader

	mu sync.Mutex
	// passed is a version of the store up to which the cache has every behaviour.
	passed string
}

// Await returns when the cache holds the behaviours that are older than the pod.
func (b *Barrier) Await(ctx context.Context, pod *corev1.Pod) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if order, err := resourceversion.CompareResourceVersion(pod.ResourceVersion, b.passed); err == nil && order <= 0 {
		return nil
	}
	var stored metav1.PartialObjectMetadataList
	stored.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("PodBehaviorList"))
	err := wait.PollUntilContextTimeout(ctx, 2*time.Millisecond, time.Second, true, func(ctx context.Context) (bool, error) {
		var cached v1alpha1.PodBehaviorList
		if err := errors.Join(b.Live.List(ctx, &stored), b.Cache.List(ctx, &cached, client.UnsafeDisableDeepCopy)); err != nil {
			return false, err
		}
		generations := make(map[types.UID]int64, len(cached.Items))
		for i := range cached.Items {
			generations[cached.Items[i].UID] = cached.Items[i].Generation
		}
		return len(cached.Items) == len(stored.Items) && !slices.ContainsFunc(stored.Items, func(item metav1.PartialObjectMetadata) bool {
			return generations[item.UID] < item.Generation
		}), nil
	})
	// Behaviours that never stop changing must not hold pods up for ever.
	if err != nil && !wait.Interrupted(err) {
		return err
	}
	b.passed = stored.ResourceVersion
	return nil
}
