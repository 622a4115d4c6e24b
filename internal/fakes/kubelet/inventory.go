package kubelet

import (
	"context"
	"fmt"
	"net"
	"slices"

	"google.golang.org/grpc"
	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	podresourcesv1 "k8s.io/kubelet/pkg/apis/podresources/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/containermanager/podresources"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
)

// Inventory is the podresources API of one Node. It loads the books from the cluster
// for each call, as a kubelet that starts would, so it can run in any process.
type Inventory struct {
	podresourcesv1.UnimplementedPodResourcesListerServer
	cluster client.Reader
	node    string
}

// NewInventory returns the API of a fake Node. cluster must have no cache.
func NewInventory(ctx context.Context, cluster client.Reader, node string) (*Inventory, error) {
	inventory := &Inventory{cluster: cluster, node: node}
	_, err := inventory.load(ctx)
	return inventory, err
}

// Serve answers on a listener until ctx ends.
func (i *Inventory) Serve(ctx context.Context, listener net.Listener) error {
	server := grpc.NewServer()
	podresourcesv1.RegisterPodResourcesListerServer(server, i)
	defer context.AfterFunc(ctx, server.Stop)()
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}

func (i *Inventory) load(ctx context.Context) (*podresources.Server, error) {
	var node corev1.Node
	if err := i.cluster.Get(ctx, client.ObjectKey{Name: i.node}, &node); err != nil {
		return nil, err
	}
	if !(ownership.Boundary{Dedicated: true}).OwnsNode(&node) {
		return nil, fmt.Errorf("node %s is not a fake node", i.node)
	}
	h, err := newHost(&node)
	if err != nil {
		return nil, err
	}
	pods, err := index.List[corev1.Pod](ctx, i.cluster, &corev1.PodList{}, client.MatchingFields{"spec.nodeName": i.node})
	pods = slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return lifecycle.Terminal(pod.Status.Phase) || h.awaitsAdmission(pod) })
	for _, pod := range pods {
		h.restore(pod)
	}
	return &podresources.Server{
		Manager:    h.manager,
		ActivePods: func(context.Context) ([]*corev1.Pod, error) { return pods, nil },
		Claim: func(ctx context.Context, namespace, name string) (*resourcev1.ResourceClaim, error) {
			return index.Peek[resourcev1.ResourceClaim](ctx, i.cluster, client.ObjectKey{Namespace: namespace, Name: name})
		},
	}, err
}

func answer[Request, Response any](ctx context.Context, i *Inventory, method func(*podresources.Server, context.Context, Request) (*Response, error), request Request) (*Response, error) {
	server, err := i.load(ctx)
	if err != nil {
		return nil, err
	}
	return method(server, ctx, request)
}

// List implements the API.
func (i *Inventory) List(ctx context.Context, request *podresourcesv1.ListPodResourcesRequest) (*podresourcesv1.ListPodResourcesResponse, error) {
	return answer(ctx, i, (*podresources.Server).List, request)
}

// Get implements the API.
func (i *Inventory) Get(ctx context.Context, request *podresourcesv1.GetPodResourcesRequest) (*podresourcesv1.GetPodResourcesResponse, error) {
	return answer(ctx, i, (*podresources.Server).Get, request)
}

// GetAllocatableResources implements the API.
func (i *Inventory) GetAllocatableResources(ctx context.Context, request *podresourcesv1.AllocatableResourcesRequest) (*podresourcesv1.AllocatableResourcesResponse, error) {
	return answer(ctx, i, (*podresources.Server).GetAllocatableResources, request)
}
