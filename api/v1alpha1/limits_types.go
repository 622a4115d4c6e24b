package v1alpha1

// Limits bounds what a cloud holds. What is over a limit waits until there is room.
type Limits struct {
	// quotas bound the whole cloud. Lowering one takes nothing away.
	// +optional
	Quotas Quotas `json:"quotas,omitzero"`

	// capacity says how many machines the cloud has, stopped ones included. A machine must
	// fit every entry that matches it. Lowering an entry for spot machines reclaims the newest.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Capacity []Stock `json:"capacity,omitempty"`
}

// Quotas bound what a whole cloud holds. The default of each is no limit.
type Quotas struct {
	// instances is the most machines, stopped ones included.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Instances *int32 `json:"instances,omitempty"`

	// addresses is the most addresses of balancers and external addresses of machines, together.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Addresses *int32 `json:"addresses,omitempty"`

	// disks is the most disks, retained ones included.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Disks *int32 `json:"disks,omitempty"`
}

// Stock is a number of machines that a cloud has.
type Stock struct {
	// zone is where they are. The default is all zones together.
	// +optional
	Zone Name `json:"zone,omitempty"`

	// instanceType is their type. The default is all types together.
	// +optional
	InstanceType Name `json:"instanceType,omitempty"`

	// spot says that the entry counts spot machines. By default it counts the others.
	// +optional
	Spot bool `json:"spot,omitempty"`

	// instances is their number.
	// +kubebuilder:validation:Minimum=0
	Instances int32 `json:"instances"`
}
