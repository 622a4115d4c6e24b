// Package gotest shows a test of an admission webhook in a cluster where pods run.
package gotest

import (
	"context"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/backlot-testbed/backlot/testbed"
)

// pinnedImages is the code under test.
type pinnedImages struct {
	admission.Validator[*corev1.Pod]
}

func (pinnedImages) ValidateCreate(_ context.Context, pod *corev1.Pod) (admission.Warnings, error) {
	for _, container := range pod.Spec.Containers {
		if strings.HasSuffix(container.Image, ":latest") {
			return nil, fmt.Errorf("%s is not pinned", container.Image)
		}
	}
	return nil, nil
}

func TestARolloutToAnUnpinnedImageStalls(t *testing.T) {
	tb := testbed.Start(t, testbed.WithWebhooks("testdata/webhook.yaml"))
	g := testbed.Gomega(t)

	mgr, err := ctrl.NewManager(tb.Config(), tb.ManagerOptions())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(ctrl.NewWebhookManagedBy(mgr, &corev1.Pod{}).WithValidator(pinnedImages{}).Complete()).To(Succeed())
	go func() { _ = mgr.Start(t.Context()) }()

	web := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "web"}}
	g.Expect(tb.Apply(t.Context(), testbed.NodePool("workers").Replicas(3), "testdata/web.yaml")).To(Succeed())
	g.Eventually(web).Should(tb.HaveCondition("Available", metav1.ConditionTrue))

	web.Spec.Template.Spec.Containers[0].Image = "nginx:latest"
	g.Expect(tb.Apply(t.Context(), web)).To(Succeed())
	g.Eventually(web).Should(tb.Match(
		HaveField("Status.Conditions", ContainElement(HaveField("Message", ContainSubstring("nginx:latest is not pinned")))),
		HaveField("Status.AvailableReplicas", BeEquivalentTo(3)),
	))
}
