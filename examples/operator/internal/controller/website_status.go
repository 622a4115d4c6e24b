package controller

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	webv1 "github.com/backlot-testbed/backlot/examples/operator/api/v1"
)

func readiness(deployment *appsv1.Deployment, address string) metav1.Condition {
	switch {
	case !rolledOut(deployment):
		return notReady(webv1.ReasonRollingOut, "not every pod is up to date and available")
	case address == "":
		return notReady(webv1.ReasonNoAddress, "the load balancer has no address yet")
	}
	return metav1.Condition{Status: metav1.ConditionTrue, Reason: webv1.ReasonServing}
}

func notReady(reason, message string) metav1.Condition {
	return metav1.Condition{Status: metav1.ConditionFalse, Reason: reason, Message: message}
}

func rolledOut(deployment *appsv1.Deployment) bool {
	wanted, status := *deployment.Spec.Replicas, deployment.Status
	// Old pods count as available too, so they must be gone, and the status must be about this spec.
	return status.ObservedGeneration == deployment.Generation &&
		status.UpdatedReplicas == wanted && status.Replicas == wanted && status.AvailableReplicas == wanted
}

func addressOf(service *corev1.Service) string {
	if ingress := service.Status.LoadBalancer.Ingress; len(ingress) > 0 {
		return cmp.Or(ingress[0].IP, ingress[0].Hostname)
	}
	return ""
}
