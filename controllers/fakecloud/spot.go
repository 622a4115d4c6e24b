package fakecloud

import (
	"cmp"
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/quota"
)

// +kubebuilder:rbac:groups=backlot.test,resources=fakeinstances,verbs=patch

// reclaimExcess gives notice to the newest of the spot machines that the cloud no longer has capacity for.
func (r *Reconciler) reclaimExcess(ctx context.Context, fake *v1alpha1.FakeCloud) error {
	if !slices.ContainsFunc(fake.Spec.Capacity, func(stock v1alpha1.Stock) bool { return stock.Spot }) {
		return nil
	}
	instances, err := index.List[v1alpha1.FakeInstance](ctx, r.Client, &v1alpha1.FakeInstanceList{}, index.InCloud(fake.Name))
	if err != nil {
		return err
	}
	// Within a second, a pool's higher numbers are the newer.
	slices.SortFunc(instances, func(a, b *v1alpha1.FakeInstance) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	// The machines are launched again on paper, under the capacity alone.
	limits := cloud.LimitsOf(&v1alpha1.FakeCloud{ObjectMeta: fake.ObjectMeta, Spec: v1alpha1.FakeCloudSpec{Limits: v1alpha1.Limits{Capacity: fake.Spec.Capacity}}})
	var paper quota.Ledger
	for _, instance := range instances {
		if !instance.Spec.Spot || instance.Spec.Reclaim || paper.Take(cloud.InstanceHolding(instance), limits, func() {}) == nil {
			continue
		}
		doomed := instance.DeepCopy()
		doomed.Spec.Reclaim = true
		if err := r.Client.Patch(ctx, doomed, client.MergeFromWithOptions(instance, client.MergeFromWithOptimisticLock{})); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
