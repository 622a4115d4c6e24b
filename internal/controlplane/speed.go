package controlplane

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/warning"
	"k8s.io/client-go/informers"
	controllerhealthz "k8s.io/controller-manager/pkg/healthz"
	"k8s.io/kubernetes/cmd/kube-controller-manager/app"
	controllerconfig "k8s.io/kubernetes/cmd/kube-controller-manager/app/config"
	"k8s.io/kubernetes/cmd/kube-controller-manager/names"
	"k8s.io/kubernetes/pkg/apis/apps"
	"k8s.io/kubernetes/pkg/apis/autoscaling"
	"k8s.io/kubernetes/pkg/apis/batch"
	"k8s.io/kubernetes/pkg/controller/job"
	"k8s.io/kubernetes/pkg/controller/podgc"
	"k8s.io/kubernetes/pkg/controller/tainteviction"
	"k8s.io/kubernetes/pkg/controller/volume/attachdetach"
	"k8s.io/utils/clock"
	"k8s.io/utils/ptr"

	"github.com/backlot-testbed/backlot/internal/speed"
)

const (
	// These are the private timers of Kubernetes' collector of pods whose Node is gone.
	podGCPeriod, podGCQuarantine = 20 * time.Second, 40 * time.Second
	// fastestPodGC bounds the cost of its rounds, each of which reads every pod.
	fastestPodGC = 250 * time.Millisecond
)

// hasten divides those of the controllers' timers that have a setting.
func hasten(pace speed.Factor, config *controllerconfig.CompletedConfig) {
	nodes, autoscaler := &config.ComponentConfig.NodeLifecycleController, &config.ComponentConfig.HPAController
	for _, timer := range []*time.Duration{
		&nodes.NodeMonitorPeriod.Duration, &nodes.NodeMonitorGracePeriod.Duration,
		&autoscaler.HorizontalPodAutoscalerSyncPeriod.Duration, &autoscaler.HorizontalPodAutoscalerDownscaleStabilizationWindow.Duration,
		&autoscaler.HorizontalPodAutoscalerCPUInitializationPeriod.Duration, &autoscaler.HorizontalPodAutoscalerInitialReadinessDelay.Duration,
		&job.SyncJobBatchPeriod, &job.DefaultJobPodFailureBackOff, &job.MaxJobPodFailureBackOff,
		&attachdetach.DefaultTimerConfig.ReconcilerMaxWaitForUnmountDuration,
	} {
		*timer = pace.Wall(*timer)
	}
	nodes.NodeEvictionRate *= float32(max(pace, 1))
	nodes.SecondaryNodeEvictionRate *= float32(max(pace, 1))
}

// hastenedControllers builds those of Kubernetes' controllers whose timers have no setting.
func hastenedControllers(pace speed.Factor) map[string]buildFunc {
	if !pace.Fast() {
		return nil
	}
	return map[string]buildFunc{
		names.NodeLifecycleController: withInformers(names.NodeLifecycleController, func(f informers.SharedInformerFactory) informers.SharedInformerFactory {
			return leaseFactory{f, newSteadyLeases(f, pace)}
		}),
		names.JobController: withInformers(names.JobController, func(f informers.SharedInformerFactory) informers.SharedInformerFactory {
			return jobFactory{f, &hastenedJobs{TypedJobInformer: f.Batch().V1().Jobs(), pace: pace}}
		}),
		names.TaintEvictionController: func(ctx context.Context, shared app.ControllerContext) (runFunc, error) {
			return newTaintEviction(ctx, shared, pace)
		},
		names.PodGarbageCollectorController: func(ctx context.Context, shared app.ControllerContext) (runFunc, error) {
			core, threshold := shared.InformerFactory.Core().V1(), shared.ComponentConfig.PodGCController.TerminatedPodGCThreshold
			return podgc.NewPodGCInternal(ctx, shared.ClientBuilder.ClientOrDie("pod-garbage-collector"), core.Pods(), core.Nodes(),
				int(threshold), max(pace.Wall(podGCPeriod), fastestPodGC), pace.Wall(podGCQuarantine)).Run, nil
		},
	}
}

// withInformers builds one of Kubernetes' controllers in the usual way, on informers of its own.
func withInformers(name string, wrap func(informers.SharedInformerFactory) informers.SharedInformerFactory) buildFunc {
	return func(ctx context.Context, shared app.ControllerContext) (runFunc, error) {
		shared.InformerFactory = wrap(shared.InformerFactory)
		only := map[string]*app.ControllerDescriptor{name: app.NewControllerDescriptors()[name]}
		built, err := app.BuildControllers(ctx, shared, only, nil, controllerhealthz.NewMutableHealthzHandler())
		if err != nil {
			return nil, err
		}
		return built[0].Run, nil
	}
}

// newTaintEviction shortens every toleration, the default ones and those that a pod spells out,
// and leaves the pods as they are. The controller has no seam for that but its private clock.
func newTaintEviction(ctx context.Context, shared app.ControllerContext, pace speed.Factor) (runFunc, error) {
	core := shared.InformerFactory.Core().V1()
	controller, err := tainteviction.New(ctx, shared.ClientBuilder.ClientOrDie("node-controller"), core.Pods(), core.Nodes(), names.TaintEvictionController)
	if err != nil {
		return nil, err
	}
	field := reflect.ValueOf(controller).Elem().FieldByName("taintEvictionQueue")
	if field.Kind() == reflect.Pointer {
		field = field.Elem().FieldByName("clock")
	}
	if !field.IsValid() || field.Type() != reflect.TypeFor[clock.WithDelayedExecution]() {
		return nil, errors.New("it has no clock of the expected type")
	}
	*(*clock.WithDelayedExecution)(field.Addr().UnsafePointer()) = fastClock{pace: pace}
	return controller.Run, nil
}

type fastClock struct {
	clock.RealClock
	pace speed.Factor
}

func (c fastClock) AfterFunc(delay time.Duration, do func()) clock.Timer {
	return c.RealClock.AfterFunc(c.pace.Wall(delay), do)
}

// wallTimeWarner tells whoever stores a length of time that the speed cannot shorten.
type wallTimeWarner struct{ pace speed.Factor }

func (wallTimeWarner) Handles(operation admission.Operation) bool {
	return operation == admission.Create || operation == admission.Update
}

func (w wallTimeWarner) Validate(ctx context.Context, request admission.Attributes, _ admission.ObjectInterfaces) error {
	set := map[string]bool{}
	switch object := request.GetObject().(type) {
	case *apps.Deployment:
		set["spec.minReadySeconds"] = object.Spec.MinReadySeconds > 0
		set["spec.progressDeadlineSeconds"] = ptr.Deref(object.Spec.ProgressDeadlineSeconds, 600) != 600
	case *apps.StatefulSet:
		set["spec.minReadySeconds"] = object.Spec.MinReadySeconds > 0
	case *apps.ReplicaSet:
		set["spec.minReadySeconds"] = object.Spec.MinReadySeconds > 0
	case *autoscaling.HorizontalPodAutoscaler:
		set["spec.behavior"] = object.Spec.Behavior != nil
	case *apps.DaemonSet:
		set["spec.minReadySeconds"] = object.Spec.MinReadySeconds > 0
	case *batch.Job:
		set["spec.ttlSecondsAfterFinished"] = ptr.Deref(object.Spec.TTLSecondsAfterFinished, 0) > 0
	case *batch.CronJob:
		set["spec.schedule"] = true
	}
	for _, field := range slices.Sorted(maps.Keys(set)) {
		if set[field] && request.GetSubresource() == "" {
			warning.AddWarning(ctx, "", fmt.Sprintf("%s keeps wall time while this cluster runs at speed %d; if an outcome rests on it, use speed 1", field, w.pace))
		}
	}
	return nil
}
