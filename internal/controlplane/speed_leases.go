package controlplane

import (
	"slices"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/informers/coordination"
	coordinationinformers "k8s.io/client-go/informers/coordination/v1"
	coordinationlisters "k8s.io/client-go/listers/coordination/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	nodeutil "k8s.io/component-helpers/node/util"
	"k8s.io/utils/ptr"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/speed"
)

// usualNodeGrace is how long the node controller bears with a silent Node at speed 1.
const usualNodeGrace = 50 * time.Second

// steadyLeases is the node controller's view of the leases in a fast cluster. Its grace is
// shortened to a length that a busy machine could not keep up with. So a Node counts as renewing
// its lease all the time, until its kubelet marks it as silent or stopped, or the usual grace is over.
type steadyLeases struct {
	coordinationlisters.LeaseNamespaceLister
	nodes   corelisters.NodeLister
	began   time.Time
	stretch time.Duration
	// shown holds, by Node, the last lease that the controller was given with the present time.
	shown *sync.Map
}

func newSteadyLeases(factory informers.SharedInformerFactory, pace speed.Factor) steadyLeases {
	shown := &sync.Map{}
	// This fails only for an informer that has stopped.
	_, _ = factory.Core().V1().Nodes().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{DeleteFunc: func(node any) {
		name, _ := cache.DeletionHandlingMetaNamespaceKeyFunc(node)
		shown.Delete(name)
	}})
	return steadyLeases{
		factory.Coordination().V1().Leases().Lister().Leases(corev1.NamespaceNodeLease), factory.Core().V1().Nodes().Lister(),
		time.Now(), usualNodeGrace - pace.Wall(usualNodeGrace), shown,
	}
}

// Get dates each new version of a lease too. The controller keeps only one that was renewed
// later than the last, and judges no Node while the one that it keeps is not the server's.
func (s steadyLeases) Get(name string) (*coordinationv1.Lease, error) {
	lease, err := s.LeaseNamespaceLister.Get(name)
	next := ptr.Deref(lease, coordinationv1.Lease{})
	if last, known := s.shown.Load(name); !s.renewing(name, &next) {
		if lease == nil {
			s.shown.Delete(name)
			return nil, err
		} else if known && last.(*coordinationv1.Lease).ResourceVersion == lease.ResourceVersion {
			return last.(*coordinationv1.Lease), nil
		}
	}
	next.Spec.RenewTime = new(metav1.NowMicro())
	s.shown.Store(name, &next)
	return &next, nil
}

func (s steadyLeases) renewing(name string, lease *coordinationv1.Lease) bool {
	node, _ := s.nodes.Get(name)
	if node == nil || metav1.HasAnnotation(node.ObjectMeta, v1alpha1.AnnotationSilent) || metav1.HasAnnotation(node.ObjectMeta, v1alpha1.AnnotationStoppedAt) {
		return false
	}
	signs := []time.Time{s.began, node.CreationTimestamp.Time, ptr.Deref(lease.Spec.RenewTime, metav1.MicroTime{}).Time}
	if _, ready := nodeutil.GetNodeCondition(&node.Status, corev1.NodeReady); ready != nil {
		signs = append(signs, ready.LastHeartbeatTime.Time)
	}
	return time.Since(slices.MaxFunc(signs, time.Time.Compare)) <= s.stretch
}

// These lead from an informer factory down to that view.
type (
	leaseFactory struct {
		informers.SharedInformerFactory
		leases steadyLeases
	}
	leaseGroup struct {
		coordination.Interface
		leases steadyLeases
	}
	leaseVersion struct {
		coordinationinformers.Interface
		leases steadyLeases
	}
	leaseInformer struct {
		coordinationinformers.TypedLeaseInformer
		leases steadyLeases
	}
	leaseLister struct {
		coordinationlisters.LeaseLister
		leases steadyLeases
	}
)

func (f leaseFactory) Coordination() coordination.Interface {
	return leaseGroup{f.SharedInformerFactory.Coordination(), f.leases}
}
func (g leaseGroup) V1() coordinationinformers.Interface {
	return leaseVersion{g.Interface.V1(), g.leases}
}
func (v leaseVersion) Leases() coordinationinformers.TypedLeaseInformer {
	return leaseInformer{v.Interface.Leases(), v.leases}
}
func (i leaseInformer) Lister() coordinationlisters.LeaseLister {
	return leaseLister{i.TypedLeaseInformer.Lister(), i.leases}
}
func (l leaseLister) Leases(string) coordinationlisters.LeaseNamespaceLister { return l.leases }
