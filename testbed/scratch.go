package testbed

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/zapr"
	"github.com/gofrs/flock"

	"github.com/backlot-testbed/backlot/internal/folder"
	"github.com/backlot-testbed/backlot/internal/logging"
)

const (
	scratchPattern = "backlot-testbed-*"
	ownerLock      = "owner.lock"
	// unlockedGrace is how long a directory may lack its lock before it counts as left over.
	unlockedGrace = time.Hour
)

// scratch is the directory that holds all of a testbed's files. Its owner keeps a
// lock in it, so one whose lock is free was left by a process that was killed.
type scratch struct {
	dir  string
	lock *flock.Flock
}

func newScratch() (*scratch, error) {
	sweep()
	dir, err := os.MkdirTemp("", scratchPattern)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	// The lock is taken before it gets the name that a sweep looks for.
	s := &scratch{dir: dir, lock: flock.New(filepath.Join(dir, "new.lock"))}
	if err := errors.Join(s.lock.Lock(), os.Rename(s.lock.Path(), s.path(ownerLock))); err != nil {
		return nil, errors.Join(err, s.remove())
	}
	return s, nil
}

// sweep removes what killed tests left. What it cannot remove is someone else's.
func sweep() {
	dirs, _ := filepath.Glob(filepath.Join(os.TempDir(), scratchPattern))
	for _, dir := range dirs {
		lock := flock.New(filepath.Join(dir, ownerLock), flock.SetFlag(os.O_RDONLY))
		free, err := lock.TryLock()
		if errors.Is(err, os.ErrNotExist) {
			info, err := os.Lstat(dir)
			free = err == nil && time.Since(info.ModTime()) > unlockedGrace
		}
		if free {
			_ = os.RemoveAll(dir)
		}
		_ = lock.Close()
	}
}

func (s *scratch) path(name string) string { return filepath.Join(s.dir, name) }
func (s *scratch) cluster() folder.Path    { return folder.Path(s.path("cluster")) }
func (s *scratch) remove() error           { return errors.Join(os.RemoveAll(s.dir), s.lock.Close()) }

const controllersLog = "controllers.log"

// logger returns the logger of the controllers that run in the test's process.
func (s *scratch) logger() (logr.Logger, func() error, error) {
	file, err := os.Create(s.path(controllersLog))
	if err != nil {
		return logr.Logger{}, nil, err
	}
	return zapr.NewLogger(logging.New(file)), file.Close, nil
}

func (s *scratch) lastErrors() string {
	return logging.LastErrors(s.cluster().Log(), 5) + logging.LastErrors(s.path(controllersLog), 5)
}
