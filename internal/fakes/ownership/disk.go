package ownership

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// Disk names a disk of a FakeCloud. Its PersistentVolume is its only record.
type Disk struct{ Cloud, Zone, Name string }

// Handle returns the volume handle that names the disk.
func (d Disk) Handle() string { return d.Cloud + "/" + d.Zone + "/" + d.Name }

// DiskOf returns the disk behind a volume, and false if the volume is not Backlot's or its handle names none.
func DiskOf(volume *corev1.PersistentVolume) (Disk, bool) {
	source := volume.Spec.CSI
	if source == nil || source.Driver != v1alpha1.DiskDriver {
		return Disk{}, false
	}
	parts := strings.Split(source.VolumeHandle, "/")
	if len(parts) != 3 || slices.Contains(parts, "") {
		return Disk{}, false
	}
	return Disk{parts[0], parts[1], parts[2]}, true
}
