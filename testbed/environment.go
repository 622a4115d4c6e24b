package testbed

import (
	"cmp"
	"context"
	"errors"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/backlot-testbed/backlot/internal/manifest"
	kinds "github.com/backlot-testbed/backlot/internal/schema"
)

// ManagerOptions returns options for the manager under test: the user's scheme, a
// webhook server that the cluster calls, and no other port. Each call makes a new server.
func (tb *Testbed) ManagerOptions() manager.Options {
	hooks := tb.environment.WebhookInstallOptions
	return manager.Options{
		Scheme:        tb.scheme,
		WebhookServer: webhook.NewServer(webhook.Options{Host: hooks.LocalServingHost, Port: hooks.LocalServingPort, CertDir: hooks.LocalServingCertDir}),
		Metrics:       metricsserver.Options{BindAddress: "0"},
		// Tests register the same controllers again and again.
		Controller: config.Controller{SkipNameValidation: new(true)},
	}
}

// userEnvironment gathers the options that envtest acts on.
func (s *settings) userEnvironment() *envtest.Environment {
	e := cmp.Or(s.environment, &envtest.Environment{})
	e.Scheme = cmp.Or(s.scheme, e.Scheme, e.CRDInstallOptions.Scheme, clientgoscheme.Scheme)
	e.CRDDirectoryPaths = append(e.CRDDirectoryPaths, s.crdPaths...)
	e.ErrorIfCRDPathMissing = e.ErrorIfCRDPathMissing || len(s.crdPaths) > 0
	e.WebhookInstallOptions.Paths = append(e.WebhookInstallOptions.Paths, s.webhookPaths...)
	return e
}

// schemeWith returns a new scheme, since others may be using the user's.
func schemeWith(user *runtime.Scheme) *runtime.Scheme {
	scheme := kinds.NewScheme()
	added := map[schema.GroupVersion]bool{}
	for kind := range user.AllKnownTypes() {
		object, err := user.New(kind)
		if err != nil || scheme.Recognizes(kind) {
			continue
		}
		scheme.AddKnownTypeWithName(kind, object)
		if version := kind.GroupVersion(); !added[version] && version.Version != runtime.APIVersionInternal {
			added[version] = true
			metav1.AddToGroupVersion(scheme, version)
		}
	}
	return scheme
}

// installEnvironment has envtest install the user's CRDs and webhooks.
func (tb *Testbed) installEnvironment(ctx context.Context, admin *rest.Config) error {
	e := tb.environment
	hooks := &e.WebhookInstallOptions
	e.UseExistingCluster, e.Config = new(true), admin
	tb.onStop(e.Stop)
	_, err := e.Start()
	if err != nil {
		return err
	}
	e.Config = tb.Config()
	if !tb.ownServer {
		tb.onStop(tb.removeWebhooks)
	}

	// In the scratch directory, the certificates go even if the test is killed.
	certs := tb.scratch.Path("webhook-certs")
	if err := os.Rename(hooks.LocalServingCertDir, certs); err != nil {
		return err
	}
	hooks.LocalServingCertDir = certs

	var crds []string
	for _, crd := range e.CRDs {
		crds = append(crds, crd.Name)
	}
	return manifest.Applier{Client: tb.client, SoleServer: tb.ownServer}.AwaitCRDs(ctx, crds...)
}

// removeWebhooks spares a cluster that lives on from calling a server that does not.
func (tb *Testbed) removeWebhooks() (err error) {
	remove := func(configuration client.Object) {
		err = errors.Join(err, client.IgnoreNotFound(tb.client.Delete(context.Background(), configuration)))
	}
	for _, configuration := range tb.environment.WebhookInstallOptions.MutatingWebhooks {
		remove(configuration)
	}
	for _, configuration := range tb.environment.WebhookInstallOptions.ValidatingWebhooks {
		remove(configuration)
	}
	return err
}
