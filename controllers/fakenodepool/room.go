package fakenodepool

import (
	"cmp"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

// makeRoom has an outdated member go before its replacement is in service, if that is all that keeps the cloud from launching one.
func (r *Reconciler) makeRoom(ctx context.Context, pool *v1alpha1.FakeNodePool, replicas int, p *plan) error {
	refused := slices.DeleteFunc(slices.Clone(p.keep), func(m member) bool { return m.refusal == nil })
	if p.outdated == 0 || len(refused) == 0 || len(p.add)+len(p.remove) > 0 || slices.ContainsFunc(p.keep, member.starting) {
		return nil
	}
	home, homeErr := lookup.FindCloud(ctx, r.Client, pool.Spec.Cloud)
	all, listErr := index.List[v1alpha1.FakeInstance](ctx, r.Client, &v1alpha1.FakeInstanceList{}, index.InCloud(pool.Spec.Cloud))
	// A ledger of its own agrees with the members, which come from the same cache.
	paper, err := (&cloud.Usage{Cache: r.Client}).Ledger(ctx)
	if err := cmp.Or(homeErr, listErr, err); err != nil {
		return err
	}
	// Another pool may take the room. A pool that is short already must not lose its Nodes to that, one by one.
	if len(p.keep)-len(refused) < replicas && slices.ContainsFunc(all, func(i *v1alpha1.FakeInstance) bool {
		return i.Status.ProviderID == "" && !metav1.IsControlledBy(i, pool)
	}) {
		return nil
	}
	offered, _ := home.InstanceType(pool.Spec.InstanceType)
	oneFits := func() bool {
		return slices.ContainsFunc(refused, func(m member) bool {
			launched := *m.instance
			launched.Status.Zone, launched.Status.InstanceType = m.zone, offered.Name
			return home.Take(paper, cloud.InstanceHolding(&launched), func() {}) == nil
		})
	}
	if oneFits() {
		return nil
	}
	for i := len(p.keep) - 1; i >= len(p.keep)-p.outdated; i-- {
		if old := p.keep[i]; old.instance != nil {
			holding := cloud.InstanceHolding(old.instance)
			if paper.Release(holding.Holder); oneFits() {
				p.keep, p.remove = slices.Delete(p.keep, i, i+1), []member{old}
				p.outdated--
				return nil
			}
			paper.Hold(holding)
		}
	}
	return nil
}
