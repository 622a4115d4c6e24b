package scenario

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/scenario/feed"
)

// pollPeriod is for waits that no watch serves.
const pollPeriod = 10 * time.Millisecond

func now() *metav1.MicroTime { return new(metav1.NewMicroTime(time.Now().Truncate(time.Microsecond))) }

func (r *Run) initStatus() {
	status := r.status
	status.Phase, status.StartedAt, status.Speed = v1alpha1.ScenarioRunning, now(), int32(max(r.Speed, 1))
	status.ObservedGeneration, status.Done = r.scenario.Generation, fmt.Sprint("0/", len(r.plan.turns))
	for _, s := range r.plan.steps {
		status.Steps = append(status.Steps, v1alpha1.StepResult{Name: s.Name, Action: s.action, Phase: v1alpha1.ScenarioPending})
	}
	for _, invariant := range r.scenario.Spec.Always {
		status.Invariants = append(status.Invariants, v1alpha1.InvariantResult{Name: invariant.Name, Phase: v1alpha1.ScenarioPending})
	}
	r.setCondition(v1alpha1.ConditionFinished, metav1.ConditionFalse, string(status.Phase), "")
}

func end(result *v1alpha1.StepResult, phase v1alpha1.ScenarioPhase) {
	result.Phase, result.FinishedAt = phase, now()
	result.Took.Duration += result.FinishedAt.Sub(result.StartedAt.Time).Round(time.Millisecond)
}

func (r *Run) setReady(status metav1.ConditionStatus, message string) {
	r.setCondition(v1alpha1.ConditionReady, status, string(r.status.Phase), message)
}

func (r *Run) setCondition(conditionType string, status metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&r.status.Conditions, metav1.Condition{
		Type: conditionType, Status: status, Reason: reason, Message: message, ObservedGeneration: r.scenario.Generation,
	})
}

// save writes the whole status, of this Scenario and of no successor. A failure of the run does not
// cut it short, since a write that was given up on could still land after the verdict's.
func (r *Run) save() error {
	ctx := r.lifetime
	patch, err := json.Marshal([]map[string]any{
		{"op": "test", "path": "/metadata/uid", "value": r.scenario.UID},
		{"op": "add", "path": "/status", "value": r.status},
	})
	if err != nil {
		return err
	}
	// Only the metadata comes back, since the spec may be large.
	target := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: r.scenario.Name}}
	return feed.Persist(ctx, func() error {
		target.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("Scenario"))
		return r.Client.Status().Patch(ctx, target, client.RawPatch(types.JSONPatchType, patch))
	})
}

// conclude ends the faults, and stores the verdict.
func (r *Run) conclude(ctx context.Context, outcome error) error {
	status := r.status
	if outcome == nil {
		outcome = r.endFaults(ctx, r.plan.steps...)
	}
	if r.meter != nil {
		status.Scheduling = r.meter.Figures(time.Now())
	}
	var f *failure
	if outcome != nil {
		f = failureOf(outcome)
		status.Failure = r.explain(ctx, f)
		// The verdict stands, whatever the faults have hit. Those that cannot be ended are deleted next.
		_ = r.endFaults(ctx, r.plan.steps...)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	status.Order = nil
	if f == nil {
		status.Phase = v1alpha1.ScenarioPassed
		r.setReady(metav1.ConditionTrue, "")
	} else {
		status.Phase = f.phase
		r.markFailure(f)
		r.setReady(metav1.ConditionFalse, strings.TrimPrefix(cmp.Or(f.Invariant, f.Step)+": "+f.Message, ": "))
	}
	status.FinishedAt = now()
	r.setCondition(v1alpha1.ConditionFinished, metav1.ConditionFalse, "CleaningUp", "")
	return r.save()
}

func (r *Run) markFailure(f *failure) {
	for _, s := range r.plan.steps {
		result, blamed := &r.status.Steps[s.index], f.Invariant == "" && strings.HasPrefix(f.Field+".", s.path.String()+".")
		if result.Phase == v1alpha1.ScenarioRunning {
			f.Step = cmp.Or(f.Step, r.secrets.Text(s.Name))
			end(result, v1alpha1.ScenarioSkipped)
		}
		if blamed {
			result.Phase = f.phase
		} else if r.isDue(s) {
			result.Phase = v1alpha1.ScenarioSkipped
		}
	}
	for i := range r.status.Invariants {
		result := &r.status.Invariants[i]
		if result.Phase == v1alpha1.ScenarioRunning {
			result.FinishedAt = new(f.At)
		}
		if strings.HasPrefix(f.Field+".", invariantPath(i).String()+".") {
			result.Phase = f.phase
		} else if result.Phase != v1alpha1.ScenarioPassed {
			result.Phase = v1alpha1.ScenarioSkipped
		}
	}
}

// finish comes after the verdict is stored, since the Faults that it deletes are the record of their hits.
func (r *Run) finish(ctx context.Context) error {
	policy := r.scenario.Spec.Cleanup
	left, err := r.Sweep(ctx, r.scenario, policy == v1alpha1.CleanupAlways || policy == v1alpha1.CleanupOnSuccess && r.status.Phase == v1alpha1.ScenarioPassed)
	if err != nil {
		return err
	}
	if left == "" {
		r.setCondition(v1alpha1.ConditionFinished, metav1.ConditionTrue, string(r.status.Phase), "")
	} else {
		r.setCondition(v1alpha1.ConditionFinished, metav1.ConditionTrue, "CleanupIncomplete", left)
	}
	return r.save()
}
