package cli

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/scenario/report"
)

// slowStep is how long a step runs before it is announced.
const slowStep = 2 * time.Second

// progress prints a line for each step that passes, and for one that takes long.
type progress struct {
	mu  sync.Mutex
	out io.Writer
	// told holds each step's passes, as last printed.
	told map[int]int32
	slow *time.Timer
}

func newProgress(out io.Writer, scenario string) *progress {
	fmt.Fprintln(out, "Running", scenario)
	return &progress{out: out, told: map[int]int32{}}
}

func (p *progress) say(message string) { p.print("...", message) }

func (p *progress) print(mark, message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	fmt.Fprintf(p.out, "  %-3s %s\n", mark, report.Printable(message))
}

func (p *progress) observe(status *v1alpha1.ScenarioStatus) {
	p.stop()
	for i, step := range status.Steps {
		if step.Passes > p.told[i] {
			line := step.Name
			if step.Passes > 1 {
				line += fmt.Sprint(" #", step.Passes)
			}
			// A group of one step has begun it again already.
			if step.FinishedAt != nil {
				line += fmt.Sprintf(" (%.1fs)", step.FinishedAt.Sub(step.StartedAt.Time).Seconds())
			}
			p.told[i] = step.Passes
			p.print("ok", line)
		}
		if step.Phase == v1alpha1.ScenarioRunning {
			p.slow = time.AfterFunc(slowStep, func() { p.say(step.Name) })
		}
	}
}

func (p *progress) stop() {
	if p.slow != nil {
		p.slow.Stop()
	}
}
