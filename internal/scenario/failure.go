package scenario

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/journal"
	"github.com/backlot-testbed/backlot/internal/shape"
)

const (
	// maxText bounds each text of a failure, and shownLines its events.
	maxText    = 2000
	shownLines = 10
)

// failure is an error that says how the run ends. Any other error ends it in Error.
type failure struct {
	v1alpha1.Failure
	phase v1alpha1.ScenarioPhase
	// culprit may be nil.
	culprit client.Object
}

func (f *failure) Error() string { return f.Message }

// failed is a verdict on the system.
func failed(format string, args ...any) *failure {
	return &failure{phase: v1alpha1.ScenarioFailed, Failure: v1alpha1.Failure{Message: fmt.Sprintf(format, args...), At: metav1.NowMicro()}}
}

func mismatch(culprit client.Object, subject, expected, seen string) *failure {
	f := failed("the expectation was not met")
	f.culprit, f.Object, f.Expected, f.Seen = culprit, subject, expected, seen
	return f
}

func (f *failure) because(format string, args ...any) *failure {
	f.Message = fmt.Sprintf(format, args...)
	return f
}

func failureOf(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	f := failed("%v", err)
	f.phase = v1alpha1.ScenarioError
	return f
}

func invalid(problems field.ErrorList) error {
	if len(problems) == 0 {
		return nil
	}
	var lines []string
	for _, problem := range problems {
		lines = append(lines, shape.Describe(problem))
	}
	f := failureOf(errors.New(strings.Join(lines, "\n")))
	f.Field = problems[0].Field
	return f
}

// explain adds the evidence, and takes the secrets out. Evidence that cannot be read is left out.
func (r *Run) explain(ctx context.Context, f *failure) *v1alpha1.Failure {
	f.Events, f.Calls = r.recentEvents(ctx, f.culprit), r.recentCalls(ctx, f.culprit)
	var secrets corev1.SecretList
	if r.Client.List(ctx, &secrets) == nil {
		for i := range secrets.Items {
			r.secrets.Learn(&secrets.Items[i])
		}
	}
	r.secrets.Learn(r.scenario)
	r.secrets.All(&f.Failure)
	for _, texts := range [][]string{f.Events, f.Calls} {
		for i := range texts {
			texts[i] = shorten(texts[i])
		}
	}
	f.Message, f.Object, f.Expected, f.Seen = shorten(f.Message), shorten(f.Object), shorten(f.Expected), shorten(f.Seen)
	return &f.Failure
}

func shorten(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText], "") + "..."
}

// recentEvents returns the culprit's own, and the run's warnings, which tell of its pods and Nodes.
func (r *Run) recentEvents(ctx context.Context, culprit client.Object) (lines []string) {
	latest := func(selector client.MatchingFields, count int) []corev1.Event {
		var list corev1.EventList
		_ = r.Client.List(ctx, &list, selector)
		events := slices.DeleteFunc(list.Items, func(e corev1.Event) bool {
			return LastSeen(e).Before(r.status.StartedAt.Truncate(time.Second))
		})
		slices.SortStableFunc(events, byTime)
		// A thousand pods' warnings of one reason must not crowd out the rest.
		var kept []corev1.Event
		perReason := map[string]int{}
		for _, e := range slices.Backward(events) {
			if perReason[e.Reason]++; perReason[e.Reason] <= 3 && len(kept) < count {
				kept = append(kept, e)
			}
		}
		return kept
	}
	var events []corev1.Event
	if culprit != nil {
		events = latest(client.MatchingFields{"involvedObject.uid": string(culprit.GetUID()), "type": corev1.EventTypeNormal}, shownLines/2)
	}
	events = append(events, latest(client.MatchingFields{"type": corev1.EventTypeWarning}, shownLines-len(events))...)
	for _, e := range slices.SortedStableFunc(slices.Values(events), byTime) {
		about := e.InvolvedObject
		lines = append(lines, fmt.Sprintf("%s %s %s %s %s: %s",
			LastSeen(e).Local().Format(time.TimeOnly), e.Type, e.Reason, about.Kind, path.Join(about.Namespace, about.Name), e.Message))
	}
	return lines
}

func byTime(a, b corev1.Event) int { return LastSeen(a).Compare(LastSeen(b)) }

// LastSeen returns when an event last happened, in whichever of Kubernetes' ways it says so.
func LastSeen(event corev1.Event) time.Time {
	switch {
	case event.Series != nil:
		return event.Series.LastObservedTime.Time
	case !event.LastTimestamp.IsZero():
		return event.LastTimestamp.Time
	default:
		return event.EventTime.Time
	}
}

// recentCalls returns the writes to the culprit and to what is named after it, and calls that failed for more than a race.
func (r *Run) recentCalls(ctx context.Context, culprit client.Object) (lines []string) {
	if r.Calls == nil {
		return nil
	}
	page, _ := r.Calls(ctx, journal.Query{Since: uint64(r.status.Mark)})
	resource := ""
	if culprit != nil {
		if mapping, err := r.Client.RESTMapper().RESTMapping(culprit.GetObjectKind().GroupVersionKind().GroupKind()); err == nil {
			resource = mapping.Resource.Resource
		}
	}
	// Each sort has room of its own, so that none crowds out another.
	const failures, own, related = 0, 1, 2
	room := [...]int{failures: 4, own: 3, related: 3}
	for _, call := range slices.Backward(page.Calls) {
		race := slices.Contains([]int{http.StatusNotFound, http.StatusConflict}, call.Code)
		near := culprit != nil && call.Layer == journal.API && journal.Writes(call.Method) &&
			call.Namespace == culprit.GetNamespace() && strings.HasPrefix(call.Name, culprit.GetName())
		sort := related
		switch {
		case isBookkeeping(&call) || strings.HasPrefix(call.Resource, "events") || strings.HasPrefix(call.Resource, "leases"):
			continue
		case call.Fault != "" || call.Failed() && !race:
			sort = failures
		case !near:
			continue
		case call.Name == culprit.GetName() && strings.HasPrefix(call.Resource, resource):
			sort = own
		}
		if room[sort]--; room[sort] >= 0 {
			lines = append(lines, call.String())
		}
	}
	slices.Reverse(lines)
	return lines
}
