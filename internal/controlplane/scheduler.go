package controlplane

import (
	"context"
	"fmt"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/events"
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/scheduler"
	schedulerconfig "k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/latest"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/scheme"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/validation"
)

// schedulerConfig reads a KubeSchedulerConfiguration. Its client connection and
// leader election are not used: the scheduler is this process's own.
func schedulerConfig(text string) (*schedulerconfig.KubeSchedulerConfiguration, error) {
	if text == "" {
		return latest.Default()
	}
	object, kind, err := scheme.Codecs.UniversalDecoder().Decode([]byte(text), nil, nil)
	if err != nil {
		return nil, fmt.Errorf("scheduler config: %w", err)
	}
	config, ok := object.(*schedulerconfig.KubeSchedulerConfiguration)
	if !ok {
		return nil, fmt.Errorf("scheduler config: it is a %s, not a KubeSchedulerConfiguration", kind.Kind)
	}
	config.APIVersion = kind.GroupVersion().String()
	if err := validation.ValidateKubeSchedulerConfiguration(config); err != nil {
		return nil, fmt.Errorf("scheduler config: %w", err)
	}
	return config, nil
}

func (cp *ControlPlane) startScheduler(ctx context.Context, config *schedulerconfig.KubeSchedulerConfiguration) error {
	const component = "kube-scheduler"
	ctx = klog.NewContext(ctx, klog.FromContext(ctx).WithName(component))
	clients := cp.componentClients(component)
	client, restConfig := clients.ClientOrDie("scheduler"), clients.ConfigOrDie("scheduler")
	dynamicClient, err := dynamic.NewForConfig(restConfig)
	if err != nil {
		return err
	}
	pace := cp.options.Settings.Speed
	informers := scheduler.NewInformerFactory(client, 0, nil)
	dynamicInformers := dynamicinformer.NewDynamicSharedInformerFactory(dynamicClient, 0)
	broadcaster := events.NewEventBroadcasterAdapterWithContext(ctx, client)
	sched, err := scheduler.New(ctx, client, informers, dynamicInformers, broadcaster.NewRecorder,
		scheduler.WithKubeConfig(restConfig),
		scheduler.WithComponentConfigVersion(config.APIVersion),
		scheduler.WithProfiles(config.Profiles...),
		scheduler.WithExtenders(config.Extenders...),
		scheduler.WithParallelism(config.Parallelism),
		scheduler.WithPercentageOfNodesToScore(config.PercentageOfNodesToScore),
		scheduler.WithPodInitialBackoffSeconds(config.PodInitialBackoffSeconds),
		// The back-off has whole seconds.
		scheduler.WithPodMaxBackoffSeconds(max(config.PodMaxBackoffSeconds/int64(max(pace, 1)), config.PodInitialBackoffSeconds)),
	)
	if err != nil {
		return fmt.Errorf("scheduler config: %w", err)
	}
	broadcaster.StartRecordingToSink(ctx.Done())
	informers.Start(ctx.Done())
	dynamicInformers.Start(ctx.Done())
	informers.WaitForCacheSync(ctx.Done())
	dynamicInformers.WaitForCacheSync(ctx.Done())
	if err := sched.WaitForHandlersSync(ctx); err != nil {
		return err
	}
	go sched.Run(ctx)
	return nil
}
