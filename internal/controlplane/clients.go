package controlplane

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/backlot-testbed/backlot/internal/control"
)

// clientBuilder makes the clients of one built-in component.
type clientBuilder struct {
	cp        *ControlPlane
	component string
	// identity maps a client's name to whom it acts as.
	identity func(name string) control.Identity
}

// componentClients all act as the component's own user.
func (cp *ControlPlane) componentClients(component string) clientBuilder {
	return clientBuilder{cp, component, func(string) control.Identity { return control.Identity{User: "system:" + component} }}
}

// controllerClients each act as their controller's ServiceAccount, as in a kubeadm cluster.
func (cp *ControlPlane) controllerClients() clientBuilder {
	return clientBuilder{cp, controllerManager, func(name string) control.Identity {
		return control.Identity{
			User:   serviceaccount.MakeUsername(metav1.NamespaceSystem, name),
			Groups: serviceaccount.MakeGroupNames(metav1.NamespaceSystem),
		}
	}}
}

func (b clientBuilder) ConfigOrDie(name string) *rest.Config {
	config := b.cp.ConfigFor(b.identity(name))
	config.ContentType = runtime.ContentTypeProtobuf
	// The server names an object's field manager after the start of this.
	config.UserAgent = b.component + "/" + KubernetesVersion() + "/" + name
	return config
}

func (b clientBuilder) Config(name string) (*rest.Config, error) { return b.ConfigOrDie(name), nil }

func (b clientBuilder) Client(name string) (kubernetes.Interface, error) {
	return kubernetes.NewForConfig(b.ConfigOrDie(name))
}

func (b clientBuilder) ClientOrDie(name string) kubernetes.Interface {
	client, err := b.Client(name)
	utilruntime.Must(err)
	return client
}

func (b clientBuilder) DiscoveryClient(name string) (discovery.DiscoveryInterface, error) {
	return discovery.NewDiscoveryClientForConfig(b.ConfigOrDie(name))
}

func (b clientBuilder) DiscoveryClientOrDie(name string) discovery.DiscoveryInterface {
	return b.ClientOrDie(name).Discovery()
}
