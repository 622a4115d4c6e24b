// Package podresources serves the kubelet's podresources gRPC API from a node's books.
package podresources

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	podresourcesv1 "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/containermanager"
)

// Server answers for one node.
type Server struct {
	podresourcesv1.UnimplementedPodResourcesListerServer

	// Manager is the node's container manager.
	Manager containermanager.Inventory
	// ActivePods returns the node's pods that are admitted and have not ended.
	ActivePods func(ctx context.Context) ([]*corev1.Pod, error)
	// Claim fetches a ResourceClaim. If it is nil, no dynamic resources are reported.
	Claim func(ctx context.Context, namespace, name string) (*resourcev1.ResourceClaim, error)
}

var _ podresourcesv1.PodResourcesListerServer = (*Server)(nil)

// List reports what each active pod holds.
func (s *Server) List(ctx context.Context, _ *podresourcesv1.ListPodResourcesRequest) (*podresourcesv1.ListPodResourcesResponse, error) {
	pods, err := s.ActivePods(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the node's pods: %w", err)
	}
	response := &podresourcesv1.ListPodResourcesResponse{}
	for _, pod := range pods {
		resources, err := s.describe(ctx, pod)
		if err != nil {
			return nil, err
		}
		response.PodResources = append(response.PodResources, resources)
	}
	return response, nil
}

// Get reports what one active pod holds.
func (s *Server) Get(ctx context.Context, request *podresourcesv1.GetPodResourcesRequest) (*podresourcesv1.GetPodResourcesResponse, error) {
	pods, err := s.ActivePods(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the node's pods: %w", err)
	}
	for _, pod := range pods {
		if pod.Namespace == request.GetPodNamespace() && pod.Name == request.GetPodName() {
			resources, err := s.describe(ctx, pod)
			if err != nil {
				return nil, err
			}
			return &podresourcesv1.GetPodResourcesResponse{PodResources: resources}, nil
		}
	}
	// The kubelet's clients see the code Unknown here, not NotFound.
	return nil, fmt.Errorf("pod %s in namespace %s not found", request.GetPodName(), request.GetPodNamespace())
}

// GetAllocatableResources reports what pods can hold, in use or not.
func (s *Server) GetAllocatableResources(context.Context, *podresourcesv1.AllocatableResourcesRequest) (*podresourcesv1.AllocatableResourcesResponse, error) {
	return &podresourcesv1.AllocatableResourcesResponse{
		Devices: wireDevices(s.Manager.GetAllocatableDevices()),
		CpuIds:  wireCPUs(s.Manager.GetAllocatableCPUs()),
		Memory:  wireMemory(s.Manager.GetAllocatableMemory()),
	}, nil
}

func (s *Server) describe(ctx context.Context, pod *corev1.Pod) (*podresourcesv1.PodResources, error) {
	resources := &podresourcesv1.PodResources{Name: pod.Name, Namespace: pod.Namespace}
	for _, container := range longRunning(pod) {
		claims, err := s.dynamicResources(ctx, pod, container.Resources.Claims)
		if err != nil {
			return nil, err
		}
		resources.Containers = append(resources.Containers, &podresourcesv1.ContainerResources{
			Name:             container.Name,
			Devices:          wireDevices(s.Manager.GetDevices(pod.UID, container.Name)),
			CpuIds:           wireCPUs(s.Manager.GetCPUs(pod.UID, container.Name)),
			Memory:           wireMemory(s.Manager.GetMemory(pod.UID, container.Name)),
			DynamicResources: claims,
		})
	}
	return resources, nil
}

// longRunning returns a pod's sidecars and regular containers.
func longRunning(pod *corev1.Pod) []corev1.Container {
	var containers []corev1.Container
	for _, c := range pod.Spec.InitContainers {
		if c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			containers = append(containers, c)
		}
	}
	return append(containers, pod.Spec.Containers...)
}
