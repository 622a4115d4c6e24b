package testbed

import (
	"cmp"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// readiness returns what an object lacks to be ready, or "".
func readiness(object client.Object) (string, error) {
	if object.GetDeletionTimestamp() != nil {
		return "It is being deleted", nil
	}
	rollout := func(observed int64, wanted, total, updated, available int32) string {
		if observed == object.GetGeneration() && total == wanted && updated == wanted && available == wanted {
			return ""
		}
		return fmt.Sprintf("Of %d pods wanted, %d exist, %d are up to date and %d are available, as of generation %d of %d",
			wanted, total, updated, available, observed, object.GetGeneration())
	}
	conditionType := "Ready"
	switch o := typed(object).(type) {
	case *appsv1.Deployment:
		s := o.Status
		return rollout(s.ObservedGeneration, ptr.Deref(o.Spec.Replicas, 1), s.Replicas, s.UpdatedReplicas, s.AvailableReplicas), nil
	case *appsv1.StatefulSet:
		s := o.Status
		return rollout(s.ObservedGeneration, ptr.Deref(o.Spec.Replicas, 1), s.Replicas, s.UpdatedReplicas, s.AvailableReplicas), nil
	case *appsv1.ReplicaSet:
		s := o.Status
		return rollout(s.ObservedGeneration, ptr.Deref(o.Spec.Replicas, 1), s.Replicas, s.Replicas, s.AvailableReplicas), nil
	case *appsv1.DaemonSet:
		s := o.Status
		return rollout(s.ObservedGeneration, s.DesiredNumberScheduled, s.CurrentNumberScheduled, s.UpdatedNumberScheduled, s.NumberAvailable), nil
	case *corev1.Service:
		return unless(o.Spec.Type != corev1.ServiceTypeLoadBalancer || len(o.Status.LoadBalancer.Ingress) > 0, "It has no address"), nil
	case *networkingv1.Ingress:
		return unless(len(o.Status.LoadBalancer.Ingress) > 0, "It has no address"), nil
	case *corev1.PersistentVolumeClaim:
		return unless(o.Status.Phase == corev1.ClaimBound, "It is not bound"), nil
	case *batchv1.Job:
		conditionType = string(batchv1.JobComplete)
	}
	found, state, err := currentCondition(object, conditionType)
	return unless(found != nil && found.Status == metav1.ConditionTrue, state), err
}

func unless(ok bool, problem string) string {
	if ok {
		return ""
	}
	return problem
}

// typed returns an Unstructured of a built-in kind in its own type, and anything else as it is.
func typed(object client.Object) runtime.Object {
	if generic, ok := object.(*unstructured.Unstructured); ok {
		specific, err := clientgoscheme.Scheme.New(generic.GroupVersionKind())
		if err == nil && runtime.DefaultUnstructuredConverter.FromUnstructured(generic.Object, specific) == nil {
			return specific
		}
	}
	return object
}

// currentCondition returns a condition unless it is missing or describes an older spec, and says how things stand.
func currentCondition(object client.Object, conditionType string) (*metav1.Condition, string, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return nil, "", err
	}
	var view struct {
		Status struct {
			ObservedGeneration int64              `json:"observedGeneration"`
			Conditions         []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &view); err != nil {
		return nil, "", err
	}
	found := meta.FindStatusCondition(view.Status.Conditions, conditionType)
	if found == nil {
		return nil, "It has no condition " + conditionType, nil
	}
	if observed := cmp.Or(found.ObservedGeneration, view.Status.ObservedGeneration); observed != 0 && observed < object.GetGeneration() {
		return nil, fmt.Sprintf("%s describes generation %d of %d", conditionType, observed, object.GetGeneration()), nil
	}
	return found, fmt.Sprintf("%s is %s: %s: %s", conditionType, found.Status, found.Reason, found.Message), nil
}
