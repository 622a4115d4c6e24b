package cloud

import (
	"context"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// guardedClient is the client of Kubernetes' cloud controllers. They write to Nodes
// by name, and a name can pass to a real Node; it lets them reach only those in the view.
type guardedClient struct {
	kubernetes.Interface
	nodes nodeView
}

func (c guardedClient) CoreV1() corev1client.CoreV1Interface {
	return guardedCore{c.Interface.CoreV1(), c.nodes}
}

type guardedCore struct {
	corev1client.CoreV1Interface
	nodes nodeView
}

func (c guardedCore) Nodes() corev1client.NodeInterface {
	return guardedNodes{c.CoreV1Interface.Nodes(), c.nodes}
}

// guardedNodes needs no Update: that carries the UID and version of the view's copy.
type guardedNodes struct {
	corev1client.NodeInterface
	view nodeView
}

func (n guardedNodes) own(name string) (client.Object, error) {
	if node := n.view.get(client.ObjectKey{Name: name}); node != nil {
		return node, nil
	}
	return nil, apierrors.NewNotFound(corev1.Resource("nodes"), name)
}

func (n guardedNodes) Delete(ctx context.Context, name string, options metav1.DeleteOptions) error {
	node, err := n.own(name)
	if err != nil {
		return err
	}
	options.Preconditions = metav1.NewUIDPreconditions(string(node.GetUID()))
	return n.NodeInterface.Delete(ctx, name, options)
}

// Patch adds the Node's UID, which cannot change, so that the server refuses the patch for any other.
func (n guardedNodes) Patch(ctx context.Context, name string, kind types.PatchType, patch []byte, options metav1.PatchOptions, subresources ...string) (*corev1.Node, error) {
	node, err := n.own(name)
	if err != nil {
		return nil, err
	}
	var fields map[string]any
	if err := json.Unmarshal(patch, &fields); err != nil {
		return nil, err
	}
	if err := unstructured.SetNestedField(fields, string(node.GetUID()), "metadata", "uid"); err != nil {
		return nil, err
	}
	if patch, err = json.Marshal(fields); err != nil {
		return nil, err
	}
	return n.NodeInterface.Patch(ctx, name, kind, patch, options, subresources...)
}

func (n guardedNodes) PatchStatus(ctx context.Context, name string, patch []byte) (*corev1.Node, error) {
	return n.Patch(ctx, name, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status")
}
