package lifecycle_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
)

const (
	always, onFailure, never = corev1.RestartPolicyAlways, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever

	s, ms = time.Second, time.Millisecond
)

func TestAPlainPodStartsInOneWriteAndKeepsNoRecord(t *testing.T) {
	r := newRig(t, always, "init:setup", "sidecar:proxy", "web", "cache")
	r.pod.Spec.Containers[0].ReadinessProbe, r.pod.Spec.Containers[0].LivenessProbe = &corev1.Probe{}, &corev1.Probe{InitialDelaySeconds: 30}
	r.pod.Spec.Containers[1].StartupProbe = &corev1.Probe{}
	r.Expect(r.at(time.Hour)).To(Equal("Running setup=exit0 proxy=ready web=ready cache=ready"))
	r.Expect(r.writes).To(Equal(1))
	r.Expect(r.pod.Annotations).To(BeEmpty())
	r.Expect(r.pod.Status.Conditions).To(And(HaveLen(5), HaveEach(And(HaveField("Status", corev1.ConditionTrue), HaveField("ObservedGeneration", int64(1))))))
	r.Expect(r.pod.Status.ObservedGeneration).To(BeEquivalentTo(1))
	r.Expect(r.pod.Status.ContainerStatuses).To(HaveExactElements(HaveField("Name", "cache"), HaveField("Name", "web")))
	r.Expect(r.pod.Status.InitContainerStatuses).To(HaveExactElements(HaveField("Name", "setup"), HaveField("Name", "proxy")))
}

func TestInitContainersAndSidecarsTakeTurnsUnderEachPolicy(t *testing.T) {
	for policy, afterFailure := range map[corev1.RestartPolicy]string{
		always:    "Running a=exit0 side=ready b=exit0 main=ready*1",
		onFailure: "Running a=exit0 side=ready b=exit0 main=ready*1",
		never:     "Failed a=exit0 side=exit0 b=exit0 main=exit1",
	} {
		r := newRig(t, policy, "init:a", "sidecar:side", "init:b", "main")
		r.pod.Spec.InitContainers[1].StartupProbe = &corev1.Probe{InitialDelaySeconds: 2}
		r.runs("a", exits(s, 0))
		r.runs("b", exits(s, 0))
		r.runs("main", exits(s, 1), lifecycle.Conduct{})
		r.Expect(r.at(s - ms)).To(Equal("Pending a=running side=PodInitializing b=PodInitializing main=PodInitializing"))
		r.Expect(r.condition(corev1.PodInitialized)).To(Equal("False/ContainersNotInitialized"))
		r.Expect(r.at(3*s - ms)).To(Equal("Pending a=exit0 side=starting b=PodInitializing main=PodInitializing"))
		r.Expect(r.status("a").Ready).To(BeTrue())
		r.Expect(r.at(3 * s)).To(Equal("Pending a=exit0 side=ready b=running main=PodInitializing"))
		r.Expect(r.at(4 * s)).To(Equal("Running a=exit0 side=ready b=exit0 main=ready"))
		r.Expect(r.at(5 * s)).To(Equal(afterFailure))
	}
}

func TestAFailedInitContainerIsRetriedOrFailsThePod(t *testing.T) {
	for policy, want := range map[corev1.RestartPolicy]string{
		always: "Pending a=CrashLoopBackOff*1 main=PodInitializing", never: "Failed a=exit3 main=PodInitializing",
	} {
		r := newRig(t, policy, "init:a", "main")
		r.runs("a", exits(0, 3))
		r.Expect(r.at(s)).To(Equal(want))
	}
}

func TestSidecarsRestartStopLastInReverseAndDoNotDecideThePhase(t *testing.T) {
	r := newRig(t, never, "sidecar:first", "sidecar:second", "main")
	slowFailure := lifecycle.Conduct{StopAfter: new(s), StopCode: new(int32(9))}
	r.runs("first", exits(s, 0), slowFailure)
	r.runs("second", slowFailure)
	r.runs("main", exits(5*s, 0))
	r.Expect(r.at(5 * s)).To(Equal("Running first=ready*1 second=ready main=exit0"))
	r.Expect(r.at(6 * s)).To(Equal("Running first=ready*1 second=exit9 main=exit0"))
	r.Expect(r.at(7 * s)).To(Equal("Succeeded first=exit9*1 second=exit9 main=exit0"))
	r.Expect(r.condition(corev1.PodReady)).To(Equal("False/PodCompleted"))
	r.Expect(r.condition(corev1.PodReadyToStartContainers)).To(Equal("False/PodSandboxNotReady"))
}

func TestBackOffDoublesToFiveMinutesAndIsForgottenAfterTen(t *testing.T) {
	r := newRig(t, always, "main")
	crash := exits(0, 1)
	r.runs("main", crash, crash, crash, crash, crash, crash, crash, crash, exits(11*time.Minute, 2), lifecycle.Conduct{})
	var clock time.Duration
	for restarts, wait := range []time.Duration{10, 20, 40, 80, 160, 300, 300} {
		clock += wait * s
		r.Expect(r.at(clock - ms)).To(HavePrefix("Running main=CrashLoopBackOff"))
		r.Expect(r.status("main").RestartCount).To(BeEquivalentTo(restarts + 1))
	}
	r.Expect(r.at(clock)).To(Equal("Running main=ready*8"))
	r.Expect(r.at(clock + 11*time.Minute)).To(Equal("Running main=ready*9"))
	r.Expect(r.status("main").LastTerminationState.Terminated).To(And(HaveField("ExitCode", int32(2)), HaveField("Reason", "Error")))
	r.Expect(r.events).To(ContainElement("BackOff"))
}

func onExit(action corev1.ContainerRestartRuleAction, code int32) []corev1.ContainerRestartRule {
	return []corev1.ContainerRestartRule{{Action: action, ExitCodes: &corev1.ContainerRestartRuleOnExitCodes{Operator: "In", Values: []int32{code}}}}
}

func TestRulesOutrankTheContainersPolicyWhichOutranksThePods(t *testing.T) {
	r := newRig(t, always, "main")
	r.pod.Spec.Containers[0].RestartPolicy, r.pod.Spec.Containers[0].RestartPolicyRules = new(corev1.ContainerRestartPolicyNever), onExit("Restart", 42)
	r.runs("main", exits(s, 42), exits(s, 1))
	r.Expect(r.at(s)).To(Equal("Running main=ready*1"))
	r.Expect(r.at(2 * s)).To(Equal("Failed main=exit1*1"))
	r.Expect(r.condition(corev1.PodReady)).To(Equal("False/PodFailed"))
}

func TestARuleCanRestartAllContainers(t *testing.T) {
	r := newRig(t, never, "init:a", "trigger", "other")
	r.pod.Spec.Containers[0].RestartPolicy, r.pod.Spec.Containers[0].RestartPolicyRules = new(corev1.ContainerRestartPolicyNever), onExit("RestartAllContainers", 42)
	r.runs("a", exits(s, 0))
	r.runs("trigger", exits(s, 42), lifecycle.Conduct{})
	r.Expect(r.at(2 * s)).To(Equal("Running a=running*1 trigger=PodInitializing other=PodInitializing"))
	r.Expect(r.at(3 * s)).To(Equal("Running a=exit0*1 trigger=ready*1 other=ready*1"))
	r.Expect(r.status("other").LastTerminationState.Terminated.Reason).To(Equal("RestartingAllContainers"))
}

func TestANewImageRestartsTheContainerAndPullsBackOff(t *testing.T) {
	r := newRig(t, never, "main")
	r.runs("main", lifecycle.Conduct{}, lifecycle.Conduct{PullError: &lifecycle.PullError{Message: "denied", Times: 2}})
	r.at(0)
	r.pod.Spec.Containers[0].Image = "app:2"
	for _, moment := range []struct {
		at   time.Duration
		want string
	}{{0, "ErrImagePull"}, {10*s - ms, "ImagePullBackOff"}, {10 * s, "ErrImagePull"}, {30*s - ms, "ImagePullBackOff"}, {30 * s, "ready*1"}} {
		r.Expect(r.at(moment.at)).To(Equal("Running main=" + moment.want))
	}
	r.Expect(r.status("main").Image).To(Equal("app:2"))
}

func TestImagesThatCannotBePulledAtAll(t *testing.T) {
	r := newRig(t, always, "invalid", "absent")
	r.pod.Spec.Containers[0].Image, r.pod.Spec.Containers[1].ImagePullPolicy = "Not/Valid:", corev1.PullNever
	r.runs("absent", lifecycle.Conduct{PullError: &lifecycle.PullError{}})
	r.Expect(r.at(time.Hour)).To(Equal("Pending invalid=InvalidImageName absent=ErrImageNeverPull"))
}

func TestProbesFollowTheirDelaysPeriodsAndThresholds(t *testing.T) {
	failing := func(kind int, from, until time.Duration) (conduct lifecycle.Conduct) {
		conduct.Failing[kind] = &lifecycle.Window{From: from, Until: until}
		return conduct
	}
	probe := &corev1.Probe{InitialDelaySeconds: 5, PeriodSeconds: 10, FailureThreshold: 3, SuccessThreshold: 1}

	r := newRig(t, always, "main")
	r.pod.Spec.Containers[0].ReadinessProbe = &corev1.Probe{InitialDelaySeconds: 5, PeriodSeconds: 10, FailureThreshold: 3, SuccessThreshold: 2}
	r.runs("main", failing(lifecycle.ReadinessProbe, 20*s, 60*s))
	for _, flip := range []struct {
		at            time.Duration
		before, after string
	}{{15 * s, "running", "ready"}, {45 * s, "ready", "running"}, {75 * s, "running", "ready"}} {
		r.Expect([]string{r.at(flip.at - ms), r.at(flip.at)}).To(Equal([]string{"Running main=" + flip.before, "Running main=" + flip.after}))
	}
	r.Expect(r.events).To(ContainElement("Unhealthy"))

	r = newRig(t, onFailure, "blip", "hung", "slow")
	r.pod.Spec.Containers[0].LivenessProbe, r.pod.Spec.Containers[1].LivenessProbe, r.pod.Spec.Containers[2].StartupProbe = probe, probe, probe
	r.runs("blip", failing(lifecycle.LivenessProbe, 0, 20*s))
	r.runs("hung", failing(lifecycle.LivenessProbe, 0, lifecycle.Never), lifecycle.Conduct{})
	r.runs("slow", failing(lifecycle.StartupProbe, 0, 30*s), failing(lifecycle.StartupProbe, 0, 10*s))
	r.Expect(r.at(25*s - ms)).To(Equal("Running blip=ready hung=ready slow=starting"))
	r.Expect(r.at(40*s - ms)).To(Equal("Running blip=ready hung=ready*1 slow=starting*1"))
	r.Expect(r.at(40 * s)).To(Equal("Running blip=ready hung=ready*1 slow=ready*1"))
	r.Expect(r.status("hung").LastTerminationState.Terminated.ExitCode).To(BeEquivalentTo(137))
}

func TestADeadlineFailsOnlyAPodThatOutlastsIt(t *testing.T) {
	r := newRig(t, always, "main")
	r.pod.Spec.ActiveDeadlineSeconds = new(int64(10))
	r.Expect(r.at(9 * s)).To(HavePrefix("Running"))
	r.Expect(r.at(10 * s)).To(HavePrefix("Failed"))
	r.Expect(r.pod.Status.Reason).To(Equal("DeadlineExceeded"))

	late := newRig(t, never, "main")
	late.pod.Spec.ActiveDeadlineSeconds = new(int64(10))
	late.runs("main", exits(5*s, 0))
	late.at(0)
	late.in.Now = began.Add(time.Minute)
	late.Expect(late.at(time.Minute)).To(Equal("Succeeded main=exit0"))
}

func TestDeletionStoresATerminalPhaseFirst(t *testing.T) {
	for name, c := range map[string]struct {
		conduct lifecycle.Conduct
		command *lifecycle.Command
		takes   time.Duration
		want    string
	}{
		"a server":       {want: "Succeeded main=exit0"},
		"unfinished job": {conduct: exits(time.Hour, 0), want: "Failed main=exit143"},
		"preStop":        {conduct: lifecycle.Conduct{StopAfter: new(s)}, command: &lifecycle.Command{PreStop: 5 * s}, takes: 6 * s, want: "Succeeded main=exit0"},
		"a trap":         {command: &lifecycle.Command{Stop: &lifecycle.Exit{After: 2 * s, Code: 7}}, takes: 2 * s, want: "Failed main=exit7"},
		"too slow":       {conduct: lifecycle.Conduct{StopAfter: new(time.Hour)}, takes: 30 * s, want: "Failed main=exit137"},
	} {
		r := newRig(t, always, "main")
		r.runs("main", c.conduct)
		r.commands["main"] = c.command
		r.at(0)
		r.delete(30)
		if c.takes > 0 {
			r.Expect(r.at(c.takes-ms)).To(Equal("Running main=ready"), name)
			r.Expect(r.out.Delete).To(BeFalse(), name)
		}
		r.Expect(r.at(c.takes)).To(Equal(c.want), name)
		r.Expect(r.out.Delete).To(BeTrue(), name)
	}
}

func TestAnEvictedPodGetsItsConditionWithItsPhase(t *testing.T) {
	r := newRig(t, always, "main")
	r.runs("main", lifecycle.Conduct{StopAfter: new(time.Minute)})
	r.at(0)
	r.in.Ending = &lifecycle.Ending{Cause: lifecycle.Cause{Reason: "Evicted"}, Disruption: "low", Grace: new(s)}
	r.Expect(r.at(s - ms)).To(HavePrefix("Running"))
	r.Expect(r.condition(corev1.DisruptionTarget)).To(BeEmpty())
	r.in.Ending = nil
	r.Expect(r.at(s)).To(Equal("Failed main=exit137"))
	r.Expect(r.condition(corev1.DisruptionTarget)).To(Equal("True/TerminationByKubelet"))
	r.Expect(r.out.Delete).To(BeFalse())
}

func TestEphemeralContainersStandApart(t *testing.T) {
	r := newRig(t, always, "init:a", "main")
	r.runs("a", exits(time.Minute, 0))
	r.runs("debug", exits(s, 1))
	r.pod.Spec.EphemeralContainers = []corev1.EphemeralContainer{{EphemeralContainerCommon: corev1.EphemeralContainerCommon{Name: "debug", Image: "tools"}}}
	r.Expect(r.at(0)).To(Equal("Pending a=running main=PodInitializing debug=running"))
	r.Expect(r.at(time.Hour)).To(Equal("Running a=exit0 main=ready debug=exit1"))
	r.Expect(r.condition(corev1.PodReady)).To(Equal("True"))
}

func TestARebootRestartsContainersByTheirPolicy(t *testing.T) {
	for policy, want := range map[corev1.RestartPolicy]string{
		always: "Running a=exit0*1 main=ready*1", onFailure: "Running a=exit0 main=ready*1", never: "Failed a=exit0 main=exit137",
	} {
		r := newRig(t, policy, "init:a", "main")
		r.at(0)
		r.in.HostDown = true
		r.at(s)
		r.Expect(r.condition(corev1.PodReady)).To(Equal("False"))
		r.in.HostDown, r.in.BootID = false, "second"
		r.Expect(r.at(2 * s)).To(Equal(want))
		r.Expect(r.pod.Status.String()).To(ContainSubstring("ContainerStatusUnknown"))
	}
}

func TestARebootLeavesAnInitContainerThatHasItsOwnPolicy(t *testing.T) {
	r := newRig(t, always, "init:a", "init:b", "main")
	r.pod.Spec.InitContainers[0].RestartPolicy = new(corev1.ContainerRestartPolicyOnFailure)
	r.at(0)
	r.in.BootID = "second"
	r.Expect(r.at(s)).To(Equal("Running a=exit0 b=exit0*1 main=ready*1"))
}

func TestARebootEndsABackOff(t *testing.T) {
	r := newRig(t, always, "init:a", "main")
	r.runs("main", exits(s, 1), exits(s, 1), lifecycle.Conduct{})
	r.Expect(r.at(3 * s)).To(Equal("Running a=exit0 main=CrashLoopBackOff*1"))
	r.in.BootID = "second"
	r.Expect(r.at(4 * s)).To(Equal("Running a=exit0*1 main=ready*2"))
}

func TestAResizeIsGrantedAndThenFollowed(t *testing.T) {
	r := newRig(t, always, "main")
	ask := func(cpu string) {
		r.pod.Generation++
		r.pod.Spec.Containers[0].Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu)}
	}
	has := func() []string {
		status := r.status("main")
		return []string{status.AllocatedResources.Cpu().String(), status.Resources.Requests.Cpu().String(),
			r.condition(corev1.PodResizePending), r.condition(corev1.PodResizeInProgress)}
	}
	ask("1")
	r.at(0)
	ask("2")
	r.in.Resize = &lifecycle.Cause{Reason: corev1.PodReasonDeferred}
	r.step()
	r.Expect(has()).To(Equal([]string{"1", "1", "True/Deferred", ""}))
	r.Expect(lifecycle.AsAllocated(r.pod).Spec.Containers[0].Resources.Requests.Cpu().String()).To(Equal("1"))
	r.Expect(r.out.Wake).To(Equal(began.Add(s)), "it asks again")
	r.in.Resize = nil
	r.step()
	r.Expect(has()).To(Equal([]string{"2", "1", "", "True"}))
	r.step()
	r.Expect(has()).To(Equal([]string{"2", "2", "", ""}))
	r.Expect(r.at(s)).To(Equal("Running main=ready"))

	r.pod.Spec.Containers[0].ResizePolicy = []corev1.ContainerResizePolicy{{ResourceName: corev1.ResourceCPU, RestartPolicy: corev1.RestartContainer}}
	ask("3")
	r.Expect(r.at(2 * s)).To(Equal("Running main=ready*1"))
}

func TestOnlyABatchJobsPodEndsByDefault(t *testing.T) {
	for apiVersion, want := range map[string]string{"batch/v1": "Succeeded main=exit0", "batch.volcano.sh/v1alpha1": "Running main=ready"} {
		r := newRig(t, never, "main")
		r.pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: apiVersion, Kind: "Job", Controller: new(true)}}
		r.Expect(r.at(time.Hour)).To(Equal(want))
	}
}

func TestACopiedRecordIsNotBelieved(t *testing.T) {
	r := newRig(t, always, "main")
	r.runs("main", exits(0, 1))
	r.at(0)
	r.Expect(lifecycle.RecordOf(r.pod)).NotTo(BeZero())
	r.pod.UID = "copy"
	r.Expect(lifecycle.RecordOf(r.pod)).To(BeZero())
}
