package report

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// WriteJSON writes an object whose results are a list.
func WriteJSON(out io.Writer, results []Result) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(map[string]any{"results": results})
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Time   string      `xml:"time,attr"`
	Cases  []junitCase `xml:"testcase"`
	Output string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *struct{}     `xml:"skipped"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes a suite for each result, with a case for each step and each invariant.
func WriteJUnit(out io.Writer, results []Result) error {
	var all struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suites []junitSuite `xml:"testsuite"`
	}
	for i := range results {
		r := &results[i]
		suite := junitSuite{Name: r.Title(), Time: inSeconds(r.Took())}
		add := func(name string, phase v1alpha1.ScenarioPhase, took time.Duration) {
			c := junitCase{Name: name, Class: r.Title(), Time: inSeconds(took)}
			switch {
			case phase == v1alpha1.ScenarioPassed:
			case phase != r.Phase:
				c.Skipped = &struct{}{}
			case phase == v1alpha1.ScenarioFailed:
				c.Failure = &junitProblem{r.Failure.Message, Text(r)}
			default:
				c.Error = &junitProblem{r.Failure.Message, Text(r)}
			}
			suite.Cases = append(suite.Cases, c)
			suite.count(c)
			all.count(c)
		}
		for _, step := range r.Steps {
			add(step.Name, step.Phase, step.Took.Duration)
		}
		for _, invariant := range r.Invariants {
			add("always: "+invariant.Name, invariant.Phase, 0)
		}
		// The cause may be no step's, such as a command's exit.
		if r.Phase != v1alpha1.ScenarioPassed && suite.Failures+suite.Errors == 0 {
			add("the run", r.Phase, 0)
		}
		for _, command := range r.Commands {
			suite.Output += Printable(fmt.Sprintf("== %s: %s\n%s", command.Name, command.Line, command.Output))
		}
		all.Suites = append(all.Suites, suite)
	}
	encoded, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(out, "%s%s\n", xml.Header, encoded)
	}
	return err
}

func (n *junitCounts) count(c junitCase) {
	switch n.Tests++; {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	case c.Skipped != nil:
		n.Skipped++
	}
}

func inSeconds(length time.Duration) string { return strconv.FormatFloat(length.Seconds(), 'f', 3, 64) }
