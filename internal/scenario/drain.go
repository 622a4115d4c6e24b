package scenario

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/evict"
	"github.com/backlot-testbed/backlot/internal/scenario/feed"
)

func (r *Run) drain(ctx context.Context, spec *v1alpha1.DrainStep) error {
	nodes, err := r.pick(ctx, nil, &v1alpha1.Resource{APIVersion: "v1", Kind: "Node", Name: spec.Name, Selector: spec.Selector})
	if err != nil {
		return err
	}
	for _, node := range nodes {
		if !r.Boundary.OwnsNode(node.(*corev1.Node)) {
			return fmt.Errorf("the Node %s is not fake", node.GetName())
		}
	}
	cordon := func(node client.Object, on bool) error {
		patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"unschedulable":%t}}`, on))
		return client.IgnoreNotFound(feed.Persist(ctx, func() error { return r.Client.Patch(ctx, node, patch) }))
	}
	// Pods must not move to a Node that is about to be drained, unless that is to stay in service.
	for _, node := range nodes {
		if !spec.Uncordon {
			err = cmp.Or(err, cordon(node, true))
		}
	}
	for _, node := range nodes {
		if err == nil && spec.Uncordon {
			err = cordon(node, true)
		}
		if err == nil {
			err = r.empty(ctx, node.GetName(), spec.Within.Or(defaultWithin))
		}
		if err == nil && spec.Uncordon {
			err = cordon(node, false)
		}
	}
	return err
}

// empty evicts a Node's pods as often as budgets refuse, and waits until they are gone.
func (r *Run) empty(ctx context.Context, node string, within time.Duration) error {
	broken, err := poller(func(ctx context.Context) (broken breach, err error) {
		var pods corev1.PodList
		if err := feed.Persist(ctx, func() error { return r.Client.List(ctx, &pods, client.MatchingFields{"spec.nodeName": node}) }); err != nil {
			return nil, err
		}
		for i := range pods.Items {
			pod := &pods.Items[i]
			if owner := metav1.GetControllerOf(pod); owner != nil && owner.Kind == "DaemonSet" || pod.Annotations[corev1.MirrorPodAnnotationKey] != "" {
				continue
			}
			seen := "it is terminating"
			if refusal := evict.Pod(ctx, r.Evictions, pod); refusal != nil {
				seen = refusal.Error()
			} else if broken != nil {
				continue
			}
			broken = func() *failure {
				return mismatch(pod, "Pod "+path.Join(pod.Namespace, pod.Name), "it leaves the Node "+node, seen)
			}
		}
		return broken, nil
	}).await(ctx, time.Now().Add(within))
	if broken != nil {
		return broken().because("the Node %s was not empty within %s", node, within)
	}
	return err
}
