// Package estimator answers Karmada's questions about FakeClusters, from their live Nodes and pods.
package estimator

import (
	"context"
	"fmt"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/estimator/pb"
	"github.com/backlot-testbed/backlot/internal/fakes/fault"
	"github.com/backlot-testbed/backlot/internal/journal"
	"github.com/backlot-testbed/backlot/internal/speed"
)

const serviceName = "github.com.karmada_io.karmada.pkg.estimator.service.Estimator"

// Workload names what a ResourceBinding places.
type Workload struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace"`
	Name       string `json:"name"`
}

func (w Workload) String() string {
	return fmt.Sprintf("%s %s %s/%s", w.APIVersion, w.Kind, w.Namespace, w.Name)
}

// Estimator serves every member.
type Estimator struct {
	Cache client.Reader
	// BindingOf returns the FakeBinding that runs a workload's replicas, or nil.
	BindingOf func(context.Context, Workload) (*v1alpha1.FakeBinding, error)
	// Faults and Journal may be nil.
	Faults  *fault.Board
	Journal journal.Recorder
	Speed   speed.Factor
}

// NewServer returns a server that answers only those who hold the credentials.
func (e *Estimator) NewServer(held Credentials) (*grpc.Server, error) {
	config, err := held.TLS()
	if err != nil {
		return nil, err
	}
	server := grpc.NewServer(grpc.Creds(credentials.NewTLS(config)))
	server.RegisterService(&grpc.ServiceDesc{ServiceName: serviceName, Methods: []grpc.MethodDesc{
		method(e, v1alpha1.MethodMaxReplicas, e.maxReplicas, func(n int32) any { return &pb.MaxAvailableReplicasResponse{MaxReplicas: n} }),
		method(e, v1alpha1.MethodMaxSets, e.maxSets, func(n int32) any { return &pb.MaxAvailableComponentSetsResponse{MaxSets: n} }),
		method(e, v1alpha1.MethodUnschedulable, e.unschedulable, func(n int32) any { return &pb.UnschedulableReplicasResponse{UnschedulableReplicas: n} }),
	}}, nil)
	return server, nil
}

// question is a pointer to a request of type T.
type question[T any] interface {
	*T
	GetCluster() string
}

// method describes a call that asks about one member, and is answered with one number.
func method[T any, Q question[T]](
	e *Estimator, name v1alpha1.EstimatorMethod, estimate func(context.Context, *v1alpha1.FakeCluster, Q) (int32, error), respond func(int32) any,
) grpc.MethodDesc {
	return grpc.MethodDesc{MethodName: string(name), Handler: func(_ any, ctx context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
		request := Q(new(T))
		if err := decode(request); err != nil {
			return nil, err
		}
		answer, err := e.serve(ctx, name, request.GetCluster(), func(cluster *v1alpha1.FakeCluster) (int32, error) { return estimate(ctx, cluster, request) })
		return respond(answer), err
	}}
}
