package lifecycle

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// stopCause is why a running container has been told to stop.
type stopCause string

const (
	stopForPod      stopCause = "pod"
	stopForChange   stopCause = "change"
	stopForLiveness stopCause = "liveness"
	stopForStartup  stopCause = "startup"
)

// run moves a running container on, and reports whether anything changed that others may wait for.
func (s *step) run(index int, c *container) bool {
	conduct := s.conductOf(s.runOf(c))
	since := cmp.Or(c.record.RunningSince, c.State.Running.StartedAt.UTC())
	if crash := conduct.Crash; crash != nil && s.due(crash.At) {
		// A run's precise start tells the next from the one that was to end.
		if c.timed = true; since.Before(crash.At.Truncate(time.Millisecond)) {
			s.exit(c, crash.Exit, since, s.Now)
			return true
		}
	}
	exit := s.plannedExit(c, conduct)

	exitsAt := since.Add(exit.After)
	if !exitsAt.Equal(c.record.ExitsAt) && exitsAt.Before(s.Now) {
		exitsAt = s.Now
	}
	c.record.ExitsAt = time.Time{}
	if exit.After < Never {
		c.record.ExitsAt, c.timed = exitsAt, true
	}

	switch {
	case s.stopping && s.mayStop(index, c):
		s.orderStop(c, stopForPod, "Stopping container %s")
	case !s.stopping && c.Image != c.spec.Image:
		s.orderStop(c, stopForChange, "Container %s definition changed, will be restarted")
	}
	if c.record.StoppingFor != "" {
		if stop, at := s.plannedStop(c, conduct, exit); at.Before(exitsAt) {
			exit, exitsAt = stop, at
		}
	}
	if s.due(exitsAt) {
		s.exit(c, exit, since, exitsAt)
		return true
	}
	return s.probe(c, conduct, since)
}

// plannedExit takes the first that speaks of: what is declared, the command, and the default.
func (s *step) plannedExit(c *container, conduct Conduct) Exit {
	switch command := c.record.Command; {
	case conduct.Exit != nil:
		return *conduct.Exit
	case command != nil && command.Exit != nil:
		return *command.Exit
	case c.role == Init:
		return Exit{}
	case c.role == Main && belongsToJob(s.Pod):
		return Exit{After: s.wall(Shortly)}
	default:
		return Exit{After: Never}
	}
}

func belongsToJob(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOfNoCopy(pod)
	return owner != nil && owner.Kind == "Job" && owner.APIVersion == "batch/v1"
}

// mayStop keeps a sidecar until the main containers and the later sidecars have stopped, or time is up.
func (s *step) mayStop(index int, c *container) bool {
	needed := c.role == Sidecar && slices.ContainsFunc(s.containers[index+1:], func(later *container) bool {
		return later.role != Ephemeral && later.State.Running != nil
	})
	return !needed || s.due(s.killTime())
}

func (s *step) orderStop(c *container, cause stopCause, message string) {
	if c.record.StoppingFor == "" {
		c.record.StoppingFor, c.record.StoppingSince = cause, s.Now
		s.tell(Routine, c, "Killing", message, c.Name)
	}
}

// plannedStop returns how and when a container that has been told to stop does so.
func (s *step) plannedStop(c *container, conduct Conduct, natural Exit) (Exit, time.Time) {
	command := cmp.Or(c.record.Command, &Command{})
	grace := s.Pod.Spec.TerminationGracePeriodSeconds

	// A server shuts down cleanly. Work that is cut short, or a script, dies of the signal.
	var stop Exit
	if natural.After < Never || command.Exit != nil {
		stop.Code = CodeTerminated
	}
	if probe := c.failedProbe(); probe != nil {
		stop.Code, grace = CodeKilled, cmp.Or(probe.TerminationGracePeriodSeconds, grace)
	}
	if command.Stop != nil {
		stop = *command.Stop
	}
	if conduct.StopAfter != nil {
		stop.After = *conduct.StopAfter
	}
	if conduct.StopCode != nil {
		stop.Code = *conduct.StopCode
	}

	killedAt := c.record.StoppingSince.Add(s.seconds(grace))
	if s.stopping {
		killedAt = s.killTime()
	}
	if at := c.record.StoppingSince.Add(command.PreStop + stop.After); at.Before(killedAt) {
		return stop, at
	}
	return Exit{Code: CodeKilled}, killedAt
}

func (c *container) failedProbe() *corev1.Probe {
	switch c.record.StoppingFor {
	case stopForLiveness:
		return c.spec.LivenessProbe
	case stopForStartup:
		return c.spec.StartupProbe
	default:
		return nil
	}
}
