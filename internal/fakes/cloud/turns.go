package cloud

import (
	"fmt"
	"reflect"
	"sync"

	"k8s.io/client-go/util/workqueue"
	servicecontroller "k8s.io/cloud-provider/controllers/service"
)

type queue = workqueue.TypedRateLimitingInterface[string]

// takeTurns keeps a service controller's node worker from running beside its service workers.
// Upstream lets the one read its cache of Services while the others write it, which would fail
// users' tests under the race detector. It has no seam for this but its private queues.
func takeTurns(controller *servicecontroller.Controller) error {
	var turn sync.RWMutex
	for name, lock := range map[string]sync.Locker{"nodeQueue": &turn, "serviceQueue": turn.RLocker()} {
		field := reflect.ValueOf(controller).Elem().FieldByName(name)
		if !field.IsValid() || field.Type() != reflect.TypeFor[queue]() {
			return fmt.Errorf("it has no %s of the expected type", name)
		}
		slot := (*queue)(field.Addr().UnsafePointer())
		*slot = lockingQueue{*slot, lock}
	}
	return nil
}

// lockingQueue holds a lock for as long as an item is being worked on.
type lockingQueue struct {
	queue
	lock sync.Locker
}

func (q lockingQueue) Get() (key string, shutdown bool) {
	if key, shutdown = q.queue.Get(); !shutdown {
		q.lock.Lock()
	}
	return key, shutdown
}

func (q lockingQueue) Done(key string) {
	q.lock.Unlock()
	q.queue.Done(key)
}
