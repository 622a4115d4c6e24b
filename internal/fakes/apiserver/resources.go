package apiserver

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"

	"github.com/backlot-testbed/backlot/internal/journal"
)

// ErrNoSuchResource means that a fault could never hit, most likely for a misspelt name.
var ErrNoSuchResource = errors.New("the server has no such resource")

// NamedResources returns those of a server's resources that the patterns name, or all for no patterns. Each must name one.
func NamedResources(server discovery.DiscoveryInterface, patterns []string) ([]string, error) {
	// A group that cannot be read leaves the others listed.
	_, lists, err := server.ServerGroupsAndResources()
	if len(lists) == 0 {
		return nil, err
	}
	served := sets.New[string]()
	for _, list := range lists {
		for _, resource := range list.APIResources {
			name, sub, _ := strings.Cut(resource.Name, "/")
			served.Insert(resourceName(name, path.Dir(list.GroupVersion), sub))
		}
	}
	if len(patterns) == 0 {
		return sets.List(served), nil
	}
	named := sets.New[string]()
	for _, pattern := range patterns {
		matching := slices.DeleteFunc(served.UnsortedList(), func(name string) bool { return !journal.NamesResource(pattern, name) })
		if named.Insert(matching...); len(matching) == 0 {
			return nil, fmt.Errorf("%w as %q; give a plural name, such as pods, deployments.apps or pods/status", ErrNoSuchResource, pattern)
		}
	}
	return sets.List(named), nil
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
