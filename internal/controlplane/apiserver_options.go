package controlplane

import (
	"fmt"
	"net"

	"github.com/spf13/pflag"
	"k8s.io/kubernetes/cmd/kube-apiserver/app/options"
	controllerconfig "k8s.io/kubernetes/cmd/kube-controller-manager/app/config"
	"k8s.io/kubernetes/cmd/kube-controller-manager/names"

	"github.com/backlot-testbed/backlot/internal/ipam"
)

// apiServerOptions also sets the feature gates, which all components share.
func (cp *ControlPlane) apiServerOptions() (*options.ServerRunOptions, error) {
	o := options.NewServerRunOptions()
	flags := pflag.NewFlagSet("kube-apiserver", pflag.ContinueOnError)
	for _, group := range o.Flags().FlagSets {
		flags.AddFlagSet(group)
	}
	k, settings := cp.keys, cp.options.Settings
	for name, value := range map[string]string{
		"etcd-servers":                   storeURL,
		"advertise-address":              ipam.APIServer.String(),
		"external-hostname":              "127.0.0.1",
		"service-cluster-ip-range":       ipam.Services.String() + "," + ipam.Services6.String(),
		"allow-privileged":               "true",
		"max-requests-inflight":          "2000",
		"max-mutating-requests-inflight": "1000",

		"tls-cert-file":        k.cert(serving),
		"tls-private-key-file": k.key(serving),
		"client-ca-file":       k.cert(clusterCA),
		"anonymous-auth":       "false",

		// A host name would be looked up in the DNS.
		"kubelet-preferred-address-types": "InternalIP",

		"authorization-mode":       "Node,RBAC",
		"enable-admission-plugins": "NodeRestriction",

		"service-account-issuer":           "https://kubernetes.default.svc.cluster.local",
		"service-account-key-file":         k.key(serviceAccounts),
		"service-account-signing-key-file": k.key(serviceAccounts),

		"proxy-client-cert-file":             k.cert(frontProxyClient),
		"proxy-client-key-file":              k.key(frontProxyClient),
		"requestheader-client-ca-file":       k.cert(frontProxyCA),
		"requestheader-allowed-names":        frontProxyClient,
		"requestheader-username-headers":     "X-Remote-User",
		"requestheader-group-headers":        "X-Remote-Group",
		"requestheader-extra-headers-prefix": "X-Remote-Extra-",

		"feature-gates":  settings.FeatureGates,
		"runtime-config": settings.RuntimeConfig,
	} {
		if value == "" {
			continue
		}
		if err := flags.Set(name, value); err != nil {
			return nil, err
		}
	}
	o.SecureServing.Listener = cp.options.Listener
	o.SecureServing.BindPort = cp.options.Listener.Addr().(*net.TCPAddr).Port
	if err := o.GenericServerRunOptions.ComponentGlobalsRegistry.Set(); err != nil {
		return nil, fmt.Errorf("feature gates: %w", err)
	}
	return o, nil
}

// omitAdmissionWithoutControllers switches off the admission plugins that would wait
// for ever on a controller that is not running.
func omitAdmissionWithoutControllers(o *options.ServerRunOptions, controllers *controllerconfig.CompletedConfig) {
	admission := o.Admission.GenericAdmission
	for plugin, controller := range map[string]string{
		"TaintNodesByCondition":        names.NodeLifecycleController,
		"ServiceAccount":               names.ServiceAccountController,
		"StorageObjectInUseProtection": names.PersistentVolumeClaimProtectionController,
	} {
		if !enabled(controllers, controller) {
			admission.DisablePlugins = append(admission.DisablePlugins, plugin)
		}
	}
}
