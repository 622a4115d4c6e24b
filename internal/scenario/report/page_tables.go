package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/backlot-testbed/backlot/internal/journal"
	"github.com/backlot-testbed/backlot/internal/scenario/timeline"
)

const maxWarningRows = 100

type warningsView struct {
	Seen int
	Rows []timeline.Warning
}

// warnings lists the latest up to the end of the axis.
func (a *axis) warnings(line *timeline.Timeline) *warningsView {
	rows := slices.DeleteFunc(slices.Clone(line.Warnings), func(w timeline.Warning) bool { return w.At.After(a.to) })
	if len(rows) == 0 {
		return nil
	}
	return &warningsView{line.WarningsSeen, rows[max(0, len(rows)-maxWarningRows):]}
}

// journalView is drawn by the page's script, a few rows at a time.
type journalView struct {
	*timeline.Journal
	Rows []callRow
}

// callRow is a call's flags, and then its cells: time, caller, method, resource, object, result and duration.
type callRow [8]string

func (a *axis) journal(kept *timeline.Journal, limit int) *journalView {
	if kept == nil {
		return nil
	}
	view := &journalView{kept, []callRow{}}
	for _, call := range timeline.ChooseCalls(kept.Calls, limit, a.verdict) {
		var flags []string
		result := cmp.Or(call.Error, "ok")
		if call.Code != 0 {
			result = strconv.Itoa(call.Code)
		}
		if call.Failed() {
			flags = append(flags, "failed")
		}
		if call.Fault != "" {
			flags, result = append(flags, "fault"), result+", fault "+call.Fault
		}
		if call.Layer == journal.API && journal.Writes(call.Method) {
			flags = append(flags, "write")
		}
		if call.Time.After(a.verdict) {
			flags = append(flags, "late")
		}
		view.Rows = append(view.Rows, callRow{
			strings.Join(flags, " "), fmt.Sprintf("%.3fs", call.Time.Sub(a.from).Seconds()), call.Caller, call.Method, call.Resource,
			strings.TrimSpace(call.Object() + " " + call.Arguments), result, briefly(call.Duration),
		})
	}
	return view
}
