package script

import (
	"cmp"
	"path"
	"time"
)

const (
	maxSource             = 16 << 10
	maxDepth              = 200
	maxString             = 1 << 20
	maxOutput             = 1 << 20
	maxTerminationMessage = 4 << 10

	// maxWork bounds both time and memory. A unit is about one byte made or scanned.
	maxWork       = 8 << 20
	statementWork = 64
	itemWork      = 16
)

// verdict says why a walk stopped. The first one given stands, and every step
// after it does nothing, so the steps need no error results.
type verdict int

const (
	walking verdict = iota
	forever
	refused
	exhausted
)

// walk is one journey through a command: all that its shells have in common.
type walk struct {
	world   World
	verdict verdict
	// root is the process that gets SIGTERM.
	root     *shell
	exitCode int32
	now      time.Duration
	// horizon is the time up to which the output of an endless loop is wanted.
	horizon time.Duration
	output  timeline
	// written holds the paths that the command changed.
	written map[string]Entry

	work, depth, outputSize, clockReads int

	// trapped says that the command has waited with a trap on SIGTERM.
	trapped     bool
	signal      signalState
	signalledAt time.Duration
}

func newWalk(world World) *walk {
	world.Dir = path.Join("/", world.Dir)
	world.TerminationPath = path.Join("/", cmp.Or(world.TerminationPath, "/dev/termination-log"))
	if world.Env == nil {
		world.Env = Vars(nil)
	}
	return &walk{world: world, horizon: -1, written: map[string]Entry{}}
}

// run walks a command and says whether it was understood.
func (w *walk) run(argv []string) bool {
	w.root = &shell{walk: w, vars: map[string]variable{}, settings: settings{
		dir: w.world.Dir,
		streams: streams{
			stdin:  &input{data: w.world.Stdin, open: w.world.StdinOpen},
			stdout: sink{kind: toStdout},
			stderr: sink{kind: toStderr},
		},
	}}
	first := w.root
	first.replaced = true
	for _, arg := range argv {
		w.spend(itemWork + len(arg))
	}
	w.exitCode = int32(first.call(argv))
	if w.verdict == exhausted && w.output.period > 0 {
		w.verdict = forever
	}
	return w.verdict == walking || w.verdict == forever
}

func (w *walk) stop(v verdict) {
	if w.verdict == walking {
		w.verdict = v
	}
}

// refuse marks the command as not understood. Its result stands in for an exit status.
func (w *walk) refuse() int {
	w.stop(refused)
	return 1
}

// spend charges for work and says whether the walk goes on.
func (w *walk) spend(work int) bool {
	if w.work += work; w.work > maxWork {
		w.stop(exhausted)
	}
	return w.verdict == walking
}

// fits says whether a string of this size may be made.
func (w *walk) fits(size int) bool {
	if size > maxString {
		w.stop(exhausted)
	}
	return w.verdict == walking
}

// descend enters a level of nesting, which ascend leaves.
func (w *walk) descend(work int) bool {
	if w.depth++; w.depth > maxDepth {
		w.refuse()
	}
	return w.spend(work)
}

func (w *walk) ascend() { w.depth-- }

func (w *walk) terminationMessage() string {
	data := w.written[w.world.TerminationPath].Data
	return string(data[max(0, len(data)-maxTerminationMessage):])
}
