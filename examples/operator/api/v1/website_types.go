package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ConditionReady is True when every pod runs the spec's image and is available, and the site has an address.
const ConditionReady = "Ready"

// The reasons of ConditionReady.
const (
	ReasonServing    = "Serving"
	ReasonRollingOut = "RollingOut"
	ReasonNoAddress  = "NoAddress"
	ReasonNameTaken  = "NameTaken"
)

// Website is a web server behind a load balancer. It owns a Deployment and a Service of its own name.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z][-a-z0-9]{0,62}$')",message="the name must suit a Service: a letter first, no dots, and at most 63 characters"
// +kubebuilder:printcolumn:name="Image",type=string,JSONPath=`.spec.image`
// +kubebuilder:printcolumn:name="Address",type=string,JSONPath=`.status.address`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Website struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what to serve.
	Spec WebsiteSpec `json:"spec"`

	// status is what is served.
	// +optional
	Status WebsiteStatus `json:"status,omitzero"`
}

// WebsiteSpec describes a site.
type WebsiteSpec struct {
	// image is a web server that listens on port 80.
	// +kubebuilder:validation:Pattern=`^\S+$`
	// +kubebuilder:validation:MaxLength=512
	Image string `json:"image"`

	// replicas is the number of its pods.
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=1
	// +optional
	Replicas int32 `json:"replicas,omitempty"`
}

// WebsiteStatus is what the operator last saw.
type WebsiteStatus struct {
	// observedGeneration is that of the spec which this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// address is the load balancer's IP address or host name.
	// +optional
	Address string `json:"address,omitempty"`

	// conditions holds Ready.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// WebsiteList is a list of Websites.
// +kubebuilder:object:root=true
type WebsiteList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Website `json:"items"`
}
