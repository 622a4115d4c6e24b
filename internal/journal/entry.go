// Package journal is the bounded record of a cluster's cloud calls, container manager calls,
// estimates and API requests. It holds names and results, and never a body, a header or a token.
package journal

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Layer is what was called.
type Layer string

// The layers.
const (
	API       Layer = "api"
	Cloud     Layer = "cloud"
	Kubelet   Layer = "kubelet"
	Estimator Layer = "estimator"
)

// Call is one entry.
type Call struct {
	// Number rises with each call that is recorded, which it is when it ends; a watch, when it opens.
	Number uint64    `json:"number"`
	Time   time.Time `json:"time"`
	Layer  Layer     `json:"layer"`
	// Caller is a user, one of a cloud's callers, or the Node of a kubelet.
	Caller string `json:"caller"`
	// Method is a verb of the API, or a method's name.
	Method string `json:"method"`
	// Resource is one of the API's, such as pods/binding or deployments.apps, or the name of a cloud or a FakeCluster.
	Resource  string `json:"resource,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	// Name ends in * if the server was left to complete it.
	Name string `json:"name,omitempty"`
	// Arguments shows a binding's node, a balancer's hosts, a route's target, a container's name or an estimate.
	Arguments string `json:"arguments,omitempty"`
	// Code is the status of an API request. Error is the message of any other call that failed.
	Code     int           `json:"code,omitempty"`
	Error    string        `json:"error,omitempty"`
	Duration time.Duration `json:"duration"`
	// Fault names the fault that hit the call.
	Fault string `json:"fault,omitempty"`
}

// Failed reports whether the call ended in an error.
func (c *Call) Failed() bool { return c.Code >= 400 || c.Error != "" }

// Object returns the name, after the namespace if there is one.
func (c *Call) Object() string {
	if c.Namespace == "" {
		return c.Name
	}
	return c.Namespace + "/" + c.Name
}

func (c Call) String() string {
	result := cmp.Or(c.Error, "ok")
	if c.Code != 0 {
		result = strconv.Itoa(c.Code)
	}
	if c.Fault != "" {
		result += ", fault " + c.Fault
	}
	return strings.Join(strings.Fields(fmt.Sprintln(c.Time.Format("15:04:05.000"), c.Caller, c.Method, c.Resource, c.Object(), c.Arguments)), " ") + ": " + result
}

// Writes reports whether a verb of the API changes something.
func Writes(verb string) bool { return verb != "get" && verb != "list" && verb != "watch" }

// Recorder takes calls that have ended.
type Recorder interface{ Record(...Call) }

// Query chooses calls. What is left out matches all.
type Query struct {
	// Since leaves out the calls up to this number.
	Since     uint64 `json:"since,omitempty"`
	Layer     Layer  `json:"layer,omitempty"`
	Caller    string `json:"caller,omitempty"`
	Method    string `json:"method,omitempty"`
	Resource  string `json:"resource,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
	Fault     string `json:"fault,omitempty"`
	// Failed leaves out the calls that succeeded, and Writes all but the API's writes.
	Failed bool `json:"failed,omitempty"`
	Writes bool `json:"writes,omitempty"`
}

// Check returns an error for a query that could match nothing.
func (q *Query) Check() error {
	if !slices.Contains([]Layer{"", API, Cloud, Kubelet, Estimator}, q.Layer) {
		return fmt.Errorf("there is no layer %q; there are %s, %s, %s and %s", q.Layer, API, Cloud, Kubelet, Estimator)
	}
	verbs := []string{"get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"}
	// Methods of the other layers are in mixed case.
	if (q.Method == strings.ToLower(q.Method) || q.Method == strings.ToUpper(q.Method)) && q.Method != "" && !slices.Contains(verbs, q.Method) {
		return fmt.Errorf("there is no verb %q; there are %s", q.Method, strings.Join(verbs, ", "))
	}
	return nil
}

// Matches reports whether the query chooses a call.
func (q *Query) Matches(c *Call) bool {
	is := func(wanted, value string) bool { return wanted == "" || wanted == value }
	return c.Number > q.Since && q.matchesKind(kindOf(c)) && is(q.Namespace, c.Namespace) && is(q.Name, c.Name) && is(q.Fault, c.Fault) &&
		is(q.Caller, c.Caller) && (!q.Failed || c.Failed())
}

func (q *Query) matchesKind(k Kind) bool {
	return (q.Layer == "" || q.Layer == k.Layer) && (q.Method == "" || q.Method == k.Method) &&
		(q.Resource == "" || NamesResource(q.Resource, k.Resource)) && (!q.Writes || k.Layer == API && Writes(k.Method))
}

// NamesResource reports whether a pattern names a resource. It may leave out the group, and have * for the resource or the subresource.
func NamesResource(pattern, resource string) bool {
	wanted, wantedSub, _ := strings.Cut(pattern, "/")
	full, sub, _ := strings.Cut(resource, "/")
	plural, _, _ := strings.Cut(full, ".")
	return (wanted == full || wanted == plural || wanted == "*") && (wantedSub == sub || wantedSub == "*")
}

// Page is the answer to a query.
type Page struct {
	Calls []Call `json:"calls"`
	// Mark is the number of the latest call, from which a later query can start.
	Mark uint64 `json:"mark"`
	// Incomplete says that calls which may have matched are no longer kept.
	Incomplete bool `json:"incomplete,omitempty"`
	// UnseenResource says that no call has had the query's resource.
	UnseenResource bool `json:"unseenResource,omitempty"`
}
