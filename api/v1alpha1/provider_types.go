package v1alpha1

// ProviderSettings says how a cloud's API behaves, and which of Kubernetes' controllers call it.
type ProviderSettings struct {
	// latency slows calls. The first entry that matches a method counts.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Latency []Latency `json:"latency,omitempty"`

	// seed changes the jitter, which otherwise depends only on the method and the name of its object.
	// +optional
	Seed int64 `json:"seed,omitempty"`

	// disabled are the parts of the provider interface that report themselves unsupported.
	// +listType=set
	// +kubebuilder:validation:MaxItems=7
	// +optional
	Disabled []CloudPart `json:"disabled,omitempty"`

	// disabledControllers are those of Kubernetes' cloud controllers that Backlot
	// does not run for this cloud, so that yours can take their place.
	// +listType=set
	// +kubebuilder:validation:MaxItems=4
	// +optional
	DisabledControllers []CloudController `json:"disabledControllers,omitempty"`

	// clusters are what the Clusters part lists. The default is this cluster, named backlot.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Clusters []ListedCluster `json:"clusters,omitempty"`
}

// Latency is how long some of a cloud's calls take.
type Latency struct {
	// methods are the calls that it applies to. The default is all.
	// +listType=set
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Methods []CloudMethod `json:"methods,omitempty"`

	// delay is the least that a call takes.
	Delay Duration `json:"delay"`

	// jitter is the most that is added to it.
	// +optional
	Jitter *Duration `json:"jitter,omitempty"`
}

// CloudMethod is a method of Kubernetes' cloud provider interface, or a call that launches a machine or is about a disk.
// +kubebuilder:validation:Enum=InstanceExists;InstanceShutdown;InstanceMetadata;NodeAddresses;NodeAddressesByProviderID;InstanceID;InstanceType;InstanceTypeByProviderID;AddSSHKeyToAllInstances;CurrentNodeName;InstanceExistsByProviderID;InstanceShutdownByProviderID;GetZone;GetZoneByProviderID;GetZoneByNodeName;ListClusters;Master;GetLoadBalancer;EnsureLoadBalancer;UpdateLoadBalancer;EnsureLoadBalancerDeleted;ListRoutes;CreateRoute;DeleteRoute;GetLabelsForVolume;CreateInstance;CreateVolume;DeleteVolume;AttachVolume;DetachVolume;ExpandVolume
type CloudMethod string

// CloudPart is a part of Kubernetes' cloud provider interface.
// +kubebuilder:validation:Enum=InstancesV2;Instances;Zones;Clusters;LoadBalancer;Routes;VolumeLabels
type CloudPart string

// The parts of the provider interface.
const (
	PartInstancesV2  CloudPart = "InstancesV2"
	PartInstances    CloudPart = "Instances"
	PartZones        CloudPart = "Zones"
	PartClusters     CloudPart = "Clusters"
	PartLoadBalancer CloudPart = "LoadBalancer"
	PartRoutes       CloudPart = "Routes"
	PartVolumeLabels CloudPart = "VolumeLabels"
)

// CloudController is one of Kubernetes' cloud controllers.
// +kubebuilder:validation:Enum=Node;NodeLifecycle;Service;Route
type CloudController string

// Kubernetes' cloud controllers.
const (
	ControllerNode          CloudController = "Node"
	ControllerNodeLifecycle CloudController = "NodeLifecycle"
	ControllerService       CloudController = "Service"
	ControllerRoute         CloudController = "Route"
)

// ListedCluster is a cluster that a cloud knows of.
type ListedCluster struct {
	// name is the cluster's name.
	Name Name `json:"name"`

	// master is the name or address of its control plane.
	// +kubebuilder:validation:MaxLength=253
	Master string `json:"master"`
}

// SSHKey is a public key that lets a user in.
type SSHKey struct {
	// user is the account that the key opens.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	User string `json:"user"`

	// key is the public key.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=16384
	Key string `json:"key"`
}
