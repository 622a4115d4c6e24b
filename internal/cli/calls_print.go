package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/backlot-testbed/backlot/internal/journal"
)

func printCalls(out io.Writer, calls []journal.Call, asJSON, header bool) error {
	if asJSON {
		encoder := json.NewEncoder(out)
		for _, call := range calls {
			if err := encoder.Encode(call); err != nil {
				return err
			}
		}
		return nil
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if header {
		printRow(table, "TIME", "LAYER", "CALLER", "METHOD", "RESOURCE", "OBJECT", "ARGUMENTS", "TOOK", "FAULT", "RESULT")
	}
	for _, call := range calls {
		result := cmp.Or(call.Error, "ok")
		if call.Code != 0 {
			result = strconv.Itoa(call.Code)
		}
		printRow(table, call.Time.Local().Format("15:04:05.000"), string(call.Layer), call.Caller, call.Method, call.Resource, call.Object(),
			call.Arguments, call.Duration.Round(10*time.Microsecond).String(), call.Fault, result)
	}
	return table.Flush()
}

func printSummary(out io.Writer, summary journal.Summary) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	printRow(table, "CALLS", "PER SECOND", "ERRORS", "FAULTS", "CALLER", "METHOD", "RESOURCE", "BUSIEST OBJECT")
	for _, c := range summary.Counters {
		busiest := ""
		if c.BusiestCalls > 1 {
			busiest = fmt.Sprintf("%s (%d)", c.Busiest, c.BusiestCalls)
		}
		printRow(table, fmt.Sprint(c.Calls), fmt.Sprintf("%.1f", c.Rate()), fmt.Sprint(c.Errors), fmt.Sprint(c.Faults), c.Caller, c.Method, c.Resource, busiest)
	}
	b := summary.Bindings
	fmt.Fprintf(table, "\nBindings: %d succeeded and %d failed", b.Successes, b.Errors)
	if b.Successes > 0 {
		fmt.Fprintf(table, ", %.1f a second\nFirst: %s %s\nLast:  %s %s", b.Rate(),
			b.First.Local().Format("15:04:05.000"), plain(b.FirstPod), b.Last.Local().Format("15:04:05.000"), plain(b.LastPod))
	}
	fmt.Fprintln(table)
	return table.Flush()
}

func printRow(table io.Writer, cells ...string) {
	for i, cell := range cells {
		cells[i] = cmp.Or(plain(cell), "-")
	}
	fmt.Fprintln(table, strings.Join(cells, "\t"))
}

// plain keeps a request's names, which can be anything, from moving the cursor or a column.
func plain(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}
