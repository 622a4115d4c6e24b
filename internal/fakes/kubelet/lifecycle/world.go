package lifecycle

import (
	"iter"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	// Never is the length of a wait that does not end. It is safe to add to a time.
	Never = 100 * 365 * 24 * time.Hour
	// Shortly is how long a container runs that is to exit, when nothing says how soon.
	Shortly = 200 * time.Millisecond
)

// Exit codes of a process that a signal ended.
const (
	CodeKilled     = 137
	CodeTerminated = 143
)

// Role is the kind of a container.
type Role int

// The roles.
const (
	Main Role = iota
	Init
	Sidecar
	Ephemeral
)

// Run names one run of a container.
type Run struct {
	Container *corev1.Container
	Role      Role
	// Number counts from 0, and is the restart count while the run lasts.
	Number int32
	ID     string
	// Limits are those that the container has been granted.
	Limits corev1.ResourceList
}

// World answers for everything outside the pod object. Within a step, its answers do not change.
type World interface {
	// Conduct returns what users have declared of a run. It is asked at every step.
	Conduct(Run) Conduct
	// Launch is asked once, as a run starts. It returns what its command does, if
	// that can be told, or why the container cannot be created; with no reason, it is only slow.
	Launch(run Run, now time.Time) (*Command, *Cause)
	// Devices returns the health of a container's devices.
	Devices(container string) []corev1.ResourceStatus
}

// Conduct is what users have declared of a run. The zero value declares nothing.
type Conduct struct {
	StartAfter, ReadyAfter time.Duration
	PullError              *PullError
	Exit                   *Exit
	StopAfter              *time.Duration
	StopCode               *int32
	// Failing holds the part of the run in which each kind of probe fails.
	Failing [probeKinds]*Window
	// Unready holds the container unready, whatever its probes say.
	Unready bool
	Crash   *Crash
}

// Crash ends the run that is under way at a time, and no later one.
type Crash struct {
	At time.Time `json:"at"`
	Exit
}

// PullError is a failing pull. Times is zero if all fail.
type PullError struct {
	Message string
	Times   int32
}

// Window is a part of a run, measured from its start.
type Window struct{ From, Until time.Duration }

// Exit is how a run ends.
type Exit struct {
	After   time.Duration `json:"after,omitempty"`
	Code    int32         `json:"code,omitempty"`
	Reason  string        `json:"reason,omitempty"`
	Message string        `json:"message,omitempty"`
}

// Command is what a container's own command and hooks do. It is kept for the run,
// since it may rest on ConfigMaps that change.
type Command struct {
	// Exit is nil if the command is not understood. Its After may be Never.
	Exit *Exit `json:"exit,omitempty"`
	// Stop is how the command meets SIGTERM, if it traps that.
	Stop    *Exit         `json:"stop,omitempty"`
	PreStop time.Duration `json:"preStop,omitempty"`
}

// Running yields the present run of each of a pod's running containers.
func Running(pod *corev1.Pod) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		for spec, role := range Containers(pod) {
			status := StatusOf(&pod.Status, spec.Name)
			if status != nil && status.State.Running != nil && !yield(Run{spec, role, status.RestartCount, status.ContainerID, LimitsOf(pod, spec, status)}) {
				return
			}
		}
	}
}
