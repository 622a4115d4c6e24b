package lifecycle

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// The kinds of probe, as indexes of Conduct.Failing.
const (
	StartupProbe = iota
	ReadinessProbe
	LivenessProbe
	probeKinds
)

var probeNames = [probeKinds]string{"Startup", "Readiness", "Liveness"}

// hindsight is how far back a change of a probe's result may be dated. It covers a
// late wake-up, and keeps a behaviour that arrives late from acting on the past.
const hindsight = time.Second

// probe sets whether a running container is started and ready, or has it stopped. It
// works out when enough probes will have run, and sets the alarm for that alone.
func (s *step) probe(c *container, conduct Conduct, since time.Time) (changed bool) {
	if c.role == Init || c.role == Ephemeral {
		c.Started = new(true)
		return false
	}
	// A pod that is going is not restarted for its probes.
	watching := !s.stopping && c.record.StoppingFor == ""
	p := prober{step: s, c: c, conduct: conduct, since: since}
	if !c.started() {
		if c.spec.StartupProbe != nil {
			var verdict *bool
			if !watching {
				verdict = new(false)
			}
			switch passing, settled := p.outcome(StartupProbe, c.spec.StartupProbe, since, verdict); {
			case !settled:
				return false
			case !passing:
				s.orderStop(c, stopForStartup, "Container %s failed startup probe, will be restarted")
				return true
			case s.Now.After(since):
				c.record.StartedSince = s.Now
			}
		}
		c.Started, changed = new(true), true
	}

	startedSince := cmp.Or(c.record.StartedSince, since)
	readyFrom := later(startedSince, since.Add(conduct.ReadyAfter))
	if conduct.Unready {
		c.Ready, c.record.Streaks[ReadinessProbe] = false, time.Time{}
	} else if c.spec.ReadinessProbe != nil {
		if passing, settled := p.outcome(ReadinessProbe, c.spec.ReadinessProbe, readyFrom, &c.Ready); settled {
			c.Ready = passing
		}
	} else if !c.Ready {
		c.Ready = s.due(readyFrom)
		c.timed = c.timed || !c.Ready
	}
	if c.spec.LivenessProbe != nil && watching {
		if _, settled := p.outcome(LivenessProbe, c.spec.LivenessProbe, startedSince, new(true)); settled {
			s.orderStop(c, stopForLiveness, "Container %s failed liveness probe, will be restarted")
			return true
		}
	}
	return changed
}

type prober struct {
	*step
	c       *container
	conduct Conduct
	since   time.Time
}

// outcome returns a probe's present result, and whether that has lasted long enough to
// overturn the verdict. With no verdict yet, either result can settle it.
func (p prober) outcome(kind int, probe *corev1.Probe, notBefore time.Time, verdict *bool) (passing, settled bool) {
	first := later(notBefore, p.since.Add(p.wall(time.Duration(probe.InitialDelaySeconds)*time.Second)))
	passing, changedAt := p.result(kind)
	if !passing && p.due(first) {
		p.tell(Warning, p.c, "Unhealthy", "%s probe failed, as the pod's behaviour or a fault says", probeNames[kind])
	}
	streak := &p.c.record.Streaks[kind]
	if verdict != nil && *verdict == passing {
		*streak = time.Time{}
		return passing, false
	}
	if streak.IsZero() || streak.Before(changedAt) {
		*streak = later(changedAt, p.Now.Add(-p.wall(hindsight)))
	}

	period, needed := p.wall(time.Duration(max(probe.PeriodSeconds, 1))*time.Second), probe.FailureThreshold
	if passing {
		needed = probe.SuccessThreshold
	}
	// The streak's first probe is the first that runs after it began.
	probes := max(streak.Sub(first)+period-1, 0)/period + time.Duration(max(needed, 1)-1)
	if settled = p.due(first.Add(min(probes, Never/period) * period)); settled {
		*streak = time.Time{}
	} else {
		p.c.timed = true
	}
	return passing, settled
}

// result returns what a probe would find now, and since when. It sets the alarm for the next change.
func (p prober) result(kind int) (passing bool, changedAt time.Time) {
	failing := p.conduct.Failing[kind]
	if failing == nil {
		return true, p.since
	}
	p.c.timed = true
	switch from, until := p.since.Add(failing.From), p.since.Add(failing.Until); {
	case !p.due(from):
		return true, p.since
	case !p.due(until):
		return false, from
	default:
		return true, until
	}
}

func later(a, b time.Time) time.Time {
	if a.Before(b) {
		return b
	}
	return a
}
