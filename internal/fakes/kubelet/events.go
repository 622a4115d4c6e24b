package kubelet

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/record"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
)

// recorder speaks as one Node's kubelet, through the API that a kubelet uses.
func (k *Kubelet) recorder(node string) record.EventRecorder {
	return k.events.NewRecorder(scheme.Scheme, corev1.EventSource{Component: "kubelet", Host: node})
}

func (k *Kubelet) warnOfNode(node *corev1.Node, reason, format string, args ...any) {
	k.recorder(node.Name).Eventf(node, corev1.EventTypeWarning, reason, format, args...)
}

func (k *Kubelet) recordPodEvents(h *host, pod *corev1.Pod, events []lifecycle.Event) {
	for _, event := range events {
		if event.Kind == lifecycle.Routine && !h.machine.Kubelet.RoutineEvents || event.Reason == "" {
			continue
		}
		eventType := corev1.EventTypeNormal
		if event.Kind == lifecycle.Warning {
			eventType = corev1.EventTypeWarning
		}
		k.recorder(h.name).Event(&corev1.ObjectReference{
			APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID, FieldPath: event.FieldPath,
		}, eventType, event.Reason, event.Message)
	}
}
