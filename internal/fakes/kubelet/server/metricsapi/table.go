package metricsapi

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/metrics/pkg/apis/metrics"
)

// tableOf returns what kubectl get prints, or false for an object that is not a sample.
func tableOf(object runtime.Object) (*metav1.Table, bool) {
	rows := []metav1.TableRow{}
	switch object := object.(type) {
	case *metrics.NodeMetrics:
		rows = append(rows, row(object.ObjectMeta, object.Usage))
	case *metrics.NodeMetricsList:
		for _, node := range object.Items {
			rows = append(rows, row(node.ObjectMeta, node.Usage))
		}
	case *metrics.PodMetrics:
		rows = append(rows, podRow(*object))
	case *metrics.PodMetricsList:
		for _, pod := range object.Items {
			rows = append(rows, podRow(pod))
		}
	default:
		return nil, false
	}
	return &metav1.Table{
		TypeMeta: metaKind("Table"),
		ColumnDefinitions: []metav1.TableColumnDefinition{
			{Name: "Name", Type: "string", Format: "name"},
			{Name: "CPU", Type: "string", Format: "quantity"},
			{Name: "Memory", Type: "string", Format: "quantity"},
			{Name: "Window", Type: "string", Format: "duration"},
		},
		Rows: rows,
	}, true
}

func podRow(pod metrics.PodMetrics) metav1.TableRow {
	var cpu, memory resource.Quantity
	for _, container := range pod.Containers {
		cpu.Add(*container.Usage.Cpu())
		memory.Add(*container.Usage.Memory())
	}
	return row(pod.ObjectMeta, corev1.ResourceList{corev1.ResourceCPU: cpu, corev1.ResourceMemory: memory})
}

func row(meta metav1.ObjectMeta, usage corev1.ResourceList) metav1.TableRow {
	return metav1.TableRow{
		Cells: []any{meta.Name, usage.Cpu().String(), usage.Memory().String(), window.Duration.String()},
		// kubectl takes the namespace and label columns from here.
		Object: runtime.RawExtension{Object: &metav1.PartialObjectMetadata{TypeMeta: metaKind("PartialObjectMetadata"), ObjectMeta: meta}},
	}
}

func metaKind(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: metav1.SchemeGroupVersion.String(), Kind: kind}
}
