package lifecycle_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
)

// The pod starts off a whole second, so that anything which loses the fraction shows.
var began = time.Date(2030, 1, 1, 0, 0, 0, 400e6, time.UTC)

// rig is a pod, its surroundings and a clock. Between steps the pod goes through
// its wire form, so a step has nothing but what a restarted kubelet would have.
type rig struct {
	*WithT
	pod *corev1.Pod
	in  lifecycle.Input
	// conducts holds each container's runs. The last repeats.
	conducts  map[string][]lifecycle.Conduct
	commands  map[string]*lifecycle.Command
	obstacles map[string]*lifecycle.Cause

	out    lifecycle.Output
	writes int
	events []string
}

// newRig takes containers as "main", "init:name" or "sidecar:name".
func newRig(t *testing.T, policy corev1.RestartPolicy, containers ...string) *rig {
	r := &rig{
		WithT: NewWithT(t), conducts: map[string][]lifecycle.Conduct{}, commands: map[string]*lifecycle.Command{}, obstacles: map[string]*lifecycle.Cause{},
		pod: &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "pod", UID: "uid", Generation: 1}, Status: corev1.PodStatus{Phase: corev1.PodPending}},
		in:  lifecycle.Input{Now: began, BootID: "first", HostIPs: []netip.Addr{netip.MustParseAddr("244.0.0.1")}, PodIPs: []netip.Addr{netip.MustParseAddr("240.0.0.1")}},
	}
	spec := &r.pod.Spec
	spec.RestartPolicy = policy
	for _, text := range containers {
		role, name, isInit := strings.Cut(text, ":")
		container := corev1.Container{Name: name, Image: "app:1", ImagePullPolicy: corev1.PullIfNotPresent}
		if role == "sidecar" {
			container.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		}
		if isInit {
			spec.InitContainers = append(spec.InitContainers, container)
		} else {
			container.Name = text
			spec.Containers = append(spec.Containers, container)
		}
	}
	return r
}

func (r *rig) Conduct(run lifecycle.Run) lifecycle.Conduct {
	if runs := r.conducts[run.Container.Name]; len(runs) > 0 {
		return runs[min(int(run.Number), len(runs)-1)]
	}
	return lifecycle.Conduct{}
}

func (r *rig) Launch(run lifecycle.Run, _ time.Time) (*lifecycle.Command, *lifecycle.Cause) {
	return r.commands[run.Container.Name], r.obstacles[run.Container.Name]
}

func (r *rig) Devices(string) []corev1.ResourceStatus { return nil }

func (r *rig) runs(container string, runs ...lifecycle.Conduct) { r.conducts[container] = runs }

func exits(after time.Duration, code int32) lifecycle.Conduct {
	return lifecycle.Conduct{Exit: &lifecycle.Exit{After: after, Code: code}}
}

// step takes one step, and reports whether it wrote.
func (r *rig) step() bool {
	in := r.in
	in.Pod, in.Record, in.World = r.pod, lifecycle.RecordOf(r.pod), r
	r.out = lifecycle.Step(in)
	for _, event := range r.out.Events {
		r.events = append(r.events, event.Reason)
	}
	next, changed := r.out.Apply(r.pod)
	if changed {
		wire, err := next.Marshal()
		r.pod = &corev1.Pod{}
		if err != nil || r.pod.Unmarshal(wire) != nil {
			panic(err)
		}
		r.writes++
	}
	return changed
}

// settle steps until the pod's own writes stop waking it.
func (r *rig) settle() {
	for range 4 {
		if !r.step() {
			return
		}
	}
	r.Expect("the writes").To(Equal("at an end"))
}

// at runs the clock to a time after the start, waking the pod only when it asks, and returns its summary.
func (r *rig) at(offset time.Duration) string {
	end := began.Add(offset)
	for r.settle(); !r.out.Wake.IsZero() && !r.out.Wake.After(end); r.settle() {
		r.Expect(r.out.Wake).To(BeTemporally(">", r.in.Now))
		r.in.Now = r.out.Wake
	}
	r.in.Now = end
	return r.summary()
}

func (r *rig) delete(grace int64) {
	r.pod.DeletionTimestamp, r.pod.DeletionGracePeriodSeconds = &metav1.Time{Time: r.in.Now}, &grace
}

// summary reads like "Running a=ready b=CrashLoopBackOff*2", with the restart count after the star.
func (r *rig) summary() string {
	words := []string{string(r.pod.Status.Phase)}
	for spec := range lifecycle.Containers(r.pod) {
		status := lifecycle.StatusOf(&r.pod.Status, spec.Name)
		if status == nil {
			continue
		}
		state := "running"
		switch {
		case status.State.Waiting != nil:
			state = status.State.Waiting.Reason
		case status.State.Terminated != nil:
			state = fmt.Sprint("exit", status.State.Terminated.ExitCode)
		case status.Ready:
			state = "ready"
		case !*status.Started:
			state = "starting"
		}
		if status.RestartCount > 0 {
			state += fmt.Sprint("*", status.RestartCount)
		}
		words = append(words, spec.Name+"="+state)
	}
	return strings.Join(words, " ")
}

// condition reads like "False/ContainersNotReady", or is empty.
func (r *rig) condition(kind corev1.PodConditionType) string {
	for _, c := range r.pod.Status.Conditions {
		if c.Type == kind {
			return strings.TrimSuffix(string(c.Status)+"/"+c.Reason, "/")
		}
	}
	return ""
}

func (r *rig) status(container string) *corev1.ContainerStatus {
	return lifecycle.StatusOf(&r.pod.Status, container)
}
