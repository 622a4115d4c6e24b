package control

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/backlot-testbed/backlot/internal/link"
)

// Protocol is the version of the start's pipe and of the API. Both ends must have the same.
const Protocol = 1

// The API's paths. The cluster's server authenticates callers, and only admins may call.
const (
	PathPrefix  = "/backlot/v1/"
	PathInfo    = PathPrefix + "info"
	PathTokens  = PathPrefix + "tokens"
	PathKubelet = PathPrefix + "kubelet"
)

// Info describes a running cluster.
type Info struct {
	Protocol int    `json:"protocol"`
	Version  string `json:"version"`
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
	admin *rest.Config
	rest  rest.Interface
}

// NewClient returns a client with an admin's credentials.
func NewClient(admin *rest.Config) (*Client, error) {
	client, err := discovery.NewDiscoveryClientForConfig(admin)
	if err != nil {
		return nil, err
	}
	return &Client{admin: admin, rest: client.RESTClient()}, nil
}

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
	body, err := json.Marshal(identity)
	if err != nil {
		return nil, err
	}
	var token Token
	if err := call(ctx, c.rest.Post().AbsPath(PathTokens).Body(body), &token); err != nil {
		return nil, err
	}
	config := rest.AnonymousClientConfig(c.admin)
	config.BearerToken = token.Token
	return config, nil
}

// AttachKubelet tells the cluster where its fake kubelet takes calls.
func (c *Client) AttachKubelet(ctx context.Context, address link.Address) error {
	body, err := json.Marshal(address)
	if err != nil {
		return err
	}
	return c.rest.Put().AbsPath(PathKubelet).Body(body).Do(ctx).Error()
}

// CheckProtocol returns an error if the other end speaks another version.
func CheckProtocol(theirs int) error {
	if theirs != Protocol {
		return fmt.Errorf("one side speaks version %d of Backlot's control protocol and the other version %d; "+
			"use a binary and a library of the same release", theirs, Protocol)
	}
	return nil
}

func call(ctx context.Context, request *rest.Request, reply any) error {
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return err
	}
	data, _ := result.Raw()
	return json.Unmarshal(data, reply)
}
