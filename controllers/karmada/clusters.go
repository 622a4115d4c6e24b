package karmada

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/estimator"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

const (
	taintUnreachable = "cluster.karmada.io/unreachable"
	// namespaceRecheck is how often a member looks whether Karmada's namespace has been made.
	namespaceRecheck = 100 * time.Millisecond
)

// workloads are the kinds whose replicas are pods that run for ever, as a FakeBinding's do.
var workloads = []apiEnablement{{GroupVersion: "apps/v1", Resources: []apiResource{
	{"deployments", "Deployment"}, {"replicasets", "ReplicaSet"}, {"statefulsets", "StatefulSet"},
}}}

func (m *Mirror) reconcileCluster(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	s, known := m.current()
	member, err := index.Peek[v1alpha1.FakeCluster](ctx, m.Client, req.NamespacedName)
	switch {
	case err != nil || !known:
		return ctrl.Result{}, err
	case s == nil || member == nil || member.DeletionTimestamp != nil:
		return ctrl.Result{}, m.withdraw(ctx, s, req.Name)
	}
	return m.Warn(member, "Mirror", m.mirror(ctx, s, member))
}

func (m *Mirror) mirror(ctx context.Context, s *session, member *v1alpha1.FakeCluster) error {
	if len(validation.IsDNS1123Label(servicePrefix+member.Name)) > 0 {
		return outcome.Stalled(reasonInvalid, "Karmada looks for the Service %s%s, so this name may have %d characters and no dot",
			servicePrefix, member.Name, validation.DNS1123LabelMaxLength-len(servicePrefix))
	}
	cluster := blank(clusterKind, member.Name)
	if _, err := controllerutil.CreateOrUpdate(ctx, s, cluster, func() error {
		if err := claim(cluster, "Cluster", member, fakeClusterKind); err != nil {
			return err
		}
		// Karmada would look up the name of a Service that is not there yet in the DNS.
		if err := m.ensureService(ctx, member, s.endpoint.port()); err != nil {
			return err
		}
		cluster.SetLabels(member.Labels)
		return write(cluster, "spec", clusterSpec{SyncMode: "Push", Taints: taintsOf(member)})
	}); err != nil {
		return err
	}
	return m.showMember(ctx, cluster, member)
}

func blankService(member string) *corev1.Service {
	return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: servicePrefix + member}}
}

func (m *Mirror) ensureService(ctx context.Context, member *v1alpha1.FakeCluster, port int) error {
	service := blankService(member.Name)
	_, err := controllerutil.CreateOrUpdate(ctx, m.Client, service, func() error {
		service.Spec.Type, service.Spec.ExternalName = corev1.ServiceTypeExternalName, estimator.Host
		service.Spec.Ports = []corev1.ServicePort{{Protocol: corev1.ProtocolTCP, Port: servicePort, TargetPort: intstr.FromInt(port)}}
		return claim(service, "Service", member, fakeClusterKind)
	})
	if apierrors.IsNotFound(err) {
		return outcome.Waiting(v1alpha1.ReasonPending, "%v", err).Recheck(namespaceRecheck)
	}
	return err
}

func taintsOf(member *v1alpha1.FakeCluster) (taints []corev1.Taint) {
	for _, taint := range member.Spec.Taints {
		taints = append(taints, corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: taint.Effect})
	}
	// The scheduler heeds taints, and not the Ready condition.
	if member.Spec.Unreachable {
		taints = append(taints, corev1.Taint{Key: taintUnreachable, Effect: corev1.TaintEffectNoSchedule})
	}
	return taints
}

func (m *Mirror) showMember(ctx context.Context, cluster *unstructured.Unstructured, member *v1alpha1.FakeCluster) error {
	before := cluster.DeepCopy()
	// What cannot be read is written anew.
	status, _ := read[clusterStatus](cluster, "status")
	status.APIEnablements, status.ResourceSummary = workloads, member.Status.ResourceSummary
	status.NodeSummary = nodeSummary{TotalNum: member.Status.Nodes, ReadyNum: member.Status.ReadyNodes}
	ready := metav1.Condition{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: "ClusterReady"}
	if member.Spec.Unreachable {
		ready.Status, ready.Reason = metav1.ConditionFalse, "ClusterNotReachable"
	}
	meta.SetStatusCondition(&status.Conditions, ready)
	if err := write(cluster, "status", status); err != nil || equality.Semantic.DeepEqual(before, cluster) {
		return err
	}
	return m.Client.Status().Update(ctx, cluster)
}

// withdraw deletes a member's Cluster, and then its Service. The garbage collector can take half a minute to learn of a new kind.
func (m *Mirror) withdraw(ctx context.Context, s *session, name string) error {
	service := blankService(name)
	if err := m.Client.Get(ctx, client.ObjectKeyFromObject(service), service); client.IgnoreNotFound(err) != nil {
		return err
	} else if s == nil && !madeFor(fakeClusterKind, service) {
		return nil
	}
	cluster := blank(clusterKind, name)
	if err := m.mgr.GetAPIReader().Get(ctx, client.ObjectKey{Name: name}, cluster); client.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err) {
		return err
	}
	if err := m.discard(ctx, cluster, fakeClusterKind); err != nil {
		return err
	}
	return m.discard(ctx, service, fakeClusterKind)
}
