package podenv

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/script"
)

// Command returns a container's command and arguments with $(VAR) expanded. It
// returns nil if the image decides what runs, or if the result is too long to run.
func (p Pod) Command(c *corev1.Container, env Env) []string {
	x := expander{lookup: env.Vars[env.fromRuntime:].Lookup}
	argv, err := x.expandAll(commandLine(c))
	if err != nil || len(argv) == 0 {
		return nil
	}
	return argv
}

// commandLine takes args alone for a command if they begin with a known one,
// because the images that are used that way have no entrypoint.
func commandLine(c *corev1.Container) []string {
	if len(c.Command) == 0 && (len(c.Args) == 0 || !script.Known(c.Args[0])) {
		return nil
	}
	return slices.Concat(c.Command, c.Args)
}

// Script predicts what a container's command does. It returns false if that is
// not plainly understood. Sources is read only for what the command uses, which
// for an endless loop may be as late as when its output is asked for.
func (p Pod) Script(c *corev1.Container, start time.Time) (*script.Script, bool, error) {
	words := commandLine(c)
	if len(words) == 0 || !script.Known(words[0]) && !strings.Contains(words[0], "$(") {
		return nil, false, nil
	}
	env := p.environment(c)
	x := expander{lookup: env.reference}
	argv, err := x.expandAll(words)
	if err != nil {
		return nil, false, reportable(err)
	}
	return p.read(c, env, argv, script.World{Start: start, StdinOpen: c.Stdin})
}

// Exec predicts what a command does when it is run in a container, with stdin
// as all of its input. It sees the files that the container started with.
func (p Pod) Exec(c *corev1.Container, argv []string, stdin []byte, now time.Time) (*script.Script, bool, error) {
	if len(argv) == 0 || !script.Known(argv[0]) {
		return nil, false, nil
	}
	return p.read(c, p.environment(c), argv, script.World{Start: now, Stdin: stdin})
}

func (p Pod) read(c *corev1.Container, env *environment, argv []string, world script.World) (*script.Script, bool, error) {
	var failure firstError
	world.Env, world.Files = watchedEnv{env, &failure}, watchedFiles{p.files(c, env), &failure}
	world.Hostname, world.Dir, world.TerminationPath = p.Hostname(), c.WorkingDir, c.TerminationMessagePath
	world.UID, _ = p.user(c)
	world.GID, world.Groups = p.groups(c)
	if s, ok := script.Read(argv, world); ok {
		return s, true, nil
	}
	return nil, false, reportable(failure.get())
}

// reportable drops the errors that only mean that a command cannot be predicted.
func reportable(err error) error {
	if errors.Is(err, errUnknowable) || errors.Is(err, errTooLong) {
		return nil
	}
	return err
}

// firstError keeps the reason for which script.Read gave up, which it does not return.
type firstError struct{ err atomic.Pointer[error] }

func (f *firstError) note(err error) error {
	if err != nil {
		f.err.CompareAndSwap(nil, &err)
	}
	return err
}

func (f *firstError) get() error {
	if err := f.err.Load(); err != nil {
		return *err
	}
	return nil
}

type watchedEnv struct {
	env     script.Environment
	failure *firstError
}

func (w watchedEnv) Lookup(name string) (string, bool, error) {
	value, ok, err := w.env.Lookup(name)
	return value, ok, w.failure.note(err)
}

func (w watchedEnv) All() (script.Vars, error) {
	vars, err := w.env.All()
	return vars, w.failure.note(err)
}

type watchedFiles struct {
	files   script.FileSystem
	failure *firstError
}

func (w watchedFiles) Lookup(path string) (script.Entry, error) {
	entry, err := w.files.Lookup(path)
	return entry, w.failure.note(err)
}
