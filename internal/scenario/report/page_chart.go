package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/backlot-testbed/backlot/internal/scenario/timeline"
)

const (
	maxWorkloadLanes = 12
	// Lanes past these are only for workloads that fell short.
	maxQuietLanes = 5
	// chartParts is about how many places across a chart the eye can tell apart.
	chartParts = 400
	// chartTop leaves room above the highest value for its figure.
	chartTop = 34
)

// chart is a count over time, before what was wanted. Its paths lie in a box of 100 by 100.
type chart struct {
	Class, Value, Wanted string
	// Missed is Wanted from when a lack of it was trouble, and no longer a start-up.
	Missed  string
	Figures []figure
	// Dip marks the lowest point, however brief.
	Dip *figure
}

type figure struct {
	X, Y percent
	Text string
}

// health is how a count of ready things fared until the verdict.
type health struct {
	// dip is where it had fallen furthest below what was wanted, and depth is that share, or 0.
	dip   timeline.Point
	depth float64
	// firstFall is when it first fell below what was wanted.
	firstFall time.Time
	// ready and wanted are those at the dip, or else at the verdict.
	ready, wanted int
}

func (a *axis) healthOf(ready, wanted timeline.Series) health {
	h := health{ready: ready.At(a.verdict), wanted: wanted.At(a.verdict)}
	points := ready.Until(a.verdict.Add(watchLag))
	for i := 1; i < len(points); i++ {
		point, goal := points[i], wanted.At(points[i].At)
		depth := float64(goal-point.Value) / float64(max(goal, 1))
		// What is deleted after the verdict is the clean-up's doing.
		cleaned := point.At.After(a.verdict) && wanted.At(a.to) < h.wanted
		if point.Value < points[i-1].Value && depth > h.depth && !point.At.Before(a.from) && !cleaned {
			h.dip, h.depth, h.firstFall = point, depth, cmp.Or(h.firstFall, point.At)
		}
	}
	if h.depth > 0 {
		h.ready, h.wanted = h.dip.Value, wanted.At(h.dip.At)
	}
	return h
}

// shortfall is the share that was missing at the worst.
func (h health) shortfall() float64 {
	return float64(max(h.wanted-h.ready, 0)) / float64(max(h.wanted, 1))
}

func (a *axis) readiness(name, detail string, ready, wanted timeline.Series) lane {
	h := a.healthOf(ready, wanted)
	l := lane{Name: name, Detail: detail, Note: fmt.Sprintf("%d of %d ready", h.ready, h.wanted)}
	top := max(a.peak(ready), a.peak(wanted))
	l.Chart = a.chart("ready", ready, top)
	l.Chart.Wanted = a.path(wanted, top)
	if h.shortfall() > 0 {
		since := cmp.Or(h.firstFall, a.from)
		l.Chart.Missed = a.path(append(timeline.Series{{At: since, Value: wanted.At(since)}}, wanted[len(wanted.Until(since)):]...), top)
	}
	if h.depth > 0 {
		l.Note = fmt.Sprintf("fell to %d of %d", h.ready, h.wanted)
		l.Chart.Dip = &figure{a.x(h.dip.At), height(h.ready, top), l.Note + " at " + a.Offset(h.dip.At)}
	}
	return l
}

// visible returns the points on the axis, after one for the value at its start.
func (a *axis) visible(series timeline.Series) timeline.Series {
	points := series.Until(a.to)[len(series.Until(a.from)):]
	return append(timeline.Series{{At: a.from, Value: series.At(a.from)}}, points.Thin(a.to.Sub(a.from)/chartParts)...)
}

func (a *axis) peak(series timeline.Series) int {
	return slices.MaxFunc(a.visible(series), func(a, b timeline.Point) int { return a.Value - b.Value }).Value
}

func height(value, top int) percent { return 100 - (100-chartTop)*percent(value)/percent(max(top, 1)) }

// path closes outside the box, so that only the steps of its outline show.
func (a *axis) path(series timeline.Series, top int) string {
	var path strings.Builder
	path.WriteString("M-1 110")
	for i, point := range a.visible(series) {
		if i > 0 {
			fmt.Fprintf(&path, "H%.2f", float64(a.x(point.At)))
		}
		fmt.Fprintf(&path, "V%.1f", float64(height(point.Value, top)))
	}
	return path.String() + "H101V110Z"
}

// chart writes a value wherever it lasts long enough to have room.
func (a *axis) chart(class string, series timeline.Series, top int) *chart {
	c := &chart{Class: class, Value: a.path(series, top)}
	points := append(a.visible(series), timeline.Point{At: a.to})
	for i, point := range points[:len(points)-1] {
		from, to, text := a.x(point.At), a.x(points[i+1].At), strconv.Itoa(point.Value)
		if point.Value > 0 && to-from > percent(len(text)+2)*letterWidth {
			c.Figures = append(c.Figures, figure{(from + to) / 2, height(point.Value, top), text})
		}
	}
	return c
}

// workloads draws the one that the failure names, and then those that fell furthest short.
func (a *axis) workloads(workloads []timeline.Workload, culprit string) section {
	type ranked struct {
		*timeline.Workload
		name  string
		named bool
		rank  float64
	}
	var all []ranked
	for i := range workloads {
		w := ranked{Workload: &workloads[i], name: workloads[i].Namespace + "/" + workloads[i].Name}
		if w.rank, w.named = a.healthOf(w.Ready, w.Wanted).shortfall(), w.Kind+" "+w.name == culprit; w.named {
			w.rank = 2
		}
		all = append(all, w)
	}
	slices.SortFunc(all, func(a, b ranked) int { return cmp.Or(cmp.Compare(b.rank, a.rank), cmp.Compare(a.name, b.name)) })
	s, short := section{Title: "Workloads"}, 0
	for i, w := range all {
		if i < maxQuietLanes || i < maxWorkloadLanes && w.rank > 0 {
			l := a.readiness(w.name, w.Kind, w.Ready, w.Wanted)
			l.Class = culpritIf(w.named)
			s.Lanes = append(s.Lanes, l)
		} else if w.rank > 0 {
			short++
		}
	}
	if left := len(all) - len(s.Lanes); left > 0 {
		s.More = fmt.Sprintf("%s not drawn, of which %d fell short", Plural(left, "more workload"), short)
	}
	return s
}

func (a *axis) pods(counts map[timeline.PodState]timeline.Series) section {
	s := section{Title: "Pods"}
	for _, state := range []timeline.PodState{timeline.PodReady, timeline.PodPending, timeline.PodUnready, timeline.PodFailed, timeline.PodTerminating} {
		if peak := a.peak(counts[state].Until(a.verdict)); peak > 0 {
			s.Lanes = append(s.Lanes, lane{
				Name: string(state), Class: "low", Note: fmt.Sprintf("up to %d", peak), Chart: a.chart(string(state), counts[state], a.peak(counts[state])),
			})
		}
	}
	return s
}
