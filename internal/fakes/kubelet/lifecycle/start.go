package lifecycle

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"
)

const (
	idScheme = "backlot://"
	// pullErrorShown is how long ErrImagePull shows before ImagePullBackOff takes over.
	pullErrorShown = time.Second
)

// start takes a waiting container as far towards running as it can go, and reports whether it runs.
func (s *step) start(index int, c *container) bool {
	if c.Image != c.spec.Image {
		// A new image is a new chance.
		c.Image, c.record = c.spec.Image, containerRecord{}
	}
	c.State.Waiting = s.plainWaiting()
	if s.NoSandbox != nil || !s.mayStart(index, c) {
		return false
	}
	if !s.due(c.record.BackOffUntil) {
		c.State.Waiting = &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff", Message: fmt.Sprintf(
			"back-off %s restarting failed container=%s pod=%s", backOff(c.record.Crashes-1), c.Name, s.podName())}
		return false
	}
	run := s.runOf(c)
	conduct := s.conductOf(run)
	if waiting := s.pull(c, conduct.PullError); waiting != nil {
		c.State.Waiting = waiting
		return false
	}
	if conduct.StartAfter > 0 {
		if c.record.CreatingSince.IsZero() {
			c.record.CreatingSince = s.Now
		}
		if !s.due(c.record.CreatingSince.Add(conduct.StartAfter)) {
			return false
		}
	}
	command, obstacle := s.World.Launch(run, s.Now)
	if obstacle != nil {
		if obstacle.Reason != "" {
			c.State.Waiting = &corev1.ContainerStateWaiting{Reason: obstacle.Reason, Message: obstacle.Message}
			s.tell(Warning, c, "Failed", "Error: %s", obstacle.Message)
		}
		s.wakeAt(s.Now.Add(Recheck(s.status, s.Now)))
		return false
	}

	c.record = containerRecord{Crashes: c.record.Crashes, RunningSince: s.Now, Command: s.wallCommand(command)}
	c.RestartCount, c.ContainerID, c.ImageID = run.Number, run.ID, imageID(c.Image)
	c.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: stamp(s.Now)}}
	s.tell(Routine, c, "Pulled", "Container image %q already present on machine", c.Image)
	s.tell(Routine, c, "Created", "Container created")
	s.tell(Routine, c, "Started", "Container started")
	return true
}

// Recheck is how soon a pod looks again for something that it lacks: often at first, then every ten seconds.
func Recheck(status *corev1.PodStatus, now time.Time) time.Duration {
	if status.StartTime == nil {
		return 250 * time.Millisecond
	}
	return min(max(now.Sub(status.StartTime.Time)/8, 250*time.Millisecond), 10*time.Second)
}

// mayStart holds a container back until the init containers before it are through.
// One that has run needs no such leave to run again.
func (s *step) mayStart(index int, c *container) bool {
	if c.role == Ephemeral || c.hasRun() && !s.record.Reinitializing {
		return true
	}
	if slices.ContainsFunc(s.containers[:index], (*container).holdsUpTheNext) {
		return false
	}
	if c.role == Main {
		s.record.Reinitializing = false
	}
	return true
}

func (c *container) holdsUpTheNext() bool {
	switch c.role {
	case Init:
		return c.State.Terminated == nil || c.State.Terminated.ExitCode != 0
	case Sidecar:
		return !c.started()
	default:
		return false
	}
}

func (c *container) hasRun() bool  { return c.ContainerID != "" || c.State.Waiting == nil }
func (c *container) started() bool { return c.Started != nil && *c.Started }

// pull returns why the image is not there, or nil.
func (s *step) pull(c *container, failure *PullError) *corev1.ContainerStateWaiting {
	if _, err := reference.ParseNormalizedNamed(c.Image); err != nil {
		message := fmt.Sprintf("Failed to apply default image tag %q: %v", c.Image, err)
		s.tell(Warning, c, "InspectFailed", "%s", message)
		return &corev1.ContainerStateWaiting{Reason: "InvalidImageName", Message: message}
	}
	present := failure == nil || c.spec.ImagePullPolicy != corev1.PullAlways && c.ImageID == imageID(c.Image)
	if !present && c.spec.ImagePullPolicy == corev1.PullNever {
		message := fmt.Sprintf("Container image %q is not present with pull policy of Never", c.Image)
		s.tell(Warning, c, "ErrImageNeverPull", "%s", message)
		return &corev1.ContainerStateWaiting{Reason: "ErrImageNeverPull", Message: message}
	}

	r := &c.record
	if r.FailedPulls == 0 || s.due(r.PulledAt.Add(s.wall(backOff(r.FailedPulls)))) {
		if present || failure.Times > 0 && r.FailedPulls >= failure.Times {
			return nil
		}
		r.FailedPulls, r.PulledAt, r.PullError = r.FailedPulls+1, s.Now, failure.Message
		s.tell(Warning, c, "Failed", "Failed to pull image %q: %s", c.Image, r.PullError)
	}
	if !s.due(r.PulledAt.Add(s.wall(pullErrorShown))) {
		return &corev1.ContainerStateWaiting{Reason: "ErrImagePull", Message: r.PullError}
	}
	return &corev1.ContainerStateWaiting{
		Reason: "ImagePullBackOff", Message: fmt.Sprintf("Back-off pulling image %q: ErrImagePull: %s", c.Image, r.PullError),
	}
}

// backOff is the wait after a number of failures: none for none, then ten seconds, doubling to five minutes.
func backOff(failures int32) time.Duration {
	if failures <= 0 {
		return 0
	}
	return min(10*time.Second<<min(failures-1, 5), 5*time.Minute)
}

// runOf returns a running container's present run, or a waiting one's next.
func (s *step) runOf(c *container) Run {
	run := Run{Container: c.spec, Role: c.role, Number: c.RestartCount, ID: c.ContainerID, Limits: LimitsOf(s.Pod, c.spec, &c.ContainerStatus)}
	if c.State.Waiting != nil {
		if c.hasRun() {
			run.Number++
		}
		run.ID = fmt.Sprintf("%s%.28x", bootPrefix(s.BootID), sha256.Sum256(fmt.Appendf(nil, "%s/%s/%d", s.Pod.UID, c.Name, run.Number)))
	}
	return run
}

// bootPrefix starts the ID of each container of one boot, so that a pod's status shows whether it has missed a reboot.
func bootPrefix(bootID string) string {
	return fmt.Sprintf("%s%.4x", idScheme, sha256.Sum256([]byte(bootID)))
}

func vanished(status *corev1.ContainerStatus, bootID string) bool {
	return status.State.Running != nil && strings.HasPrefix(status.ContainerID, idScheme) && !strings.HasPrefix(status.ContainerID, bootPrefix(bootID))
}

func imageID(image string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(image))) }

func (s *step) plainWaiting() *corev1.ContainerStateWaiting {
	if len(s.Pod.Spec.InitContainers) > 0 {
		return &corev1.ContainerStateWaiting{Reason: "PodInitializing"}
	}
	return &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}
}

func (s *step) podName() string {
	return fmt.Sprintf("%s_%s(%s)", s.Pod.Name, s.Pod.Namespace, s.Pod.UID)
}
