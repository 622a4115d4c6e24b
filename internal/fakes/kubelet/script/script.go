// Package script predicts what a plain container command does. It parses the
// command and walks it on a virtual clock; it executes nothing and sees nothing
// but the World that it is given, so the same input always has the same result.
//
// It does not guess: a command that reaches anything unknown is not understood.
// Where shells and their tools differ, it follows BusyBox, unless the command
// names bash or dash.
package script

import (
	"sync"
	"time"
)

// Never is the length of a wait that does not end. It is safe to add to a time.
const Never = 100 * 365 * 24 * time.Hour

const (
	codeKilled     = 137
	codeTerminated = 143
)

// Script is what a command will do. It is safe for concurrent use.
type Script struct {
	// Duration is the time until the command exits, or Never.
	Duration time.Duration
	// Forever says that the command does not exit by itself.
	Forever bool
	// ExitCode is the code of a command that exits by itself.
	ExitCode int32
	// TerminationMessage is the end of what it wrote to World.TerminationPath.
	TerminationMessage string

	// TrapsStop says that the command waits with a trap on SIGTERM. Only then
	// do StopDelay and StopCode mean anything.
	TrapsStop bool
	// StopDelay is the time from SIGTERM to the exit, or Never. It is measured
	// for a signal that comes as the first such wait begins. A shell lets its
	// foreground command finish before it runs a trap, so this includes that sleep.
	StopDelay time.Duration
	// StopCode is the exit code after SIGTERM, or that of SIGKILL if it never exits.
	StopCode int32

	mu     sync.Mutex
	output timeline
	// further walks the command again, beyond a time. Only an open timeline has it.
	further func(horizon time.Duration) timeline
}

// Read predicts what argv does in a world. It returns false if the command is
// not plainly understood, if the world returns an error, or if the command
// exceeds a limit.
//
// A loop runs Forever if its state repeats, or if its condition is always true
// and either nothing in it can leave it or it still sleeps when the limit on
// work is reached. Any other loop that reaches that limit is not understood.
func Read(argv []string, world World) (*Script, bool) {
	if len(argv) == 0 || !Known(argv[0]) {
		return nil, false
	}
	w := newWalk(world)
	if !w.run(argv) {
		return nil, false
	}
	s := &Script{Duration: Never, Forever: w.verdict == forever, TerminationMessage: w.terminationMessage(), output: w.output}
	if !s.Forever {
		s.Duration, s.ExitCode = w.now, w.exitCode
	}
	if s.output.open {
		s.further = func(horizon time.Duration) timeline {
			w := newWalk(world)
			w.horizon = horizon
			w.run(argv)
			return w.output
		}
	}
	if w.trapped && !s.readStop(argv, world) {
		return nil, false
	}
	return s, true
}

// readStop walks the command once more, this time with a SIGTERM.
func (s *Script) readStop(argv []string, world World) bool {
	w := newWalk(world)
	w.signal = signalComing
	if !w.run(argv) {
		return false
	}
	s.TrapsStop, s.StopDelay, s.StopCode = true, Never, codeKilled
	if w.verdict != forever {
		s.StopDelay, s.StopCode = w.now-w.signalledAt, w.exitCode
	}
	return true
}

// Known says whether Read can understand any command that starts with this word.
func Known(name string) bool {
	return programNamed(name) != nil || name == "exit" || name == ":"
}
