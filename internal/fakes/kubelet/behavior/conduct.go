package behavior

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/chance"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
)

const reasonOOMKilled = "OOMKilled"

// Pod is a pod with the behaviour that governs it, which may be nil.
type Pod struct {
	Pod      *corev1.Pod
	Behavior *v1alpha1.PodBehavior
}

var undeclared v1alpha1.ContainerBehavior

// Entry returns the entry that a container follows, or an empty one. It must not be changed.
func (p Pod) Entry(container *corev1.Container, role lifecycle.Role) *v1alpha1.ContainerBehavior {
	if p.Behavior != nil {
		for i := range p.Behavior.Spec.Containers {
			entry := &p.Behavior.Spec.Containers[i]
			named := entry.Name == container.Name || entry.Name == "" && role == lifecycle.Main
			if named && (entry.Image == "" || entry.Image == container.Image) {
				return entry
			}
		}
	}
	return &undeclared
}

// Run returns what the behaviour says of one run.
func (p Pod) Run(run lifecycle.Run) v1alpha1.Run {
	runs := p.Entry(run.Container, run.Role).Runs
	if len(runs) == 0 {
		return v1alpha1.Run{}
	}
	return runs[min(max(int(run.Number), 0), len(runs)-1)]
}

// Conduct returns all that is declared of a run. Annotations outrank the behaviour.
func (p Pod) Conduct(run lifecycle.Run) (conduct lifecycle.Conduct) {
	if entry := p.Entry(run.Container, run.Role); entry != &undeclared {
		conduct = p.declared(entry, run)
	}
	if exit, err := p.Annotated(); exit != nil && err == nil && run.Role == lifecycle.Main {
		conduct.Exit = exit
	}
	// No declaration saves a container from the kernel.
	limit, limited := run.Limits[corev1.ResourceMemory]
	if used := p.Entry(run.Container, run.Role).Usage.Memory; used != nil && limited && used.Cmp(limit) > 0 && !limit.IsZero() {
		conduct.Exit = &lifecycle.Exit{After: lifecycle.Shortly, Code: lifecycle.CodeKilled, Reason: reasonOOMKilled}
	}
	return conduct
}

func (p Pod) declared(entry *v1alpha1.ContainerBehavior, run lifecycle.Run) lifecycle.Conduct {
	jittered := func(what string, base *v1alpha1.Duration) time.Duration {
		if base == nil {
			return 0
		}
		return base.Or(0) + chance.Part(entry.Jitter.Or(0), 1,
			strconv.FormatInt(p.Behavior.Spec.Seed, 10), p.Pod.Namespace, p.Pod.Name, run.Container.Name, strconv.Itoa(int(run.Number)), what)
	}
	conduct := lifecycle.Conduct{StartAfter: jittered("start", entry.StartAfter), ReadyAfter: jittered("ready", entry.ReadyAfter), StopCode: entry.StopExitCode}
	if entry.StopAfter != nil {
		conduct.StopAfter = new(entry.StopAfter.Or(0))
	}
	if failure := entry.PullError; failure != nil {
		conduct.PullError = &lifecycle.PullError{Message: cmp.Or(failure.Message, "not found"), Times: failure.Times}
	}
	if probes := entry.FailingProbes; probes != nil {
		for kind, period := range [...]*v1alpha1.Period{
			lifecycle.StartupProbe: probes.Startup, lifecycle.ReadinessProbe: probes.Readiness, lifecycle.LivenessProbe: probes.Liveness,
		} {
			if period != nil {
				from := period.After.Or(0)
				conduct.Failing[kind] = &lifecycle.Window{From: from, Until: from + period.For.Or(lifecycle.Never)}
			}
		}
	}

	if declared := p.Run(run); declared.RunFor != nil || declared.ExitCode != nil || declared.Reason != "" {
		conduct.Exit = &lifecycle.Exit{After: lifecycle.Shortly, Reason: declared.Reason}
		if declared.RunFor != nil {
			conduct.Exit.After = jittered("run", declared.RunFor)
		}
		if declared.ExitCode != nil {
			conduct.Exit.Code = *declared.ExitCode
		} else if declared.Reason == reasonOOMKilled {
			conduct.Exit.Code = lifecycle.CodeKilled
		}
	}
	return conduct
}

// Annotated returns the exit that the pod's annotations ask for, or nil.
func (p Pod) Annotated() (*lifecycle.Exit, error) {
	runFor, hasRunFor := p.Pod.Annotations[v1alpha1.AnnotationRunFor]
	code, hasCode := p.Pod.Annotations[v1alpha1.AnnotationExitCode]
	if !hasRunFor && !hasCode {
		return nil, nil
	}
	exit := &lifecycle.Exit{After: lifecycle.Shortly}
	if runFor = strings.TrimSpace(runFor); runFor == "forever" {
		exit.After = lifecycle.Never
	} else if hasRunFor {
		after, err := time.ParseDuration(runFor)
		if err != nil || after < 0 {
			return nil, fmt.Errorf(`annotation %s is %.64q, not a duration such as 30s, or "forever"`, v1alpha1.AnnotationRunFor, runFor)
		}
		exit.After = min(after, lifecycle.Never)
	}
	if hasCode {
		number, err := strconv.ParseUint(strings.TrimSpace(code), 10, 8)
		if err != nil {
			return nil, fmt.Errorf("annotation %s is %.64q, not a number from 0 to 255", v1alpha1.AnnotationExitCode, code)
		}
		exit.Code = int32(number)
	}
	return exit, nil
}

// Reply returns the declared answer to a command, or nil.
func (p Pod) Reply(container *corev1.Container, role lifecycle.Role, command []string) *v1alpha1.ExecReply {
	replies := p.Entry(container, role).Exec
	for i, reply := range replies {
		if len(command) >= len(reply.Command) && slices.Equal(command[:len(reply.Command)], reply.Command) {
			return &replies[i]
		}
	}
	return nil
}
