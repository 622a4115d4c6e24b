package fault

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	faults "github.com/backlot-testbed/backlot/internal/fakes/fault"
)

// maxVictimEvents bounds the events of one round.
const maxVictimEvents = 500

// state is what the fakes were last told of a fault.
type state struct {
	armed *faults.Armed
	stage stage
	// told holds the victims that have had their event.
	told sets.Set[types.UID]
	// resources are those that an API fault names, once the server is known to have them all.
	resources []string
}

type stage struct {
	uid     types.UID
	begins  time.Time
	round   int64
	inForce bool
}

func (r *Reconciler) stateOf(name string) *state {
	stored, _ := r.states.LoadOrStore(name, &state{})
	return stored.(*state)
}

// arm returns once the fault is in force everywhere, if this is its time, and counts its targets.
func (r *Reconciler) arm(ctx context.Context, fault *v1alpha1.Fault, moment faults.Moment) error {
	armed, err := r.Board.Put(fault.DeepCopy())
	if err != nil {
		return outcome.Stalled(v1alpha1.ReasonInvalidSelector, "%v", err)
	}
	s, now := r.stateOf(fault.Name), stage{fault.UID, fault.Status.BeginsAt.UTC(), moment.Round, moment.Phase == v1alpha1.FaultActive}
	if s.stage != now {
		if fault.Spec.API != nil {
			if err := r.forward(ctx); err != nil {
				return err
			}
		}
		if s.armed != nil {
			r.Board.Announce(s.armed)
		}
		r.Board.Announce(armed)
		if now.inForce && !s.stage.inForce {
			r.Events.Eventf(fault, nil, corev1.EventTypeNormal, "FaultBegan", "Begin", "%s is in force", fault.Status.Action)
		}
		*s = state{armed: armed, stage: now, told: sets.New[types.UID]()}
	}
	if !now.inForce {
		return nil
	}
	return r.countTargets(ctx, fault, s)
}

// disarm returns once the fault of a name is in force nowhere.
func (r *Reconciler) disarm(ctx context.Context, name string) error {
	var armed *faults.Armed
	if stored, ok := r.states.Load(name); ok {
		armed = stored.(*state).armed
	}
	// After a restart the board has faults that no reconcile has seen.
	for _, loaded := range r.Board.All() {
		if loaded.Name == name && armed == nil {
			armed = loaded
			r.states.Store(name, &state{armed: armed})
		}
	}
	if armed == nil {
		r.states.Delete(name)
		return nil
	}
	r.Board.Remove(name)
	if armed.Spec.API != nil {
		if err := r.forward(ctx); err != nil {
			return err
		}
	}
	r.Board.Announce(armed)
	r.states.Delete(name)
	r.Events.Eventf(armed.Fault, nil, corev1.EventTypeNormal, "FaultEnded", "End", "%s has ended", describe(&armed.Spec))
	return nil
}

func (r *Reconciler) forward(ctx context.Context) error {
	if r.SetAPIFaults == nil {
		return nil
	}
	return r.Board.Forward(ctx, r.SetAPIFaults)
}

// tell puts an event on the victims that have had none in this round.
func (r *Reconciler) tell(fault *v1alpha1.Fault, victims []client.Object, told sets.Set[types.UID]) {
	for _, victim := range victims {
		if told.Len() < maxVictimEvents && !told.Has(victim.GetUID()) {
			told.Insert(victim.GetUID())
			r.Events.Eventf(victim, fault, corev1.EventTypeWarning, "FaultInjected", "Inject", "%s, by the fault %s", fault.Status.Action, fault.Name)
		}
	}
}
