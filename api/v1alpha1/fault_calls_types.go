package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// CallChoice chooses among the calls that match a fault. The default is every one.
type CallChoice struct {
	// skip lets so many pass first.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Skip int64 `json:"skip,omitempty"`

	// times ends the fault once it has hit so many.
	// +kubebuilder:validation:Minimum=1
	// +optional
	Times *int64 `json:"times,omitempty"`

	// percent is the chance that each is hit.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	// +optional
	Percent *int32 `json:"percent,omitempty"`
}

// CloudFault is a failure of a cloud's calls.
// +kubebuilder:validation:XValidation:rule="has(self.error) || has(self.delay) || has(self.retryAfter) || self.?noCapacity.orValue(false)",message="give error, retryAfter, noCapacity or delay"
// +kubebuilder:validation:XValidation:rule="!self.?afterSuccess.orValue(false) || has(self.error)",message="afterSuccess needs an error"
type CloudFault struct {
	// name is the FakeCloud's. The default is every cloud.
	// +optional
	Name Name `json:"name,omitempty"`

	// methods are the calls that fail. The default is all, or with noCapacity CreateInstance and CreateVolume.
	// +listType=set
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Methods []CloudMethod `json:"methods,omitempty"`

	// zone narrows them to those about a machine, a route or a disk in that zone.
	// +optional
	Zone Name `json:"zone,omitempty"`

	// resource narrows them to those about one machine, Service, claim, volume or route's
	// destination, by its name or, in a namespace, also by NAMESPACE/NAME.
	// +kubebuilder:validation:MaxLength=320
	// +optional
	Resource string `json:"resource,omitempty"`

	CallChoice `json:",inline"`

	// error fails the call with this message.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Error string `json:"error,omitempty"`

	// retryAfter fails it as throttled, and tells the caller when to try again.
	// +optional
	RetryAfter *Duration `json:"retryAfter,omitempty"`

	// noCapacity fails it as the cloud being out of capacity.
	// +optional
	NoCapacity bool `json:"noCapacity,omitempty"`

	// afterSuccess lets the call take effect before it reports the error.
	// +optional
	AfterSuccess bool `json:"afterSuccess,omitempty"`

	// delay holds the call up first.
	// +optional
	Delay *Duration `json:"delay,omitempty"`
}

// KubeletMethod is a call of a container manager.
// +kubebuilder:validation:Enum=Start;Status;GetAllocateResourcesPodAdmitHandler;UpdatePluginResources;NewPodContainerManager;GetResources;InternalContainerLifecycle;PreCreateContainer;PreStartContainer
type KubeletMethod string

// The calls of a container manager that can fail. InternalContainerLifecycle stands for both of its hooks.
const (
	MethodStart                 KubeletMethod = "Start"
	MethodStatus                KubeletMethod = "Status"
	MethodAdmit                 KubeletMethod = "GetAllocateResourcesPodAdmitHandler"
	MethodUpdatePluginResources KubeletMethod = "UpdatePluginResources"
	MethodPodContainer          KubeletMethod = "NewPodContainerManager"
	MethodGetResources          KubeletMethod = "GetResources"
	MethodLifecycle             KubeletMethod = "InternalContainerLifecycle"
	MethodPreCreate             KubeletMethod = "PreCreateContainer"
	MethodPreStart              KubeletMethod = "PreStartContainer"
)

// KubeletFault is a failure of the calls of fake Nodes' container managers.
// +kubebuilder:validation:XValidation:rule="has(self.error) || has(self.delay)",message="give error or delay"
type KubeletFault struct {
	// nodeSelector chooses the Nodes. The default is all fake ones.
	// +optional
	NodeSelector *metav1.LabelSelector `json:"nodeSelector,omitempty"`

	// methods are the calls that fail.
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	Methods []KubeletMethod `json:"methods"`

	CallChoice `json:",inline"`

	// error fails the call with this message.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Error string `json:"error,omitempty"`

	// delay holds the call up first.
	// +optional
	Delay *Duration `json:"delay,omitempty"`
}

// EstimatorMethod is a call of Karmada's estimator protocol.
// +kubebuilder:validation:Enum=MaxAvailableReplicas;MaxAvailableComponentSets;GetUnschedulableReplicas
type EstimatorMethod string

// The estimator's calls.
const (
	MethodMaxReplicas   EstimatorMethod = "MaxAvailableReplicas"
	MethodMaxSets       EstimatorMethod = "MaxAvailableComponentSets"
	MethodUnschedulable EstimatorMethod = "GetUnschedulableReplicas"
)

// EstimatorFault is a failure of the estimator's calls.
// +kubebuilder:validation:XValidation:rule="has(self.error) || has(self.delay)",message="give error or delay"
type EstimatorFault struct {
	// cluster is the FakeCluster that the calls are about. The default is every one.
	// +optional
	Cluster Name `json:"cluster,omitempty"`

	// methods are the calls that fail. The default is all.
	// +listType=set
	// +kubebuilder:validation:MaxItems=3
	// +optional
	Methods []EstimatorMethod `json:"methods,omitempty"`

	CallChoice `json:",inline"`

	// error fails the call as Unavailable, with this message.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Error string `json:"error,omitempty"`

	// delay holds the call up first. It is wall time, as the caller's time-out is.
	// +optional
	Delay *Duration `json:"delay,omitempty"`
}

// APIAction is what befalls a request.
// +kubebuilder:validation:Enum=Error;Delay;LoseReply;DropWatch;ExpireWatch;LagWatch
type APIAction string

// The actions on requests.
const (
	APIError       APIAction = "Error"
	APIDelay       APIAction = "Delay"
	APILoseReply   APIAction = "LoseReply"
	APIDropWatch   APIAction = "DropWatch"
	APIExpireWatch APIAction = "ExpireWatch"
	APILagWatch    APIAction = "LagWatch"
)

// Requests matches requests to the API server. What is left out matches all.
type Requests struct {
	// verbs are Kubernetes' verbs, as in a role.
	// +listType=set
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:items:MaxLength=16
	// +kubebuilder:validation:items:Enum=get;list;watch;create;update;patch;delete;deletecollection
	// +optional
	Verbs []string `json:"verbs,omitempty"`

	// resources are plural names, such as pods, deployments.apps, pods/status or pods/*. One without a subresource matches none.
	// +listType=set
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=320
	// +optional
	Resources []string `json:"resources,omitempty"`

	// namespace is that of the request.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// names are those of the request's object.
	// +listType=set
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=253
	// +optional
	Names []string `json:"names,omitempty"`

	// selector matches the labels of the request's object. A list or a watch has no object.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// users are the callers, such as system:kube-scheduler or system:serviceaccount:NAMESPACE:NAME.
	// +listType=set
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=320
	// +optional
	Users []string `json:"users,omitempty"`
}

// APIFault is a failure of requests to the API server. Its times are wall time, as its victims' time-outs are.
// +kubebuilder:validation:XValidation:rule="(self.action in ['Delay', 'LagWatch']) == has(self.delay)",message="Delay and LagWatch, and only they, need a delay"
// +kubebuilder:validation:XValidation:rule="self.action in ['Error', 'LoseReply'] || !has(self.code) && !has(self.error) && !has(self.retryAfterSeconds)",message="code, error and retryAfterSeconds are for Error and LoseReply"
// +kubebuilder:validation:XValidation:rule="!self.action.endsWith('Watch') || !has(self.selector) && (!has(self.verbs) || self.verbs.all(v, v == 'watch'))",message="an action on watches takes no other verb, and no selector"
// +kubebuilder:validation:XValidation:rule="self.action != 'LoseReply' || !has(self.verbs) || self.verbs.all(v, !(v in ['get', 'list', 'watch']))",message="LoseReply is for writes"
type APIFault struct {
	// action is what befalls a request. LoseReply lets a write commit, and answers with an error.
	// The actions on watches hit those that are open too.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=16
	Action APIAction `json:"action"`

	Requests `json:",inline"`

	CallChoice `json:",inline"`

	// code is the answer's. The default is 500, or 504 for LoseReply.
	// +kubebuilder:validation:Minimum=400
	// +kubebuilder:validation:Maximum=599
	// +optional
	Code int32 `json:"code,omitempty"`

	// error is the answer's message. The default names the fault.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Error string `json:"error,omitempty"`

	// retryAfterSeconds is sent as Retry-After, on which client-go tries again by itself. The default is none, or 1 with code 429.
	// +kubebuilder:validation:Minimum=0
	// +optional
	RetryAfterSeconds *int32 `json:"retryAfterSeconds,omitempty"`

	// delay is how long a request, or each event of a watch, is held up.
	// +optional
	Delay *Duration `json:"delay,omitempty"`
}
