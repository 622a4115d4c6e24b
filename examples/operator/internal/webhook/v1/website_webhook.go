// Package v1 refuses Websites whose image is not pinned.
package v1

import (
	"context"
	"fmt"
	"path"
	"strings"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	webv1 "github.com/backlot-testbed/backlot/examples/operator/api/v1"
)

// +kubebuilder:webhook:name=vwebsite-v1.example.com,path=/validate-web-example-com-v1-website,mutating=false,failurePolicy=fail,sideEffects=None,groups=web.example.com,resources=websites,verbs=create;update,versions=v1,admissionReviewVersions=v1

// SetupWebsiteWebhookWithManager has the manager serve the webhook.
func SetupWebsiteWebhookWithManager(mgr ctrl.Manager) error {
	return ctrl.NewWebhookManagedBy(mgr, &webv1.Website{}).WithValidator(validator{}).Complete()
}

type validator struct{}

func (validator) ValidateCreate(_ context.Context, site *webv1.Website) (admission.Warnings, error) {
	return nil, checkPinned(site.Spec.Image)
}

func (validator) ValidateUpdate(_ context.Context, old, site *webv1.Website) (admission.Warnings, error) {
	// A site that is older than the webhook must still be able to lose a finalizer.
	if site.Spec.Image == old.Spec.Image {
		return nil, nil
	}
	return nil, checkPinned(site.Spec.Image)
}

func (validator) ValidateDelete(context.Context, *webv1.Website) (admission.Warnings, error) {
	return nil, nil
}

func checkPinned(image string) error {
	// A colon before the last slash is that of a registry's port.
	if _, version, _ := strings.Cut(path.Base(image), ":"); version == "" || version == "latest" {
		return fmt.Errorf("spec.image: %s is not pinned; give a digest, or a tag other than latest", image)
	}
	return nil
}
