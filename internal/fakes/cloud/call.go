package cloud

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	cloudprovider "k8s.io/cloud-provider"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/chance"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

// Call is one call of a cloud's API.
type Call struct {
	Method v1alpha1.CloudMethod
	// Object names what the call is about: a node, a provider ID, a Service as NAMESPACE/NAME,
	// a route's destination, a cluster, a volume or the user of a key.
	Object string
	// Service, Hosts and Route are the arguments of the calls that have them. Hosts holds the Nodes' names.
	Service *corev1.Service
	Hosts   []string
	Route   *cloudprovider.Route
}

// Copy returns a call that shares no memory with this one.
func (c Call) Copy() Call {
	c.Service, c.Hosts = c.Service.DeepCopy(), slices.Clone(c.Hosts)
	if c.Route != nil {
		c.Route = new(*c.Route)
		c.Route.TargetNodeAddresses = slices.Clone(c.Route.TargetNodeAddresses)
	}
	return c
}

// Observer sees a provider's calls. Their arguments are the caller's: it must copy what it keeps.
type Observer interface {
	// Before can fail a call, which then has no effect.
	Before(context.Context, Call) error
	After(Call, error)
}

// serve makes a call: it takes its time, asks the observer, and then meets its fate.
func serve[T any](ctx context.Context, p *Provider, part v1alpha1.CloudPart, call Call, work func(*v1alpha1.FakeCloud) (T, error)) (result T, err error) {
	if p.observer != nil {
		defer func() { p.observer.After(call, err) }()
	}
	cloud, err := p.cloud(ctx)
	if err != nil {
		return result, err
	}
	if !Offers(cloud, part) {
		return result, cloudprovider.NotImplemented
	}
	attempt := p.attemptOf(ctx, call)
	fate := p.surroundings.Begin(cloud, attempt)
	defer func() { p.surroundings.End(p.name, attempt, fate, err) }()
	if err := p.surroundings.wait(ctx, fate); err != nil {
		return result, err
	}
	if p.observer != nil {
		if err := p.observer.Before(ctx, call); err != nil {
			return result, err
		}
	}
	if fate.Err == nil {
		return work(cloud)
	}
	if fate.AfterSuccess {
		_, _ = work(cloud)
	}
	return result, fate.Err
}

// shownHosts bounds a balancer's hosts in the journal.
const shownHosts = 8

func (p *Provider) attemptOf(ctx context.Context, call Call) Attempt {
	attempt := Attempt{Caller: p.caller, Method: call.Method, Name: call.Object, Machine: call.Object}
	switch {
	case call.Service != nil:
		attempt.Namespace, attempt.Name, _ = strings.Cut(call.Object, "/")
		if len(call.Hosts) > 0 {
			attempt.Arguments = "hosts=" + strings.Join(sortedSet(call.Hosts[:min(len(call.Hosts), shownHosts)]), ",")
		}
		if more := len(call.Hosts) - shownHosts; more > 0 {
			attempt.Arguments += fmt.Sprint(",+", more)
		}
		return attempt
	case call.Route != nil:
		attempt.Machine = string(call.Route.TargetNode)
		attempt.Arguments = "node=" + attempt.Machine
	case strings.HasPrefix(call.Object, v1alpha1.ProviderIDPrefix):
		_, attempt.Machine = ownership.ParseProviderID(call.Object)
	}
	attempt.Zone = func() string {
		instance, _ := index.Peek[v1alpha1.FakeInstance](ctx, p.client, client.ObjectKey{Name: attempt.Machine})
		return ptr.Deref(instance, v1alpha1.FakeInstance{}).Status.Zone
	}
	return attempt
}

// perform is serve for a call that has no result.
func perform(ctx context.Context, p *Provider, part v1alpha1.CloudPart, call Call, work func() error) error {
	_, err := serve(ctx, p, part, call, func(*v1alpha1.FakeCloud) (struct{}, error) { return struct{}{}, work() })
	return err
}

// Latency returns how long a call about an object takes.
func Latency(cloud *v1alpha1.FakeCloud, method v1alpha1.CloudMethod, object string) time.Duration {
	for _, entry := range cloud.Spec.Latency {
		if len(entry.Methods) == 0 || slices.Contains(entry.Methods, method) {
			return entry.Delay.Or(0) + chance.Part(entry.Jitter.Or(0), 1, strconv.FormatInt(cloud.Spec.Seed, 10), string(method), object)
		}
	}
	return 0
}

// untilStored repeats a read and a write until no other write comes between them.
func untilStored(change func() error) error {
	patience := wait.Backoff{Steps: 50, Duration: 2 * time.Millisecond, Factor: 1.1, Jitter: 1}
	err := retry.OnError(patience, func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }, change)
	if apierrors.IsInvalid(err) {
		return refuse(ErrInvalid, "%v", err)
	}
	return err
}
