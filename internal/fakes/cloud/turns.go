package cloud

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/workqueue"
	cloudprovider "k8s.io/cloud-provider"
	servicecontroller "k8s.io/cloud-provider/controllers/service"

	"github.com/backlot-testbed/backlot/internal/speed"
)

type queue = workqueue.TypedRateLimitingInterface[string]

// turns keeps a service controller's node worker from reading its cache of Services while the
// other workers write it. That race is upstream's, and would fail users' tests under the race
// detector. No turn is held during a call of the cloud, so that a slow one holds up no other.
type turns struct {
	lock sync.RWMutex
	// nodeWorkerHolds is true from the start of a pass over the Services until its first call.
	nodeWorkerHolds atomic.Bool
	// services is the number that the controller serves.
	services func() int
	pace     speed.Factor
}

// impose wraps the controller's queues, for which it has no seam but its private fields.
func (t *turns) impose(controller *servicecontroller.Controller) error {
	for name, wrap := range map[string]func(queue) queue{
		"nodeQueue": func(q queue) queue { return nodeQueue{q, t} },
		"serviceQueue": func(q queue) queue {
			return serviceQueue{q, t, workqueue.NewTypedItemExponentialFailureRateLimiter[string](5*time.Second, 5*time.Minute)}
		},
	} {
		field := reflect.ValueOf(controller).Elem().FieldByName(name)
		if !field.IsValid() || field.Type() != reflect.TypeFor[queue]() {
			return fmt.Errorf("it has no %s of the expected type", name)
		}
		slot := (*queue)(field.Addr().UnsafePointer())
		*slot = wrap(*slot)
	}
	return nil
}

func (t *turns) endNodeTurn() {
	if t.nodeWorkerHolds.Swap(false) {
		t.lock.Unlock()
	}
}

type serviceQueue struct {
	queue
	turns   *turns
	backOff workqueue.TypedRateLimiter[string]
}

func (q serviceQueue) Get() (key string, shutdown bool) {
	if key, shutdown = q.queue.Get(); !shutdown {
		q.turns.lock.RLock()
	}
	return key, shutdown
}

// AddRateLimited backs off as upstream does, at the cluster's speed.
func (q serviceQueue) AddRateLimited(key string) {
	q.AddAfter(key, q.turns.pace.Wall(q.backOff.When(key)))
}

func (q serviceQueue) Forget(key string) { q.backOff.Forget(key) }

func (q serviceQueue) Done(key string) {
	q.turns.lock.RUnlock()
	q.queue.Done(key)
}

type nodeQueue struct {
	queue
	turns *turns
}

// Add gathers changes of Nodes. Whichever has changed, a pass compares every Service's backends with every Node.
func (q nodeQueue) Add(string) {
	q.AddAfter("nodes", 50*time.Millisecond+time.Duration(q.turns.services())*time.Millisecond)
}

func (q nodeQueue) Get() (key string, shutdown bool) {
	if key, shutdown = q.queue.Get(); !shutdown {
		q.turns.lock.Lock()
		q.turns.nodeWorkerHolds.Store(true)
	}
	return key, shutdown
}

func (q nodeQueue) Done(key string) {
	q.turns.endNodeTurn()
	q.queue.Done(key)
}

// turnTaking is a provider whose balancers give up the caller's turn.
type turnTaking struct {
	*Provider
	turns    *turns
	lifetime context.Context
}

func (p turnTaking) LoadBalancer() (cloudprovider.LoadBalancer, bool) { return p, true }

// serviceWorker marks the context of the service workers. The node worker passes none on.
type serviceWorker struct{}

// yield returns the context for a call, and what to do after it.
func (p turnTaking) yield(ctx context.Context) (context.Context, func()) {
	if ctx.Value(serviceWorker{}) == nil {
		p.turns.endNodeTurn()
		return p.lifetime, func() {}
	}
	p.turns.lock.RUnlock()
	return ctx, p.turns.lock.RLock
}

func (p turnTaking) GetLoadBalancerName(ctx context.Context, cluster string, service *corev1.Service) string {
	return balancers{p.Provider}.GetLoadBalancerName(ctx, cluster, service)
}

func (p turnTaking) GetLoadBalancer(ctx context.Context, cluster string, service *corev1.Service) (*corev1.LoadBalancerStatus, bool, error) {
	ctx, resume := p.yield(ctx)
	defer resume()
	return balancers{p.Provider}.GetLoadBalancer(ctx, cluster, service)
}

func (p turnTaking) EnsureLoadBalancer(ctx context.Context, cluster string, service *corev1.Service, nodes []*corev1.Node) (*corev1.LoadBalancerStatus, error) {
	ctx, resume := p.yield(ctx)
	defer resume()
	return balancers{p.Provider}.EnsureLoadBalancer(ctx, cluster, service, nodes)
}

func (p turnTaking) UpdateLoadBalancer(ctx context.Context, cluster string, service *corev1.Service, nodes []*corev1.Node) error {
	ctx, resume := p.yield(ctx)
	defer resume()
	err := balancers{p.Provider}.UpdateLoadBalancer(ctx, cluster, service, nodes)
	if err == nil && p.turns.services() > Crowd {
		// To the controller this is a success that needs no event.
		return cloudprovider.ImplementedElsewhere
	}
	return err
}

func (p turnTaking) EnsureLoadBalancerDeleted(ctx context.Context, cluster string, service *corev1.Service) error {
	ctx, resume := p.yield(ctx)
	defer resume()
	return balancers{p.Provider}.EnsureLoadBalancerDeleted(ctx, cluster, service)
}
