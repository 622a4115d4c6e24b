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
	"github.com/backlot-testbed/backlot/internal/speed"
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
	// refused is how much of its size is taken by machines that the cloud has no room for. A scan sets that aside at first.
	refused int
	// rolling says that some members are to be replaced.
	rolling bool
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
	byZone, overQuota := map[string][]member{}, false
	for _, m := range scaled.members {
		byZone[m.zone] = append(byZone[m.zone], m)
		overQuota = overQuota || m.refusal != nil && m.refusal.Reason == v1alpha1.ReasonQuotaExceeded
	}
	sizes := autoscaledSizes(pool, shape.zones, scaled.members)
	for _, name := range shape.zones {
		zone := &scaledZone{name: name, members: slices.DeleteFunc(slices.Clone(byZone[name]), func(m member) bool { return m.refusal != nil })}
		if zone.Group, err = r.groupOf(ctx, pool, name); err != nil {
			return nil, err
		}
		if len(zone.members) < len(byZone[name]) {
			zone.Closed, zone.refused = true, max(sizes[name]-len(zone.members), 0)
		}
		zone.Size, zone.Closed = sizes[name]-zone.refused, zone.Closed || overQuota
		zone.rolling = slices.ContainsFunc(byZone[name], func(m member) bool { return m.shape != shape.id })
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
		for _, level := range home.Spec.Instances.Topology {
			nodeLabels[level.Label] = packing.Unknown
		}
	}
	if nodeLabels[v1alpha1.LabelPool] = pool.Name; zone != "" {
		nodeLabels[corev1.LabelTopologyZone] = zone
	}
	group.Blank, err = r.Kubelet.Preview(kubelet.Machine{
		Meta: metav1.ObjectMeta{Name: pool.Name, Labels: nodeLabels}, Template: spec.NodeTemplate, Capacity: capacity,
	})
	return group, err
}

func (p *scaledPool) size() (size int) {
	for _, zone := range p.zones {
		size += zone.Size
	}
	return size
}

// settleRefused keeps asking for the refused machines that pods wait for, so that the pool
// shows the cause. Those that only the minimum needs move to a zone that is open, if there is one.
func (p *scaledPool) settleRefused() {
	bounds := p.Spec.Autoscaling
	for _, zone := range p.zones {
		if zone.Missed || zone.rolling {
			back := min(zone.refused, max(int(bounds.MaxReplicas)-p.size(), 0))
			zone.Size, zone.refused = zone.Size+back, zone.refused-back
		}
	}
	open := slices.DeleteFunc(slices.Clone(p.zones), func(zone *scaledZone) bool { return zone.Closed })
	for _, zone := range p.zones {
		for ; zone.refused > 0 && p.size() < int(bounds.MinReplicas); zone.refused-- {
			if len(open) == 0 {
				zone.Size++
			} else {
				slices.MinFunc(open, func(a, b *scaledZone) int { return cmp.Compare(a.Size, b.Size) }).Size++
			}
		}
	}
}

// shrink gives up the Nodes that have been empty for long enough. It returns when to look again, or zero.
func (p *scaledPool) shrink(now time.Time, pace speed.Factor, busy sets.Set[string]) (recheck time.Duration) {
	spare := p.size() - int(p.Spec.Autoscaling.MinReplicas)
	patience := pace.Wall(p.Spec.Autoscaling.ScaleDownAfter.Or(defaultScaleDownAfter))
	for _, zone := range p.zones {
		// Only in a zone that has just the machines it is to have does one fewer mean one of these.
		if zone.rolling || len(zone.members) != zone.Size {
			continue
		}
		// The pool gives up a zone's members in this order, so it ends at the first that must stay.
		slices.SortFunc(zone.members, byWorth)
		for _, m := range slices.Backward(zone.members) {
			if spare <= 0 || m.emptySince.IsZero() || busy.Has(m.node.Name) {
				break
			}
			if left := m.emptySince.Add(patience).Sub(now); left > 0 {
				recheck = min(cmp.Or(recheck, left), left)
				break
			}
			zone.Size--
			spare--
		}
	}
	return recheck
}
