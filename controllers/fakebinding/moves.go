package fakebinding

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
)

// move is a change of one member's share.
type move struct {
	member   string
	from, to int32
}

// moveKind is the words of a move's event.
type moveKind struct{ action, succeeded, failed string }

var (
	descheduling = moveKind{"Deschedule", v1alpha1.ReasonDescheduled, v1alpha1.ReasonDescheduleFailed}
	rescheduling = moveKind{"Reschedule", v1alpha1.ReasonRescheduled, v1alpha1.ReasonRescheduleFailed}
)

// namedMoves keeps an event's note within its 1,024 bytes.
const namedMoves = 6

func describe(moves []move, status v1alpha1.FakeBindingStatus) string {
	var parts []string
	for _, m := range moves[:min(len(moves), namedMoves)] {
		parts = append(parts, fmt.Sprintf("%s from %d to %d", m.member, m.from, m.to))
	}
	if len(moves) > namedMoves {
		parts = append(parts, fmt.Sprintf("and %d more", len(moves)-namedMoves))
	}
	return fmt.Sprintf("%s; %d assigned, %d unplaced", strings.Join(parts, ", "), status.Replicas, status.UnplacedReplicas)
}

// commit stores the moves that have been made in a binding's status, and leaves an event either way.
func commit(ctx context.Context, reporter outcome.Reporter, binding *v1alpha1.FakeBinding, kind moveKind, moves []move) error {
	addUp(binding)
	note := describe(moves, binding.Status)
	switch err := reporter.Client.Status().Update(ctx, binding); {
	case err == nil:
		reporter.Events.Eventf(binding, nil, corev1.EventTypeNormal, kind.succeeded, kind.action, "%s", note)
		return nil
	case apierrors.IsConflict(err) || apierrors.IsNotFound(err):
		return errOvertaken
	default:
		reporter.Events.Eventf(binding, nil, corev1.EventTypeWarning, kind.failed, kind.action, "%s: %.300s", note, err.Error())
		return err
	}
}

// errOvertaken says that a move was decided on a binding that has changed since.
var errOvertaken = errors.New("the binding has changed")

// afterCommit ends a reconcile that tried to store moves.
func afterCommit(err error) (ctrl.Result, error) {
	if errors.Is(err, errOvertaken) {
		return ctrl.Result{RequeueAfter: 20 * time.Millisecond}, nil
	}
	return ctrl.Result{}, err
}
