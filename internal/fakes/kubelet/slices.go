package kubelet

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/containermanager"
)

// +kubebuilder:rbac:groups=resource.k8s.io,resources=resourceslices,verbs=get;create;delete

// publishSlices stands in for the DRA drivers of a Node. The slices go with the Node, which owns them.
func (k *Kubelet) publishSlices(ctx context.Context, h *host, node *corev1.Node) error {
	api := k.Client.ResourceV1().ResourceSlices()
	for _, slice := range containermanager.ResourceSlices(h.manager.GetNodeConfig()) {
		slice.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Node", Name: node.Name, UID: node.UID, Controller: new(true)}}
		old, err := api.Get(ctx, slice.Name, metav1.GetOptions{})
		if err == nil && metav1.IsControlledBy(old, node) {
			continue
		}
		if err == nil && ptr.Deref(old.Spec.NodeName, "") == node.Name {
			// It is left from an earlier Node of this name.
			err = api.Delete(ctx, slice.Name, metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(old.UID))})
		}
		if err == nil || apierrors.IsNotFound(err) {
			_, err = api.Create(ctx, &slice, metav1.CreateOptions{})
		}
		if err != nil {
			k.warnOfNode(node, "ResourceSliceRefused", "Cannot publish ResourceSlice %s: %v", slice.Name, err)
			return fmt.Errorf("publishing ResourceSlice %s: %w", slice.Name, err)
		}
	}
	return nil
}
