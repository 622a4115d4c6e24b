// Package v1alpha1 holds the kinds that describe a fake world.
//
// +kubebuilder:object:generate=true
// +groupName=backlot.test
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "backlot.test", Version: "v1alpha1"}

// AddToScheme registers every kind of this API.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&FakeBalancer{}, &FakeBalancerList{},
		&FakeBinding{}, &FakeBindingList{},
		&FakeCluster{}, &FakeClusterList{},
		&FakeCloud{}, &FakeCloudList{},
		&FakeGang{}, &FakeGangList{},
		&FakeInstance{}, &FakeInstanceList{},
		&FakeNodePool{}, &FakeNodePoolList{},
		&Fault{}, &FaultList{},
		&PodBehavior{}, &PodBehaviorList{},
		&Scenario{}, &ScenarioList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
