package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// shownOutput is how many of a command's last lines a failure shows.
const shownOutput = 20

// shownGroups is the most groups that get a row each. More are only summed up.
const shownGroups = 30

// Text returns a result for a terminal or a test's log.
func Text(r *Result) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s %s (%.1fs, seed %d", strings.ToUpper(string(r.Phase)), r.Title(), r.Took().Seconds(), r.Seed)
	if r.Speed > 1 {
		fmt.Fprint(&out, ", speed ", r.Speed)
	}
	fmt.Fprintln(&out, ")")
	item := func(label string, lines ...string) {
		if text := strings.TrimSpace(strings.Join(lines, "\n")); text != "" {
			fmt.Fprintf(&out, "  %-11s%s\n", label+":", strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", 13)))
		}
	}
	if f := r.Failure; f != nil {
		if item("invariant", f.Invariant); f.Invariant == "" {
			item("step", f.Step)
		} else {
			item("during", f.Step)
		}
		item("at", r.Source)
		item("cause", f.Message)
		item("object", f.Object)
		item("expected", f.Expected)
		item("seen", f.Seen)
		item("events", f.Events...)
		item("calls", f.Calls...)
		for _, command := range r.Commands {
			lines := strings.Split(strings.TrimSpace(command.Output), "\n")
			if last := lines[max(len(lines)-shownOutput, 0):]; lines[0] != "" {
				item("output", append([]string{"of the command " + command.Name}, last...)...)
			}
		}
	}
	if r.Scheduling != nil && r.Scheduling.Pods > 0 {
		writeFigures(&out, r.Scheduling)
	}
	if finished := meta.FindStatusCondition(r.Conditions, v1alpha1.ConditionFinished); finished != nil {
		item("clean-up", finished.Message)
	}
	item("note", r.Notes...)
	if r.Failure != nil {
		item("again", r.Again)
	}
	return Printable(out.String())
}

func writeFigures(out io.Writer, scheduling *v1alpha1.Scheduling) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  GROUP\tPODS\tSCHEDULED\tPREEMPTED\tWAIT P50\tP95\tMAX\tMAKESPAN\tUTILIZATION")
	row := func(group string, f v1alpha1.Figures) {
		var shares []string
		for _, name := range slices.Sorted(maps.Keys(f.Utilization)) {
			shares = append(shares, fmt.Sprintf("%s %d%%", name, f.Utilization[name]))
		}
		fmt.Fprintf(table, "  %s\t%d\t%d\t%d\t%s\t%s\t%s\t%s\t%s\n", group, f.Pods, f.Scheduled, f.Preemptions,
			f.Waiting.P50.Duration, f.Waiting.P95.Duration, f.Waiting.Max.Duration, f.Makespan.Duration, cmp.Or(strings.Join(shares, ", "), "-"))
	}
	row("(all)", scheduling.Figures)
	if scheduling.GroupCount <= shownGroups {
		for _, group := range slices.Sorted(maps.Keys(scheduling.Groups)) {
			row(group, scheduling.Groups[group])
		}
	}
	_ = table.Flush()
	if waits := scheduling.GroupWaiting; scheduling.GroupCount > 0 {
		fmt.Fprintf(out, "  wait for a whole group, of %d: p50 %s, p95 %s, max %s\n", scheduling.GroupCount, waits.P50.Duration, waits.P95.Duration, waits.Max.Duration)
	}
	if scheduling.BindingsPerSecond > 0 {
		fmt.Fprintf(out, "  binding rate: %d pods a second of wall time\n", scheduling.BindingsPerSecond)
	}
}

// Printable keeps a text, which can be anything, from moving the cursor or changing the terminal.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) || r == '\n' || r == '\t' {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
