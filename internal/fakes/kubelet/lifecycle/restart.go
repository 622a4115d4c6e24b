package lifecycle

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	// backOffMemory is how long a run must last for earlier crashes to be forgotten.
	backOffMemory = 10 * time.Minute

	reasonUnknown    = "ContainerStatusUnknown"
	reasonRestartAll = "RestartingAllContainers"
)

// exit ends a run, and has the container wait for its next if it is to have one.
func (s *step) exit(c *container, exit Exit, since, at time.Time) {
	cause, crashes := c.record.StoppingFor, c.record.Crashes
	if at.Before(since) {
		at = since
	}
	c.terminate(exit, at)
	if s.stopping {
		return
	}
	if cause == stopForChange {
		s.requeue(c)
		return
	}
	action := s.restartAction(c, exit.Code, cause != "")
	if action == "" {
		return
	}
	if at.Sub(since) > s.wall(backOffMemory) {
		crashes = 0
	}
	s.requeue(c)
	c.record = containerRecord{Crashes: min(crashes+1, 7), BackOffUntil: at.Add(s.wall(backOff(crashes)))}
	if crashes > 0 {
		s.tell(Warning, c, "BackOff", "Back-off restarting failed container %s in pod %s", c.Name, s.podName())
	}
	if action == corev1.ContainerRestartRuleActionRestartAllContainers {
		s.restartAll()
	}
}

func (c *container) terminate(exit Exit, at time.Time) {
	reason := "Completed"
	if exit.Code != 0 {
		reason = "Error"
	}
	terminated := &corev1.ContainerStateTerminated{
		ExitCode: exit.Code, Reason: cmp.Or(exit.Reason, reason), Message: exit.Message, ContainerID: c.ContainerID,
	}
	if c.State.Running != nil {
		terminated.StartedAt, terminated.FinishedAt = c.State.Running.StartedAt, stamp(at)
	}
	c.State, c.record = corev1.ContainerState{Terminated: terminated}, containerRecord{}
	c.Started, c.Ready = new(false), c.role == Init && exit.Code == 0
}

// requeue makes a container that has terminated wait for another run.
func (s *step) requeue(c *container) {
	c.LastTerminationState, c.State, c.Ready = c.State, corev1.ContainerState{Waiting: s.plainWaiting()}, false
}

// restartAction asks the container's rules, then its policy, then the pod's. It returns "" for no restart.
func (s *step) restartAction(c *container, code int32, probeFailed bool) corev1.ContainerRestartRuleAction {
	if c.role == Ephemeral {
		return ""
	}
	for _, rule := range c.spec.RestartPolicyRules {
		if codes := rule.ExitCodes; codes != nil && slices.Contains(codes.Values, code) == (codes.Operator == corev1.ContainerRestartRuleOnExitCodesOpIn) {
			return rule.Action
		}
	}
	policy, failed := s.policyOf(c), code != 0 || probeFailed
	if policy == corev1.RestartPolicyNever || !failed && (policy == corev1.RestartPolicyOnFailure || c.role == Init) {
		return ""
	}
	return corev1.ContainerRestartRuleActionRestart
}

func (s *step) policyOf(c *container) corev1.RestartPolicy {
	if c.spec.RestartPolicy != nil {
		return corev1.RestartPolicy(*c.spec.RestartPolicy)
	}
	return s.Pod.Spec.RestartPolicy
}

// restartAll kills every container at once, and starts the pod over in the same sandbox.
func (s *step) restartAll() {
	for _, c := range s.containers {
		if c.role == Ephemeral {
			continue
		}
		if crashes := c.record.Crashes; c.State.Running != nil {
			c.terminate(Exit{Code: CodeKilled, Reason: reasonRestartAll}, s.Now)
			c.record.Crashes = crashes
		}
		if c.State.Terminated != nil {
			s.requeue(c)
		}
	}
	s.record.Reinitializing = true
}

// Rebooted reports whether a pod's sandbox vanished with an earlier boot of its machine.
func Rebooted(pod *corev1.Pod, record Record, bootID string) bool {
	for spec := range Containers(pod) {
		if status := StatusOf(&pod.Status, spec.Name); status != nil && vanished(status, bootID) {
			return true
		}
	}
	return record.BootID != "" && record.BootID != bootID
}

// noticeReboot finds out that the containers are gone, and restarts them as their policies say.
func (s *step) noticeReboot() {
	if !Rebooted(s.Pod, s.record, s.BootID) {
		return
	}
	for _, c := range s.containers {
		if c.State.Running == nil {
			// A kubelet's back-offs live in its memory.
			c.record = containerRecord{}
			continue
		}
		c.terminate(Exit{Code: CodeKilled, Reason: reasonUnknown, Message: "The container could not be located when the pod was terminated"}, s.Now)
		if s.restartAction(c, CodeKilled, false) != "" {
			s.requeue(c)
		}
	}
	s.record.Reinitializing = true
	// Under any other policy, the API refuses to see a finished init container run again.
	for _, c := range s.containers {
		if c.role == Init && !c.holdsUpTheNext() && s.policyOf(c) == corev1.RestartPolicyAlways {
			s.requeue(c)
		}
	}
}
