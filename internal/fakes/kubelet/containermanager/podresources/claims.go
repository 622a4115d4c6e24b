package podresources

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	podresourcesv1 "k8s.io/kubelet/pkg/apis/podresources/v1"
)

// dynamicResources reports a container's claims, less those that are missing or not allocated.
func (s *Server) dynamicResources(ctx context.Context, pod *corev1.Pod, uses []corev1.ResourceClaim) ([]*podresourcesv1.DynamicResource, error) {
	if s.Claim == nil {
		return nil, nil
	}
	var all []*podresourcesv1.DynamicResource
	seen := map[string]bool{}
	for _, use := range uses {
		name := claimName(pod, use.Name)
		if name == "" || seen[name] {
			continue
		}
		seen[name] = true
		claim, err := s.Claim(ctx, pod.Namespace, name)
		if apierrors.IsNotFound(err) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("reading ResourceClaim %s/%s: %w", pod.Namespace, name, err)
		}
		if claim.Status.Allocation == nil {
			continue
		}
		resource := &podresourcesv1.DynamicResource{ClaimName: name, ClaimNamespace: pod.Namespace}
		for _, result := range claim.Status.Allocation.Devices.Results {
			resource.ClaimResources = append(resource.ClaimResources, &podresourcesv1.ClaimResource{
				DriverName: result.Driver, PoolName: result.Pool, DeviceName: result.Device, ShareId: (*string)(result.ShareID),
			})
		}
		all = append(all, resource)
	}
	return all, nil
}

// claimName returns the ResourceClaim that a name in the pod stands for, or "" if there is none yet.
func claimName(pod *corev1.Pod, local string) string {
	for _, claim := range pod.Spec.ResourceClaims {
		if claim.Name == local && claim.ResourceClaimName != nil {
			return *claim.ResourceClaimName
		}
	}
	for _, status := range pod.Status.ResourceClaimStatuses {
		if status.Name == local && status.ResourceClaimName != nil {
			return *status.ResourceClaimName
		}
	}
	return ""
}
