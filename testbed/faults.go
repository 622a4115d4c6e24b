package testbed

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

// Inject creates a Fault, given as a builder or an object, and returns once it is in force. If it matches nothing,
// it is removed again and the error says so. end returns once it is in force nowhere; it may be called again.
func (tb *Testbed) Inject(ctx context.Context, item any) (end func() error, err error) {
	object, err := objectOf(item)
	if err != nil {
		return nil, err
	}
	injected, ok := object.(*v1alpha1.Fault)
	if !ok {
		return nil, fmt.Errorf("a %T is not a Fault", object)
	}
	// One that has been injected before starts afresh.
	*injected = v1alpha1.Fault{ObjectMeta: metav1.ObjectMeta{
		Name: injected.Name, GenerateName: injected.GenerateName, Labels: injected.Labels, Annotations: injected.Annotations,
	}, Spec: injected.Spec}
	if err := tb.client.Create(ctx, injected); err != nil {
		return nil, err
	}
	created := injected.DeepCopy()
	end = func() error { return tb.endFault(created) }
	state := "it has no status"
	err = wait.PollUntilContextCancel(ctx, 5*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		if err := tb.client.Get(ctx, client.ObjectKeyFromObject(injected), injected); err != nil {
			return false, err
		}
		ready := injected.Status.ReadyAt(injected.Generation)
		if ready == nil {
			return false, nil
		}
		if state = ready.Message; ready.Status != metav1.ConditionTrue && ready.Reason != v1alpha1.ReasonPending {
			return false, errors.New(ready.Reason)
		}
		return ready.Status == metav1.ConditionTrue, nil
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the fault %s is not in force: %w: %s", injected.Name, err, state), end())
	}
	return end, nil
}

// endFault has a context of its own, so that it works in a test's clean-up.
func (tb *Testbed) endFault(created *v1alpha1.Fault) error {
	ctx, cancel := context.WithTimeout(context.Background(), Timeout)
	defer cancel()
	if err := tb.client.Delete(ctx, created, client.Preconditions{UID: &created.UID}); client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
		return err
	}
	return wait.PollUntilContextCancel(ctx, 5*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		stored, err := index.Peek[v1alpha1.Fault](ctx, tb.client, client.ObjectKeyFromObject(created))
		return err == nil && (stored == nil || stored.UID != created.UID), err
	})
}
