package manifest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	crdTimeout = time.Minute
	// crdProbation is how long a server counts a kind as new.
	crdProbation = 2 * time.Second
)

// AwaitCRDs returns when the named definitions are served. The client's scheme must know CRDs.
//
// A server holds each create of a new kind for two seconds, so that its peers can
// catch up. A sole server has no peers, so there the kind is dated back to end that.
func (a Applier) AwaitCRDs(ctx context.Context, names ...string) error {
	for _, name := range names {
		err := wait.PollUntilContextTimeout(ctx, 5*time.Millisecond, crdTimeout, true, func(ctx context.Context) (bool, error) {
			return a.served(ctx, name)
		})
		if err != nil {
			return fmt.Errorf("waiting for CustomResourceDefinition %q: %w", name, err)
		}
	}
	return nil
}

func (a Applier) served(ctx context.Context, name string) (bool, error) {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := a.Client.Get(ctx, client.ObjectKey{Name: name}, &crd); err != nil {
		return false, err
	}
	if names := apihelpers.FindCRDCondition(&crd, apiextensionsv1.NamesAccepted); names != nil && names.Status == apiextensionsv1.ConditionFalse {
		return false, errors.New(names.Message)
	}
	established := apihelpers.FindCRDCondition(&crd, apiextensionsv1.Established)
	if established == nil || established.Status != apiextensionsv1.ConditionTrue {
		return false, nil
	}
	if a.SoleServer && time.Since(established.LastTransitionTime.Time) < crdProbation {
		established.LastTransitionTime = metav1.NewTime(time.Now().Add(-crdProbation))
		if err := a.Client.Status().Update(ctx, &crd); apierrors.IsConflict(err) {
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
	for _, version := range crd.Spec.Versions {
		if !version.Served {
			continue
		}
		kind := schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}
		if _, err := a.Client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version); meta.IsNoMatchError(err) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		if version.Storage && a.SoleServer {
			// A kind's first request builds its cache. A watch that comes first is told to retry in a second.
			list := &metav1.PartialObjectMetadataList{}
			list.SetGroupVersionKind(kind)
			_ = a.Client.List(ctx, list, client.Limit(1))
		}
	}
	return true, nil
}
