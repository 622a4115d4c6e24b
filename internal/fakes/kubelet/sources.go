package kubelet

import (
	"cmp"
	"context"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

// +kubebuilder:rbac:groups="",resources=configmaps;secrets,verbs=get
// +kubebuilder:rbac:groups=certificates.k8s.io,resources=clustertrustbundles,verbs=list

// sources reads ConfigMaps and Secrets from the server: a cache would hold all of the
// cluster's, and could miss one that was made just before its pod. A script may ask
// long after the step that made it, so the reads have their own context.
type sources struct{ *Kubelet }

const sourceTimeout = 30 * time.Second

func fetch[T any, P index.Object[T]](reader client.Reader, namespace, name string) (P, error) {
	ctx, cancel := context.WithTimeout(context.Background(), sourceTimeout)
	defer cancel()
	return index.Peek[T, P](ctx, reader, client.ObjectKey{Namespace: namespace, Name: name})
}

func (s sources) ConfigMap(namespace, name string) (*corev1.ConfigMap, error) {
	return fetch[corev1.ConfigMap](s.Live, namespace, name)
}

func (s sources) Secret(namespace, name string) (*corev1.Secret, error) {
	return fetch[corev1.Secret](s.Live, namespace, name)
}

func (s sources) Services(namespace string) ([]*corev1.Service, error) {
	return index.List[corev1.Service](context.Background(), s.Cache, &corev1.ServiceList{}, client.InNamespace(namespace))
}

func (s sources) TrustBundles(from *corev1.ClusterTrustBundleProjection) (texts []string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), sourceTimeout)
	defer cancel()
	// The API has checked the selector. None selects nothing.
	selector, _ := metav1.LabelSelectorAsSelector(from.LabelSelector)
	bundles, err := index.List[certificatesv1.ClusterTrustBundle](ctx, s.Live, &certificatesv1.ClusterTrustBundleList{})
	for _, bundle := range bundles {
		named := from.Name != nil && *from.Name == bundle.Name
		if named || from.SignerName != nil && *from.SignerName == bundle.Spec.SignerName && selector != nil && selector.Matches(labels.Set(bundle.Labels)) {
			texts = append(texts, bundle.Spec.TrustBundle)
		}
	}
	return texts, err
}

// Token gives no real token in a cluster that has real work in it, where that right would reach every ServiceAccount.
func (s sources) Token(pod *corev1.Pod, from *corev1.ServiceAccountTokenProjection) (string, error) {
	if !s.Boundary.Dedicated {
		return "", nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), sourceTimeout)
	defer cancel()
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		ExpirationSeconds: from.ExpirationSeconds,
		BoundObjectRef:    &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Pod", Name: pod.Name, UID: pod.UID},
	}}
	if from.Audience != "" {
		request.Spec.Audiences = []string{from.Audience}
	}
	request, err := s.Client.CoreV1().ServiceAccounts(pod.Namespace).CreateToken(ctx, cmp.Or(pod.Spec.ServiceAccountName, "default"), request, metav1.CreateOptions{})
	if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return request.Status.Token, nil
}
