package kubelet

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/fault"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/behavior"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/podenv"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/script"
	"github.com/backlot-testbed/backlot/internal/fakes/network"
)

// +kubebuilder:rbac:groups=backlot.test,resources=podbehaviors,verbs=get;list;watch

const reasonConfigError = "CreateContainerConfigError"

// world answers the lifecycle's questions for one step of one pod.
type world struct {
	kubelet  *Kubelet
	host     *host
	node     *corev1.Node
	declared behavior.Pod
	faults   []*fault.Armed
	in       lifecycle.Input
	// held says that a fault is holding a call up, and refused that a container could not be created.
	held, refused bool
	// err is a failure to find something out, which voids the step.
	err error
}

func (w *world) Conduct(run lifecycle.Run) lifecycle.Conduct {
	return w.afflict(run, w.declared.Conduct(run))
}

func (w *world) Devices(container string) []corev1.ResourceStatus {
	return w.host.manager.AllocatedResourcesStatus(w.in.Pod, container)
}

func (w *world) Launch(run lifecycle.Run, now time.Time) (*lifecycle.Command, *lifecycle.Cause) {
	pod, manager := w.in.Pod, w.host.manager
	failed := func(reason string, err error) (*lifecycle.Command, *lifecycle.Cause) {
		if errors.Is(err, errHeld) {
			w.held = true
			return nil, &lifecycle.Cause{}
		}
		w.refused = true
		return nil, &lifecycle.Cause{Reason: reason, Message: err.Error()}
	}
	call := func(method v1alpha1.KubeletMethod, do func() error) error {
		return w.kubelet.call(w.host, managerCall{method, w.node, pod, run.Container.Name, run.ID}, do)
	}
	if _, err := w.declared.Annotated(); err != nil {
		return failed(reasonConfigError, err)
	}
	var container *corev1.Container
	if err := call(v1alpha1.MethodGetResources, func() (err error) {
		container, err = w.host.withDevices(pod, run.Container)
		return err
	}); err != nil {
		return failed(reasonConfigError, err)
	}
	if err := call(v1alpha1.MethodPreCreate, func() error {
		_, err := manager.InternalContainerLifecycle().PreCreateContainer(pod, run.Container)
		return err
	}); err != nil {
		return failed("PreCreateHookError", err)
	}
	if err := call(v1alpha1.MethodPreStart, func() error { return manager.InternalContainerLifecycle().PreStartContainer(pod, run.Container) }); err != nil {
		return failed("PreStartHookError", err)
	}
	command, err := w.readCommand(run, container, now)
	if err != nil {
		if !podenv.IsConfigError(err) {
			w.err = err
		}
		return failed(reasonConfigError, err)
	}
	return command, nil
}

// withDevices returns a container with the variables that name its devices.
func (h *host) withDevices(pod *corev1.Pod, container *corev1.Container) (*corev1.Container, error) {
	variables, err := h.manager.GetResources(pod, container)
	if len(variables) == 0 {
		return container, err
	}
	injected := *container
	injected.Env = slices.Concat(variables, container.Env)
	return &injected, err
}

func (w *world) readCommand(run lifecycle.Run, container *corev1.Container, now time.Time) (*lifecycle.Command, error) {
	environment := w.environment()
	if err := environment.CheckEnv(container); err != nil {
		return nil, err
	}
	var command lifecycle.Command
	program, understood, err := environment.Script(container, now)
	if understood {
		w.kubelet.keepScript(w.in.Pod, run, program)
		command.Exit = &lifecycle.Exit{After: min(program.Duration, lifecycle.Never), Code: program.ExitCode, Message: terminationMessage(container, program)}
		if program.TrapsStop {
			command.Stop = &lifecycle.Exit{After: program.StopDelay, Code: program.StopCode}
		}
	}
	if hooks := container.Lifecycle; hooks != nil && hooks.PreStop != nil && err == nil {
		command.PreStop, err = hookTime(environment, container, hooks.PreStop, now)
	}
	if command == (lifecycle.Command{}) {
		return nil, err
	}
	return &command, err
}

// terminationMessage falls back on the end of the log where the container's policy says so.
func terminationMessage(container *corev1.Container, program *script.Script) string {
	const tail = 2048
	if program.TerminationMessage != "" || program.Forever || program.ExitCode == 0 ||
		container.TerminationMessagePolicy != corev1.TerminationMessageFallbackToLogsOnError {
		return program.TerminationMessage
	}
	var text []byte
	for chunk := range program.Output(0, program.Duration) {
		text = append(text, chunk.Text...)
	}
	return strings.ToValidUTF8(string(text[max(len(text)-tail, 0):]), "")
}

func hookTime(environment podenv.Pod, container *corev1.Container, hook *corev1.LifecycleHandler, now time.Time) (time.Duration, error) {
	if hook.Sleep != nil {
		return time.Duration(min(hook.Sleep.Seconds, int64(lifecycle.Never/time.Second))) * time.Second, nil
	}
	if hook.Exec == nil {
		return 0, nil
	}
	program, understood, err := environment.Exec(container, hook.Exec.Command, nil, now)
	if !understood {
		return 0, err
	}
	return program.Duration, nil
}

func (w *world) environment() podenv.Pod {
	return w.kubelet.environment(w.in.Pod, w.node, network.Strings(w.in.PodIPs))
}

func (k *Kubelet) environment(pod *corev1.Pod, node *corev1.Node, podIPs []string) podenv.Pod {
	hostIPs := network.Strings(network.HostIPs(node.Status.Addresses))
	return podenv.Pod{Pod: pod, PodIPs: podIPs, HostIPs: hostIPs, Allocatable: node.Status.Allocatable, Sources: sources{k}}
}

// keptScript is what a run's command printed as it started, kept for its log. After a
// restart of the kubelet the command is read again, with the ConfigMaps as they are then.
type keptScript struct {
	container string
	number    int32
	program   *script.Script
}

// keepScript replaces all but the run before. Only the pod's own reconcile writes.
func (k *Kubelet) keepScript(pod *corev1.Pod, run lifecycle.Run, program *script.Script) {
	kept := map[string]keptScript{}
	maps.Copy(kept, k.keptScripts(pod))
	maps.DeleteFunc(kept, func(_ string, old keptScript) bool {
		return old.container == run.Container.Name && old.number != run.Number-1
	})
	kept[run.ID] = keptScript{run.Container.Name, run.Number, program}
	k.scripts.Store(client.ObjectKeyFromObject(pod), kept)
}

// keptScripts returns a pod's scripts by container ID.
func (k *Kubelet) keptScripts(pod *corev1.Pod) map[string]keptScript {
	stored, _ := k.scripts.Load(client.ObjectKeyFromObject(pod))
	kept, _ := stored.(map[string]keptScript)
	return kept
}
