// Command cmd is the sample operator, which runs Websites.
package main

import (
	"errors"
	"flag"
	"os"

	"go.uber.org/zap/zapcore"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	webv1 "github.com/backlot-testbed/backlot/examples/operator/api/v1"
	"github.com/backlot-testbed/backlot/examples/operator/internal/controller"
	webhookv1 "github.com/backlot-testbed/backlot/examples/operator/internal/webhook/v1"
)

func main() {
	hooks := webhook.Options{Host: "127.0.0.1"}
	flag.StringVar(&hooks.CertDir, "webhook-cert-path", "", "the folder with the webhook's tls.crt and tls.key; by default it is not served")
	flag.IntVar(&hooks.Port, "webhook-port", 0, "the webhook's port, on loopback")
	flag.Parse()

	ctrl.SetLogger(zap.New(zap.ConsoleEncoder(), zap.StacktraceLevel(zapcore.PanicLevel)))
	if err := run(hooks); err != nil {
		ctrl.Log.Error(err, "The operator has stopped")
		os.Exit(1)
	}
}

func run(hooks webhook.Options) error {
	serveWebhook := hooks.CertDir != ""
	if serveWebhook != (hooks.Port > 0) {
		return errors.New("give both --webhook-cert-path and --webhook-port, or neither")
	}
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), webv1.AddToScheme(scheme)); err != nil {
		return err
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	mgr, err := ctrl.NewManager(config, ctrl.Options{
		Scheme:  scheme,
		Metrics: metricsserver.Options{BindAddress: "0"},
		// It listens only once a webhook is registered.
		WebhookServer: webhook.NewServer(hooks),
	})
	if err != nil {
		return err
	}
	if err := (&controller.WebsiteReconciler{Client: mgr.GetClient()}).SetupWithManager(mgr); err != nil {
		return err
	}
	if serveWebhook {
		if err := webhookv1.SetupWebsiteWebhookWithManager(mgr); err != nil {
			return err
		}
	}
	return mgr.Start(ctrl.SetupSignalHandler())
}
