package timeline

import (
	"context"
	"path"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const maxWarnings = 1000

type warningState struct {
	Warning
	// version tells a repeat of the event from a new listing of it.
	version string
}

func readWarning(event *corev1.Event) warningState {
	about := &event.InvolvedObject
	object := about.Kind + " " + path.Join(about.Namespace, about.Name)
	return warningState{Warning{Object: object, Reason: event.Reason, Message: event.Message}, event.ResourceVersion}
}

func (r *Recorder) followWarnings(ctx context.Context) error {
	return follow(ctx, r, &corev1.EventList{}, readWarning, func(c change[warningState]) {
		if c.existed || c.after == nil || c.before != nil && c.before.version == c.after.version {
			return
		}
		t, warning := &r.timeline, c.after.Warning
		warning.At = c.at
		t.WarningsSeen++
		if len(t.Warnings) < maxWarnings {
			t.Warnings = append(t.Warnings, warning)
		} else if r.verdictAt.IsZero() {
			t.Warnings = append(t.Warnings[1:], warning)
		}
	}, client.MatchingFields{"type": corev1.EventTypeWarning})
}
