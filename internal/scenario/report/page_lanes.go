package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/scenario/timeline"
)

const (
	maxStepLanes  = 30
	maxFaultLanes = 20
)

func culpritIf(guilty bool) string {
	if guilty {
		return "culprit"
	}
	return ""
}

func wentWrong(phase v1alpha1.ScenarioPhase) bool {
	return phase == v1alpha1.ScenarioFailed || phase == v1alpha1.ScenarioError
}

// steps draws those that began. Of too many, it keeps the latest.
func (a *axis) steps(results []v1alpha1.StepResult, recorded timeline.Steps) section {
	runs, s := recorded.Clone(), section{Title: "Steps"}
	runs.Update(results)
	for i, step := range slices.Backward(results) {
		l := lane{Name: step.Name, Detail: step.Action, Note: briefly(step.Took.Duration), Class: culpritIf(wentWrong(step.Phase))}
		for _, run := range runs[i] {
			run.To = cmp.Or(run.To, a.verdict)
			l.Bars = a.addBar(l.Bars, run.Span, string(run.Phase), "")
		}
		if step.Phase != v1alpha1.ScenarioPassed {
			l.Note = strings.ToLower(string(step.Phase))
		} else if step.Passes > 1 {
			l.Note = fmt.Sprintf("%d runs, %s", step.Passes, l.Note)
		}
		if l.Bars = mergeBars(l.Bars); len(l.Bars) > 0 {
			s.Lanes = append(s.Lanes, l)
		}
	}
	s = s.limit(maxStepLanes, "step")
	slices.Reverse(s.Lanes)
	return s
}

func (a *axis) invariants(results []v1alpha1.InvariantResult) section {
	s := section{Title: "Invariants"}
	for _, invariant := range results {
		l, span := lane{Name: invariant.Name, Note: Plural(invariant.Checks, "check")}, timeline.SpanOf(invariant.Span)
		span.To = cmp.Or(span.To, a.verdict)
		l.Bars = a.addBar(nil, span, "held", "held")
		if wentWrong(invariant.Phase) {
			l.Class, l.Note = "culprit", strings.ToLower(string(invariant.Phase))
			l.Bars = a.addBar(l.Bars, timeline.Span{From: a.verdict}, string(invariant.Phase), "")
		}
		s.Lanes = append(s.Lanes, l)
	}
	return s
}

// faults gives those that one step made, as in a group, one lane.
func (a *axis) faults(faults []timeline.Fault) section {
	s, places, hits := section{Title: "Faults"}, map[string]int{}, map[string]int64{}
	for _, fault := range faults {
		name := cmp.Or(fault.Step, fault.Name)
		if _, known := places[name]; !known {
			places[name] = len(s.Lanes)
			s.Lanes = append(s.Lanes, lane{Name: name, Detail: fault.Action})
		}
		l := &s.Lanes[places[name]]
		hits[name] += fault.Hits
		l.Note = Plural(fault.Targets, "target") + ", " + Plural(hits[name], "hit")
		label := fault.Action
		if shown := min(len(fault.Sample), 2); shown > 0 {
			label += ": " + strings.Join(fault.Sample[:shown], ", ")
			if fault.Targets > shown {
				label += fmt.Sprintf(" +%d", fault.Targets-shown)
			}
		}
		for _, span := range fault.InForce {
			l.Bars = a.addBar(l.Bars, span, "fault", label)
		}
	}
	for i := range s.Lanes {
		s.Lanes[i].Bars = mergeBars(s.Lanes[i].Bars)
	}
	return s.limit(maxFaultLanes, "fault")
}

func (a *axis) commands(commands []Command) section {
	s := section{Title: "Commands"}
	for _, command := range commands {
		l := lane{Name: command.Name, Note: Plural(len(command.Lives), "start")}
		for _, life := range command.Lives {
			l.Bars = a.addBar(l.Bars, timeline.Span{From: life.Started, To: life.Ended}, "Running", "running")
			switch end := (timeline.Span{From: life.Ended, To: life.Ended}); life.End {
			case "stopped", "":
			case "killed":
				l.Bars = a.addBar(l.Bars, end, "fault", life.End)
			default:
				l.Bars, l.Class, l.Note = a.addBar(l.Bars, end, "Failed", life.End), "culprit", life.End
			}
		}
		l.Bars = mergeBars(l.Bars)
		s.Lanes = append(s.Lanes, l)
	}
	return s
}

// signals marks when warnings came and calls went wrong.
func (a *axis) signals(line *timeline.Timeline) section {
	var warnings, hit, failed []bar
	for _, w := range line.Warnings {
		warnings = a.addBar(warnings, timeline.Span{From: w.At, To: w.At}, "warning", w.Reason)
	}
	for _, call := range cmp.Or(line.Journal, &timeline.Journal{}).Calls {
		if moment := (timeline.Span{From: call.Time, To: call.Time}); call.Fault != "" {
			hit = a.addBar(hit, moment, "fault", call.Method+" "+call.Resource)
		} else if call.Failed() {
			failed = a.addBar(failed, moment, "Skipped", call.Method+" "+call.Resource)
		}
	}
	s := section{Title: "Signals"}
	for _, l := range []lane{{Name: "Warning events", Bars: warnings}, {Name: "Calls hit by a fault", Bars: hit}, {Name: "Other failed calls", Bars: failed}} {
		if len(l.Bars) > 0 {
			l.Note, l.Bars = fmt.Sprintf("%d marked", len(l.Bars)), mergeBars(l.Bars)
			s.Lanes = append(s.Lanes, l)
		}
	}
	return s
}
