package metricsapi

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/metrics/pkg/apis/metrics"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/server"
)

// window is the span that a sample claims to cover. It is short because the autoscaler
// ignores a new pod's CPU until the pod has been ready for a whole window.
var window = metav1.Duration{Duration: time.Second}

func (a api) nodes(r *http.Request) (runtime.Object, error) {
	wanted, err := selectionOf(r, "nodes")
	if err != nil {
		return nil, err
	}
	nodes, err := a.source.Nodes(r.Context(), wanted.Query)
	if err != nil {
		return nil, err
	}
	items := []metrics.NodeMetrics{}
	for _, node := range nodes {
		if wanted.matches("", node.Name, node.Labels) {
			items = append(items, nodeMetrics(node))
		}
	}
	switch {
	case wanted.Name == "":
		slices.SortFunc(items, func(a, b metrics.NodeMetrics) int { return cmp.Compare(a.Name, b.Name) })
		return &metrics.NodeMetricsList{Items: items}, nil
	case len(items) == 0:
		return nil, apierrors.NewNotFound(metrics.Resource("nodes"), wanted.Name)
	}
	return &items[0], nil
}

func (a api) pods(r *http.Request) (runtime.Object, error) {
	wanted, err := selectionOf(r, "pods")
	if err != nil {
		return nil, err
	}
	pods, err := a.source.Pods(r.Context(), wanted.Query)
	if err != nil {
		return nil, err
	}
	items, now := []metrics.PodMetrics{}, metav1.NewTime(a.clock.Now())
	for _, pod := range pods {
		// The autoscaler would take a sample without containers for an idle pod.
		if len(pod.Containers) > 0 && wanted.matches(pod.Namespace, pod.Name, pod.Labels) {
			items = append(items, podMetrics(pod, now))
		}
	}
	switch {
	case wanted.Name == "":
		slices.SortFunc(items, func(a, b metrics.PodMetrics) int {
			return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
		})
		return &metrics.PodMetricsList{Items: items}, nil
	case len(items) == 0:
		return nil, apierrors.NewNotFound(metrics.Resource("pods"), wanted.Name)
	}
	return &items[0], nil
}

func nodeMetrics(node server.NodeUsage) metrics.NodeMetrics {
	now := metav1.NewTime(node.SampleTime)
	return metrics.NodeMetrics{
		ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels, CreationTimestamp: now},
		Timestamp:  now,
		Window:     window,
		Usage:      quantities(node.Total()),
	}
}

func podMetrics(pod server.PodUsage, now metav1.Time) metrics.PodMetrics {
	containers := make([]metrics.ContainerMetrics, len(pod.Containers))
	for i, container := range pod.Containers {
		containers[i] = metrics.ContainerMetrics{Name: container.Name, Usage: quantities(container.Usage)}
	}
	return metrics.PodMetrics{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, Labels: pod.Labels, CreationTimestamp: now},
		Timestamp:  now,
		Window:     window,
		Containers: containers,
	}
}

func quantities(usage server.Usage) corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewScaledQuantity(int64(usage.NanoCores), resource.Nano),
		corev1.ResourceMemory: *resource.NewQuantity(int64(usage.WorkingSetBytes), resource.BinarySI),
	}
}
