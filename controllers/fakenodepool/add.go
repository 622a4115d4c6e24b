package fakenodepool

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

// batchSize bounds the work of one reconcile, so that the status shows progress.
const batchSize = 250

type newcomer struct{ name, zone string }

func (r *Reconciler) addMembers(ctx context.Context, pool *v1alpha1.FakeNodePool, shape shape, zones []string) error {
	if len(zones) == 0 {
		return nil
	}
	if shape.closed != nil {
		return shape.closed
	}
	var newcomers []newcomer
	for number := 0; len(newcomers) < min(len(zones), batchSize); number++ {
		name := fmt.Sprintf("%s-%d", pool.Name, number)
		if taken, err := r.nameTaken(ctx, name); err != nil {
			return err
		} else if !taken && !r.nameHaunted(ctx, name) {
			newcomers = append(newcomers, newcomer{name, zones[len(newcomers)]})
		}
	}
	// The first goes alone: what refuses it would refuse them all.
	add := func(ctx context.Context, n newcomer) error { return r.add(ctx, pool, shape, n) }
	if err := add(ctx, newcomers[0]); err != nil {
		return err
	}
	if err := inParallel(ctx, newcomers[1:], add); err != nil {
		return err
	}

	// The next plan must count these. One that was deleted at once never shows, hence the limit.
	_ = wait.PollUntilContextTimeout(ctx, 2*time.Millisecond, 5*time.Second, true, func(ctx context.Context) (bool, error) {
		newcomers = slices.DeleteFunc(newcomers, func(n newcomer) bool {
			taken, _ := r.nameTaken(ctx, n.name)
			return taken
		})
		return len(newcomers) == 0, nil
	})
	return nil
}

func (r *Reconciler) nameTaken(ctx context.Context, name string) (bool, error) {
	node, err := index.Peek[corev1.Node](ctx, r.Client, client.ObjectKey{Name: name})
	if node != nil || err != nil {
		return true, err
	}
	instance, err := index.Peek[v1alpha1.FakeInstance](ctx, r.Client, client.ObjectKey{Name: name})
	return instance != nil, err
}

// nameHaunted reports whether pods or disks of an earlier machine still go by a name. A new one, perhaps in another zone, would inherit them.
func (r *Reconciler) nameHaunted(ctx context.Context, name string) bool {
	pods, _ := index.List[corev1.Pod](ctx, r.Client, &corev1.PodList{}, index.OnNode(name))
	return slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return pod.Status.StartTime != nil && isWork(pod) }) ||
		len(index.Requests(ctx, r.Client, &storagev1.VolumeAttachmentList{}, index.OnNode(name))) > 0
}

func (r *Reconciler) add(ctx context.Context, pool *v1alpha1.FakeNodePool, shape shape, n newcomer) error {
	meta := metav1.ObjectMeta{
		Name:            n.name,
		Labels:          map[string]string{v1alpha1.LabelPool: pool.Name},
		Annotations:     map[string]string{v1alpha1.AnnotationShape: shape.id},
		OwnerReferences: []metav1.OwnerReference{ownership.Reference("FakeNodePool", pool)},
	}
	template := *pool.Spec.NodeTemplate.DeepCopy()
	if pool.Spec.Cloud != "" {
		return r.Client.Create(ctx, &v1alpha1.FakeInstance{
			ObjectMeta: meta,
			Spec:       v1alpha1.FakeInstanceSpec{Cloud: pool.Spec.Cloud, Zone: n.zone, NodeTemplate: template},
		})
	}
	if n.zone != "" {
		meta.Labels[corev1.LabelTopologyZone] = n.zone
	}
	_, err := r.Kubelet.Register(ctx, kubelet.Machine{
		Meta: meta, ProviderID: ownership.CloudlessProviderID(n.name), Template: template, Capacity: template.Capacity.List(),
	})
	return err
}

// redeclare passes a change of labels or taints on to the members.
func (r *Reconciler) redeclare(ctx context.Context, pool *v1alpha1.FakeNodePool, members []member) error {
	template := pool.Spec.NodeTemplate
	stale := slices.DeleteFunc(slices.Clone(members), func(m member) bool {
		if m.instance == nil {
			return kubelet.Declares(m.node, template)
		}
		return maps.Equal(m.instance.Spec.Labels, template.Labels) && slices.Equal(m.instance.Spec.Taints, template.Taints)
	})
	return inParallel(ctx, stale, func(ctx context.Context, m member) error {
		if m.instance == nil {
			return r.Kubelet.Redeclare(ctx, m.node, template)
		}
		instance, own := m.instance.DeepCopy(), template.DeepCopy()
		instance.Spec.Labels, instance.Spec.Taints = own.Labels, own.Taints
		return client.IgnoreNotFound(r.Client.Patch(ctx, instance, client.MergeFrom(m.instance)))
	})
}
