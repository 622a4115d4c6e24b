package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/scenario/timeline"
)

const (
	// watchLag is how much later than the runner the recorder may have seen what decided the verdict.
	watchLag = 50 * time.Millisecond
	maxTicks = 8
)

const (
	// minBarWidth keeps the briefest of things visible.
	minBarWidth percent = 0.3
	// letterWidth is about what a letter of a label takes.
	letterWidth percent = 0.95
)

// percent is a place or a length on the axis.
type percent float64

func (p percent) String() string { return strconv.FormatFloat(float64(p), 'f', 2, 64) + "%" }

// axis is the time that all lanes of a run share. It ends a little after the verdict, since the clean-up explains nothing.
type axis struct {
	from, verdict, to time.Time
	Ticks             []tick
	Verdict           percent
	// Shades are the times at which any fault was in force.
	Shades []bar
}

type tick struct {
	X               percent
	Wall, Simulated string
}

// section is a group of lanes. More tells of those that are not drawn.
type section struct {
	Title, More string
	Lanes       []lane
}

// lane has either bars or a chart.
type lane struct {
	Name, Detail, Note string
	// Class is culprit for what the failure names, and member for a part of the lane above.
	Class string
	Bars  []bar
	Chart *chart
}

type bar struct {
	X, Width            percent
	Class, Label, Title string
	// Others counts the bars that were merged into it.
	Others int
}

// newAxis returns nil for a run that never began.
func newAxis(result *Result, line *timeline.Timeline) *axis {
	span := timeline.SpanOf(result.Span)
	a := &axis{from: span.From}
	if a.from.IsZero() {
		a.from = line.From
	}
	for _, step := range result.Steps {
		if end := timeline.SpanOf(step.Span).To; end.After(a.verdict) {
			a.verdict = end
		}
	}
	if result.Failure != nil && !result.Failure.At.IsZero() {
		a.verdict = result.Failure.At.Time
	} else if result.Phase != v1alpha1.ScenarioPassed || a.verdict.IsZero() {
		a.verdict = cmp.Or(span.To, line.To, a.verdict)
	}
	if a.from.IsZero() || a.verdict.Before(a.from) {
		return nil
	}
	a.to = a.verdict.Add(max(a.verdict.Sub(a.from)/20, watchLag))
	a.Verdict = a.x(a.verdict)
	length := a.to.Sub(a.from)
	for offset, step := time.Duration(0), tickStep(length); offset < length*96/100; offset += step {
		mark := tick{X: a.x(a.from.Add(offset)), Wall: briefly(offset)}
		if result.Speed > 1 {
			mark.Simulated = briefly(offset * time.Duration(result.Speed))
		}
		a.Ticks = append(a.Ticks, mark)
	}
	for _, fault := range line.Faults {
		for _, span := range fault.InForce {
			a.Shades = a.addBar(a.Shades, span, "shade", "")
		}
	}
	a.Shades = mergeBars(a.Shades)
	return a
}

func tickStep(length time.Duration) time.Duration {
	for _, unit := range []time.Duration{10 * time.Millisecond, 100 * time.Millisecond, time.Second, time.Minute} {
		for _, count := range []time.Duration{1, 2, 5, 10, 20, 30} {
			if length <= maxTicks*count*unit {
				return count * unit
			}
		}
	}
	return (length/maxTicks + time.Hour).Truncate(time.Hour)
}

func (a *axis) x(at time.Time) percent {
	return percent(min(max(100*float64(at.Sub(a.from))/float64(a.to.Sub(a.from)), 0), 100))
}

// Offset returns how long after the start a moment was.
func (a *axis) Offset(at time.Time) string { return briefly(at.Sub(a.from)) }

// addBar appends a bar for a span, unless that lies off the axis.
func (a *axis) addBar(bars []bar, span timeline.Span, class, label string) []bar {
	to := cmp.Or(span.To, a.to)
	if span.From.IsZero() || span.From.After(a.to) || to.Before(a.from) {
		return bars
	}
	title := fmt.Sprintf("%s at %s", cmp.Or(label, class), a.Offset(span.From))
	if span.To.After(span.From) {
		title += ", for " + briefly(span.To.Sub(span.From))
	}
	x := min(a.x(span.From), 100-minBarWidth)
	width := max(a.x(to)-x, minBarWidth)
	if percent(len(label)+2)*letterWidth > width {
		label = ""
	}
	return append(bars, bar{X: x, Width: width, Class: class, Label: label, Title: title})
}

// mergeBars joins bars of a class that would blur together, which bounds their number.
// It puts the narrowest last, so that none is hidden.
func mergeBars(bars []bar) (merged []bar) {
	slices.SortStableFunc(bars, func(a, b bar) int { return cmp.Or(cmp.Compare(a.Class, b.Class), cmp.Compare(a.X, b.X)) })
	for _, next := range bars {
		if i := len(merged) - 1; i >= 0 && merged[i].Class == next.Class && next.X < merged[i].X+merged[i].Width+minBarWidth/3 {
			merged[i].Width = max(merged[i].Width, next.X+next.Width-merged[i].X)
			merged[i].Others++
			continue
		}
		merged = append(merged, next)
	}
	slices.SortStableFunc(merged, func(a, b bar) int { return cmp.Compare(b.Width, a.Width) })
	return merged
}

// limit keeps the first lanes of a section, and tells of the rest.
func (s section) limit(count int, noun string) section {
	if len(s.Lanes) > count {
		s.Lanes, s.More = s.Lanes[:count], Plural(len(s.Lanes)-count, "more "+noun)+" not drawn"
	}
	return s
}
