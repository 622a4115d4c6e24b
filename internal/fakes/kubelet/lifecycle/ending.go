package lifecycle

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

func (s *step) deadline() (time.Time, bool) {
	if s.Pod.Spec.ActiveDeadlineSeconds == nil {
		return time.Time{}, false
	}
	return cmp.Or(s.record.StartedAt, s.status.StartTime.Time).Add(s.seconds(s.Pod.Spec.ActiveDeadlineSeconds)), true
}

// noticeEnding begins to stop a pod that is deleted, evicted or out of time, or that someone else has declared over.
func (s *step) noticeEnding() {
	if deadline, ok := s.deadline(); ok && !s.Now.Before(deadline) && s.record.Ending == nil && s.record.StoppingSince.IsZero() && !s.endsBy(deadline) {
		s.record.Ending = &Ending{Cause: Cause{"DeadlineExceeded", "Pod was active on the node longer than the specified deadline"}}
		s.tell(Notice, nil, s.record.Ending.Reason, "%s", s.record.Ending.Message)
	} else if s.Ending != nil && s.Record.Ending == nil && !s.Ending.MaySucceed {
		s.tell(Warning, nil, s.Ending.Reason, "%s", s.Ending.Message)
	}
	if s.record.Ending != nil || s.Pod.DeletionTimestamp != nil || Terminal(s.status.Phase) {
		s.beginStopping()
	}
}

// endsBy reports whether the main containers had all finished for good by a time. It
// keeps a kubelet that looks late from failing a pod that met its deadline.
func (s *step) endsBy(deadline time.Time) bool {
	return !slices.ContainsFunc(s.containers, func(c *container) bool {
		if c.role != Main || c.State.Terminated != nil {
			return false
		}
		return c.record.ExitsAt.IsZero() || c.record.ExitsAt.After(deadline) ||
			s.restartAction(c, s.plannedExit(c, s.conductOf(s.runOf(c))).Code, false) != ""
	})
}

func (s *step) beginStopping() {
	s.stopping = true
	if s.record.StoppingSince.IsZero() {
		s.record.StoppingSince = s.Now
	}
}

// killTime is when whatever still runs in a stopping pod is killed.
func (s *step) killTime() time.Time {
	grace := s.seconds(s.Pod.Spec.TerminationGracePeriodSeconds)
	if s.Pod.DeletionGracePeriodSeconds != nil {
		grace = s.seconds(s.Pod.DeletionGracePeriodSeconds)
	}
	if ending := s.record.Ending; ending != nil && ending.Grace != nil {
		grace = min(grace, *ending.Grace)
	}
	return s.record.StoppingSince.Add(grace)
}

// workIsOver reports whether an init container has failed for good, or all main containers have finished for good.
func (s *step) workIsOver() bool {
	over := true
	for _, c := range s.containers {
		if c.role == Init && c.State.Terminated != nil && c.State.Terminated.ExitCode != 0 {
			return true
		}
		over = over && (c.role != Main || c.State.Terminated != nil)
	}
	return over
}

func (s *step) phase() corev1.PodPhase {
	anyMain := func(is func(*container) bool) bool {
		return slices.ContainsFunc(s.containers, func(c *container) bool { return c.role == Main && is(c) })
	}
	switch {
	case Terminal(s.status.Phase):
		return s.status.Phase
	case !s.stopping || s.anyRunning():
		if anyMain(func(c *container) bool { return !c.hasRun() }) {
			return corev1.PodPending
		}
		return corev1.PodRunning
	case s.record.Ending != nil && !s.record.Ending.MaySucceed, anyMain(func(c *container) bool { return !c.succeeded() }):
		return corev1.PodFailed
	default:
		return corev1.PodSucceeded
	}
}

func (c *container) succeeded() bool {
	last := c.State.Terminated
	if last == nil {
		last = c.LastTerminationState.Terminated
	}
	return last != nil && last.ExitCode == 0
}

// close settles the containers that were waiting when the pod ended, and says why it did.
func (s *step) close() {
	for i, c := range s.containers {
		switch {
		case c.State.Waiting == nil:
		case c.LastTerminationState.Terminated != nil:
			c.State, c.LastTerminationState = c.LastTerminationState, corev1.ContainerState{}
		case c.role != Ephemeral && !slices.ContainsFunc(s.containers[:i], func(earlier *container) bool {
			return earlier.role == Init && earlier.holdsUpTheNext()
		}):
			c.terminate(Exit{Code: CodeKilled, Reason: reasonUnknown, Message: "The container could not be located when the pod was terminated"}, s.Now)
		}
	}
	if ending := s.record.Ending; ending != nil {
		s.status.Reason, s.status.Message = ending.Reason, ending.Message
		if ending.Disruption != "" {
			s.setCondition(corev1.DisruptionTarget, true, Cause{corev1.PodReasonTerminationByKubelet, ending.Disruption})
		}
	}
}

// reject fails a pod that the kubelet does not admit. It gets no container statuses.
func (s *step) reject() Output {
	s.tell(Warning, nil, s.Rejection.Reason, "%s", s.Rejection.Message)
	if s.status.StartTime != nil {
		// It ran before a reboot, and keeps the history of its containers.
		s.record.Ending = &Ending{Cause: Cause{s.Rejection.Reason, "Pod was rejected: " + s.Rejection.Message}}
		s.noticeReboot()
		s.beginStopping()
		for s.advance() {
		}
		return s.finish()
	}
	status := s.status
	status.Phase, status.Reason, status.Message = corev1.PodFailed, s.Rejection.Reason, "Pod was rejected: "+s.Rejection.Message
	status.ObservedGeneration, status.StartTime = s.Pod.Generation, new(stamp(s.Now))
	return Output{Status: *status, Events: s.events, Delete: s.Pod.DeletionTimestamp != nil}
}

// markUnready is all that happens to a pod whose machine is off. The node controller
// does it too, but only if it has seen the Node ready.
func (s *step) markUnready() Output {
	if ready := findCondition(s.status, corev1.PodReady); ready != nil && ready.Status == corev1.ConditionTrue {
		ready.Status, ready.LastTransitionTime = corev1.ConditionFalse, stamp(s.Now)
	}
	return Output{Status: *s.status, Record: s.Record}
}
