package testbed

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const (
	modulePath = "github.com/backlot-testbed/backlot"
	prebuild   = "go run " + modulePath + "/testbed/prebuild"
	// keptBinaries is how many builds the cache keeps, the most recently used first.
	keptBinaries = 4
)

var built struct {
	sync.Mutex
	path string
}

// Binary returns the path of the control plane's program: BACKLOT_BINARY if that is
// set, else a build of the Backlot source that this module uses. Builds are kept in
// the user's cache by the source's content, and processes that need the same one share it.
//
// A first build compiles Kubernetes, which can outlast the timeout of `go test`. To do it beforehand:
//
//	go run github.com/backlot-testbed/backlot/testbed/prebuild
func Binary(ctx context.Context) (string, error) {
	if given := os.Getenv("BACKLOT_BINARY"); given != "" {
		path, err := exec.LookPath(given)
		if err != nil {
			return "", fmt.Errorf("BACKLOT_BINARY: %w", err)
		}
		return filepath.Abs(path)
	}
	built.Lock()
	defer built.Unlock()
	if built.path == "" {
		path, err := buildFromSource(ctx)
		if err != nil {
			return "", fmt.Errorf("building Backlot's control plane (or set BACKLOT_BINARY to a backlot program): %w", err)
		}
		built.path = path
	}
	return built.path, nil
}

func buildFromSource(ctx context.Context) (string, error) {
	source, err := runGo(ctx, "", nil, "list", "-m", "-f", "{{.Dir}}", modulePath)
	if err != nil {
		return "", err
	}
	if source == "" {
		return "", errors.New("the module's source is not on this machine, or only its vendored part")
	}
	digest, err := hashSource(source)
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	cache = filepath.Join(cache, "backlot", "builds")
	path := filepath.Join(cache, "backlot-"+digest)
	markUsed := func() bool { return os.Chtimes(path, time.Time{}, time.Now()) == nil }
	if markUsed() {
		return path, nil
	}

	// This goes past the test's log, which shows nothing until the test ends.
	fmt.Fprintf(os.Stderr, "testbed: building Backlot's control plane. With a cold Go cache this takes 5 to 10 minutes on two cores;\n"+
		"testbed: if the test times out, run `%s` once.\n", prebuild)
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(cache, "build.lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", err
	}
	defer lock.Close()
	if markUsed() {
		return path, nil
	}
	// The same flags as the Makefile's, and none of the test's, so that one compilation serves all.
	draft := filepath.Join(cache, "draft")
	env := []string{"CGO_ENABLED=0", "GOWORK=off", "GOFLAGS=-trimpath -buildvcs=false", "GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH}
	if err := os.RemoveAll(draft); err != nil {
		return "", err
	}
	if _, err := runGo(ctx, source, env, "build", "-ldflags=-s -w", "-o", draft, "./cmd/backlot"); err != nil {
		return "", err
	}
	if err := os.Rename(draft, path); err != nil {
		return "", err
	}
	pruneBuilds(cache)
	return path, nil
}

// runGo runs the go command, tied to this process: when descriptor 3 closes, the
// shell ends the whole process group, compilers included.
func runGo(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	held, lifeline, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer held.Close()
	defer lifeline.Close()
	const tied = `(read _ <&3; kill 0) >/dev/null 2>&1 & exec go "$@" 3<&-`
	command := exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", tied, "go"}, args...)...)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = lifeline.Close
	command.Dir, command.ExtraFiles = dir, []*os.File{held}
	command.Env = append(command.Environ(), env...)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w: %s", args[0], cmp.Or(context.Cause(ctx), err), bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(string(out)), nil
}

// hashSource digests everything that the program is built from.
func hashSource(dir string) (string, error) {
	hash, source := sha256.New(), os.DirFS(dir)
	fmt.Fprintln(hash, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	for _, root := range []string{"go.mod", "go.sum", "api", "cmd", "config", "controllers", "internal"} {
		err := fs.WalkDir(source, root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() || strings.HasSuffix(path, "_test.go") {
				return err
			}
			content, err := fs.ReadFile(source, path)
			fmt.Fprintf(hash, "%s %x\n", path, sha256.Sum256(content))
			return err
		})
		if err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%.10x", hash.Sum(nil)), nil
}

// pruneBuilds removes old builds. One that was used within the hour may be about to run.
func pruneBuilds(cache string) {
	entries, _ := os.ReadDir(cache)
	var builds []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), "backlot-") {
			builds = append(builds, info)
		}
	}
	slices.SortFunc(builds, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, build := range builds[min(len(builds), keptBinaries):] {
		if time.Since(build.ModTime()) > time.Hour {
			_ = os.Remove(filepath.Join(cache, build.Name()))
		}
	}
}
