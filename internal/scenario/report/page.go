package report

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/scenario/timeline"
)

// Of the results in the page's order, the first few have all their calls, and only so many have a timeline.
const (
	resultsWithAllCalls = 3
	resultsWithTimeline = 50
	fewerCalls          = 500
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
	//go:embed page.js
	pageJS string
)

// runView is a result as the page shows it.
type runView struct {
	*Result
	Open bool
	// Abridged says that the page has no room for its timeline.
	Abridged bool
	Axis     *axis
	Sections []section
	Warnings *warningsView
	Journal  *journalView
}

// WritePage writes results as one HTML page that needs no other file.
func WritePage(out io.Writer, results []Result) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"brief": briefly, "plural": Plural[int], "join": strings.Join, "lasted": lasted, "figures": figureRows,
	}).Parse(pageHTML)
	if err != nil {
		return err
	}
	runs, counts := make([]runView, len(results)), map[v1alpha1.ScenarioPhase]int{}
	for i := range results {
		runs[i] = runView{Result: &results[i], Open: results[i].Phase != v1alpha1.ScenarioPassed || len(results) == 1}
		counts[results[i].Phase]++
	}
	ranks := map[v1alpha1.ScenarioPhase]int{v1alpha1.ScenarioFailed: -1, v1alpha1.ScenarioPassed: 1}
	slices.SortStableFunc(runs, func(a, b runView) int { return ranks[a.Phase] - ranks[b.Phase] })
	for i := range runs {
		switch {
		case i < resultsWithAllCalls:
			runs[i].draw(timeline.MaxCalls)
		case i < resultsWithTimeline:
			runs[i].draw(fewerCalls)
		default:
			runs[i].Abridged = true
		}
	}
	return page.Execute(out, map[string]any{
		"Runs": runs, "Counts": counts, "Passed": counts[v1alpha1.ScenarioPassed], "CSS": template.CSS(pageCSS), "JS": template.JS(pageJS),
		"Policy": fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; style-src %s; script-src %s", hashSource(pageCSS), hashSource(pageJS)),
	})
}

func (v *runView) draw(maxCalls int) {
	line := cmp.Or(v.Timeline, &timeline.Timeline{})
	if v.Axis = newAxis(v.Result, line); v.Axis == nil {
		return
	}
	a, culprit := v.Axis, cmp.Or(v.Failure, &v1alpha1.Failure{}).Object
	v.Warnings, v.Journal = a.warnings(line), a.journal(line.Journal, maxCalls)
	v.Sections = slices.DeleteFunc([]section{
		a.steps(v.Steps, line.Steps), a.invariants(v.Invariants), a.faults(line.Faults), a.commands(v.Commands),
		a.workloads(line.Workloads, culprit), a.nodes(line.Nodes, culprit), a.pods(line.Pods), a.signals(line),
	}, func(s section) bool { return len(s.Lanes) == 0 })
}

// hashSource names a style or a script in a Content-Security-Policy.
func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

type figureRow struct {
	Group string
	v1alpha1.Figures
}

func figureRows(s *v1alpha1.Scheduling) []figureRow {
	rows := []figureRow{{"all pods", s.Figures}}
	for _, group := range slices.Sorted(maps.Keys(s.Groups)) {
		rows = append(rows, figureRow{group, s.Groups[group]})
	}
	return rows
}

func lasted(span v1alpha1.Span) string {
	if times := timeline.SpanOf(span); !times.From.IsZero() && !times.To.IsZero() {
		return briefly(times.To.Sub(times.From))
	}
	return ""
}

// briefly gives a duration with about three digits.
func briefly(d time.Duration) string {
	switch size := d.Abs(); {
	case size >= time.Hour && d%time.Hour < time.Second:
		return fmt.Sprintf("%dh", d/time.Hour)
	case size >= time.Minute && d.Round(time.Second)%time.Minute == 0:
		return strings.TrimSuffix(d.Round(time.Second).String(), "0s")
	case size >= time.Minute:
		return d.Round(time.Second).String()
	case size >= time.Second:
		return d.Round(10 * time.Millisecond).String()
	case size >= time.Millisecond:
		return d.Round(time.Millisecond).String()
	}
	return d.Round(time.Microsecond).String()
}

// Plural returns a count with its noun.
func Plural[Count int | int32 | int64](count Count, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
