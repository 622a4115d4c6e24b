package cloud

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	nodecontroller "k8s.io/cloud-provider/controllers/node"
	"k8s.io/cloud-provider/controllers/nodelifecycle"
	servicecontroller "k8s.io/cloud-provider/controllers/service"
	controllersmetrics "k8s.io/component-base/metrics/prometheus/controllers"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

// +kubebuilder:rbac:groups="",resources=services,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=services/status,verbs=patch
// +kubebuilder:rbac:groups="";events.k8s.io,resources=events,verbs=create;patch

// The periods are upstream's defaults.
const (
	addressRefreshPeriod = 5 * time.Minute
	nodeMonitorPeriod    = 5 * time.Second
	workers              = 16
	clusterName          = "backlot"
)

// Clouds runs Kubernetes' cloud controllers once for each FakeCloud.
type Clouds struct {
	// Client reads from the cache, and Live does not.
	Client    client.Client
	Live      client.Reader
	Clientset kubernetes.Interface
	Boundary  ownership.Boundary
	Hosts     Hosts

	mu      sync.Mutex
	running map[string]*runningCloud
}

type runningCloud struct {
	nodes nodeView
	// backends are the same Nodes, as the service controller is to see them.
	backends nodeView
	services serviceView
	stop     context.CancelFunc
}

// Provider returns the API of the named cloud.
func (c *Clouds) Provider(name string) *Provider {
	return &Provider{name: name, client: c.Client, live: c.Live, hosts: &c.Hosts}
}

// Start runs a cloud's controllers until Stop or the end of ctx, and reports whether
// they are new. New ones know of nothing until they are shown it.
func (c *Clouds) Start(ctx context.Context, name string) (bool, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.running[name] != nil {
		return false, nil
	}
	provider, cloud := c.Provider(name), &runningCloud{nodes: newNodeView(), backends: newNodeView(), services: newServiceView()}
	guarded := guardedClient{c.Clientset, cloud.nodes}
	nodes, err := nodecontroller.NewCloudNodeController(cloud.nodes, guarded, provider, addressRefreshPeriod, workers, 1)
	if err != nil {
		return false, fmt.Errorf("cloud node controller: %w", err)
	}
	lifecycle, err := nodelifecycle.NewCloudNodeLifecycleController(cloud.nodes, guarded, provider, nodeMonitorPeriod, workers)
	if err != nil {
		return false, fmt.Errorf("cloud node lifecycle controller: %w", err)
	}
	services, err := servicecontroller.New(provider, guarded, cloud.services, cloud.backends, clusterName, nil)
	if err == nil {
		err = takeTurns(services)
	}
	if err != nil {
		return false, fmt.Errorf("service controller: %w", err)
	}

	ctx, cloud.stop = context.WithCancel(ctx)
	metrics := controllersmetrics.NewControllerManagerMetrics("backlot-" + name)
	go nodes.RunWithContext(ctx, metrics)
	go lifecycle.Run(ctx, metrics)
	go services.Run(ctx, workers, metrics)
	if c.running == nil {
		c.running = map[string]*runningCloud{}
	}
	c.running[name] = cloud
	return true, nil
}

// Stop ends a cloud's controllers.
func (c *Clouds) Stop(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cloud := c.running[name]; cloud != nil {
		cloud.stop()
		delete(c.running, name)
	}
}

// ShowNode puts a Node before its own cloud's controllers, and no others. A nil Node is gone.
func (c *Clouds) ShowNode(key client.ObjectKey, node *corev1.Node) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, cloud := range c.running {
		if node == nil || ownership.CloudOf(node) != name {
			cloud.nodes.remove(key)
			cloud.backends.remove(key)
			continue
		}
		cloud.nodes.set(node)
		cloud.backends.set(c.asBackend(node))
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
func (c *Clouds) Services(name string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cloud := c.running[name]; cloud != nil {
		return len(cloud.services.GetStore().ListKeys())
	}
	return 0
}
