package testbed

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/backlot-testbed/backlot/internal/scenario"
)

const (
	shownEvents = 10
	shownPods   = 3
)

// explain describes a failed match: what was expected, and how the object and its pods stand.
func (tb *Testbed) explain(object client.Object, expected, state string) string {
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	kind, _ := tb.client.GroupVersionKindFor(object)
	var text strings.Builder
	fmt.Fprintf(&text, "Expected %s %s %s.\n", kind.Kind, strings.TrimPrefix(client.ObjectKeyFromObject(object).String(), "/"), expected)
	if state != "" {
		fmt.Fprintln(&text, state)
	}
	// Only the status is shown, which keeps a Secret's data out of the test's output.
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if status, err := yaml.Marshal(fields["status"]); err == nil && fields["status"] != nil {
		fmt.Fprintf(&text, "\nStatus:\n  %s\n", strings.ReplaceAll(strings.TrimSpace(string(status)), "\n", "\n  "))
	}
	tb.writeEvents(ctx, &text, "Events", object)
	for _, pod := range tb.unreadyPods(ctx, object, fields) {
		tb.writeEvents(ctx, &text, fmt.Sprintf("Events of pod %s, which is %s", pod.Name, pod.Status.Phase), &pod)
	}
	return text.String()
}

func (tb *Testbed) writeEvents(ctx context.Context, text *strings.Builder, title string, object client.Object) {
	fmt.Fprintf(text, "\n%s:\n", title)
	events, err := tb.events(ctx, object)
	if err != nil {
		fmt.Fprintf(text, "  cannot be read: %v\n", err)
	} else if len(events) == 0 {
		fmt.Fprintln(text, "  none")
	}
	for _, event := range events[max(len(events)-shownEvents, 0):] {
		fmt.Fprintf(text, "  %s %s %s: %s\n", scenario.LastSeen(event).Format(time.TimeOnly), event.Type, event.Reason, event.Message)
	}
}

// events returns an object's events, oldest first.
func (tb *Testbed) events(ctx context.Context, object client.Object) ([]corev1.Event, error) {
	var events corev1.EventList
	err := tb.client.List(ctx, &events, client.InNamespace(object.GetNamespace()), client.MatchingFields{"involvedObject.uid": string(object.GetUID())})
	slices.SortStableFunc(events.Items, func(a, b corev1.Event) int { return scenario.LastSeen(a).Compare(scenario.LastSeen(b)) })
	return events.Items, err
}

// unreadyPods returns a few of the pods that hold a workload up, since the cause is in their events.
func (tb *Testbed) unreadyPods(ctx context.Context, workload client.Object, fields map[string]any) []corev1.Pod {
	labels, _, _ := unstructured.NestedStringMap(fields, "spec", "selector", "matchLabels")
	var pods corev1.PodList
	if len(labels) == 0 || tb.client.List(ctx, &pods, client.InNamespace(workload.GetNamespace()), client.MatchingLabels(labels)) != nil {
		return nil
	}
	unready := slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool {
		ready, _, _ := currentCondition(&pod, string(corev1.PodReady))
		return ready != nil && ready.Status == metav1.ConditionTrue
	})
	return unready[:min(len(unready), shownPods)]
}
