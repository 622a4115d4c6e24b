package folder

import (
	"fmt"

	"golang.org/x/sys/unix"
)

const (
	// reserve is the room that the store may need at once: etcd cannot survive a failed write.
	reserve = 64 << 20
	// startup is what the store takes as it opens.
	startup = 64 << 20
)

// CheckSpace returns an error if the folder's disk is too full to write to safely.
func (p Path) CheckSpace() error { return p.checkSpace(reserve) }

func (p Path) checkSpace(needed uint64) error {
	var disk unix.Statfs_t
	if err := unix.Statfs(string(p), &disk); err != nil {
		return fmt.Errorf("checking the disk of %s: %w", p, err)
	}
	if free := disk.Bavail * uint64(disk.Bsize); free < needed {
		return fmt.Errorf("the disk of %s is full: %d MiB are free, and Backlot needs %d MiB to write safely", p, free>>20, needed>>20)
	}
	return nil
}
