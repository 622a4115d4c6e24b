package cloud

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
)

// Guarded returns the client of a cloud's controllers, whose view holds just this Node.
func Guarded(client kubernetes.Interface, node *corev1.Node) kubernetes.Interface {
	view := newNodeView()
	view.set(node)
	return guardedClient{client, view}
}
