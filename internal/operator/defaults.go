package operator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/manifest"
)

// DefaultNodes is the size of the default pool.
const DefaultNodes = 3

const defaultsTimeout = 2 * time.Minute

// DeclaresNodes reports whether the documents bring nodes of their own.
func DeclaresNodes(documents []manifest.Document) bool {
	return slices.ContainsFunc(documents, func(d manifest.Document) bool {
		kind := d.Object.GroupVersionKind().GroupKind().String()
		return kind == "Node" || kind == "FakeNodePool.backlot.test" || kind == "FakeInstance.backlot.test"
	})
}

// AddDefaults adds the default cloud and pool, where they are missing, and waits for the nodes.
func (o *Operator) AddDefaults(ctx context.Context) error {
	name := metav1.ObjectMeta{Name: v1alpha1.DefaultName}
	pool := &v1alpha1.FakeNodePool{
		ObjectMeta: name,
		Spec:       v1alpha1.FakeNodePoolSpec{Cloud: v1alpha1.DefaultName, Replicas: new(int32(DefaultNodes))},
	}
	for _, object := range []client.Object{&v1alpha1.FakeCloud{ObjectMeta: name}, pool} {
		if err := client.IgnoreAlreadyExists(o.Applier.Client.Create(ctx, object)); err != nil {
			return fmt.Errorf("adding the default cloud and nodes: %w", err)
		}
	}
	state := "the pool has no status"
	err := wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, defaultsTimeout, true, func(ctx context.Context) (bool, error) {
		err := o.Applier.Client.Get(ctx, client.ObjectKeyFromObject(pool), pool)
		ready := pool.Status.ReadyAt(pool.Generation)
		if ready == nil {
			return false, err
		}
		state = ready.Message
		if ready.Reason == v1alpha1.ReasonRequestRefused {
			return false, errors.New("the server refuses them")
		}
		return ready.Status == metav1.ConditionTrue, err
	})
	if err != nil {
		return fmt.Errorf("waiting for the default nodes: %w: %s", err, state)
	}
	return nil
}
