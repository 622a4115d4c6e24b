package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Name is the name of a cloud, region, zone or instance type. It must fit in a label's value.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`
type Name = string

// Quantity is an amount of a resource, such as 4, "500m" or "16Gi".
// +kubebuilder:validation:Type=""
// +kubebuilder:validation:XIntOrString
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:XValidation:rule=`type(self) == int ? self >= 0 : self.matches('^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][0-9]{1,2})?$')`,message="must be a quantity of zero or more, such as 4, 500m or 16Gi"
type Quantity struct {
	resource.Quantity `json:",inline"`
}

// Resources holds an amount for each resource.
// +kubebuilder:validation:MaxProperties=32
// +kubebuilder:validation:XValidation:rule=`self.all(k, k in ['cpu', 'memory', 'pods', 'ephemeral-storage'] || k.startsWith('hugepages-') || k.contains('/'))`,message="a resource is cpu, memory, pods, ephemeral-storage, hugepages-SIZE, or has a domain, as in example.com/gpu"
type Resources map[corev1.ResourceName]Quantity

// List returns the amounts in Kubernetes' own type.
func (r Resources) List() corev1.ResourceList {
	list := make(corev1.ResourceList, len(r))
	for name, amount := range r {
		list[name] = amount.Quantity.DeepCopy()
	}
	return list
}

// Taint is a taint of a Node.
type Taint struct {
	// key is the taint's key.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	Key string `json:"key"`

	// value is the taint's value.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Value string `json:"value,omitempty"`

	// effect is what happens to pods that do not tolerate the taint.
	// +kubebuilder:validation:Enum=NoSchedule;PreferNoSchedule;NoExecute
	Effect corev1.TaintEffect `json:"effect"`
}

// NodeTemplate describes the Node of a machine.
type NodeTemplate struct {
	// instanceType names one of the cloud's instance types. The default is its first.
	// +optional
	InstanceType Name `json:"instanceType,omitempty"`

	// capacity overrides the instance type's, resource by resource. What neither
	// gives defaults to 8 CPUs, 32Gi of memory, 100Gi of ephemeral storage and 110 pods.
	// +optional
	Capacity Resources `json:"capacity,omitempty"`

	// spot takes the machine from the cloud's spot capacity, which the cloud can reclaim.
	// +optional
	Spot bool `json:"spot,omitempty"`

	// externalAddress has the cloud give the machine an external address too.
	// +optional
	ExternalAddress bool `json:"externalAddress,omitempty"`

	Hardware `json:",inline"`

	// kubelet configures the Node's kubelet.
	// +optional
	Kubelet KubeletSettings `json:"kubelet,omitzero"`

	// labels go on the Node, and follow later changes.
	// +kubebuilder:validation:MaxProperties=128
	// +kubebuilder:validation:XValidation:rule=`!('backlot.test/pool' in self) && !('backlot.test/cloud' in self)`,message="Backlot sets the labels backlot.test/pool and backlot.test/cloud itself"
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// taints go on the Node, and follow later changes.
	// +listType=map
	// +listMapKey=key
	// +listMapKey=effect
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Taints []Taint `json:"taints,omitempty"`
}

// KubeletSettings configures a Node's kubelet.
type KubeletSettings struct {
	ResourcePolicy `json:",inline"`

	// version is the version that the kubelet reports, such as v1.36.4. The default is the API server's.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^v[0-9]+\.[0-9]+\.[0-9]+([-+][-+.0-9A-Za-z]+)?$`
	// +optional
	Version string `json:"version,omitempty"`

	// routineEvents also records the events Pulled, Created, Started and Killing, at the
	// cost of a write each. Warning events are always recorded.
	// +optional
	RoutineEvents bool `json:"routineEvents,omitempty"`

	// shutdownGracePeriod is how long a machine that is stopped has to end its pods,
	// lowest priority first. By default it ends none, and they restart when it does.
	// +optional
	ShutdownGracePeriod *Duration `json:"shutdownGracePeriod,omitempty"`
}
