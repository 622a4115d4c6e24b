package kubelet

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	cloudproviderapi "k8s.io/cloud-provider/api"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/network"
)

// Machine is what a kubelet knows of its host when it registers.
type Machine struct {
	// Meta gives the Node's name, its owner, and the labels and annotations that never change.
	Meta       metav1.ObjectMeta
	ProviderID string
	Template   v1alpha1.NodeTemplate
	// Capacity may be partial.
	Capacity corev1.ResourceList
	// CloudAddresses are set when a cloud gave the machine its addresses, and is to initialize the Node.
	CloudAddresses []corev1.NodeAddress
}

// describe returns the Node of a machine as far as it needs no addresses, and its books.
func (k *Kubelet) describe(machine Machine) (*corev1.Node, *host, error) {
	node := &corev1.Node{
		ObjectMeta: *machine.Meta.DeepCopy(),
		Spec:       corev1.NodeSpec{ProviderID: machine.ProviderID},
		Status:     corev1.NodeStatus{Addresses: machine.CloudAddresses},
	}
	metav1.SetMetaDataAnnotation(&node.ObjectMeta, "volumes.kubernetes.io/controller-managed-attach-detach", "true")
	if addresses := network.HostIPs(machine.CloudAddresses); len(addresses) > 0 {
		node.Annotations[cloudproviderapi.AnnotationAlphaProvidedIPAddr] = strings.Join(network.Strings(addresses), ",")
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{
			Key: cloudproviderapi.TaintExternalCloudProvider, Value: "true", Effect: corev1.TaintEffectNoSchedule,
		})
	}
	k.Boundary.Fence(node)
	declare(node, machine.Template)

	record, err := json.Marshal(machineRecord{machine.Capacity, machine.Template.Hardware, machine.Template.Kubelet})
	if err != nil {
		return nil, nil, err
	}
	node.Annotations[v1alpha1.AnnotationMachine] = string(record)
	h, err := newHost(node)
	return node, h, err
}

// Preview returns the labels, taints and resources that a machine's Node would have.
func (k *Kubelet) Preview(machine Machine) (*corev1.Node, error) {
	node, h, err := k.describe(machine)
	if err == nil {
		completeLabels(node)
		h.completeResources(&node.Status, k.Clock.Now())
	}
	return node, err
}

// Register creates a machine's Node, complete and Ready, in one write.
func (k *Kubelet) Register(ctx context.Context, machine Machine) (*corev1.Node, error) {
	node, h, err := k.describe(machine)
	if err != nil {
		return nil, err
	}
	books, err := k.Network.Books(ctx)
	if err != nil {
		return nil, err
	}
	if err := k.completeObject(books, h, node); err != nil {
		return nil, err
	}
	if err := k.completeStatus(books, h, node, true); err != nil {
		return nil, err
	}
	created, err := k.Client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{})
	if err != nil {
		return nil, fmt.Errorf("registering node %s: %w", node.Name, err)
	}
	return created, nil
}
