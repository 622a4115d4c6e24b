// Package fakebalancer reconciles FakeBalancers: it gives each an address and counts its backends.
package fakebalancer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/network"
	"github.com/backlot-testbed/backlot/internal/quota"
	"github.com/backlot-testbed/backlot/internal/speed"
)

// +kubebuilder:rbac:groups=backlot.test,resources=fakebalancers,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups=backlot.test,resources=fakebalancers/status,verbs=update

// Reconciler reconciles FakeBalancers.
type Reconciler struct {
	outcome.Reporter
	Network *network.Network
	Usage   *cloud.Usage
	Hosts   *cloud.Hosts
	Clock   clock.PassiveClock
	Speed   speed.Factor

	bell   enqueue.Bell
	census censusTaker
	// watchEndpoints starts a watch that most clusters never need.
	watchEndpoints func() error

	// addressing makes each balancer's change of addresses one step. waiting holds those that lack one.
	addressing sync.Mutex
	waiting    sets.Set[types.NamespacedName]
}

// books are the records of what balancers hold.
type books struct {
	*network.Books
	ledger *quota.Ledger
}

// SetupWithManager registers the reconciler.
func (r *Reconciler) SetupWithManager(mgr ctrl.Manager) error {
	r.waiting, r.census.cache, r.census.balancers = sets.New[types.NamespacedName](), r.Client, &r.bell
	r.Hosts.Changed = func(balancer types.NamespacedName) {
		r.bell.Ring(backendDelay, ctrl.Request{NamespacedName: balancer})
	}
	// One cloud's pools bear on another's, through overlaps.
	allBalancers := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []ctrl.Request {
		return index.Requests(ctx, r.Client, &v1alpha1.FakeBalancerList{})
	})
	built, err := ctrl.NewControllerManagedBy(mgr).
		For(&v1alpha1.FakeBalancer{}).
		Watches(&v1alpha1.FakeCloud{}, allBalancers, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WatchesRawSource(&r.bell).
		WithOptions(enqueue.Workers(8)).
		Build(r)
	r.watchEndpoints = sync.OnceValue(func() error {
		return built.Watch(source.Kind[client.Object](mgr.GetCache(), &discoveryv1.EndpointSlice{}, enqueue.Batched(backendDelay, r.balancersOfSlice)))
	})
	return errors.Join(err, r.census.setup(mgr))
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	addressBooks, booksErr := r.Network.Books(ctx)
	ledger, ledgerErr := r.Usage.Ledger(ctx)
	if err := errors.Join(booksErr, ledgerErr); err != nil {
		return ctrl.Result{}, err
	}
	var balancer v1alpha1.FakeBalancer
	if err := r.Client.Get(ctx, req.NamespacedName, &balancer); err != nil {
		if apierrors.IsNotFound(err) {
			r.release(books{addressBooks, ledger}, req.NamespacedName)
			r.Hosts.Forget(req.NamespacedName)
		}
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	before := balancer.DeepCopy()
	return r.Report(ctx, before, &balancer, r.sync(ctx, books{addressBooks, ledger}, &balancer))
}

func (r *Reconciler) sync(ctx context.Context, books books, balancer *v1alpha1.FakeBalancer) error {
	status := &balancer.Status
	status.Ports = describePorts(balancer.Spec.Ports)
	home, err := lookup.FindCloud(ctx, r.Client, balancer.Spec.Cloud)
	if err != nil {
		return err
	}
	isNew := len(status.Addresses) == 0
	refusal := r.assignAddresses(ctx, books, home, balancer)
	if len(status.Addresses) == 0 {
		status.Address = ""
		return refusal
	}
	if isNew {
		r.beginProvisioning(home, balancer)
	}
	status.Address = cmp.Or(status.Hostname, status.Addresses[0])
	return cmp.Or(r.countBackends(ctx, balancer), r.provision(status), refusal)
}

func (r *Reconciler) beginProvisioning(home lookup.Cloud, balancer *v1alpha1.FakeBalancer) {
	settings := home.Spec.LoadBalancers
	balancer.Status.UpAt = new(metav1.NewMicroTime(r.Clock.Now().Add(r.Speed.Wall(settings.ProvisionTime.Or(0)))))
	if settings.Hostnames {
		balancer.Status.Hostname = fmt.Sprintf("%.50s-%.8s.lb.backlot.test", strings.ReplaceAll(balancer.Name, ".", "-"), balancer.UID)
	}
}

func (r *Reconciler) provision(status *v1alpha1.FakeBalancerStatus) error {
	if status.UpAt != nil {
		if left := status.UpAt.Sub(r.Clock.Now()); left > 0 {
			return outcome.Waiting(v1alpha1.ReasonProvisioning, "the balancer is being provisioned").Recheck(left)
		}
	}
	status.UpAt = nil
	return nil
}

func describePorts(ports []v1alpha1.BalancerPort) string {
	const shown = 8
	var names []string
	for _, port := range ports[:min(len(ports), shown)] {
		names = append(names, fmt.Sprintf("%d/%s", port.Port, port.Protocol))
	}
	if len(ports) > shown {
		names = append(names, fmt.Sprintf("+%d", len(ports)-shown))
	}
	return strings.Join(names, ",")
}
