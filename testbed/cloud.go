package testbed

import (
	"context"
	"slices"
	"sync"

	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
)

// The kinds of a cloud's refusals, for errors.Is. Kubernetes' own, such as
// cloudprovider.InstanceNotFound, are returned as they are.
var (
	// ErrNotFound is for a cloud, a balancer or a cluster that does not exist.
	ErrNotFound = cloud.ErrNotFound
	// ErrInvalid is for an argument that no cloud would take, such as another provider's ID.
	ErrInvalid = cloud.ErrInvalid
	// ErrConflict is for a route's range or a balancer's name that another resource has.
	ErrConflict = cloud.ErrConflict
	// ErrQuotaExceeded is for a balancer that the quota of addresses has no room for.
	ErrQuotaExceeded = cloud.ErrQuotaExceeded
	// ErrAddressUnavailable is for a full pool, or an address that is taken or outside the pools.
	ErrAddressUnavailable = cloud.ErrAddressUnavailable
	// ErrNotReady is for a balancer that is being provisioned, or a route to a stopped machine.
	ErrNotReady = cloud.ErrNotReady
	// ErrInjected is for every error of a Fault's. It may be ErrThrottled or ErrNoCapacity too.
	ErrInjected = cloud.ErrInjected
	// ErrThrottled is for a Fault with retryAfter.
	ErrThrottled = cloud.ErrThrottled
	// ErrNoCapacity is for a Fault with noCapacity.
	ErrNoCapacity = cloud.ErrNoCapacity
)

// maxCloudCalls bounds a Provider's memory of its calls.
const maxCloudCalls = 1000

// CloudCall is one call of a Provider: its Method, the name of its Object, and its Service, Hosts or Route.
type CloudCall = cloud.Call

// CloudResult is a call that has ended.
type CloudResult struct {
	CloudCall
	Err error
}

// Provider is a FakeCloud as a cloudprovider.Interface and a PVLabeler. It is safe for concurrent use.
type Provider struct {
	*cloud.Provider
	log *callLog
}

// Cloud returns the API of the FakeCloud of that name, which need not exist yet. Each call sees the effect of those before it.
func (tb *Testbed) Cloud(name string) *Provider {
	log := &callLog{}
	provider, _ := tb.clouds.LoadOrStore(name, &Provider{cloud.NewProvider(name, tb.client, tb.surroundings, log), log})
	return provider.(*Provider)
}

// Calls returns the latest 1,000 calls that were made through this Provider, in the order of their ends.
func (p *Provider) Calls() []CloudResult {
	p.log.mu.Lock()
	defer p.log.mu.Unlock()
	calls := slices.Clone(p.log.calls)
	for i := range calls {
		calls[i].CloudCall = calls[i].Copy()
	}
	return calls
}

// ClearCalls forgets them.
func (p *Provider) ClearCalls() {
	p.log.mu.Lock()
	defer p.log.mu.Unlock()
	p.log.calls = nil
}

// OnCall has hook see each call that is made through this Provider, until remove is
// called. If it returns an error, the call fails with that and has no effect.
func (p *Provider) OnCall(hook func(context.Context, CloudCall) error) (remove func()) {
	p.log.mu.Lock()
	defer p.log.mu.Unlock()
	p.log.hooks = append(p.log.hooks, &hook)
	return func() {
		p.log.mu.Lock()
		defer p.log.mu.Unlock()
		p.log.hooks = slices.DeleteFunc(p.log.hooks, func(other *cloudHook) bool { return other == &hook })
	}
}

type cloudHook = func(context.Context, CloudCall) error

type callLog struct {
	mu    sync.Mutex
	calls []CloudResult
	hooks []*cloudHook
}

func (l *callLog) Before(ctx context.Context, call CloudCall) error {
	l.mu.Lock()
	hooks := slices.Clone(l.hooks)
	l.mu.Unlock()
	for _, hook := range hooks {
		if err := (*hook)(ctx, call); err != nil {
			return err
		}
	}
	return nil
}

func (l *callLog) After(call CloudCall, err error) {
	result := CloudResult{call.Copy(), err}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.calls = append(l.calls[max(len(l.calls)+1-maxCloudCalls, 0):], result)
}
