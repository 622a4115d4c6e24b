package controlplane

import (
	"context"
	"fmt"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	extensionsapiserver "k8s.io/apiextensions-apiserver/pkg/apiserver"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/backlot-testbed/backlot/config"
)

const crdKeyPrefix = "/registry/apiextensions.k8s.io/customresourcedefinitions/"

// seedKinds stores those of Backlot's CRDs that are missing, as the server leaves them once they are established.
// Through the API each is validated and written four times, which would be a third of a cluster's start.
func (s *store) seedKinds(ctx context.Context) error {
	select {
	case <-s.etcd.Server.ReadyNotify():
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	for _, definition := range config.Definitions() {
		key := []byte(crdKeyPrefix + definition.Name)
		if stored, err := s.etcd.Server.Range(ctx, &etcdserverpb.RangeRequest{Key: key, CountOnly: true}); err != nil {
			return err
		} else if stored.Count > 0 {
			continue
		}
		value, err := established(definition)
		if err == nil {
			_, err = s.etcd.Server.Put(ctx, &etcdserverpb.PutRequest{Key: key, Value: value})
		}
		if err != nil {
			return fmt.Errorf("storing %s: %w", definition.Name, err)
		}
	}
	return nil
}

func established(definition config.Definition) ([]byte, error) {
	crd, err := definition.Read()
	if err != nil {
		return nil, err
	}
	extensionsapiserver.Scheme.Default(crd)
	crd.UID, crd.Generation, crd.CreationTimestamp = uuid.NewUUID(), 1, metav1.Now()
	// A server holds up the creates of a kind that was established a moment ago.
	since := metav1.NewTime(time.Now().Add(-time.Minute))
	crd.Status.AcceptedNames, crd.Status.Conditions = crd.Spec.Names, []apiextensionsv1.CustomResourceDefinitionCondition{
		{Type: apiextensionsv1.NamesAccepted, Status: apiextensionsv1.ConditionTrue, Reason: "NoConflicts", LastTransitionTime: since},
		{Type: apiextensionsv1.Established, Status: apiextensionsv1.ConditionTrue, Reason: "InitialNamesAccepted", LastTransitionTime: since},
	}
	return runtime.Encode(protobuf.NewSerializer(extensionsapiserver.Scheme, extensionsapiserver.Scheme), crd)
}
