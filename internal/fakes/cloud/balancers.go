package cloud

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	cloudproviderapi "k8s.io/cloud-provider/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

const (
	// verdictTimeout bounds the wait for the balancer's reconciler.
	verdictTimeout = 30 * time.Second
	// refusalRetry is how soon a Service that was refused asks again.
	refusalRetry = 2 * time.Second
)

// BalancerKey names the FakeBalancer of a Service. A Service that takes over a name gets a new one.
func BalancerKey(service *corev1.Service) client.ObjectKey {
	key := client.ObjectKeyFromObject(service)
	if service.UID != "" {
		key.Name = fmt.Sprintf("%s-%.8s", service.Name, service.UID)
	}
	return key
}

type balancers struct{ *Provider }

func (p balancers) GetLoadBalancerName(_ context.Context, _ string, service *corev1.Service) string {
	return BalancerKey(service).Name
}

func (p balancers) GetLoadBalancer(ctx context.Context, _ string, service *corev1.Service) (*corev1.LoadBalancerStatus, bool, error) {
	balancer, err := index.Peek[v1alpha1.FakeBalancer](ctx, p.live, BalancerKey(service))
	if balancer == nil {
		return nil, false, err
	}
	return ingressOf(balancer), true, nil
}

func (p balancers) EnsureLoadBalancer(ctx context.Context, _ string, service *corev1.Service, nodes []*corev1.Node) (*corev1.LoadBalancerStatus, error) {
	p.hosts.set(BalancerKey(service), nodes)
	var balancer *v1alpha1.FakeBalancer
	err := retry.RetryOnConflict(retry.DefaultRetry, func() (err error) {
		balancer, err = p.declare(ctx, service)
		return err
	})
	if err != nil {
		return nil, err
	}
	balancer, err = p.awaitVerdict(ctx, balancer)
	if err != nil {
		return nil, err
	}
	if ready := balancer.Status.ReadyAt(balancer.Generation); ready.Status != metav1.ConditionTrue {
		return nil, cloudproviderapi.NewRetryError(ready.Message, refusalRetry)
	}
	return ingressOf(balancer), nil
}

func (p balancers) UpdateLoadBalancer(_ context.Context, _ string, service *corev1.Service, nodes []*corev1.Node) error {
	p.hosts.set(BalancerKey(service), nodes)
	return nil
}

func (p balancers) EnsureLoadBalancerDeleted(ctx context.Context, _ string, service *corev1.Service) error {
	key := BalancerKey(service)
	p.hosts.forget(key)
	balancer := &v1alpha1.FakeBalancer{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	return client.IgnoreNotFound(p.client.Delete(ctx, balancer))
}

// declare makes a Service's FakeBalancer, or brings it up to date.
func (p balancers) declare(ctx context.Context, service *corev1.Service) (*v1alpha1.FakeBalancer, error) {
	key := BalancerKey(service)
	spec := v1alpha1.FakeBalancerSpec{Cloud: p.name, Address: service.Spec.LoadBalancerIP}
	for _, port := range service.Spec.Ports {
		spec.Ports = append(spec.Ports, v1alpha1.BalancerPort{Port: port.Port, Protocol: port.Protocol})
	}

	balancer, err := index.Peek[v1alpha1.FakeBalancer](ctx, p.live, key)
	switch {
	case err != nil:
		return nil, err
	case balancer == nil:
		balancer = &v1alpha1.FakeBalancer{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}, Spec: spec}
		balancer.OwnerReferences = []metav1.OwnerReference{{
			APIVersion: "v1", Kind: "Service", Name: service.Name, UID: service.UID, Controller: new(true),
		}}
		return balancer, p.client.Create(ctx, balancer)
	case balancer.Spec.Cloud == spec.Cloud && balancer.Spec.Address == spec.Address && slices.Equal(balancer.Spec.Ports, spec.Ports):
		return balancer, nil
	default:
		balancer.Spec = spec
		return balancer, p.client.Update(ctx, balancer)
	}
}

// awaitVerdict returns the balancer once its status speaks of this spec or a later one.
func (p balancers) awaitVerdict(ctx context.Context, declared *v1alpha1.FakeBalancer) (balancer *v1alpha1.FakeBalancer, err error) {
	err = wait.PollUntilContextTimeout(ctx, 5*time.Millisecond, verdictTimeout, true, func(ctx context.Context) (bool, error) {
		balancer, err = index.Peek[v1alpha1.FakeBalancer](ctx, p.client, client.ObjectKeyFromObject(declared))
		return balancer != nil && balancer.UID == declared.UID && balancer.Generation >= declared.Generation &&
			balancer.Status.ReadyAt(balancer.Generation) != nil, err
	})
	if err != nil {
		return nil, fmt.Errorf("waiting for FakeBalancer %s: %w", declared.Name, err)
	}
	return balancer, nil
}

func ingressOf(balancer *v1alpha1.FakeBalancer) *corev1.LoadBalancerStatus {
	if balancer.Status.Address == "" {
		return &corev1.LoadBalancerStatus{}
	}
	return &corev1.LoadBalancerStatus{Ingress: []corev1.LoadBalancerIngress{
		{IP: balancer.Status.Address, IPMode: new(corev1.LoadBalancerIPModeVIP)},
	}}
}
