package karmada

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/estimator"
)

// Karmada's defaults for finding a member's estimator.
const (
	namespace     = "karmada-system"
	servicePrefix = "karmada-scheduler-estimator-"
	servicePort   = 10352
)

var (
	fakeClusterKind = v1alpha1.GroupVersion.WithKind("FakeCluster")
	clusterKind     = schema.GroupVersionKind{Group: "cluster.karmada.io", Version: "v1alpha1", Kind: "Cluster"}
	bindingKind     = schema.GroupVersionKind{Group: "work.karmada.io", Version: "v1alpha2", Kind: "ResourceBinding"}
	// definitions name the CRDs of those two.
	definitions = [...]string{"clusters.cluster.karmada.io", "resourcebindings.work.karmada.io"}
)

// The types below are as much of Karmada's as the mirror reads or writes.

type clusterSpec struct {
	SyncMode string         `json:"syncMode"`
	Taints   []corev1.Taint `json:"taints"`
}

type clusterStatus struct {
	APIEnablements  []apiEnablement          `json:"apiEnablements"`
	Conditions      []metav1.Condition       `json:"conditions"`
	NodeSummary     nodeSummary              `json:"nodeSummary"`
	ResourceSummary v1alpha1.ResourceSummary `json:"resourceSummary"`
}

type apiEnablement struct {
	GroupVersion string        `json:"groupVersion"`
	Resources    []apiResource `json:"resources"`
}

type apiResource struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
}

type nodeSummary struct {
	TotalNum int32 `json:"totalNum"`
	ReadyNum int32 `json:"readyNum"`
}

type bindingSpec struct {
	Resource            estimator.Workload `json:"resource"`
	ReplicaRequirements struct {
		ResourceRequest   corev1.ResourceList `json:"resourceRequest"`
		PriorityClassName string              `json:"priorityClassName"`
		NodeClaim         struct {
			NodeSelector     map[string]string    `json:"nodeSelector"`
			HardNodeAffinity *corev1.NodeSelector `json:"hardNodeAffinity"`
			Tolerations      []corev1.Toleration  `json:"tolerations"`
		} `json:"nodeClaim"`
	} `json:"replicaRequirements"`
	Clusters []target `json:"clusters"`
}

type target struct {
	Name     string `json:"name"`
	Replicas int32  `json:"replicas"`
}

type memberStatus struct {
	ClusterName    string          `json:"clusterName"`
	Applied        bool            `json:"applied"`
	AppliedMessage string          `json:"appliedMessage"`
	Health         string          `json:"health"`
	Status         *workloadStatus `json:"status,omitempty"`
}

// workloadStatus leaves zeros out as a Deployment's does, and the descheduler tells them from a count.
type workloadStatus struct {
	Replicas          int32 `json:"replicas,omitempty"`
	ReadyReplicas     int32 `json:"readyReplicas,omitempty"`
	AvailableReplicas int32 `json:"availableReplicas,omitempty"`
}

func blank(kind schema.GroupVersionKind, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	object.SetName(name)
	return object
}

func listOf(kind schema.GroupVersionKind) *unstructured.UnstructuredList {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	return list
}

// read returns an object's spec or status.
func read[T any](object *unstructured.Unstructured, part string) (value T, err error) {
	fields, _ := object.Object[part].(map[string]any)
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &value)
	return value, err
}

// write sets the value's fields in an object's spec or status, and leaves the others.
func write[T any](object *unstructured.Unstructured, part string, value T) error {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&value)
	if err != nil {
		return err
	}
	for name, field := range fields {
		if field == nil {
			unstructured.RemoveNestedField(object.Object, part, name)
		} else if err := unstructured.SetNestedField(object.Object, field, part, name); err != nil {
			return err
		}
	}
	return nil
}
