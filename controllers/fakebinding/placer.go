package fakebinding

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/member"
)

const byAwaitingRoom = "awaitingRoom"

// placer gives freed replicas to members. It serves all bindings in one pass, so
// that each member is measured once, and no room is promised twice.
type placer struct{ outcome.Reporter }

func (p *placer) setup(ctx context.Context, mgr ctrl.Manager) error {
	err := mgr.GetFieldIndexer().IndexField(ctx, &v1alpha1.FakeBinding{}, byAwaitingRoom, func(binding client.Object) []string {
		if awaitsRoom(binding.(*v1alpha1.FakeBinding)) {
			return []string{"true"}
		}
		return nil
	})
	if err != nil {
		return err
	}
	pass := enqueue.Batched(50*time.Millisecond, func(context.Context, client.Object) []ctrl.Request { return enqueue.Named("fleet") })
	return ctrl.NewControllerManagedBy(mgr).Named("fakebinding-placer").
		// Any binding may give up room that it was promised. A pod that takes or frees some shows in its member's summary.
		Watches(&v1alpha1.FakeBinding{}, pass).
		Watches(&v1alpha1.FakeCluster{}, pass).
		Watches(&corev1.Node{}, pass, builder.WithPredicates(member.NodeChanges)).
		WithOptions(enqueue.Workers(1)).
		Complete(enqueue.Rested(p))
}

// Reconcile is one pass. The oldest binding chooses first.
func (p *placer) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	waiting, err := index.List[v1alpha1.FakeBinding](ctx, p.Client, &v1alpha1.FakeBindingList{}, client.MatchingFields{byAwaitingRoom: "true"})
	if len(waiting) == 0 {
		return ctrl.Result{}, err
	}
	slices.SortFunc(waiting, func(a, b *v1alpha1.FakeBinding) int {
		return cmp.Or(a.Status.Origin.Time.Compare(b.Status.Origin.Time.Time), cmp.Compare(a.UID, b.UID))
	})
	fleet, err := newFleet(ctx, p.Client)
	if err != nil {
		return ctrl.Result{}, err
	}
	planned := map[*v1alpha1.FakeBinding][]move{}
	for _, cached := range waiting {
		if cached.Status.ObservedGeneration != cached.Generation {
			continue
		}
		binding := cached.DeepCopy()
		moves, err := fleet.place(ctx, binding)
		if err != nil {
			return ctrl.Result{}, err
		}
		if len(moves) > 0 {
			planned[binding] = moves
		}
	}
	var group errgroup.Group
	group.SetLimit(16)
	for binding, moves := range planned {
		group.Go(func() error { return p.store(ctx, binding, moves) })
	}
	return afterCommit(group.Wait())
}

// store returns once the next pass would see the room as taken.
func (p *placer) store(ctx context.Context, binding *v1alpha1.FakeBinding, moves []move) error {
	replaced := binding.ResourceVersion
	if err := commit(ctx, p.Reporter, binding, rescheduling, moves); err != nil {
		return err
	}
	awaitCache(ctx, []client.ObjectKey{client.ObjectKeyFromObject(binding)}, func(key client.ObjectKey) bool {
		cached, _ := index.Peek[v1alpha1.FakeBinding](ctx, p.Client, key)
		return cached == nil || cached.ResourceVersion != replaced
	})
	return nil
}
