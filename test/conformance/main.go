// Command conformance sums up the Ginkgo reports of run.sh by SIG. Given a second
// report, it fails unless the first passes more specs in all and no fewer in any SIG.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"
)

const total = "all"

var sigTag = regexp.MustCompile(`\[sig-([a-z-]+)\]`)

// tally counts specs by SIG.
type tally struct{ specs, passed map[string]int }

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(paths []string) error {
	var tallies []tally
	for _, path := range paths {
		t, err := read(path)
		if err != nil {
			return err
		}
		tallies = append(tallies, t)
	}
	if len(tallies) == 0 {
		return errors.New("usage: conformance REPORT [BASELINE]")
	}
	ours := tallies[0]
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "SIG\tspecs\t%s\n", strings.Join(paths, "\t"))
	var behind []string
	for _, sig := range slices.Sorted(maps.Keys(ours.specs)) {
		fmt.Fprintf(table, "%s\t%d", sig, ours.specs[sig])
		for i, t := range tallies {
			fmt.Fprintf(table, "\t%d", t.passed[sig])
			if i > 0 && (ours.passed[sig] < t.passed[sig] || sig == total && ours.passed[sig] == t.passed[sig]) {
				behind = append(behind, sig)
			}
		}
		fmt.Fprintln(table)
	}
	if err := table.Flush(); err != nil || len(behind) == 0 {
		return err
	}
	return fmt.Errorf("the baseline is not beaten in: %s", strings.Join(behind, ", "))
}

func read(path string) (tally, error) {
	var suites []struct {
		SpecReports []struct {
			ContainerHierarchyTexts []string
			LeafNodeType, State     string
		}
	}
	t := tally{map[string]int{}, map[string]int{}}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &suites)
	}
	for _, suite := range suites {
		for _, spec := range suite.SpecReports {
			sig := sigTag.FindStringSubmatch(strings.Join(spec.ContainerHierarchyTexts, " "))
			if spec.LeafNodeType != "It" || spec.State == "skipped" || spec.State == "pending" || sig == nil {
				continue
			}
			for _, name := range []string{sig[1], total} {
				t.specs[name]++
				if spec.State == "passed" {
					t.passed[name]++
				}
			}
		}
	}
	if err == nil && t.specs[total] == 0 {
		err = fmt.Errorf("%s holds no spec that ran", path)
	}
	return t, err
}
