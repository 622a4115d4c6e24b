package lifecycle_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomRig(t *testing.T, random *rand.Rand) *rig {
	var names []string
	for i := range random.IntN(3) {
		names = append(names, fmt.Sprint(pick(random, "init:i", "sidecar:s"), i))
	}
	r := newRig(t, pick(random, always, onFailure, never), append(names, []string{"a", "b"}[:1+random.IntN(2)]...)...)
	length := func() time.Duration { return pick(random, 0, 0, 300*ms, 2*s, 25*s) }
	probe := func() *corev1.Probe {
		return pick(random, nil, nil, &corev1.Probe{InitialDelaySeconds: random.Int32N(3), PeriodSeconds: 1 + random.Int32N(3), FailureThreshold: 1 + random.Int32N(3)})
	}
	r.pod.Spec.ActiveDeadlineSeconds = pick(random, nil, nil, nil, new(int64(40)))
	for spec, role := range lifecycle.Containers(r.pod) {
		if role != lifecycle.Init {
			spec.StartupProbe, spec.ReadinessProbe, spec.LivenessProbe = probe(), probe(), probe()
		}
		if role == lifecycle.Main && random.IntN(6) == 0 {
			spec.RestartPolicy, spec.RestartPolicyRules = new(corev1.ContainerRestartPolicyNever), onExit(pick[corev1.ContainerRestartRuleAction](random, "Restart", "RestartAllContainers"), 1)
		}
		for range 1 + random.IntN(3) {
			conduct := pick(random, lifecycle.Conduct{}, exits(length(), 0), exits(length(), 1))
			conduct.StartAfter, conduct.ReadyAfter, conduct.StopAfter = length(), length(), new(length())
			conduct.PullError = pick(random, nil, nil, nil, &lifecycle.PullError{Times: 1})
			from := length()
			conduct.Failing[random.IntN(3)] = pick(random, nil, &lifecycle.Window{From: from, Until: from + 8*s})
			r.conducts[spec.Name] = append(r.conducts[spec.Name], conduct)
		}
	}
	return r
}

func TestWhateverHappensNothingGoesBackwards(t *testing.T) {
	for seed := range uint64(600) {
		random := rand.New(rand.NewPCG(seed, 1))
		r := randomRig(t, random)
		for clock := time.Duration(0); clock < 2*time.Minute; clock += time.Duration(random.IntN(8000)) * ms {
			before := r.pod.DeepCopy()
			switch random.IntN(40) {
			case 0:
				r.delete(5)
			case 1:
				r.in.BootID += "again"
			case 2:
				r.pod.Spec.Containers[0].Image += "1"
			case 3:
				r.in.Ending = &lifecycle.Ending{Cause: lifecycle.Cause{Reason: "Evicted"}}
			}
			summary := r.at(clock)
			fail := func(what string) { t.Fatalf("seed %d at %s: %s in %q", seed, clock, what, summary) }

			ended := lifecycle.Terminal(r.pod.Status.Phase)
			if lifecycle.Terminal(before.Status.Phase) && before.Status.String() != r.pod.Status.String() {
				fail("a pod changed after its end")
			}
			if before.Status.Phase == corev1.PodRunning && r.pod.Status.Phase == corev1.PodPending {
				fail("a running pod went back to pending")
			}
			if r.pod.DeletionTimestamp != nil && !ended && r.out.Wake.IsZero() {
				fail("a deletion hangs")
			}
			for spec := range lifecycle.Containers(r.pod) {
				old, status := lifecycle.StatusOf(&before.Status, spec.Name), r.status(spec.Name)
				if old != nil && status.RestartCount < old.RestartCount {
					fail("a restart count fell")
				}
				if ended && status.State.Running != nil {
					fail("a container outlives its pod")
				}
			}
		}
	}
}

// A restart, or any other event, makes the kubelet look at a pod when the pod did not ask.
func TestLookingMoreOftenChangesNothing(t *testing.T) {
	for seed := range uint64(500) {
		calm, busy := randomRig(t, rand.New(rand.NewPCG(seed, 2))), randomRig(t, rand.New(rand.NewPCG(seed, 2)))
		random := rand.New(rand.NewPCG(seed, 3))
		for clock := time.Duration(0); clock < 90*s; clock += time.Duration(random.IntN(2000)) * ms {
			busy.at(clock)
		}
		calm.at(90 * s)
		busy.at(90 * s)
		if calm.pod.Status.String() != busy.pod.Status.String() || calm.writes != busy.writes {
			t.Fatalf("seed %d: %q after %d writes, and %q after %d", seed, calm.summary(), calm.writes, busy.summary(), busy.writes)
		}
	}
}
