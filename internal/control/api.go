package control

import (
	"context"
	"encoding/json"
	"fmt"
	"math"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/apiserver"
	"github.com/backlot-testbed/backlot/internal/journal"
	"github.com/backlot-testbed/backlot/internal/link"
	"github.com/backlot-testbed/backlot/internal/speed"
)

// Protocol is the version of the start's pipe and of the API. Both ends must have the same.
const Protocol = 1

// The API's paths. The cluster's server authenticates callers, and only admins may call.
const (
	PathPrefix  = "/backlot/v1/"
	PathInfo    = PathPrefix + "info"
	PathTokens  = PathPrefix + "tokens"
	PathKubelet = PathPrefix + "kubelet"
	PathFaults  = PathPrefix + "faults"
	PathJournal = PathPrefix + "journal"
	PathCalls   = PathPrefix + "calls"
	PathSummary = PathPrefix + "summary"
	// PathIntercept streams requests for as long as it is open, and PathAnswer takes what is to become of each.
	PathIntercept = PathPrefix + "intercept"
	PathAnswer    = PathPrefix + "answer"
)

// Info describes a running cluster.
type Info struct {
	Protocol int          `json:"protocol"`
	Version  string       `json:"version"`
	Speed    speed.Factor `json:"speed,omitempty"`
	// Ready is false until the start is over.
	Ready bool `json:"ready"`
}

// Identity is whom a token stands for.
type Identity struct {
	User   string   `json:"user"`
	Groups []string `json:"groups,omitempty"`
}

// Token is a bearer token that holds until the cluster stops.
type Token struct {
	Token string `json:"token"`
}

// Client calls a cluster's control API.
type Client struct {
	admin     *rest.Config
	rest      rest.Interface
	discovery discovery.DiscoveryInterface
}

// NewClient returns a client with an admin's credentials.
func NewClient(admin *rest.Config) (*Client, error) {
	unthrottled := rest.CopyConfig(admin)
	// A discovery client would otherwise give up on an open stream after half a minute.
	unthrottled.QPS, unthrottled.Timeout = -1, math.MaxInt64
	client, err := discovery.NewDiscoveryClientForConfig(unthrottled)
	if err != nil {
		return nil, err
	}
	return &Client{admin: admin, rest: client.RESTClient(), discovery: client}, nil
}

// Dial returns a client of a cluster and what that says of itself, or nil if it is not Backlot's own.
func Dial(ctx context.Context, admin *rest.Config) (*Client, Info, error) {
	c, err := NewClient(admin)
	if err != nil {
		return nil, Info{}, err
	}
	info, err := c.Info(ctx)
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return nil, info, nil
	} else if err != nil {
		return nil, info, err
	}
	return c, info, nil
}

// Discovery lists the cluster's resources.
func (c *Client) Discovery() discovery.DiscoveryInterface { return c.discovery }

// Info asks the cluster about itself. Any other cluster than Backlot's answers NotFound or Forbidden.
func (c *Client) Info(ctx context.Context) (Info, error) {
	var info Info
	if err := call(ctx, c.rest.Get().AbsPath(PathInfo), &info); err != nil {
		return info, err
	}
	return info, CheckProtocol(info.Protocol)
}

// ConfigFor returns credentials for an identity.
func (c *Client) ConfigFor(ctx context.Context, identity Identity) (*rest.Config, error) {
	token, err := post[Token](ctx, c, PathTokens, identity)
	if err != nil {
		return nil, err
	}
	config := rest.AnonymousClientConfig(c.admin)
	config.BearerToken = token.Token
	return config, nil
}

// AttachKubelet tells the cluster where its fake kubelet takes calls.
func (c *Client) AttachKubelet(ctx context.Context, address link.Address) error {
	_, err := post[struct{}](ctx, c, PathKubelet, address)
	return err
}

// SetFaults returns once these are the server's API faults.
func (c *Client) SetFaults(ctx context.Context, faults []*v1alpha1.Fault) error {
	_, err := post[struct{}](ctx, c, PathFaults, faults)
	return err
}

// Record adds calls that were made in this process to the cluster's journal.
func (c *Client) Record(ctx context.Context, calls []journal.Call) error {
	_, err := post[struct{}](ctx, c, PathJournal, calls)
	return err
}

// Calls asks the journal.
func (c *Client) Calls(ctx context.Context, query journal.Query) (journal.Page, error) {
	page, err := post[journal.Page](ctx, c, PathCalls, query)
	if err == nil {
		err = apiserver.CheckQuery(c.discovery, query, page)
	}
	if err != nil {
		return journal.Page{}, err
	}
	return page, nil
}

// Mark returns the number of the journal's latest call.
func (c *Client) Mark(ctx context.Context) (uint64, error) {
	page, err := c.Calls(ctx, journal.Query{Since: math.MaxUint64})
	return page.Mark, err
}

// CallsAfter returns Calls for a process that has a recorder, whose own calls must be in the journal first.
func (c *Client) CallsAfter(recorder journal.Recorder) func(context.Context, journal.Query) (journal.Page, error) {
	return func(ctx context.Context, query journal.Query) (journal.Page, error) {
		if relay, ok := recorder.(*journal.Relay); ok {
			if err := relay.Flush(ctx); err != nil {
				return journal.Page{}, err
			}
		}
		return c.Calls(ctx, query)
	}
}

// Summary asks for the journal's counters.
func (c *Client) Summary(ctx context.Context, query journal.Query) (journal.Summary, error) {
	return post[journal.Summary](ctx, c, PathSummary, query)
}

// CheckProtocol returns an error if the other end speaks another version.
func CheckProtocol(theirs int) error {
	if theirs != Protocol {
		return fmt.Errorf("one side speaks version %d of Backlot's control protocol and the other version %d; "+
			"use a binary and a library of the same release", theirs, Protocol)
	}
	return nil
}

func post[Reply any](ctx context.Context, c *Client, path string, request any) (reply Reply, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return reply, err
	}
	err = call(ctx, c.rest.Post().AbsPath(path).Body(body), &reply)
	return reply, err
}

func call(ctx context.Context, request *rest.Request, reply any) error {
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return err
	}
	data, _ := result.Raw()
	return json.Unmarshal(data, reply)
}
