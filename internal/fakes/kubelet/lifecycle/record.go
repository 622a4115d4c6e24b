package lifecycle

import (
	"encoding/json"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/containermanager"
)

const recordVersion = 1

// Record is what a pod's status has no room for. A plain pod has none.
type Record struct {
	// Allocation and Volumes are the kubelet's; a step only carries them along.
	Allocation containermanager.Allocation `json:"allocation,omitzero"`
	Volumes    []corev1.UniqueVolumeName   `json:"volumes,omitempty"`

	Containers map[string]containerRecord `json:"containers,omitempty"`
	// BootID is kept while no container runs, whose ID would tell the boot.
	BootID string `json:"bootID,omitempty"`
	// StartedAt is the precise start of a pod that has a deadline, in a cluster where a second is long.
	StartedAt time.Time `json:"startedAt,omitzero"`
	// Reinitializing holds all containers back until the init containers have run again.
	Reinitializing bool      `json:"reinitializing,omitempty"`
	Ending         *Ending   `json:"ending,omitempty"`
	StoppingSince  time.Time `json:"stoppingSince,omitzero"`
}

type containerRecord struct {
	// Crashes counts the restarts that the back-off remembers.
	Crashes int32 `json:"crashes,omitempty"`

	// While it waits:
	BackOffUntil  time.Time `json:"backOffUntil,omitzero"`
	FailedPulls   int32     `json:"failedPulls,omitempty"`
	PulledAt      time.Time `json:"pulledAt,omitzero"`
	PullError     string    `json:"pullError,omitempty"`
	CreatingSince time.Time `json:"creatingSince,omitzero"`

	// While it runs:
	RunningSince time.Time `json:"runningSince,omitzero"`
	StartedSince time.Time `json:"startedSince,omitzero"`
	Command      *Command  `json:"command,omitempty"`
	// ExitsAt tells an exit that was planned from one that a changed behaviour has put in the past.
	ExitsAt time.Time `json:"exitsAt,omitzero"`
	// Streaks holds, for each probe, since when its results have gone against its verdict.
	Streaks       [probeKinds]time.Time `json:"streaks,omitzero"`
	StoppingSince time.Time             `json:"stoppingSince,omitzero"`
	StoppingFor   stopCause             `json:"stoppingFor,omitempty"`
}

// storedRecord names its pod, since a copy of a pod's manifest carries the annotation too.
type storedRecord struct {
	Version int       `json:"version"`
	UID     types.UID `json:"uid"`
	Record
}

// RecordOf reads a pod's record. One that is damaged or another pod's counts as none.
func RecordOf(pod *corev1.Pod) Record {
	text, ok := pod.Annotations[v1alpha1.AnnotationState]
	var stored storedRecord
	if !ok || json.Unmarshal([]byte(text), &stored) != nil || stored.Version != recordVersion || stored.UID != pod.UID {
		return Record{}
	}
	return stored.Record
}

// Empty reports whether there is nothing to store.
func (r Record) Empty() bool {
	return r.Allocation.IsZero() && len(r.Volumes)+len(r.Containers) == 0 && r.BootID == "" && !r.Reinitializing && r.StoppingSince.IsZero() && r.StartedAt.IsZero()
}

// RunningSince returns the precise start of a container's present run, if that is on record.
func (r Record) RunningSince(container string) time.Time { return r.Containers[container].RunningSince }

// Apply returns a shallow copy of pod with the step's result, and whether anything differs.
func (out Output) Apply(pod *corev1.Pod) (*corev1.Pod, bool) {
	next := *pod
	next.Status = out.Status
	text := ""
	if !out.Record.Empty() {
		encoded, _ := json.Marshal(storedRecord{recordVersion, pod.UID, out.Record})
		text = string(encoded)
	}
	if text == pod.Annotations[v1alpha1.AnnotationState] {
		return &next, !equalStatus(&next.Status, &pod.Status)
	}
	next.Annotations = map[string]string{}
	maps.Copy(next.Annotations, pod.Annotations)
	if next.Annotations[v1alpha1.AnnotationState] = text; text == "" {
		delete(next.Annotations, v1alpha1.AnnotationState)
	}
	return &next, true
}

// equalStatus compares wire forms, which is several times faster than reflection.
func equalStatus(a, b *corev1.PodStatus) bool {
	x, errX := a.Marshal()
	y, errY := b.Marshal()
	return errX == nil && errY == nil && string(x) == string(y)
}
