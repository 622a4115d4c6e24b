package lookup

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
)

// kubernetesLabel matches the keys that the cloud node controller discards.
var kubernetesLabel = regexp.MustCompile(`(^|\.)(kubernetes|k8s)\.io/`)

// MachineLabels returns what the cloud puts on a Node, beside Kubernetes' own labels for its place and type.
// place numbers its group at the narrowest level of the topology; nil leaves the topology out.
func (c Cloud) MachineLabels(instanceType, zone string, spot bool, place *int32) map[string]string {
	labels := map[string]string{}
	offered, _ := c.InstanceType(instanceType)
	maps.Copy(labels, c.Spec.Instances.Labels)
	maps.Copy(labels, offered.Labels)
	if spot {
		labels[v1alpha1.LabelSpot] = "true"
	}
	if levels := c.Spec.Instances.Topology; place != nil {
		for _, level := range levels {
			labels[level.Label] = fmt.Sprintf("%s-%d", zone, *place/max(level.Instances/levels[len(levels)-1].Instances, 1))
		}
	}
	return labels
}

// CheckLabels returns an error if the cloud would give a Node a label that it cannot have, or its topology does not nest.
func (c Cloud) CheckLabels() error {
	invalid := func(format string, args ...any) error {
		return outcome.Stalled(v1alpha1.ReasonInvalidCloud, "cloud %s: %s", c.Name, fmt.Sprintf(format, args...))
	}
	levels := c.Spec.Instances.Topology
	for i := 1; i < len(levels); i++ {
		if levels[i-1].Instances%levels[i].Instances != 0 {
			return invalid("the %d instances of %s are no multiple of the %d of %s, the next level",
				levels[i-1].Instances, levels[i-1].Label, levels[i].Instances, levels[i].Label)
		}
	}
	longestZone := slices.MaxFunc(c.Zones, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	for _, offered := range c.InstanceTypes {
		labels := c.MachineLabels(offered.Name, longestZone, false, new(int32(99999)))
		for _, key := range slices.Sorted(maps.Keys(labels)) {
			if kubernetesLabel.MatchString(key) {
				return invalid("a cloud cannot set the label %s, which is in a domain of Kubernetes; a pool's labels can", key)
			}
			if problems := append(validation.IsQualifiedName(key), validation.IsValidLabelValue(labels[key])...); len(problems) > 0 {
				return invalid("the label %s=%s: %s", key, labels[key], problems[0])
			}
		}
	}
	return nil
}

// CheckCapacity returns an error if an entry of the cloud's capacity could match no machine.
func (c Cloud) CheckCapacity() error {
	for _, stock := range c.Spec.Capacity {
		_, err := c.FindInstanceType(stock.InstanceType)
		if err := cmp.Or(err, c.CheckZones(cmp.Or(stock.Zone, c.Zones[0]))); err != nil {
			return outcome.Stalled(v1alpha1.ReasonInvalidCloud, "capacity: %v", err)
		}
	}
	return nil
}
