package kubelet

import (
	"encoding/json"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/containermanager"
)

var defaultCapacity = corev1.ResourceList{
	corev1.ResourceCPU:              resource.MustParse("8"),
	corev1.ResourceMemory:           resource.MustParse("32Gi"),
	corev1.ResourceEphemeralStorage: resource.MustParse("100Gi"),
	corev1.ResourcePods:             resource.MustParse("110"),
}

// machineRecord is what a Node was registered with. It is kept on the Node, so that
// a running machine stays as it is whatever becomes of its pool or its cloud.
type machineRecord struct {
	Capacity corev1.ResourceList      `json:"capacity,omitempty"`
	Hardware v1alpha1.Hardware        `json:"hardware,omitzero"`
	Kubelet  v1alpha1.KubeletSettings `json:"kubelet,omitzero"`
}

// machineOf returns a Node's record. An adopted Node has none, and is what its status says.
func machineOf(node *corev1.Node) (machine machineRecord, registered bool) {
	if text, ok := node.Annotations[v1alpha1.AnnotationMachine]; ok && json.Unmarshal([]byte(text), &machine) == nil {
		return machine, true
	}
	machine = machineRecord{Capacity: corev1.ResourceList{}}
	maps.Copy(machine.Capacity, node.Status.Allocatable)
	maps.Copy(machine.Capacity, node.Status.Capacity)
	return machine, false
}

func (m machineRecord) config(name string) containermanager.Config {
	capacity := maps.Clone(defaultCapacity)
	maps.Copy(capacity, m.Capacity)
	return containermanager.Config{NodeName: name, Capacity: capacity, Hardware: m.Hardware, Policy: m.Kubelet.ResourcePolicy}
}

func (m machineRecord) startManager(name string) (containermanager.Manager, error) {
	manager, err := containermanager.New(m.config(name))
	if err != nil {
		return nil, err
	}
	return manager, manager.Start()
}

func (m machineRecord) shutdownGrace() time.Duration {
	return m.Kubelet.ShutdownGracePeriod.Or(0)
}

// CheckMachine returns why a kubelet would refuse to start on such a machine.
func CheckMachine(template v1alpha1.NodeTemplate, capacity corev1.ResourceList) error {
	_, err := machineRecord{capacity, template.Hardware, template.Kubelet}.startManager("")
	return err
}

// stoppedAt returns when a Node's machine was switched off, if it is off.
func stoppedAt(node *corev1.Node) (time.Time, bool) {
	text, stopped := node.Annotations[v1alpha1.AnnotationStoppedAt]
	at, _ := time.Parse(time.RFC3339Nano, text)
	return at, stopped
}
