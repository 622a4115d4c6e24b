package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
)

// Handover is how long to try for what a process that was just killed may still hold.
var Handover = wait.Backoff{Steps: 100, Duration: 20 * time.Millisecond}

// The lock is a POSIX record lock. The kernel drops it when its holder dies, and
// names the holder to others, so there is no stale process ID to signal by mistake.
// Its holder must not open the file again: closing any descriptor drops the lock.

func (p Path) acquire() (*os.File, error) {
	file, err := os.OpenFile(p.join(lockFile), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	held := func(err error) bool { return errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) }
	err = retry.OnError(Handover, held, func() error {
		return unix.FcntlFlock(file.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK})
	})
	if held(err) {
		pid, _, _ := holder(file)
		err = fmt.Errorf("%s is busy: process %d runs a cluster there; stop it with `backlot down`, or give another --dir", p, pid)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Holder returns the process that runs the cluster, if one does. The ID is 0 for
// a process that this one cannot see, as in another container.
func (p Path) Holder() (pid int, running bool, err error) {
	file, err := os.Open(p.join(lockFile))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, false, nil
	} else if err != nil {
		return 0, false, err
	}
	pid, running, err = holder(file)
	return pid, running, errors.Join(err, file.Close())
}

func holder(file *os.File) (pid int, held bool, err error) {
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	if err := unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock); err != nil {
		return 0, false, err
	}
	return max(int(lock.Pid), 0), lock.Type != unix.F_UNLCK, nil
}

// CheckRunning keeps a client from going to a stopped cluster's port, which another program may have.
func (p Path) CheckRunning() error {
	if _, err := p.ReadRecord(); errors.Is(err, ErrNoCluster) {
		return fmt.Errorf("%w; start one with `backlot up`", err)
	} else if err != nil {
		return err
	}
	_, running, err := p.Holder()
	if err == nil && !running {
		return fmt.Errorf("the cluster in %s is stopped; start it with `backlot up`", p)
	}
	return err
}
