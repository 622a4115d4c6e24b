package fakenodepool

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet"
	"github.com/backlot-testbed/backlot/internal/fakes/packing"
)

const defaultScaleDownAfter = time.Minute

// scaledPool is a pool that follows demand, during one scan.
type scaledPool struct {
	*v1alpha1.FakeNodePool
	// members leaves out those that are leaving.
	members []member
	zones   []*scaledZone
}

type scaledZone struct {
	packing.Group
	name    string
	members []member
	// settled says that the zone has just the machines that it is to have, so that one fewer means one of these.
	settled bool
}

// survey returns the pools that follow demand and can make machines, by name.
func (r *scaler) survey(ctx context.Context) (pools []*scaledPool, err error) {
	all, err := index.List[v1alpha1.FakeNodePool](ctx, r.Client, &v1alpha1.FakeNodePoolList{})
	slices.SortFunc(all, func(a, b *v1alpha1.FakeNodePool) int { return cmp.Compare(a.Name, b.Name) })
	for _, pool := range all {
		if pool.Spec.Autoscaling == nil || pool.DeletionTimestamp != nil {
			continue
		}
		// The pool's own status says what is wrong with it.
		shape, shapeErr := r.resolveShape(ctx, pool)
		if shapeErr != nil || shape.closed != nil {
			continue
		}
		scaled, err := r.describeScaled(ctx, pool, shape)
		if err != nil {
			return nil, err
		}
		pools = append(pools, scaled)
	}
	return pools, err
}

func (r *scaler) describeScaled(ctx context.Context, pool *v1alpha1.FakeNodePool, shape shape) (*scaledPool, error) {
	members, err := r.members(ctx, pool)
	if err != nil {
		return nil, err
	}
	scaled := &scaledPool{FakeNodePool: pool, members: slices.DeleteFunc(members, func(m member) bool { return m.lost || m.draining })}
	byZone, present, overQuota := map[string][]member{}, zoneSizes{}, false
	for _, m := range scaled.members {
		byZone[m.zone] = append(byZone[m.zone], m)
		present[m.zone]++
		overQuota = overQuota || m.refusal != nil && m.refusal.Reason == v1alpha1.ReasonQuotaExceeded
	}
	if shape.sizes == nil {
		shape.sizes = present
	}
	bounds := pool.Spec.Autoscaling
	sizes := shape.sizes.fitted(shape.zones, int(min(max(*pool.Spec.Replicas, bounds.MinReplicas), bounds.MaxReplicas)))
	for _, name := range shape.zones {
		zone := &scaledZone{name: name, members: byZone[name]}
		if zone.Group, err = r.groupOf(ctx, pool, name); err != nil {
			return nil, err
		}
		zone.Size = sizes[name]
		zone.Closed = overQuota || slices.ContainsFunc(zone.members, func(m member) bool { return m.refusal != nil })
		zone.settled = len(zone.members) == zone.Size && !slices.ContainsFunc(zone.members, func(m member) bool { return m.shape != shape.id })
		scaled.zones = append(scaled.zones, zone)
	}
	return scaled, nil
}

// groupOf describes a new Node of a pool, as its kubelet and its cloud would make it.
func (r *scaler) groupOf(ctx context.Context, pool *v1alpha1.FakeNodePool, zone string) (group packing.Group, err error) {
	spec := pool.Spec
	capacity, nodeLabels := spec.Capacity.List(), map[string]string{}
	group.MaxDisks = math.MaxInt32
	if spec.Cloud != "" {
		home, err := lookup.FindCloud(ctx, r.Client, spec.Cloud)
		if err != nil {
			return group, err
		}
		offered, _ := home.InstanceType(spec.InstanceType)
		capacity, group.MaxDisks = home.Capacity(offered.Name, spec.Capacity), int(home.MaxDisks(offered.Name))
		nodeLabels = home.MachineLabels(offered.Name, zone, spec.Spot, nil)
		nodeLabels[v1alpha1.LabelCloud], nodeLabels[corev1.LabelTopologyRegion], nodeLabels[corev1.LabelInstanceTypeStable] = home.Name, home.Spec.Region, offered.Name
	}
	if nodeLabels[v1alpha1.LabelPool] = pool.Name; zone != "" {
		nodeLabels[corev1.LabelTopologyZone] = zone
	}
	group.Blank, err = r.Kubelet.Preview(kubelet.Machine{
		Meta: metav1.ObjectMeta{Name: pool.Name, Labels: nodeLabels}, Template: spec.NodeTemplate, Capacity: capacity,
	})
	return group, err
}

// shrink gives up the Nodes that have been empty for long enough, and the machines that
// the cloud has refused and no pod waits for. It returns when to look again, or zero.
func (p *scaledPool) shrink(now time.Time, busy sets.Set[string]) (recheck time.Duration) {
	spare := -int(p.Spec.Autoscaling.MinReplicas)
	for _, zone := range p.zones {
		spare += zone.Size
	}
	patience := p.Spec.Autoscaling.ScaleDownAfter.Or(defaultScaleDownAfter)
	for _, zone := range p.zones {
		// The pool gives up a zone's members in this order, so it ends at the first that must stay.
		slices.SortFunc(zone.members, byWorth)
		for _, m := range slices.Backward(zone.members) {
			if !zone.settled || spare <= 0 || m.refusal != nil && zone.Missed {
				break
			}
			if m.refusal == nil {
				if m.emptySince.IsZero() || busy.Has(m.node.Name) {
					break
				}
				if left := m.emptySince.Add(patience).Sub(now); left > 0 {
					recheck = min(cmp.Or(recheck, left), left)
					break
				}
			}
			zone.Size--
			spare--
		}
	}
	return recheck
}
