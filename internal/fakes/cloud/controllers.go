package cloud

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap/zapcore"
	"k8s.io/client-go/kubernetes"
	cloudprovider "k8s.io/cloud-provider"
	nodecontroller "k8s.io/cloud-provider/controllers/node"
	"k8s.io/cloud-provider/controllers/nodelifecycle"
	routecontroller "k8s.io/cloud-provider/controllers/route"
	servicecontroller "k8s.io/cloud-provider/controllers/service"
	controllersmetrics "k8s.io/component-base/metrics/prometheus/controllers"
	// The route controller asks for a feature gate, and panics if that is not registered.
	_ "k8s.io/controller-manager/pkg/features/register"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
	"github.com/backlot-testbed/backlot/internal/ipam"
)

// +kubebuilder:rbac:groups="",resources=services,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=services/status,verbs=patch
// +kubebuilder:rbac:groups="";events.k8s.io,resources=events,verbs=create;patch

// The periods are upstream's defaults.
const (
	addressRefreshPeriod = 5 * time.Minute
	nodeMonitorPeriod    = 5 * time.Second
	routePeriod          = 10 * time.Second
	workers              = 16
)

// controllersOf returns those of Kubernetes' controllers that are to run for a cloud.
func controllersOf(cloud *v1alpha1.FakeCloud, boundary ownership.Boundary) (chosen []v1alpha1.CloudController) {
	machines := Offers(cloud, v1alpha1.PartInstancesV2) || Offers(cloud, v1alpha1.PartInstances)
	for controller, possible := range map[v1alpha1.CloudController]bool{
		v1alpha1.ControllerNode:          machines,
		v1alpha1.ControllerNodeLifecycle: machines,
		v1alpha1.ControllerService:       Offers(cloud, v1alpha1.PartLoadBalancer),
		// In a shared cluster a Node's podCIDR is the real network's.
		v1alpha1.ControllerRoute: Offers(cloud, v1alpha1.PartRoutes) && boundary.Dedicated,
	} {
		if possible && !slices.Contains(cloud.Spec.DisabledControllers, controller) {
			chosen = append(chosen, controller)
		}
	}
	slices.Sort(chosen)
	return chosen
}

// runningCloud is one cloud's controllers, and what they are shown.
type runningCloud struct {
	controllers []v1alpha1.CloudController
	nodes       nodeView
	// backends are the same Nodes, as the service controller is to see them.
	backends  nodeView
	services  serviceView
	routeBell chan struct{}
	stop      context.CancelFunc
}

type runner func(context.Context, *controllersmetrics.ControllerManagerMetrics)

// build makes one controller. That must be done before the views are fed.
func (r *runningCloud) build(ctx context.Context, controller v1alpha1.CloudController, provider *Provider, clientset kubernetes.Interface) (runner, error) {
	guarded := guardedClient{clientset, r.nodes}
	pace := provider.surroundings.Speed
	switch controller {
	case v1alpha1.ControllerNode:
		nodes, err := nodecontroller.NewCloudNodeController(r.nodes, guarded, provider, addressRefreshPeriod, workers, workers)
		return nodes.RunWithContext, err
	case v1alpha1.ControllerNodeLifecycle:
		lifecycle, err := nodelifecycle.NewCloudNodeLifecycleController(r.nodes, guarded, provider, max(pace.Wall(nodeMonitorPeriod), 50*time.Millisecond), workers)
		return lifecycle.Run, err
	case v1alpha1.ControllerService:
		taking := turnTaking{provider, &turns{services: r.services.size, pace: pace}, ctx}
		services, err := servicecontroller.New(taking, guarded, r.services, r.backends, ClusterName, nil)
		if err != nil {
			return nil, err
		}
		return func(ctx context.Context, metrics *controllersmetrics.ControllerManagerMetrics) {
			services.Run(context.WithValue(ctx, serviceWorker{}, true), workers, metrics)
		}, taking.turns.impose(services)
	default:
		table, err := routecontroller.New(&pacedRoutes{routes: routes{provider}, cloud: r}, guarded, r.nodes, ClusterName,
			[]*net.IPNet{asIPNet(ipam.Pods), asIPNet(ipam.Pods6)})
		return func(ctx context.Context, metrics *controllersmetrics.ControllerManagerMetrics) {
			table.Run(ctx, 50*time.Millisecond, metrics)
		}, err
	}
}

func asIPNet(prefix netip.Prefix) *net.IPNet {
	return &net.IPNet{IP: prefix.Addr().AsSlice(), Mask: net.CIDRMask(prefix.Bits(), prefix.Addr().BitLen())}
}

func (r *runningCloud) wakeRoutes() {
	select {
	case r.routeBell <- struct{}{}:
	default:
	}
}

// pacedRoutes holds each pass of the route controller back until something has changed, or its
// period is over. The controller has only a timer, which would leave a new Node waiting for its route.
type pacedRoutes struct {
	routes
	cloud    *runningCloud
	lastPass time.Time
}

func (p *pacedRoutes) ListRoutes(ctx context.Context, cluster string) ([]*cloudprovider.Route, error) {
	// A pass looks at every Node, so a large cloud gathers more changes into each.
	rest := min(time.Duration(p.cloud.nodes.size())*time.Millisecond, routePeriod)
	select {
	case <-time.After(time.Until(p.lastPass.Add(rest))):
	case <-ctx.Done():
	}
	select {
	case <-time.After(time.Until(p.lastPass.Add(max(p.surroundings.Speed.Wall(routePeriod), time.Second)))):
	case <-p.cloud.routeBell:
	case <-ctx.Done():
	}
	p.lastPass = time.Now()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return p.routes.ListRoutes(ctx, cluster)
}

// IsChatter reports whether a log entry is the route controller's line for each Node in each pass, or its complaint at being stopped.
func IsChatter(entry zapcore.Entry) bool {
	return strings.HasPrefix(entry.Message, "action for Node ") ||
		strings.HasPrefix(entry.Message, "Couldn't reconcile node routes") && strings.HasSuffix(entry.Message, context.Canceled.Error())
}
