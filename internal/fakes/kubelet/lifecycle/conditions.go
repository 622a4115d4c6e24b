package lifecycle

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// setConditions writes the conditions that a kubelet owns, and leaves all others.
func (s *step) setConditions() {
	hasSandbox := s.NoSandbox == nil && s.status.PodIP != "" && (!Terminal(s.status.Phase) || s.anyRunning())
	s.setVerdict(corev1.PodReadyToStartContainers, unless(hasSandbox, Cause{Reason: "PodSandboxNotReady"}))

	if s.status.Phase == corev1.PodSucceeded {
		s.setCondition(corev1.PodInitialized, true, Cause{Reason: "PodCompleted"})
	} else if old := findCondition(s.status, corev1.PodInitialized); old != nil && old.Status == corev1.ConditionTrue {
		s.setVerdict(corev1.PodInitialized, Cause{})
	} else {
		incomplete := s.names((*container).holdsUpTheNext)
		mainHasRun := len(s.names(func(c *container) bool { return c.role == Main && c.ContainerID != "" })) > 0
		s.setVerdict(corev1.PodInitialized, unless(len(incomplete) == 0 || mainHasRun,
			Cause{"ContainersNotInitialized", fmt.Sprintf("containers with incomplete status: %s", incomplete)}))
	}

	containers := s.containersReady()
	if containers.Reason == "" {
		s.setVerdict(corev1.PodReady, s.gates())
	} else {
		s.setVerdict(corev1.PodReady, containers)
	}
	s.setVerdict(corev1.ContainersReady, containers)
	s.setVerdict(corev1.PodScheduled, Cause{})
	if slices.ContainsFunc(s.containers, (*container).canRestartAll) {
		// The containers are removed in no time, so this is never seen to be True.
		s.setCondition(corev1.AllContainersRestarting, false, Cause{})
	}
}

// HasSandbox reports whether a pod's status says that its volumes and its network are set up.
func HasSandbox(pod *corev1.Pod) bool {
	c := findCondition(&pod.Status, corev1.PodReadyToStartContainers)
	return c != nil && c.Status == corev1.ConditionTrue
}

func (s *step) containersReady() Cause {
	switch s.status.Phase {
	case corev1.PodSucceeded:
		return Cause{Reason: "PodCompleted"}
	case corev1.PodFailed:
		return Cause{Reason: "PodFailed"}
	}
	unready := s.names(func(c *container) bool { return (c.role == Main || c.role == Sidecar) && !c.Ready })
	if len(unready) == 0 {
		return Cause{}
	}
	return Cause{"ContainersNotReady", fmt.Sprintf("containers with unready status: %s", unready)}
}

func (s *step) gates() Cause {
	var closed []string
	for _, gate := range s.Pod.Spec.ReadinessGates {
		if c := findCondition(&s.Pod.Status, gate.ConditionType); c == nil {
			closed = append(closed, fmt.Sprintf("corresponding condition of pod readiness gate %q does not exist.", gate.ConditionType))
		} else if c.Status != corev1.ConditionTrue {
			closed = append(closed, fmt.Sprintf(`the status of pod readiness gate %q is not "True", but %s`, gate.ConditionType, c.Status))
		}
	}
	return unless(len(closed) == 0, Cause{"ReadinessGatesNotReady", strings.Join(closed, ", ")})
}

func (c *container) canRestartAll() bool {
	return slices.ContainsFunc(c.spec.RestartPolicyRules, func(rule corev1.ContainerRestartRule) bool {
		return rule.Action == corev1.ContainerRestartRuleActionRestartAllContainers
	})
}

func (s *step) names(of func(*container) bool) (names []string) {
	for _, c := range s.containers {
		if of(c) {
			names = append(names, c.Name)
		}
	}
	return names
}

func unless(ok bool, against Cause) Cause {
	if ok {
		return Cause{}
	}
	return against
}

// setVerdict sets a condition that is true unless something speaks against it.
func (s *step) setVerdict(kind corev1.PodConditionType, against Cause) {
	s.setCondition(kind, against.Reason == "", against)
}

func (s *step) setCondition(kind corev1.PodConditionType, value bool, cause Cause) {
	next := corev1.PodCondition{
		Type: kind, Status: corev1.ConditionFalse, Reason: cause.Reason, Message: cause.Message,
		ObservedGeneration: s.Pod.Generation, LastTransitionTime: stamp(s.Now),
	}
	if value {
		next.Status = corev1.ConditionTrue
	}
	old := findCondition(s.status, kind)
	if old == nil {
		s.status.Conditions = append(s.status.Conditions, next)
		return
	}
	if old.Status == next.Status {
		next.LastTransitionTime = old.LastTransitionTime
	}
	*old = next
}

func (s *step) removeCondition(kind corev1.PodConditionType) {
	s.status.Conditions = slices.DeleteFunc(s.status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
}

func findCondition(status *corev1.PodStatus, kind corev1.PodConditionType) *corev1.PodCondition {
	i := slices.IndexFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
	if i < 0 {
		return nil
	}
	return &status.Conditions[i]
}
