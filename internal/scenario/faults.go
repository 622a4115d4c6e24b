package scenario

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/chance"
	"github.com/backlot-testbed/backlot/internal/scenario/feed"
)

const (
	// targetGrace is how long a fault may match nothing, since an earlier step's pods may be on their way.
	targetGrace = 5 * time.Second
	// hitGrace is how long a hit may take to show in a status.
	hitGrace = time.Second
	// faultTimeout is how long the controller of Faults may take.
	faultTimeout = time.Minute
)

// tally is how many of a step's faults this process has seen end, and their hits.
type tally struct {
	runs int
	hits int64
}

// faultOf returns the Fault of a step, without a name.
func faultOf(given *v1alpha1.FaultStep) *unstructured.Unstructured {
	var spec map[string]any
	encoded, _ := json.Marshal(given)
	_ = json.Unmarshal(encoded, &spec)
	delete(spec, "optional")
	object := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	object.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("Fault"))
	return object
}

// faultPrefix starts the names of a step's Faults. The UID keeps them apart from those of others.
func (r *Run) faultPrefix(s *step) string {
	return fmt.Sprintf("%s-%.5s-%d-", strings.TrimRight(fmt.Sprintf("%.100s", r.scenario.Name), ".-"), r.scenario.UID, s.index+1)
}

func (r *Run) beginFault(ctx context.Context, t turn) error {
	object := faultOf(t.Fault)
	object.SetName(r.faultPrefix(t.step) + strconv.Itoa(t.run+1))
	object.SetLabels(map[string]string{v1alpha1.LabelScenario: string(r.scenario.UID)})
	object.SetAnnotations(map[string]string{v1alpha1.AnnotationStep: t.Name})
	// The owner ends it even if someone takes the Scenario's finalizer away.
	object.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: v1alpha1.GroupVersion.String(), Kind: "Scenario", Name: r.scenario.Name, UID: r.scenario.UID}})
	if t.Fault.Seed == nil {
		object.Object["spec"].(map[string]any)["seed"] = int64(chance.Fraction(r.seedOf(t.step), strconv.Itoa(t.run)) * math.MaxInt32)
	}
	if err := feed.Persist(ctx, func() error { return client.IgnoreAlreadyExists(r.Client.Create(ctx, object)) }); err != nil {
		return err
	}
	began := time.Now()
	_, err := r.awaitFault(ctx, object.GetName(), func(fault *v1alpha1.Fault, ready *metav1.Condition) (bool, error) {
		switch {
		case ready.Status == metav1.ConditionTrue:
			return true, nil
		case ready.Reason == v1alpha1.ReasonPending:
			return t.Fault.Delay.Or(0) > 0, nil
		case ready.Reason == v1alpha1.ReasonDrainBlocked:
			// A budget holds its evictions back, and it goes on trying.
			return true, nil
		case ready.Reason != v1alpha1.ReasonNoTargets:
			return false, fmt.Errorf("the fault cannot begin: %s", ready.Message)
		case !t.Fault.Optional && time.Since(began) > targetGrace:
			return false, mismatch(fault, "Fault "+fault.Name, "something to hit", ready.Message).because("the fault has no target")
		}
		return t.Fault.Optional, nil
	})
	return err
}

// awaitFault returns a Fault once its status is up to date, and done says so.
func (r *Run) awaitFault(ctx context.Context, name string, done func(*v1alpha1.Fault, *metav1.Condition) (bool, error)) (*v1alpha1.Fault, error) {
	var fault *v1alpha1.Fault
	err := wait.PollUntilContextTimeout(ctx, pollPeriod, faultTimeout, true, func(ctx context.Context) (bool, error) {
		fault = &v1alpha1.Fault{}
		if err := feed.Persist(ctx, func() error { return r.Client.Get(ctx, client.ObjectKey{Name: name}, fault) }); err != nil {
			return false, err
		}
		if ready := fault.Status.ReadyAt(fault.Generation); ready != nil {
			return done(fault, ready)
		}
		return false, nil
	})
	if wait.Interrupted(err) || apierrors.IsNotFound(err) {
		err = fmt.Errorf("waiting for the Fault %s: %w", name, err)
	}
	return fault, err
}

// requireHits comes before the invariants end, so that a fault cannot earn its hit when nothing watches any more.
func (r *Run) requireHits(ctx context.Context) error {
	by := time.Now().Add(hitGrace)
	for _, s := range r.plan.steps {
		for run := r.ended[s.index].runs; s.Fault != nil && !s.Fault.Optional && run < int(r.status.Steps[s.index].Passes); run++ {
			fault, err := r.awaitFault(ctx, r.faultPrefix(s)+strconv.Itoa(run+1), func(fault *v1alpha1.Fault, _ *metav1.Condition) (bool, error) {
				return fault.Status.Hits > 0 || time.Now().After(by), nil
			})
			if err != nil {
				return blameStep(s, err)
			} else if fault.Status.Hits == 0 {
				// Ending it stores the exact count, and fails if that is none.
				if err := r.endFaults(ctx, s); err != nil {
					return err
				}
				break
			}
		}
	}
	return nil
}

// endFaults returns once the faults of these steps are in force nowhere. It fails for the first that never hit.
func (r *Run) endFaults(ctx context.Context, steps ...*step) error {
	var group errgroup.Group
	group.SetLimit(workers)
	outcomes := make([]error, len(steps))
	for i, s := range steps {
		if s.Fault != nil {
			group.Go(func() error {
				if err := r.endFaultsOf(ctx, s); err != nil {
					outcomes[i] = blameStep(s, err)
				}
				return nil
			})
		}
	}
	return cmp.Or(append(outcomes, group.Wait())...)
}

func (r *Run) endFaultsOf(ctx context.Context, s *step) (outcome error) {
	result, hits := &r.status.Steps[s.index], int64(0)
	made := int(result.Passes)
	if result.Phase == v1alpha1.ScenarioRunning {
		made++
	}
	for run := r.ended[s.index].runs; run < made; run++ {
		fault, err := r.endFault(ctx, r.faultPrefix(s)+strconv.Itoa(run+1))
		if hits += fault.Status.Hits; err == nil && fault.Status.Hits == 0 && !s.Fault.Optional {
			seen := fmt.Sprintf("%s had %d targets, and hit nothing", fault.Status.Action, fault.Status.Targets)
			err = mismatch(fault, "Fault "+fault.Name, "at least 1 hit, or optional: true", seen).because("the fault never hit")
		}
		outcome = cmp.Or(outcome, err)
	}
	if made > 0 {
		r.ended[s.index] = tally{made, r.ended[s.index].hits + hits}
		result.Hits = new(r.ended[s.index].hits)
	}
	return outcome
}

func (r *Run) endFault(ctx context.Context, name string) (*v1alpha1.Fault, error) {
	fault := &v1alpha1.Fault{ObjectMeta: metav1.ObjectMeta{Name: name}}
	if err := feed.Persist(ctx, func() error {
		return r.Client.Patch(ctx, fault, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"ended":true}}`)))
	}); err != nil {
		return fault, fmt.Errorf("ending the Fault %s: %w", name, err)
	}
	return r.awaitFault(ctx, name, func(fault *v1alpha1.Fault, _ *metav1.Condition) (bool, error) {
		return fault.Status.Phase == v1alpha1.FaultEnded, nil
	})
}
