package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Victims chooses Nodes or pods. With neither count nor percent, a fault that lasts covers all that match, newcomers too.
type Victims struct {
	// selector matches their labels. The default is all.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// names narrows them to those of these names.
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=253
	// +optional
	Names []string `json:"names,omitempty"`

	// count chooses so many of them. The fault waits until there are enough.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=20000
	// +optional
	Count *int32 `json:"count,omitempty"`

	// percent chooses this share of them, rounded up.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	// +optional
	Percent *int32 `json:"percent,omitempty"`
}

// NodeAction is what befalls a Node.
// +kubebuilder:validation:Enum=Silence;NotReady;MemoryPressure;DiskPressure;PIDPressure;UnhealthyDevices;Stop;Shutdown;Terminate;Reboot;Reclaim
type NodeAction string

// The actions on Nodes. The last three happen once; the others last.
const (
	NodeSilence          NodeAction = "Silence"
	NodeNotReady         NodeAction = "NotReady"
	NodeMemoryPressure   NodeAction = "MemoryPressure"
	NodeDiskPressure     NodeAction = "DiskPressure"
	NodePIDPressure      NodeAction = "PIDPressure"
	NodeUnhealthyDevices NodeAction = "UnhealthyDevices"
	NodeStop             NodeAction = "Stop"
	NodeShutdown         NodeAction = "Shutdown"
	NodeTerminate        NodeAction = "Terminate"
	NodeReboot           NodeAction = "Reboot"
	NodeReclaim          NodeAction = "Reclaim"
)

// NodeFault is a failure of fake Nodes.
// +kubebuilder:validation:XValidation:rule="!has(self.count) || !has(self.percent)",message="give count or percent, not both"
// +kubebuilder:validation:XValidation:rule="self.action == 'UnhealthyDevices' || !has(self.resource) && !has(self.devices)",message="resource and devices are for UnhealthyDevices"
// +kubebuilder:validation:XValidation:rule="self.action == 'Shutdown' || !has(self.gracePeriod)",message="gracePeriod is for Shutdown"
type NodeFault struct {
	// action is what befalls them. Terminate, Reboot and Reclaim happen once; the others last.
	Action NodeAction `json:"action"`

	Victims `json:",inline"`

	// resource is the kind of device that UnhealthyDevices breaks. The default is every kind that a plugin offers.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Resource corev1.ResourceName `json:"resource,omitempty"`

	// devices is how many of each kind it breaks on a Node, counting from the first. The default is all.
	// +kubebuilder:validation:Minimum=1
	// +optional
	Devices *int32 `json:"devices,omitempty"`

	// gracePeriod is how long Shutdown gives the pods. The default is the Node's shutdownGracePeriod, or else 30s.
	// +optional
	GracePeriod *Duration `json:"gracePeriod,omitempty"`
}

// PodAction is what befalls a pod.
// +kubebuilder:validation:Enum=Unready;FailLiveness;PullError;SlowStart;StuckTerminating;Crash;OOMKill;Evict;Delete
type PodAction string

// The actions on pods. The last four happen once; the others last.
const (
	PodUnready          PodAction = "Unready"
	PodFailLiveness     PodAction = "FailLiveness"
	PodPullError        PodAction = "PullError"
	PodSlowStart        PodAction = "SlowStart"
	PodStuckTerminating PodAction = "StuckTerminating"
	PodCrash            PodAction = "Crash"
	PodOOMKill          PodAction = "OOMKill"
	PodEvict            PodAction = "Evict"
	PodDelete           PodAction = "Delete"
)

// PodFault is a failure of pods on fake Nodes.
// +kubebuilder:validation:XValidation:rule="!has(self.count) || !has(self.percent)",message="give count or percent, not both"
// +kubebuilder:validation:XValidation:rule="self.action == 'Crash' || !has(self.exitCode)",message="exitCode is for Crash"
// +kubebuilder:validation:XValidation:rule="(self.action == 'SlowStart') == has(self.startAfter)",message="SlowStart, and only SlowStart, needs startAfter"
// +kubebuilder:validation:XValidation:rule="self.action == 'PullError' || !has(self.error)",message="error is for PullError"
// +kubebuilder:validation:XValidation:rule="!(self.action in ['StuckTerminating', 'Evict', 'Delete']) || !has(self.container)",message="this action is on a whole pod, so it takes no container"
type PodFault struct {
	// action is what befalls them. Crash, OOMKill, Evict and Delete happen once; the others last.
	Action PodAction `json:"action"`

	// namespace is where they are. The default is all namespaces.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`

	Victims `json:",inline"`

	// container names the one that fails. The default is every main container.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Container string `json:"container,omitempty"`

	// exitCode is that of a Crash. The default is 1.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=255
	// +optional
	ExitCode *int32 `json:"exitCode,omitempty"`

	// startAfter is how long a container takes to start under SlowStart.
	// +optional
	StartAfter *Duration `json:"startAfter,omitempty"`

	// error is the message of a PullError. The default is "not found".
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Error string `json:"error,omitempty"`
}
