package report

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/journal"
	"github.com/backlot-testbed/backlot/internal/scenario/timeline"
)

func moment(milliseconds int) time.Time { return time.UnixMilli(1e12 + int64(milliseconds)) }

func during(from, to int) v1alpha1.Span {
	return v1alpha1.Span{StartedAt: new(metav1.NewMicroTime(moment(from))), FinishedAt: new(metav1.NewMicroTime(moment(to)))}
}

// counts takes pairs of a moment and a value.
func counts(pairs ...int) (series timeline.Series) {
	for i := 0; i < len(pairs); i += 2 {
		series = series.Set(moment(pairs[i]), pairs[i+1])
	}
	return series
}

// everyPart is a failed run that has one of all that the page shows, with text(field) in each field of text.
func everyPart(text func(field string) string) Result {
	return Result{
		Name: text("name"), Source: text("source"), Again: text("again"),
		Commands: []Command{{Name: text("command"), Line: text("line"), Output: text("output"), Lives: []Life{{moment(0), moment(900), text("end")}}}},
		ScenarioStatus: v1alpha1.ScenarioStatus{
			Phase: v1alpha1.ScenarioFailed, Done: text("done"), Span: during(0, 1100), Speed: 60,
			Steps:      []v1alpha1.StepResult{{Name: text("step"), Action: text("action"), Phase: v1alpha1.ScenarioFailed, Span: during(0, 1000)}},
			Invariants: []v1alpha1.InvariantResult{{Name: text("invariant"), Phase: v1alpha1.ScenarioFailed, Span: during(0, 1000)}},
			Failure: &v1alpha1.Failure{
				At: metav1.NewMicroTime(moment(1000)), Message: text("message"), Step: text("failed step"), Invariant: text("broken invariant"),
				Field: text("field"), Object: text("object"), Expected: text("expected"), Seen: text("seen"),
				Events: []string{text("event")}, Calls: []string{text("call")},
			},
			Scheduling: &v1alpha1.Scheduling{Groups: map[string]v1alpha1.Figures{
				text("group"): {Utilization: map[corev1.ResourceName]int32{corev1.ResourceName(text("resource")): 50}},
			}},
		},
		Timeline: &timeline.Timeline{
			Faults: []timeline.Fault{
				{Step: text("fault's step"), Action: text("fault's action"), Sample: []string{text("victim")}, InForce: []timeline.Span{{From: moment(10)}}},
				{Name: text("fault")},
			},
			Nodes: []timeline.Node{{
				Name: text("node"), Zone: text("zone"), Pool: text("pool"), Changes: []timeline.NodeChange{{At: moment(5), State: timeline.NodeUnknown}},
			}},
			Workloads: []timeline.Workload{{Kind: text("kind"), Namespace: text("namespace"), Name: text("workload"), Ready: counts(0, 2, 500, 1), Wanted: counts(0, 2)}},
			Warnings:  []timeline.Warning{{At: moment(7), Object: text("warned"), Reason: text("reason"), Message: text("warning")}},
			Journal: &timeline.Journal{Seen: 1, Error: text("journal's error"), Calls: []journal.Call{{
				Time: moment(8), Caller: text("caller"), Method: text("method"), Resource: text("call's resource"), Namespace: text("call's namespace"),
				Name: text("call's name"), Arguments: text("arguments"), Error: text("error"), Fault: text("call's fault"),
			}}},
		},
	}
}

// largeRun has 10 pods and 2 Nodes for each workload. One workload dips for 2 ms, and one zone is lost.
func largeRun(workloads int) Result {
	line := &timeline.Timeline{Pods: map[timeline.PodState]timeline.Series{}, Journal: &timeline.Journal{Seen: 90 * workloads}}
	for i := range workloads {
		w := timeline.Workload{Kind: "Deployment", Namespace: "shop", Name: fmt.Sprint("app-", i), Wanted: counts(1000, 10)}
		for ready := range 11 {
			w.Ready = w.Ready.Set(moment(1000+ready*2000+i), ready)
		}
		if i == workloads/2 {
			w.Ready = append(w.Ready, counts(45_000, 3, 45_002, 10)...)
		}
		line.Workloads = append(line.Workloads, w)
	}
	for i := range 2 * workloads {
		node := timeline.Node{Name: fmt.Sprint("node-", i), Zone: fmt.Sprint("zone-", i%5), Pool: fmt.Sprint("pool-", i%4)}
		node.Changes = []timeline.NodeChange{{At: moment(i), State: timeline.NodeReady}}
		if i%5 == 4 {
			node.Changes = append(node.Changes, timeline.NodeChange{At: moment(40_000 + i), State: timeline.NodeUnknown})
		}
		line.Nodes = append(line.Nodes, node)
	}
	for i := range 10 * workloads {
		at := moment(1000 + 2000*i/workloads)
		line.Pods[timeline.PodReady] = line.Pods[timeline.PodReady].Add(at, 1)
		line.Pods[timeline.PodPending] = line.Pods[timeline.PodPending].Set(at, 10*workloads-1-i)
		line.Journal.Calls = append(line.Journal.Calls, journal.Call{
			Time: at, Layer: journal.API, Caller: "system:kube-scheduler", Method: "create", Resource: "pods/binding",
			Namespace: "shop", Name: fmt.Sprint("app-", i), Code: 201, Duration: time.Millisecond,
		})
	}
	line.Faults = []timeline.Fault{{Name: "outage", Action: "node/Silence", Targets: 2 * workloads / 5, InForce: []timeline.Span{{From: moment(39_000)}}}}
	return Result{Name: "large", Timeline: line, ScenarioStatus: v1alpha1.ScenarioStatus{
		Phase: v1alpha1.ScenarioFailed, Span: during(0, 61_000),
		Steps:   []v1alpha1.StepResult{{Name: "all recover", Action: "expect", Phase: v1alpha1.ScenarioFailed, Span: during(39_000, 60_000)}},
		Failure: &v1alpha1.Failure{Message: "they did not recover", At: metav1.NewMicroTime(moment(60_000))},
	}}
}
