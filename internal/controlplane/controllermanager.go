package controlplane

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/keyutil"
	controllerhealthz "k8s.io/controller-manager/pkg/healthz"
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/cmd/kube-controller-manager/app"
	controllerconfig "k8s.io/kubernetes/cmd/kube-controller-manager/app/config"
	"k8s.io/kubernetes/cmd/kube-controller-manager/app/options"
	"k8s.io/kubernetes/cmd/kube-controller-manager/names"
	serviceaccountcontroller "k8s.io/kubernetes/pkg/controller/serviceaccount"
	"k8s.io/kubernetes/pkg/serviceaccount"
)

const controllerManager = "kube-controller-manager"

// KnownControllers returns the names that the Controllers setting takes.
func KnownControllers() []string { return app.KnownControllers() }

func (cp *ControlPlane) controllerManagerConfig() (*controllerconfig.CompletedConfig, error) {
	o, err := options.NewKubeControllerManagerOptions()
	if err != nil {
		return nil, err
	}
	known, off, aliases := app.KnownControllers(), app.ControllersDisabledByDefault(), app.ControllerAliases()
	// Some options, such as the rates at which Nodes are evicted, get their defaults only from their flags.
	o.Flags(known, off, aliases)
	if chosen := cp.options.Settings.Controllers; len(chosen) > 0 {
		o.Generic.Controllers = chosen
	}
	o.Generic.LeaderElection.LeaderElect = false
	o.SecureServing.BindPort = 0
	o.SAController.RootCAFile = cp.keys.cert(clusterCA)
	o.CSRSigningController.ClusterSigningCertFile = cp.keys.cert(clusterCA)
	o.CSRSigningController.ClusterSigningKeyFile = cp.keys.key(clusterCA)
	// The controllers would create this directory, watch it and run what is in it. This one cannot exist.
	o.PersistentVolumeBinderController.VolumeConfiguration.FlexVolumePluginDir = "/dev/fd/none"

	if err := errors.Join(o.Generic.Validate(known, off, aliases)...); err != nil {
		return nil, fmt.Errorf("controllers: %w", err)
	}
	var config controllerconfig.Config
	if err := o.ApplyTo(&config, known, off, aliases); err != nil {
		return nil, err
	}
	return config.Complete(), nil
}

func enabled(config *controllerconfig.CompletedConfig, controller string) bool {
	return app.ControllerContext{ComponentConfig: config.ComponentConfig}.IsControllerEnabled(app.NewControllerDescriptors()[controller])
}

// startControllerManager returns when the controllers run, and the default ServiceAccount exists.
func (cp *ControlPlane) startControllerManager(ctx context.Context, config *controllerconfig.CompletedConfig) error {
	ctx = klog.NewContext(ctx, klog.FromContext(ctx).WithName(controllerManager))
	root := cp.componentClients(controllerManager)
	shared, err := app.CreateControllerContext(ctx, config, root, cp.controllerClients())
	if err != nil {
		return err
	}
	own := map[string]buildFunc{
		names.ServiceAccountTokenController: cp.newTokenController,
		names.GarbageCollectorController:    cp.newGarbageCollector,
	}
	maps.Copy(own, hastenedControllers(cp.options.Settings.Speed))
	descriptors := app.NewControllerDescriptors()
	for name := range own {
		delete(descriptors, name)
	}
	controllers, err := app.BuildControllers(ctx, shared, descriptors, nil, controllerhealthz.NewMutableHealthzHandler())
	if err != nil {
		return err
	}
	for name, build := range own {
		if enabled(config, name) {
			run, err := build(ctx, shared)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			controllers = append(controllers, namedController{name, run})
		}
	}

	shared.InformerFactory.Start(ctx.Done())
	shared.ObjectOrMetadataInformerFactory.Start(ctx.Done())
	close(shared.InformersStarted)
	go app.RunControllers(ctx, shared, controllers, 0, 0)
	if !enabled(config, names.ServiceAccountController) {
		return nil
	}
	accounts := root.ClientOrDie("start").CoreV1().ServiceAccounts(metav1.NamespaceDefault)
	return wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, healthTimeout, true, func(ctx context.Context) (bool, error) {
		_, err := accounts.Get(ctx, "default", metav1.GetOptions{})
		return err == nil, nil
	})
}

type (
	runFunc   func(context.Context)
	buildFunc func(context.Context, app.ControllerContext) (runFunc, error)
)

type namedController struct {
	name string
	run  runFunc
}

func (c namedController) Name() string            { return c.name }
func (c namedController) Run(ctx context.Context) { c.run(ctx) }

// newTokenController fills token Secrets. Upstream builds it from parts that it keeps private.
func (cp *ControlPlane) newTokenController(ctx context.Context, shared app.ControllerContext) (runFunc, error) {
	key, err := keyutil.PrivateKeyFromFile(cp.keys.key(serviceAccounts))
	if err != nil {
		return nil, err
	}
	generator, err := serviceaccount.JWTTokenGenerator(serviceaccount.LegacyIssuer, key)
	if err != nil {
		return nil, err
	}
	core := shared.InformerFactory.Core().V1()
	tokens, err := serviceaccountcontroller.NewTokensController(klog.FromContext(ctx), core.ServiceAccounts(), core.Secrets(),
		cp.componentClients(controllerManager).ClientOrDie("tokens-controller"),
		serviceaccountcontroller.TokensControllerOptions{TokenGenerator: generator, RootCA: cp.keys.caPEM})
	return func(ctx context.Context) {
		tokens.Run(ctx, int(shared.ComponentConfig.SAController.ConcurrentSATokenSyncs))
	}, err
}
