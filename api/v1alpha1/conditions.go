package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ConditionReady is True when an object is all that its spec asks for.
const ConditionReady = "Ready"

// Reasons of the Ready condition, and of the events that go with it.
const (
	ReasonReady = "Ready"

	// Work is under way.

	ReasonScaling      = "Scaling"
	ReasonInitializing = "Initializing"
	ReasonPending      = "Pending"
	ReasonBooting      = "Booting"
	ReasonProvisioning = "Provisioning"
	ReasonReclaiming   = "Reclaiming"
	ReasonStopped      = "Stopped"
	ReasonDeleting     = "Deleting"

	// Something has to change first.

	ReasonCloudNotFound        = "CloudNotFound"
	ReasonCloudNotReady        = "CloudNotReady"
	ReasonCloudAmbiguous       = "CloudAmbiguous"
	ReasonInUse                = "InUse"
	ReasonInstanceTypeNotFound = "InstanceTypeNotFound"
	ReasonZoneNotFound         = "ZoneNotFound"
	ReasonAddressPoolOverlap   = "AddressPoolOverlap"
	ReasonAddressUnavailable   = "AddressUnavailable"
	ReasonQuotaExceeded        = "QuotaExceeded"
	ReasonNoCapacity           = "NoCapacity"
	ReasonNoTargets            = "NoTargets"
	ReasonTooFast              = "TooFast"
	ReasonTooManyVictims       = "TooManyVictims"
	ReasonCloudCallFailed      = "CloudCallFailed"
	ReasonUnsupported          = "Unsupported"
	ReasonInvalidCloud         = "InvalidCloud"
	ReasonInvalidSelector      = "InvalidSelector"
	ReasonNodeNameTaken        = "NodeNameTaken"
	ReasonNodeDeleted          = "NodeDeleted"
	ReasonDrainBlocked         = "DrainBlocked"
	ReasonInvalidMachine       = "InvalidMachine"
	ReasonContainerNotFound    = "ContainerNotFound"
	ReasonRequestRefused       = "RequestRefused"
)

// Progress is the part of the status that every kind has.
type Progress struct {
	// observedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// conditions holds Ready. When it is False, its message names the cause.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=16
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ReadyAt returns the Ready condition, or nil while it describes an older generation.
func (p *Progress) ReadyAt(generation int64) *metav1.Condition {
	if p.ObservedGeneration != generation {
		return nil
	}
	return meta.FindStatusCondition(p.Conditions, ConditionReady)
}
