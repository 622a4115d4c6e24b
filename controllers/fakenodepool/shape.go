package fakenodepool

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
)

// shape is what a pool's machines are to be.
type shape struct {
	// id changes with everything that a running machine cannot.
	id string
	// zones holds one empty name for a pool without zones.
	zones []string
	// sizes holds the machines of each zone, where the autoscaler has chosen them.
	sizes zoneSizes
	// closed is why no machine can be added, if so.
	closed error
}

func (r *Reconciler) resolveShape(ctx context.Context, pool *v1alpha1.FakeNodePool) (shape, error) {
	spec := pool.Spec
	fixed := spec.NodeTemplate
	fixed.Labels, fixed.Taints = nil, nil
	encoded, err := json.Marshal(fixed)
	if err != nil {
		return shape{}, err
	}
	s := shape{id: fmt.Sprintf("%.6x", sha256.Sum256(append(encoded, spec.Cloud...))), zones: spec.Zones}

	defaultZones, capacity := []string{""}, spec.Capacity.List()
	if spec.Cloud != "" {
		cloud, err := lookup.FindCloud(ctx, r.Client, spec.Cloud)
		if err != nil {
			return shape{}, err
		}
		_, err = cloud.FindInstanceType(spec.InstanceType)
		s.closed = cmp.Or(err, cloud.CheckZones(spec.Zones...), cloud.Open(), cloud.CheckLabels())
		defaultZones, capacity = cloud.Zones, cloud.Capacity(spec.InstanceType, spec.Capacity)
	}
	s.closed = cmp.Or(s.closed, lookup.CheckMachine(spec.NodeTemplate, capacity))
	if len(s.zones) == 0 {
		s.zones = defaultZones
	}
	return s, nil
}

// autoscaledSizes returns what an autoscaled pool is to have. Once the autoscaler has spoken, replicas
// has no say, so that applying the pool's manifest again takes no busy Node away.
func autoscaledSizes(pool *v1alpha1.FakeNodePool, zones []string, members []member) zoneSizes {
	sizes, least := zoneSizes{}, 0
	if json.Unmarshal([]byte(pool.Annotations[v1alpha1.AnnotationZoneSizes]), &sizes) != nil || sizes == nil {
		sizes, least = zoneSizes{}, int(*pool.Spec.Replicas)
		for _, m := range members {
			if !m.lost && !m.draining {
				sizes[m.zone]++
			}
		}
	}
	bounds := pool.Spec.Autoscaling
	return sizes.fitted(zones, min(max(sizes.total(), least, int(bounds.MinReplicas)), int(bounds.MaxReplicas)))
}

func (s zoneSizes) total() (total int) {
	for _, size := range s {
		total += size
	}
	return total
}

// zoneSizes holds a number of machines for each zone.
type zoneSizes map[string]int

// fitted returns sizes for these zones that add up to total. The smallest zones grow, and the largest shrink.
func (s zoneSizes) fitted(zones []string, total int) zoneSizes {
	fitted := zoneSizes{}
	missing := total
	for _, zone := range zones {
		fitted[zone] = min(max(s[zone], 0), total)
		missing -= fitted[zone]
	}
	bySize := func(a, b string) int { return cmp.Compare(fitted[a], fitted[b]) }
	for ; missing > 0; missing-- {
		fitted[slices.MinFunc(zones, bySize)]++
	}
	for ; missing < 0; missing++ {
		fitted[slices.MaxFunc(zones, bySize)]--
	}
	return fitted
}
