package enqueue

import (
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// longestRetry bounds how long Backlot's own reconcilers rest once an outage, such as a
// webhook's, is over. controller-runtime's bound is a quarter of an hour.
const longestRetry = 5 * time.Second

// Workers returns the options of a controller that runs so many reconciles at once.
func Workers(count int) controller.Options {
	return controller.Options{
		MaxConcurrentReconciles: count,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](5*time.Millisecond, longestRetry),
	}
}
