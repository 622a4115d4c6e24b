package estimator

import (
	"context"
	"math"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/estimator/pb"
	"github.com/backlot-testbed/backlot/internal/fakes/member"
)

func (e *Estimator) maxReplicas(ctx context.Context, cluster *v1alpha1.FakeCluster, request *pb.MaxAvailableReplicasRequest) (int32, error) {
	replica, err := replicaOf(request.GetReplicaRequirements())
	if err != nil {
		return 0, invalid(err)
	}
	room, err := e.roomAfter(ctx, cluster, request.GetAssumedWorkloads())
	if err != nil {
		return 0, err
	}
	return room.Fits(replica), nil
}

func (e *Estimator) maxSets(ctx context.Context, cluster *v1alpha1.FakeCluster, request *pb.MaxAvailableComponentSetsRequest) (int32, error) {
	parts, err := partsOf(request.GetComponents())
	if err != nil {
		return 0, invalid(err)
	} else if len(parts) == 0 {
		return 0, status.Error(codes.InvalidArgument, "no component has replicas")
	}
	room, err := e.roomAfter(ctx, cluster, request.GetAssumedWorkloads())
	if err != nil {
		return 0, err
	}
	return takeSets(room, parts), nil
}

// takeSets fills a room, and returns the number of whole sets. One set at a time would cost a pass
// over the Nodes for each, so it takes batches that leave each part its share of what is left.
func takeSets(room *member.Room, parts []part) int32 {
	for sets := int64(0); sets < math.MaxInt32; {
		most := int32(math.MaxInt32)
		for _, p := range parts {
			most = min(most, room.Fits(p.replica)/p.count)
		}
		batch := max(most/int32(2*len(parts)), 1)
		whole := batch
		for _, p := range parts {
			whole = min(whole, room.Take(p.replica, batch*p.count)/p.count)
		}
		if sets += int64(whole); whole < batch {
			return int32(min(sets, math.MaxInt32))
		}
	}
	return math.MaxInt32
}

// roomAfter returns what a member has left once the assumed workloads run on it.
func (e *Estimator) roomAfter(ctx context.Context, cluster *v1alpha1.FakeCluster, assumed []*pb.AssumedWorkload) (*member.Room, error) {
	room, err := member.RoomOf(ctx, e.Cache, cluster)
	if err != nil {
		return nil, err
	}
	for _, workload := range assumed {
		parts, err := partsOf(workload.GetComponents())
		if err != nil {
			return nil, invalid(err)
		}
		for _, p := range parts {
			room.Take(p.replica, p.count)
		}
	}
	return room, nil
}

func (e *Estimator) unschedulable(ctx context.Context, cluster *v1alpha1.FakeCluster, request *pb.UnschedulableReplicasRequest) (int32, error) {
	named := request.GetResource()
	workload := Workload{APIVersion: named.GetApiVersion(), Kind: named.GetKind(), Namespace: named.GetNamespace(), Name: named.GetName()}
	binding, err := e.BindingOf(ctx, workload)
	if err != nil {
		return 0, err
	} else if binding == nil {
		return 0, status.Errorf(codes.NotFound, "no ResourceBinding has put %s on a FakeCluster", workload)
	}
	return member.Unschedulable(ctx, e.Cache, binding, cluster.Name, time.Duration(request.GetUnschedulableThreshold()), e.Speed)
}

func invalid(err error) error { return status.Error(codes.InvalidArgument, err.Error()) }
