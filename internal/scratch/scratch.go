// Package scratch holds the files of a test or a run, and sees to it that they go however that ends.
package scratch

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/backlot-testbed/backlot/internal/folder"
)

const (
	pattern   = "backlot-scratch-*"
	ownerLock = "owner.lock"
	// unlockedGrace is how long a directory may lack its lock before it counts as left over.
	unlockedGrace = time.Hour
)

// Dir is a temporary directory. Its owner keeps a
// lock in it, so one whose lock is free was left by a process that was killed.
type Dir struct {
	dir  string
	lock *flock.Flock
}

// New makes one, after it has removed those that are left over.
func New() (*Dir, error) {
	sweep()
	dir, err := os.MkdirTemp("", pattern)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	// The lock is taken before it gets the name that a sweep looks for.
	s := &Dir{dir: dir, lock: flock.New(filepath.Join(dir, "new.lock"))}
	if err := errors.Join(s.lock.Lock(), os.Rename(s.lock.Path(), s.Path(ownerLock))); err != nil {
		return nil, errors.Join(err, s.Remove())
	}
	return s, nil
}

// sweep removes what killed processes left. What it cannot remove is someone else's.
func sweep() {
	dirs, _ := filepath.Glob(filepath.Join(os.TempDir(), pattern))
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

// Path returns that of an entry, or for "" the directory's own.
func (s *Dir) Path(name string) string { return filepath.Join(s.dir, name) }

// Cluster is where a cluster's folder goes.
func (s *Dir) Cluster() folder.Path { return folder.Path(s.Path("cluster")) }

// Remove removes it, with all that it holds.
func (s *Dir) Remove() error { return errors.Join(os.RemoveAll(s.dir), s.lock.Close()) }
