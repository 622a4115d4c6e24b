package apiserver

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/journal"
)

// ErrNoSuchResource means that no request could match, most likely for a misspelt name.
var ErrNoSuchResource = errors.New("the server has no such resource")

// RequestsOf returns the requests that a fault's action can befall.
func RequestsOf(spec *v1alpha1.APIFault) v1alpha1.Requests {
	requests := spec.Requests
	if onWatches(spec.Action) {
		requests.Verbs = []string{"watch"}
	} else if spec.Action == v1alpha1.APILoseReply && len(requests.Verbs) == 0 {
		requests.Verbs = []string{"create", "update", "patch", "delete", "deletecollection"}
	}
	return requests
}

// NamedResources returns those of a server's resources for which such requests can be made. Each pattern must name one.
func NamedResources(server discovery.DiscoveryInterface, requests v1alpha1.Requests) ([]string, error) {
	// A group that cannot be read leaves the others listed.
	_, lists, err := server.ServerGroupsAndResources()
	if len(lists) == 0 {
		return nil, err
	}
	served, open := sets.New[string](), sets.New[string]()
	for _, list := range lists {
		for _, resource := range list.APIResources {
			plural, sub, _ := strings.Cut(resource.Name, "/")
			name := resourceName(plural, path.Dir(list.GroupVersion), sub)
			if served.Insert(name); takes(resource, requests) && !strings.HasPrefix(name, faultsResource) {
				open.Insert(name)
			}
		}
	}
	patterns, named := requests.Resources, sets.New[string]()
	if len(patterns) == 0 {
		patterns = []string{"*/*"}
	}
	for _, pattern := range patterns {
		matching := sets.New(slices.DeleteFunc(served.UnsortedList(), func(name string) bool { return !journal.NamesResource(pattern, name) })...)
		if matching.Len() == 0 {
			return nil, fmt.Errorf("%w as %q; give a plural name, such as pods, deployments.apps or pods/status", ErrNoSuchResource, pattern)
		}
		if matching = matching.Intersection(open); matching.Len() == 0 {
			return nil, fmt.Errorf("%w as %q that takes these verbs in this namespace; a list or a watch matches no selector, and Faults are spared", ErrNoSuchResource, pattern)
		}
		named = named.Union(matching)
	}
	return sets.List(named), nil
}

func takes(resource metav1.APIResource, requests v1alpha1.Requests) bool {
	selects := requests.Selector != nil && requests.Selector.Size() > 0
	return (requests.Namespace == "" || resource.Namespaced) && slices.ContainsFunc(resource.Verbs, func(verb string) bool {
		onMany := verb == "list" || verb == "watch" || verb == "deletecollection"
		return (len(requests.Verbs) == 0 || slices.Contains(requests.Verbs, verb)) && (!selects || !onMany)
	})
}

// CheckQuery returns an error for a query of the journal that names a resource which no call has had, and the server lacks.
func CheckQuery(server discovery.DiscoveryInterface, query journal.Query, page journal.Page) error {
	if !page.UnseenResource || query.Layer == journal.Cloud || query.Layer == journal.Estimator || journal.NamesResource(query.Resource, faultsResource) {
		return nil
	}
	_, err := NamedResources(server, v1alpha1.Requests{Resources: []string{query.Resource}})
	if errors.Is(err, ErrNoSuchResource) {
		return fmt.Errorf("%w; for a cloud's name, give the layer cloud, and for a FakeCluster's, estimator", err)
	}
	return nil
}

// resourceName takes "" or "." for the core group.
func resourceName(plural, group, subresource string) string {
	if group != "" && group != "." {
		plural += "." + group
	}
	if subresource != "" {
		plural += "/" + subresource
	}
	return plural
}
