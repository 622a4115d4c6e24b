// Package ingress gives each Ingress of Backlot's class a FakeBalancer, and shows its address.
package ingress

import (
	"cmp"
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

// +kubebuilder:rbac:groups=networking.k8s.io,resources=ingresses;ingressclasses,verbs=get;list;watch
// +kubebuilder:rbac:groups=networking.k8s.io,resources=ingresses/status,verbs=update

// classAnnotation is the older way to name a class, which many charts still use.
const classAnnotation = "kubernetes.io/ingress.class"

// Reconciler reconciles Ingresses.
type Reconciler struct {
	outcome.Reporter
}

// SetupWithManager registers the reconciler.
func (r *Reconciler) SetupWithManager(mgr ctrl.Manager) error {
	all := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []ctrl.Request {
		return index.Requests(ctx, r.Client, &networkingv1.IngressList{})
	})
	return ctrl.NewControllerManagedBy(mgr).
		For(&networkingv1.Ingress{}).
		Owns(&v1alpha1.FakeBalancer{}).
		Watches(&networkingv1.IngressClass{}, all).
		Watches(&v1alpha1.FakeCloud{}, all, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WithOptions(enqueue.Workers(8)).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler. The garbage collector takes a deleted Ingress's balancer.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	ingress, err := index.Peek[networkingv1.Ingress](ctx, r.Client, req.NamespacedName)
	if ingress == nil || ingress.DeletionTimestamp != nil {
		return ctrl.Result{}, err
	}
	return r.Warn(ingress, "EnsureBalancer", r.sync(ctx, ingress))
}

func (r *Reconciler) sync(ctx context.Context, ingress *networkingv1.Ingress) error {
	served, classErr := r.served(ctx, ingress)
	balancer, err := index.Peek[v1alpha1.FakeBalancer](ctx, r.Client, cloud.BalancerKey(ingress))
	switch err = errors.Join(classErr, err); {
	case err != nil || !served && balancer == nil:
		return err
	case !served:
		return r.withdraw(ctx, ingress, balancer)
	case balancer == nil:
		return r.create(ctx, ingress)
	case !slices.Equal(balancer.Spec.Ports, portsOf(ingress)):
		balancer = balancer.DeepCopy()
		balancer.Spec.Ports = portsOf(ingress)
		return r.Client.Update(ctx, balancer)
	}
	home, err := lookup.FindCloud(ctx, r.Client, balancer.Spec.Cloud)
	if err != nil {
		return err
	}
	var points []networkingv1.IngressLoadBalancerIngress
	for _, point := range cloud.IngressOf(home.FakeCloud, balancer).Ingress {
		points = append(points, networkingv1.IngressLoadBalancerIngress{IP: point.IP, Hostname: point.Hostname})
	}
	if err := r.show(ctx, ingress, points); err != nil {
		return err
	}
	if ready := balancer.Status.ReadyAt(balancer.Generation); ready != nil && ready.Status != metav1.ConditionTrue && ready.Reason != v1alpha1.ReasonProvisioning {
		return outcome.Stalled(ready.Reason, "%s", ready.Message)
	}
	return nil
}

// served reports whether an Ingress's class names Backlot as its controller. With no cloud, Backlot's own class does not exist yet.
func (r *Reconciler) served(ctx context.Context, ingress *networkingv1.Ingress) (bool, error) {
	name := ptr.Deref(ingress.Spec.IngressClassName, ingress.Annotations[classAnnotation])
	class, err := index.Peek[networkingv1.IngressClass](ctx, r.Client, client.ObjectKey{Name: name})
	if class == nil {
		return name == v1alpha1.IngressClass, err
	}
	return class.Spec.Controller == v1alpha1.IngressController, nil
}

func (r *Reconciler) create(ctx context.Context, ingress *networkingv1.Ingress) error {
	home, err := lookup.ChooseCloud(ctx, r.Client, ingress, lookup.Cloud.Balances)
	if err != nil {
		return err
	}
	if err := home.Open(); err != nil {
		return err
	}
	key := cloud.BalancerKey(ingress)
	return r.Client.Create(ctx, &v1alpha1.FakeBalancer{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, OwnerReferences: []metav1.OwnerReference{{
			APIVersion: networkingv1.SchemeGroupVersion.String(), Kind: "Ingress", Name: ingress.Name, UID: ingress.UID, Controller: new(true),
		}}},
		Spec: v1alpha1.FakeBalancerSpec{Cloud: home.Name, Ports: portsOf(ingress)},
	})
}

// withdraw takes back the balancer of an Ingress that has passed to another class, and leaves any address but its own.
func (r *Reconciler) withdraw(ctx context.Context, ingress *networkingv1.Ingress, balancer *v1alpha1.FakeBalancer) error {
	foreign := slices.DeleteFunc(slices.Clone(ingress.Status.LoadBalancer.Ingress), func(point networkingv1.IngressLoadBalancerIngress) bool {
		return cmp.Or(point.Hostname, point.IP) == balancer.Status.Address
	})
	if err := r.show(ctx, ingress, foreign); err != nil {
		return err
	}
	return r.Client.Delete(ctx, balancer, client.Preconditions{UID: &balancer.UID})
}

func (r *Reconciler) show(ctx context.Context, ingress *networkingv1.Ingress, points []networkingv1.IngressLoadBalancerIngress) error {
	if equality.Semantic.DeepEqual(ingress.Status.LoadBalancer.Ingress, points) {
		return nil
	}
	ingress = ingress.DeepCopy()
	ingress.Status.LoadBalancer.Ingress = points
	return r.Client.Status().Update(ctx, ingress)
}

func portsOf(ingress *networkingv1.Ingress) []v1alpha1.BalancerPort {
	ports := []v1alpha1.BalancerPort{{Port: 80, Protocol: corev1.ProtocolTCP}}
	if len(ingress.Spec.TLS) > 0 {
		ports = append(ports, v1alpha1.BalancerPort{Port: 443, Protocol: corev1.ProtocolTCP})
	}
	return ports
}
