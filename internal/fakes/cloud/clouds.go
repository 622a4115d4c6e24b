package cloud

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	controllersmetrics "k8s.io/component-base/metrics/prometheus/controllers"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

// Clouds runs Kubernetes' cloud controllers once for each FakeCloud.
type Clouds struct {
	// Client reads from the cache, and Live does not.
	Client       client.Client
	Live         client.Reader
	Clientset    kubernetes.Interface
	Boundary     ownership.Boundary
	Hosts        Hosts
	Surroundings Surroundings

	mu      sync.Mutex
	running map[string]*runningCloud
}

// Run keeps a cloud's controllers running until Stop or the end of ctx, and reports whether
// they are new. New ones know the cloud's Nodes, and no Service until they are shown it.
func (c *Clouds) Run(ctx context.Context, fake *v1alpha1.FakeCloud) (bool, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	chosen := controllersOf(fake, c.Boundary)
	if old := c.running[fake.Name]; old != nil {
		if slices.Equal(old.controllers, chosen) {
			return false, nil
		}
		old.stop()
		delete(c.running, fake.Name)
	}
	cloud := &runningCloud{
		controllers: chosen, nodes: newNodeView(), backends: newNodeView(), services: newServiceView(), routeBell: make(chan struct{}, 1),
	}
	ctx, cloud.stop = context.WithCancel(ctx)
	if err := c.start(ctx, fake.Name, cloud); err != nil {
		cloud.stop()
		return false, err
	}
	if c.running == nil {
		c.running = map[string]*runningCloud{}
	}
	c.running[fake.Name] = cloud
	return true, nil
}

func (c *Clouds) start(ctx context.Context, name string, cloud *runningCloud) error {
	var runners []runner
	for _, controller := range cloud.controllers {
		provider := NewProvider(name, c.Client, c.Surroundings, nil)
		provider.live, provider.hosts, provider.caller = c.Live, &c.Hosts, strings.ToLower(string(controller))+"-controller"
		run, err := cloud.build(ctx, controller, provider, c.Clientset)
		if err != nil {
			return fmt.Errorf("the %s controller of cloud %s: %w", controller, name, err)
		}
		runners = append(runners, run)
	}
	// A route controller that knew of no Node would delete every route.
	nodes, err := index.List[corev1.Node](ctx, c.Client, &corev1.NodeList{}, index.InCloud(name))
	if err != nil {
		return err
	}
	for _, node := range nodes {
		c.show(cloud, new(*node))
	}
	metrics := controllersmetrics.NewControllerManagerMetrics("backlot-" + name)
	for _, run := range runners {
		go run(ctx, metrics)
	}
	return nil
}

// Stop ends a cloud's controllers.
func (c *Clouds) Stop(name string) {
	c.with(name, func(cloud *runningCloud) {
		cloud.stop()
		delete(c.running, name)
	})
}

// ShowNode puts a Node before its own cloud's controllers, and no others. A nil Node is gone.
func (c *Clouds) ShowNode(key client.ObjectKey, node *corev1.Node) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, cloud := range c.running {
		if node != nil && ownership.CloudOf(node) == name {
			c.show(cloud, node)
		} else if cloud.nodes.get(key) != nil {
			cloud.nodes.remove(key)
			cloud.backends.remove(key)
			cloud.wakeRoutes()
		}
	}
}

func (c *Clouds) show(cloud *runningCloud, node *corev1.Node) {
	old := cloud.nodes.get(client.ObjectKeyFromObject(node))
	cloud.nodes.set(node)
	cloud.backends.set(c.asBackend(node))
	if old == nil || old.GetUID() != node.UID {
		cloud.wakeRoutes()
	}
}

// WakeRoutes has a cloud's route controller make a pass soon.
func (c *Clouds) WakeRoutes(name string) {
	c.with(name, (*runningCloud).wakeRoutes)
}

// Nudge has a cloud's service controller ask for a Service's balancer again.
func (c *Clouds) Nudge(name string, service client.ObjectKey) {
	c.with(name, func(cloud *runningCloud) { cloud.services.repeat(service) })
}

func (c *Clouds) with(name string, do func(*runningCloud)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cloud := c.running[name]; cloud != nil {
		do(cloud)
	}
}

// asBackend hides the label that keeps a fake Node out of real balancers.
func (c *Clouds) asBackend(node *corev1.Node) *corev1.Node {
	if c.Boundary.Dedicated {
		return node
	}
	backend := *node
	backend.Labels = maps.Clone(node.Labels)
	delete(backend.Labels, corev1.LabelNodeExcludeBalancers)
	return &backend
}

// ShowService puts a Service before the named cloud's controllers, and no others.
func (c *Clouds) ShowService(key client.ObjectKey, service *corev1.Service, cloudName string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, cloud := range c.running {
		if name != cloudName {
			cloud.services.remove(key)
			continue
		}
		// The service controller passes over a Service that has a class, even Backlot's.
		classless := *service
		classless.Spec.LoadBalancerClass = nil
		cloud.services.set(&classless)
	}
}

// Serving returns the name of the cloud that has been shown this very Service, or "".
func (c *Clouds) Serving(service *corev1.Service) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, cloud := range c.running {
		if shown := cloud.services.get(client.ObjectKeyFromObject(service)); shown != nil && shown.GetUID() == service.UID {
			return name
		}
	}
	return ""
}

// Services counts the Services that a cloud serves.
func (c *Clouds) Services(name string) (count int) {
	c.with(name, func(cloud *runningCloud) { count = cloud.services.size() })
	return count
}
