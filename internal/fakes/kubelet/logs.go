package kubelet

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/script"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/server"
	"github.com/backlot-testbed/backlot/internal/speed"
)

// A log is worked out when it is asked for. These bound how much of its end is given.
const (
	maxLogLines = 10_000
	maxLogBytes = 4 << 20
)

// Logs implements server.Backend.
func (b backend) Logs(ctx context.Context, ref server.ContainerRef, previous bool) (server.Log, error) {
	c, err := b.find(ctx, ref)
	if err != nil {
		return server.Log{}, err
	}
	run, state, err := c.loggedRun(previous)
	if err != nil {
		return server.Log{}, apierrors.NewBadRequest(err.Error())
	}
	started, until := c.runningSince(), b.Clock.Now()
	if ended := state.Terminated; ended != nil {
		started, until = ended.StartedAt.Time, ended.FinishedAt.Time
	}

	var log server.Log
	var program *script.Script
	if declared := c.declared.Run(run).Logs; declared != nil {
		for _, entry := range declared {
			for line := range strings.Lines(strings.TrimSuffix(entry, "\n") + "\n") {
				log.Lines = append(log.Lines, server.Line{Time: started, Text: strings.TrimSuffix(line, "\n")})
			}
		}
	} else if program, err = b.scriptOf(c, run, started); err != nil {
		return log, err
	} else if program != nil {
		// The status has whole seconds. A command that ended by itself has printed all that it had to.
		elapsed := b.Speed.Simulated(until.Sub(started))
		if ended := state.Terminated; ended != nil && ended.ExitCode == program.ExitCode && program.Duration < elapsed+b.Speed.Simulated(time.Second) {
			elapsed = program.Duration
		}
		log.Lines = latestLines(program, b.Speed, started, elapsed)
	}
	if state.Running != nil {
		log.Later = func(yield func(server.Line) bool) {
			b.follow(ctx, c, program, started, b.Speed.Simulated(until.Sub(started)), yield)
		}
	}
	return log, nil
}

// loggedRun picks the run whose log a kubelet would serve.
func (c container) loggedRun(previous bool) (lifecycle.Run, corev1.ContainerState, error) {
	run, last := c.run(), c.status.LastTerminationState
	about := fmt.Sprintf("container %q in pod %q", c.spec.Name, c.pod.Name)
	switch waiting := c.status.State.Waiting; {
	case waiting == nil && !previous:
		if run.ID == "" {
			return run, last, fmt.Errorf("%s is terminated", about)
		}
		return run, c.status.State, nil
	case last.Terminated != nil && last.Terminated.ContainerID != "":
		if run.ID != last.Terminated.ContainerID {
			run.ID, run.Number = last.Terminated.ContainerID, run.Number-1
		}
		return run, last, nil
	case previous:
		return run, last, fmt.Errorf("previous terminated %s not found", about)
	case waiting.Reason == "ErrImagePull":
		return run, last, fmt.Errorf("%s is waiting to start: image can't be pulled", about)
	case waiting.Reason == "ImagePullBackOff":
		return run, last, fmt.Errorf("%s is waiting to start: trying and failing to pull image", about)
	default:
		return run, last, fmt.Errorf("%s is waiting to start: %s", about, waiting.Reason)
	}
}

// scriptOf returns what a run's command does, or nil if that is not understood.
func (b backend) scriptOf(c container, run lifecycle.Run, started time.Time) (*script.Script, error) {
	if kept, ok := b.keptScripts(c.pod)[run.ID]; ok {
		return kept.program, nil
	}
	program, _, err := c.environment.Script(c.spec, started)
	return program, err
}

// latestLines looks back ever further, until it has enough lines or all of them.
func latestLines(program *script.Script, pace speed.Factor, started time.Time, elapsed time.Duration) []server.Line {
	for window := time.Minute; ; window *= 4 {
		log := lineBuffer{pace: pace}
		for chunk := range program.Output(max(elapsed-window, 0), elapsed) {
			log.write(chunk, started)
		}
		if window >= elapsed || log.trimmed {
			return log.lines
		}
	}
}

// follow yields a run's further lines until it ends.
func (b backend) follow(ctx context.Context, c container, program *script.Script, started time.Time, after time.Duration, yield func(server.Line) bool) {
	for running := true; running; {
		running = b.sleepWhileRunning(ctx, c, b.Speed.Simulated(followPeriod))
		if program == nil || ctx.Err() != nil {
			continue
		}
		log := lineBuffer{pace: b.Speed}
		elapsed := b.Speed.Simulated(b.Clock.Now().Sub(started))
		for chunk := range program.Output(after+1, elapsed) {
			log.write(chunk, started)
		}
		after = max(after, elapsed)
		for _, line := range log.lines {
			if !yield(line) {
				return
			}
		}
	}
}

// lineBuffer cuts output into lines, and keeps the latest.
type lineBuffer struct {
	pace    speed.Factor
	lines   []server.Line
	bytes   int
	trimmed bool
	// open says that the last line has not met its newline.
	open bool
}

func (l *lineBuffer) write(chunk script.Chunk, started time.Time) {
	for piece := range strings.Lines(chunk.Text) {
		text, closed := strings.CutSuffix(piece, "\n")
		if last := len(l.lines) - 1; l.open && last >= 0 && l.lines[last].Stderr == chunk.Stderr && len(l.lines[last].Text) < 16<<10 {
			l.lines[last].Text += text
		} else {
			l.lines = append(l.lines, server.Line{Time: started.Add(l.pace.Wall(chunk.At)), Text: text, Stderr: chunk.Stderr})
		}
		l.open, l.bytes = !closed, l.bytes+len(text)
		for len(l.lines) > maxLogLines || l.bytes > maxLogBytes && len(l.lines) > 1 {
			l.bytes, l.lines, l.trimmed = l.bytes-len(l.lines[0].Text), l.lines[1:], true
		}
	}
}
