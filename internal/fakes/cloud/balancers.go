package cloud

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"reflect"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

const (
	// verdictTimeout bounds the wait for the balancer's reconciler.
	verdictTimeout = 30 * time.Second
	// refusalRetry is how soon a Service that was refused asks again, unless it is nudged.
	refusalRetry = 30 * time.Second
)

// BalancerKey names the FakeBalancer of a Service or an Ingress. One that takes over a name gets a new balancer.
func BalancerKey(owner client.Object) client.ObjectKey {
	key := client.ObjectKey{Namespace: cmp.Or(owner.GetNamespace(), metav1.NamespaceDefault), Name: owner.GetName()}
	if uid := string(owner.GetUID()); uid != "" {
		// A test's own Service may have any text for a UID.
		if len(validation.IsDNS1123Label(uid)) > 0 || len(uid) != 36 {
			uid = fmt.Sprintf("%x", sha256.Sum256([]byte(uid)))
		}
		key.Name = fmt.Sprintf("%s-%.8s", strings.TrimRight(fmt.Sprintf("%.240s", key.Name), ".-"), uid)
	}
	return key
}

type balancers struct{ *Provider }

func balancerCall(method v1alpha1.CloudMethod, service *corev1.Service, nodes []*corev1.Node) Call {
	call := Call{Method: method, Object: BalancerKey(service).Namespace + "/" + service.Name, Service: service, Hosts: make([]string, len(nodes))}
	for i, node := range nodes {
		call.Hosts[i] = node.Name
	}
	return call
}

func (p balancers) GetLoadBalancerName(_ context.Context, _ string, service *corev1.Service) string {
	return BalancerKey(service).Name
}

func (p balancers) GetLoadBalancer(ctx context.Context, _ string, service *corev1.Service) (*corev1.LoadBalancerStatus, bool, error) {
	call := balancerCall("GetLoadBalancer", service, nil)
	status, err := serve(ctx, p.Provider, v1alpha1.PartLoadBalancer, call, func(cloud *v1alpha1.FakeCloud) (*corev1.LoadBalancerStatus, error) {
		balancer, err := p.find(ctx, service)
		if balancer == nil {
			return nil, err
		}
		return IngressOf(cloud, balancer), nil
	})
	return status, status != nil, err
}

func (p balancers) EnsureLoadBalancer(ctx context.Context, _ string, service *corev1.Service, nodes []*corev1.Node) (*corev1.LoadBalancerStatus, error) {
	call, began := balancerCall("EnsureLoadBalancer", service, nodes), time.Now()
	return serve(ctx, p.Provider, v1alpha1.PartLoadBalancer, call, func(cloud *v1alpha1.FakeCloud) (*corev1.LoadBalancerStatus, error) {
		spec, err := specOf(cloud, service)
		if err != nil {
			return nil, err
		}
		if p.hosts == nil {
			spec.NodeNames = sortedSet(call.Hosts)
		}
		p.hosts.set(BalancerKey(service), call.Hosts, began)
		var balancer *v1alpha1.FakeBalancer
		if err := untilStored(func() (err error) {
			balancer, err = p.declare(ctx, service, spec)
			return err
		}); err != nil {
			return nil, err
		}
		if balancer, err = p.awaitVerdict(ctx, balancer); err != nil {
			return nil, err
		}
		// The end of an earlier balancer of this name may have taken the hosts with it.
		p.hosts.set(BalancerKey(service), call.Hosts, began)
		if err := refusalOf(balancer); err != nil {
			return nil, err
		}
		return IngressOf(cloud, balancer), nil
	})
}

func (p balancers) UpdateLoadBalancer(ctx context.Context, _ string, service *corev1.Service, nodes []*corev1.Node) error {
	call, began := balancerCall("UpdateLoadBalancer", service, nodes), time.Now()
	return perform(ctx, p.Provider, v1alpha1.PartLoadBalancer, call, func() error {
		key := BalancerKey(service)
		// A balancer that is being made gets them too.
		p.hosts.set(key, call.Hosts, began)
		return untilStored(func() error {
			balancer, err := index.Peek[v1alpha1.FakeBalancer](ctx, p.client, key)
			if balancer == nil && err == nil {
				balancer, err = p.find(ctx, service)
			}
			if balancer == nil || balancer.Spec.Cloud != p.name {
				return cmp.Or[error](err, refuse(ErrNotFound, "cloud %s has no balancer %s", p.name, key))
			}
			if p.hosts != nil {
				return nil
			}
			balancer.Spec.NodeNames = sortedSet(call.Hosts)
			return p.client.Update(ctx, balancer)
		})
	})
}

func (p balancers) EnsureLoadBalancerDeleted(ctx context.Context, _ string, service *corev1.Service) error {
	return perform(ctx, p.Provider, v1alpha1.PartLoadBalancer, balancerCall("EnsureLoadBalancerDeleted", service, nil), func() error {
		balancer, err := p.find(ctx, service)
		if balancer == nil {
			return err
		}
		return client.IgnoreNotFound(p.client.Delete(ctx, balancer, client.Preconditions{UID: &balancer.UID}))
	})
}

// find returns a Service's balancer in this cloud, or nil.
func (p balancers) find(ctx context.Context, service *corev1.Service) (*v1alpha1.FakeBalancer, error) {
	balancer, err := index.Peek[v1alpha1.FakeBalancer](ctx, p.live, BalancerKey(service))
	if balancer == nil || balancer.Spec.Cloud != p.name || balancer.Spec.Service != service.Name {
		return nil, err
	}
	return balancer, nil
}

// declare makes a Service's FakeBalancer, or brings it up to date.
func (p balancers) declare(ctx context.Context, service *corev1.Service, spec v1alpha1.FakeBalancerSpec) (*v1alpha1.FakeBalancer, error) {
	key := BalancerKey(service)
	balancer, err := index.Peek[v1alpha1.FakeBalancer](ctx, p.live, key)
	switch {
	case err != nil:
		return nil, err
	case balancer == nil:
		balancer = &v1alpha1.FakeBalancer{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}, Spec: spec}
		if balancer.OwnerReferences, err = p.ownerOf(ctx, service); err != nil {
			return nil, err
		}
		return balancer, p.client.Create(ctx, balancer)
	case balancer.Spec.Cloud != p.name || balancer.Spec.Service != service.Name:
		return nil, refuse(ErrConflict, "another balancer, in cloud %s, is named %s", balancer.Spec.Cloud, key)
	case reflect.DeepEqual(balancer.Spec, spec):
		return balancer, nil
	default:
		balancer.Spec = spec
		return balancer, p.client.Update(ctx, balancer)
	}
}

// ownerOf names no owner for a Service that a test has made up, since the garbage collector would then take the balancer.
func (p balancers) ownerOf(ctx context.Context, service *corev1.Service) ([]metav1.OwnerReference, error) {
	if p.hosts == nil {
		stored, err := index.Peek[corev1.Service](ctx, p.live, client.ObjectKey{Namespace: BalancerKey(service).Namespace, Name: service.Name})
		if stored == nil || stored.UID != service.UID {
			return nil, err
		}
	}
	return []metav1.OwnerReference{{APIVersion: "v1", Kind: "Service", Name: service.Name, UID: service.UID, Controller: new(true)}}, nil
}

// awaitVerdict returns the balancer once its status speaks of this spec or a later one.
func (p balancers) awaitVerdict(ctx context.Context, declared *v1alpha1.FakeBalancer) (balancer *v1alpha1.FakeBalancer, err error) {
	if declared.Status.ReadyAt(declared.Generation) != nil {
		return declared, nil
	}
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
