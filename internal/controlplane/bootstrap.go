package controlplane

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/client-go/kubernetes"
	"k8s.io/component-helpers/auth/rbac/reconciliation"
	"k8s.io/klog/v2"
	schedulingv1 "k8s.io/kubernetes/pkg/apis/scheduling/v1"
	rbacrest "k8s.io/kubernetes/pkg/registry/rbac/rest"
	schedulingrest "k8s.io/kubernetes/pkg/registry/scheduling/rest"
	"k8s.io/kubernetes/plugin/pkg/auth/authorizer/rbac/bootstrappolicy"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// replaceBootstrapHooks takes over the creation of the built-in roles and priority
// classes. Upstream's hooks sleep for a second and then write one object at a time;
// this one writes the same objects, by the same rules, at once.
func replaceBootstrapHooks(config *genericapiserver.Config) error {
	config.DisabledPostStartHooks.Insert(rbacrest.PostStartHookName, schedulingrest.PostStartHookName)
	return config.AddPostStartHook("backlot/bootstrap", func(hook genericapiserver.PostStartHookContext) error {
		clientset, err := kubernetes.NewForConfig(hook.LoopbackClientConfig)
		if err != nil {
			return err
		}
		return wait.PollUntilContextTimeout(hook, 20*time.Millisecond, healthTimeout, true, func(ctx context.Context) (bool, error) {
			err := errors.Join(bootstrap(ctx, clientset), registerMetricsAPI(ctx, hook.LoopbackClientConfig))
			if err != nil {
				klog.FromContext(ctx).Info("The built-in objects are not all there yet", "err", err)
			}
			return err == nil, nil
		})
	})
}

func bootstrap(ctx context.Context, clientset kubernetes.Interface) error {
	var group errgroup.Group
	group.SetLimit(16)
	rbac, namespaces := clientset.RbacV1(), clientset.CoreV1().Namespaces()
	ensureRole := func(role reconciliation.RuleOwner, modifier reconciliation.RuleOwnerModifier) {
		group.Go(func() error {
			_, err := (&reconciliation.ReconcileRoleOptions{Role: role, Client: modifier, Confirm: true}).Run()
			return err
		})
	}
	ensureBinding := func(binding reconciliation.RoleBinding, modifier reconciliation.RoleBindingModifier) {
		group.Go(func() error {
			_, err := (&reconciliation.ReconcileRoleBindingOptions{RoleBinding: binding, Client: modifier, Confirm: true}).Run()
			return err
		})
	}

	for _, role := range append(bootstrappolicy.ClusterRoles(), bootstrappolicy.ControllerRoles()...) {
		ensureRole(reconciliation.ClusterRoleRuleOwner{ClusterRole: &role}, reconciliation.ClusterRoleModifier{Client: rbac.ClusterRoles()})
	}
	for _, binding := range append(bootstrappolicy.ClusterRoleBindings(), bootstrappolicy.ControllerRoleBindings()...) {
		ensureBinding(reconciliation.ClusterRoleBindingAdapter{ClusterRoleBinding: &binding},
			reconciliation.ClusterRoleBindingClientAdapter{Client: rbac.ClusterRoleBindings()})
	}
	for _, role := range inAllNamespaces(bootstrappolicy.NamespaceRoles()) {
		ensureRole(reconciliation.RoleRuleOwner{Role: &role}, reconciliation.RoleModifier{Client: rbac, NamespaceClient: namespaces})
	}
	for _, binding := range inAllNamespaces(bootstrappolicy.NamespaceRoleBindings()) {
		ensureBinding(reconciliation.RoleBindingAdapter{RoleBinding: &binding},
			reconciliation.RoleBindingClientAdapter{Client: rbac, NamespaceClient: namespaces})
	}
	for _, class := range schedulingv1.SystemPriorityClasses() {
		group.Go(func() error { return createIfMissing(ctx, clientset.SchedulingV1().PriorityClasses(), class) })
	}
	return group.Wait()
}

type creator[T any] interface {
	Get(context.Context, string, metav1.GetOptions) (T, error)
	Create(context.Context, T, metav1.CreateOptions) (T, error)
}

// createIfMissing looks first: a user's webhook would refuse the create before it was found needless.
func createIfMissing[T metav1.Object](ctx context.Context, api creator[T], object T) error {
	_, err := api.Get(ctx, object.GetName(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		_, err = api.Create(ctx, object, metav1.CreateOptions{})
	}
	return client.IgnoreAlreadyExists(err)
}

func inAllNamespaces[T any](byNamespace map[string][]T) []T {
	return slices.Concat(slices.Collect(maps.Values(byNamespace))...)
}
