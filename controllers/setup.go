// Package controllers registers Backlot's reconcilers and fakes. The CLI, the Go
// library and the in-cluster manager all run this one set.
package controllers

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	storagev1 "k8s.io/api/storage/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/disk"
	"github.com/backlot-testbed/backlot/controllers/fakebalancer"
	"github.com/backlot-testbed/backlot/controllers/fakecloud"
	"github.com/backlot-testbed/backlot/controllers/fakeinstance"
	"github.com/backlot-testbed/backlot/controllers/fakenodepool"
	"github.com/backlot-testbed/backlot/controllers/ingress"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/controllers/podbehavior"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet"
	"github.com/backlot-testbed/backlot/internal/fakes/network"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
	"github.com/backlot-testbed/backlot/internal/link"
)

// Options says where the controllers run.
type Options struct {
	// Dedicated says that the control plane exists for Backlot, so that nothing in it is real.
	Dedicated bool
	// FakesConfig is the identity of the kubelet and the clouds. The default is the manager's.
	FakesConfig *rest.Config
	// Link, if set, brings the API server's calls for logs, exec and metrics.
	Link *link.Listener
	// Hooks, if set, lets a test take part.
	Hooks *kubelet.Hooks
}

// NewScheme returns a scheme of Kubernetes' kinds and Backlot's.
func NewScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(errors.Join(clientgoscheme.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)))
	return scheme
}

// NewManager returns a manager with everything registered. What the fakes start ends with ctx.
func NewManager(ctx context.Context, config *rest.Config, managerOptions ctrl.Options, options Options) (ctrl.Manager, error) {
	managerOptions.Scheme = NewScheme()
	managerOptions.Cache.DefaultTransform = cache.TransformStripManagedFields()
	// One process may hold several clusters.
	managerOptions.Controller.SkipNameValidation = new(true)
	mgr, err := ctrl.NewManager(unthrottled(config), managerOptions)
	if err != nil {
		return nil, err
	}
	if err := setup(ctx, mgr, options); err != nil {
		return nil, fmt.Errorf("setting up the controllers: %w", err)
	}
	return mgr, nil
}

func setup(ctx context.Context, mgr ctrl.Manager, options Options) error {
	if err := index.Register(ctx, mgr.GetFieldIndexer()); err != nil {
		return err
	}
	// With these known now, all caches fill together when the manager starts.
	for _, kind := range []client.Object{
		&v1alpha1.FakeCloud{}, &v1alpha1.PodBehavior{}, &corev1.Service{},
		&storagev1.StorageClass{}, &storagev1.CSIDriver{}, &networkingv1.Ingress{}, &networkingv1.IngressClass{},
	} {
		if _, err := mgr.GetCache().GetInformer(ctx, kind); err != nil {
			return err
		}
	}
	fakesConfig := unthrottled(cmp.Or(options.FakesConfig, mgr.GetConfig()))
	fakesClient, err := client.New(fakesConfig, client.Options{
		Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(), Cache: &client.CacheOptions{Reader: mgr.GetCache()},
	})
	if err != nil {
		return err
	}
	fakesLive, err := client.New(fakesConfig, client.Options{Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper()})
	if err != nil {
		return err
	}
	fakesConfig.ContentType = runtime.ContentTypeProtobuf
	clientset, err := kubernetes.NewForConfig(fakesConfig)
	if err != nil {
		return err
	}
	server, err := clientset.Discovery().ServerVersion()
	if err != nil {
		return err
	}

	boundary := ownership.Boundary{Dedicated: options.Dedicated}
	addresses := network.New(mgr.GetCache())
	kubelets := &kubelet.Kubelet{
		Client: clientset, Cache: mgr.GetCache(), Live: fakesLive, Hooks: cmp.Or(options.Hooks, &kubelet.Hooks{}),
		Clock: clock.RealClock{}, Network: addresses, Boundary: boundary, Version: server.GitVersion,
	}
	if options.Link != nil {
		if err := mgr.Add(manager.RunnableFunc(func(ctx context.Context) error { return kubelets.Serve(ctx, options.Link) })); err != nil {
			return err
		}
	}
	clouds := &cloud.Clouds{Client: fakesClient, Live: fakesLive, Clientset: clientset, Boundary: boundary}
	usage := &cloud.Usage{Cache: mgr.GetCache()}
	reporter := outcome.Reporter{Client: mgr.GetClient(), Events: mgr.GetEventRecorder("backlot")}
	return errors.Join(
		kubelets.SetupWithManager(ctx, mgr),
		(&podbehavior.Reconciler{Reporter: reporter, Boundary: boundary}).SetupWithManager(mgr),
		(&fakecloud.Reconciler{Reporter: reporter, Clouds: clouds}).SetupWithManager(ctx, mgr),
		(&fakeinstance.Reconciler{Reporter: reporter, Live: mgr.GetAPIReader(), Kubelet: kubelets, Usage: usage}).SetupWithManager(mgr),
		(&fakenodepool.Reconciler{Reporter: reporter, Kubelet: kubelets}).SetupWithManager(mgr),
		(&fakebalancer.Reconciler{Reporter: reporter, Network: addresses, Usage: usage, Hosts: &clouds.Hosts, Clock: kubelets.Clock}).SetupWithManager(mgr),
		(&ingress.Reconciler{Reporter: reporter}).SetupWithManager(mgr),
		(&disk.Driver{Reporter: reporter, Usage: usage, Clock: kubelets.Clock}).SetupWithManager(mgr),
	)
}

// unthrottled leaves the pacing to the server: one client speaks for thousands of machines.
func unthrottled(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.QPS, config.RateLimiter = -1, nil
	return config
}
