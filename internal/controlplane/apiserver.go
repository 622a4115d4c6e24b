package controlplane

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	apiextensionsapiserver "k8s.io/apiextensions-apiserver/pkg/apiserver"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/apiserver/pkg/endpoints/request"
	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/egressselector"
	"k8s.io/apiserver/pkg/util/webhook"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	aggregatorscheme "k8s.io/kube-aggregator/pkg/apiserver/scheme"
	"k8s.io/kubernetes/cmd/kube-apiserver/app"
	"k8s.io/kubernetes/cmd/kube-apiserver/app/options"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	kubecontrolplane "k8s.io/kubernetes/pkg/controlplane"
	controlplaneapiserver "k8s.io/kubernetes/pkg/controlplane/apiserver"
	"k8s.io/kubernetes/pkg/generated/openapi"

	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/link"
)

const healthTimeout = 5 * time.Minute

func (cp *ControlPlane) startAPIServer(ctx context.Context, o *options.ServerRunOptions) error {
	// The server outlives ctx: its start-up hooks end the process if they are cancelled.
	forever := context.WithoutCancel(ctx)
	rest.SetDefaultWarningHandler(rest.NoWarnings{})
	o.Etcd.StorageConfig.Transport.EgressLookup = cp.store.lookup
	completed, err := o.Complete(forever)
	if err != nil {
		return err
	}
	if err := errors.Join(completed.Validate()...); err != nil {
		return err
	}
	config, err := cp.apiServerConfig(completed)
	if err != nil {
		return err
	}
	completedConfig, err := config.Complete()
	if err != nil {
		return err
	}
	server, err := app.CreateServerChain(completedConfig)
	if err != nil {
		return err
	}
	server.GenericAPIServer.Handler.NonGoRestfulMux.UnlistedHandlePrefix(control.PathPrefix, cp.controlAPI())
	cp.serveMetricsAPI(server.GenericAPIServer.NextDelegate().(*genericapiserver.GenericAPIServer))
	prepared, err := server.PrepareRun()
	if err != nil {
		return err
	}
	go func() { cp.fail(fmt.Errorf("the API server has stopped: %w", prepared.Run(forever))) }()
	return cp.awaitHealth(ctx)
}

// apiServerConfig takes the steps of app.NewConfig, with Backlot's parts put in between them.
func (cp *ControlPlane) apiServerConfig(o options.CompletedOptions) (*app.Config, error) {
	generic, informers, storage, err := controlplaneapiserver.BuildGenericConfig(
		o.CompletedOptions,
		[]*runtime.Scheme{legacyscheme.Scheme, apiextensionsapiserver.Scheme, aggregatorscheme.Scheme},
		kubecontrolplane.DefaultAPIResourceConfigSource(),
		openapi.GetOpenAPIDefinitions,
		nil,
	)
	if err != nil {
		return nil, err
	}
	cp.identities.admit(cp.keys.adminToken, adminIdentity)
	generic.Authentication.Authenticator = cp.identities.before(generic.Authentication.Authenticator, generic.Authentication.APIAudiences)
	generic.BuildHandlerChainFunc = func(api http.Handler, c *genericapiserver.Config) http.Handler {
		// Only the chain's refusals are of requests; others ask the authorizer what would be allowed.
		defer func(plain authorizer.Authorizer) { c.Authorization.Authorizer = plain }(c.Authorization.Authorizer)
		c.Authorization.Authorizer = cp.filter.RecordRefusals(c.Authorization.Authorizer)
		return genericapiserver.DefaultBuildHandlerChain(cp.filter.Wrap(refuseWritesWhen(cp.options.Folder.CheckSpace, api)), c)
	}
	longRunning := generic.LongRunningFunc
	generic.LongRunningFunc = func(r *http.Request, info *request.RequestInfo) bool {
		return r.URL.Path == control.PathIntercept || longRunning(r, info)
	}
	if err := replaceBootstrapHooks(generic); err != nil {
		return nil, err
	}
	generic.EgressSelector = guardedEgress()
	app.SetServiceResolverForTests(newServiceResolver(informers.Core().V1().Services().Lister(), cp.options.Listener.Addr()))

	config := &app.Config{Options: o}
	kube, resolver, initializers, err := app.CreateKubeAPIServerConfig(o, generic, informers, storage)
	if err != nil {
		return nil, err
	}
	core := &kube.ControlPlane
	if pace := cp.options.Settings.Speed; pace.Fast() {
		core.Generic.AdmissionControl = admission.NewChainHandler(core.Generic.AdmissionControl, wallTimeWarner{pace})
	}
	webhookAuth := webhook.NewDefaultAuthenticationInfoResolverWrapper(core.ProxyTransport, generic.EgressSelector, generic.LoopbackClientConfig, generic.TracerProvider)
	config.ApiExtensions, err = controlplaneapiserver.CreateAPIExtensionsConfig(
		*core.Generic, informers, initializers, o.CompletedOptions, o.MasterCount, resolver, webhookAuth)
	if err != nil {
		return nil, err
	}
	config.Aggregator, err = controlplaneapiserver.CreateAggregatorConfig(
		*core.Generic, o.CompletedOptions, informers, resolver, core.ProxyTransport, core.PeerProxy, initializers)
	if err != nil {
		return nil, err
	}
	// What is left dials only pods and nodes.
	core.ProxyTransport = &http.Transport{DialContext: cp.dialer(link.Proxy), TLSClientConfig: core.ProxyTransport.TLSClientConfig}
	kube.KubeletClientConfig.Lookup = func(egressselector.NetworkContext) (utilnet.DialFunc, error) { return cp.dialer(link.Kubelet), nil }
	config.KubeAPIs = kube
	return config, nil
}

func (cp *ControlPlane) awaitHealth(ctx context.Context) error {
	client, err := discovery.NewDiscoveryClientForConfig(cp.ConfigFor(adminIdentity))
	if err != nil {
		return err
	}
	var last error
	err = wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, healthTimeout, true, func(ctx context.Context) (bool, error) {
		select {
		case err := <-cp.failed:
			return false, err
		default:
			if err := cp.options.Folder.CheckSpace(); err != nil {
				return false, err
			}
			last = client.RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
			return last == nil, nil
		}
	})
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("the API server is not ready: %w", errors.Join(err, last))
	}
	return context.Cause(ctx)
}

// refuseWritesWhen turns writes away while the disk is full, since etcd would end the process over one.
func refuseWritesWhen(full func() error, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			if err := full(); err != nil {
				responsewriters.ErrorNegotiated(&apierrors.StatusError{ErrStatus: metav1.Status{
					Status: metav1.StatusFailure, Code: http.StatusInsufficientStorage, Reason: "InsufficientStorage", Message: err.Error(),
				}}, legacyscheme.Codecs, schema.GroupVersion{Version: "v1"}, w, r)
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}
