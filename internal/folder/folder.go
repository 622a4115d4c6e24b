// Package folder keeps a cluster on disk: its record, its lock and the paths of its files.
package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The entries that Backlot makes in a folder.
const (
	recordFile     = "backlot.json"
	lockFile       = "backlot.lock"
	kubeconfigFile = "kubeconfig"
	logsDir        = "logs"
	keysDir        = "pki"
	storeDir       = "etcd"
	cacheDir       = "cache"
)

// ErrNoCluster means that a folder holds no cluster.
var ErrNoCluster = errors.New("no Backlot cluster")

// Path is the absolute path of a cluster's folder, which need not exist.
type Path string

// Resolve returns dir, else BACKLOT_DIR, else the default in the user's state directory.
func Resolve(dir string) (Path, error) {
	if dir == "" {
		dir = os.Getenv("BACKLOT_DIR")
	}
	if dir == "" {
		state := os.Getenv("XDG_STATE_HOME")
		if !filepath.IsAbs(state) {
			home, err := os.UserHomeDir()
			if err != nil {
				return "", fmt.Errorf("give --dir or set BACKLOT_DIR: %w", err)
			}
			state = filepath.Join(home, ".local", "state")
		}
		dir = filepath.Join(state, "backlot", "default")
	}
	abs, err := filepath.Abs(dir)
	return Path(abs), err
}

// Kubeconfig is the file that gives admin access to the cluster.
func (p Path) Kubeconfig() string { return p.join(kubeconfigFile) }

// Log is the file that all components log to.
func (p Path) Log() string { return p.join(logsDir, "backlot.log") }

// Keys is the directory of certificates and keys.
func (p Path) Keys() string { return p.join(keysDir) }

// Store is etcd's data directory.
func (p Path) Store() string { return p.join(storeDir) }

// Cache is the embedded kubectl's cache directory.
func (p Path) Cache() string { return p.join(cacheDir) }

func (p Path) join(names ...string) string {
	return filepath.Join(append([]string{string(p)}, names...)...)
}

// Folder is a folder that this process has locked.
type Folder struct {
	Path
	Record Record
	lock   *os.File
}

// Open locks a cluster's folder. It makes one of a directory that is missing or empty.
func Open(path Path) (*Folder, error) {
	entries, err := os.ReadDir(string(path))
	missing := errors.Is(err, fs.ErrNotExist)
	if missing {
		err = os.MkdirAll(string(path), 0o700)
	}
	if err != nil {
		return nil, err
	}
	// A start that was cut short may have left the lock and an unfinished record.
	unused := !slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return e.Name() != lockFile && !isDraft(e.Name(), recordFile) && e.Name() != "lost+found"
	})
	if _, err := path.ReadRecord(); errors.Is(err, ErrNoCluster) && !unused {
		return nil, fmt.Errorf("%s holds other files and no Backlot cluster; choose an empty or a new folder", path)
	} else if err != nil && !errors.Is(err, ErrNoCluster) {
		return nil, err
	}

	if err := path.checkSpace(reserve + startup); err != nil {
		return nil, err
	}

	f := &Folder{Path: path}
	if f.lock, err = path.acquire(); err != nil {
		return nil, err
	}
	if f.Record, err = path.ReadRecord(); errors.Is(err, ErrNoCluster) {
		f.Record = Record{Kind: recordKind, Format: Format, MadeDirectory: missing}
		err = errors.Join(os.Chmod(string(path), 0o700), f.Save())
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// Close releases the lock.
func (f *Folder) Close() error { return f.lock.Close() }

// Purge removes a stopped cluster. It removes only what Backlot made, and returns the names of what else is there.
func Purge(path Path) (kept []string, err error) {
	record, err := path.ReadRecord()
	if err != nil {
		return nil, err
	}
	lock, err := path.acquire()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	entries, err := os.ReadDir(string(path))
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == recordFile || name == lockFile:
		case slices.Contains([]string{kubeconfigFile, logsDir, keysDir, storeDir, cacheDir}, name),
			isDraft(name, recordFile), isDraft(name, kubeconfigFile):
			if err := os.RemoveAll(path.join(name)); err != nil {
				return nil, err
			}
		default:
			kept = append(kept, name)
		}
	}
	// The record goes last, so that a purge that was cut short can be run again.
	if err := errors.Join(os.Remove(path.join(recordFile)), os.Remove(path.join(lockFile))); err != nil {
		return nil, err
	}
	if record.MadeDirectory && len(kept) == 0 {
		return nil, os.Remove(string(path))
	}
	return kept, nil
}

// isDraft reports whether name is the temporary file of an unfinished WriteFile of target.
func isDraft(name, target string) bool {
	suffix, ok := strings.CutPrefix(name, "."+target)
	return ok && suffix != "" && strings.Trim(suffix, "0123456789") == ""
}
