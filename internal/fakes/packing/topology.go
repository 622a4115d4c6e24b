package packing

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"
)

// Unknown is the value of a label that a new Node will have, but that cannot be foretold. It meets no rule.
const Unknown = "?"

// tally counts the pods that match a selector, by the value of one label of their Nodes.
type tally struct {
	label    string
	selector labels.Selector
	// namespaces is empty for all.
	namespaces []string
	counts     map[string]int
}

func (t *tally) matches(pod *corev1.Pod) bool {
	return (len(t.namespaces) == 0 || slices.Contains(t.namespaces, pod.Namespace)) && t.selector.Matches(labels.Set(pod.Labels))
}

func (t *tally) count(pod *corev1.Pod, node *corev1.Node) {
	if domain, ok := node.Labels[t.label]; ok && t.matches(pod) {
		t.counts[domain]++
	}
}

// tally returns a count that Place keeps up to date. A workload's pods share it.
func (c *Cluster) tally(label string, pods *metav1.LabelSelector, namespaces ...string) *tally {
	key := fmt.Sprint(label, pods, namespaces)
	if known := c.tallies[key]; known != nil {
		return known
	}
	selector, err := metav1.LabelSelectorAsSelector(pods)
	if err != nil {
		selector = labels.Nothing()
	}
	t := &tally{label, selector, namespaces, map[string]int{}}
	for _, p := range c.placed {
		t.count(p.pod, p.node)
	}
	c.tallies[key] = t
	return t
}

func (c *Cluster) tallyOfTerm(pod *corev1.Pod, term corev1.PodAffinityTerm) *tally {
	switch {
	case term.NamespaceSelector != nil:
		return c.tally(term.TopologyKey, term.LabelSelector)
	case len(term.Namespaces) > 0:
		return c.tally(term.TopologyKey, term.LabelSelector, term.Namespaces...)
	default:
		return c.tally(term.TopologyKey, term.LabelSelector, pod.Namespace)
	}
}

// rules are a pod's hard demands on where other pods are.
type rules []func(*corev1.Node) bool

func (r rules) allow(node *corev1.Node) bool {
	return !slices.ContainsFunc(r, func(allows func(*corev1.Node) bool) bool { return !allows(node) })
}

func (c *Cluster) rulesOf(pod *corev1.Pod) (r rules) {
	affinity := ptr.Deref(pod.Spec.Affinity, corev1.Affinity{})
	for _, term := range ptr.Deref(affinity.PodAntiAffinity, corev1.PodAntiAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution {
		rivals := c.tallyOfTerm(pod, term)
		r = append(r, func(node *corev1.Node) bool {
			domain := node.Labels[rivals.label]
			return domain != Unknown && rivals.counts[domain] == 0
		})
	}
	for _, term := range ptr.Deref(affinity.PodAffinity, corev1.PodAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution {
		company := c.tallyOfTerm(pod, term)
		first := len(company.counts) == 0 && company.matches(pod)
		r = append(r, func(node *corev1.Node) bool {
			domain, ok := node.Labels[company.label]
			return ok && domain != Unknown && (first || company.counts[domain] > 0)
		})
	}
	for _, spread := range pod.Spec.TopologySpreadConstraints {
		if spread.WhenUnsatisfiable == corev1.DoNotSchedule {
			r = append(r, c.spreadRule(pod, spread))
		}
	}
	return r
}

func (c *Cluster) spreadRule(pod *corev1.Pod, spread corev1.TopologySpreadConstraint) func(*corev1.Node) bool {
	peers, affinity := c.tally(spread.TopologyKey, spread.LabelSelector, pod.Namespace), nodeaffinity.GetRequiredNodeAffinity(pod)
	domains := map[string]int{}
	for _, node := range c.nodes {
		if domain, ok := node.Labels[peers.label]; ok && domain != Unknown {
			if eligible, _ := affinity.Match(node); eligible || ptr.Deref(spread.NodeAffinityPolicy, "") == corev1.NodeInclusionPolicyIgnore {
				domains[domain] = peers.counts[domain]
			}
		}
	}
	fewest, itself := 0, 0
	if len(domains) >= int(ptr.Deref(spread.MinDomains, 1)) {
		fewest = slices.Min(slices.Collect(maps.Values(domains)))
	}
	if peers.matches(pod) {
		itself = 1
	}
	return func(node *corev1.Node) bool {
		domain, ok := node.Labels[peers.label]
		return ok && domain != Unknown && peers.counts[domain]+itself-fewest <= int(spread.MaxSkew)
	}
}
