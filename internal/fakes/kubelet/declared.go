package kubelet

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// declaration is what a Node last got from its template. A Node changes only when
// the template does, so a start-up taint that an agent has lifted stays lifted.
type declaration struct {
	Labels map[string]string `json:"labels,omitempty"`
	Taints []v1alpha1.Taint  `json:"taints,omitempty"`
}

func declarationOf(node *corev1.Node) (d declaration) {
	// A record that someone has mangled counts as empty, and is written anew.
	_ = json.Unmarshal([]byte(node.Annotations[v1alpha1.AnnotationDeclared]), &d)
	return d
}

// Declares reports whether a Node has been given the labels and taints of this template.
func Declares(node *corev1.Node, template v1alpha1.NodeTemplate) bool {
	d := declarationOf(node)
	return maps.Equal(d.Labels, template.Labels) && slices.Equal(d.Taints, template.Taints)
}

// Redeclare brings a Node's labels and taints in line with a changed template.
func (k *Kubelet) Redeclare(ctx context.Context, node *corev1.Node, template v1alpha1.NodeTemplate) error {
	if Declares(node, template) {
		return nil
	}
	node = node.DeepCopy()
	declare(node, template)
	if _, err := k.Client.CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{}); err != nil {
		return fmt.Errorf("labelling node %s: %w", node.Name, err)
	}
	return nil
}

func declare(node *corev1.Node, template v1alpha1.NodeTemplate) {
	old := declarationOf(node)
	for key := range old.Labels {
		delete(node.Labels, key)
	}
	for key, value := range template.Labels {
		metav1.SetMetaDataLabel(&node.ObjectMeta, key, value)
	}

	remove := func(taint v1alpha1.Taint) {
		node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(t corev1.Taint) bool {
			return t.Key == taint.Key && t.Effect == taint.Effect
		})
	}
	for _, taint := range old.Taints {
		if !slices.Contains(template.Taints, taint) {
			remove(taint)
		}
	}
	for _, taint := range template.Taints {
		if !slices.Contains(old.Taints, taint) {
			remove(taint)
			node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: taint.Effect})
		}
	}

	record, _ := json.Marshal(declaration{Labels: template.Labels, Taints: template.Taints})
	metav1.SetMetaDataAnnotation(&node.ObjectMeta, v1alpha1.AnnotationDeclared, string(record))
}
