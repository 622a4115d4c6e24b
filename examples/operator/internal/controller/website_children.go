package controller

import (
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	webv1 "github.com/backlot-testbed/backlot/examples/operator/api/v1"
)

const (
	siteLabel            = "web.example.com/website"
	generationAnnotation = "web.example.com/generation"
	containerName        = "web"
	httpPort             = 80
)

func podLabels(site *webv1.Website) labels.Set { return labels.Set{siteLabel: site.Name} }

// shapeDeployment leaves the server's defaults alone, so that one which is right needs no write.
func shapeDeployment(deployment *appsv1.Deployment, site *webv1.Website) {
	// When a spec is changed and changed back, a cached Deployment from before both would otherwise pass for the latest.
	metav1.SetMetaDataAnnotation(&deployment.ObjectMeta, generationAnnotation, strconv.FormatInt(site.Generation, 10))
	deployment.Spec.Replicas = new(site.Spec.Replicas)
	deployment.Spec.Selector = &metav1.LabelSelector{MatchLabels: podLabels(site)}

	pod := &deployment.Spec.Template
	pod.Labels = labels.Merge(pod.Labels, podLabels(site))
	if i := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == containerName }); i >= 0 {
		pod.Spec.Containers[i].Image = site.Spec.Image
	} else {
		pod.Spec.Containers = []corev1.Container{{Name: containerName, Image: site.Spec.Image}}
	}
}

func shapeService(service *corev1.Service, site *webv1.Website) {
	service.Spec.Type, service.Spec.Selector = corev1.ServiceTypeLoadBalancer, podLabels(site)
	if !slices.ContainsFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == httpPort }) {
		service.Spec.Ports = []corev1.ServicePort{{Name: "http", Port: httpPort}}
	}
}
