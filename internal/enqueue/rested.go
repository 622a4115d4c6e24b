package enqueue

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Rested has each object rest for twice as long as its last reconcile took. It is for reconcilers
// that sum up many things: the more there are, the more of their changes one reconcile covers.
func Rested(reconciler reconcile.Reconciler) reconcile.Reconciler {
	resting := cache.NewExpiring()
	return reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		if until, found := resting.Get(request); found {
			return reconcile.Result{RequeueAfter: max(time.Until(until.(time.Time)), time.Millisecond)}, nil
		}
		began := time.Now()
		result, err := reconciler.Reconcile(ctx, request)
		rest := min(2*time.Since(began), longestRetry)
		resting.Set(request, time.Now().Add(rest), rest)
		return result, err
	})
}
