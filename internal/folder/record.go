package folder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/backlot-testbed/backlot/internal/control"
)

// Format is the version of the folder's layout that this build writes.
const Format = 1

const recordKind = "BacklotCluster"

// Record is what a cluster keeps outside its store.
type Record struct {
	Kind   string `json:"kind"`
	Format int    `json:"format"`
	// MadeDirectory says that the directory itself is Backlot's to remove.
	MadeDirectory bool `json:"madeDirectory,omitempty"`
	Port          int  `json:"port,omitempty"`
	// Seeded says that the default nodes have been added, or are not wanted.
	Seeded   bool             `json:"seeded,omitempty"`
	Settings control.Settings `json:"settings"`
}

// ReadRecord reads the folder's record. It needs no lock.
func (p Path) ReadRecord() (Record, error) {
	var record Record
	data, err := os.ReadFile(p.join(recordFile))
	if errors.Is(err, fs.ErrNotExist) {
		return record, fmt.Errorf("%w in %s", ErrNoCluster, p)
	} else if err != nil {
		return record, err
	}
	// A later format may have changed the other fields' types, so its number comes first.
	err = json.Unmarshal(data, &record)
	switch {
	case record.Kind == recordKind && record.Format > Format:
		return record, fmt.Errorf("%s has format %d, and this Backlot reads up to format %d; use a newer one", p, record.Format, Format)
	case err != nil:
		return record, fmt.Errorf("%s is damaged: %w", p.join(recordFile), err)
	case record.Kind != recordKind:
		return record, fmt.Errorf("%w in %s", ErrNoCluster, p)
	}
	return record, nil
}

// Save stores the record.
func (f *Folder) Save() error {
	data, err := json.MarshalIndent(f.Record, "", "  ")
	if err != nil {
		return err
	}
	return WriteFile(f.join(recordFile), append(data, '\n'))
}

// WriteFile writes a private file so that a power cut leaves the old content or the new.
func WriteFile(path string, data []byte) error {
	parent := filepath.Dir(path)
	if err := renameio.WriteFile(path, data, 0o600, renameio.WithTempDir(parent), renameio.WithStaticPermissions(0o600)); err != nil {
		return err
	}
	dir, err := os.Open(parent)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
