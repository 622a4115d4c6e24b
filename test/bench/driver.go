package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	appsv1client "k8s.io/client-go/kubernetes/typed/apps/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/backlot-testbed/backlot/test/internal/fixture"
)

const (
	podsPerNode = 100
	clients     = 16
)

// driver uses only what both simulators understand.
type driver struct {
	config *rest.Config
	core   *corev1client.CoreV1Client
}

func newDriver(dir string) (driver, error) {
	config, err := clientcmd.BuildConfigFromFlags("", filepath.Join(dir, "kubeconfig"))
	if err != nil {
		return driver{}, err
	}
	config.QPS = -1
	binary := rest.CopyConfig(config)
	binary.ContentType = runtime.ContentTypeProtobuf
	core, err := corev1client.NewForConfig(binary)
	return driver{config, core}, err
}

func (d driver) pods() corev1client.PodInterface { return d.core.Pods(metav1.NamespaceDefault) }

func (d driver) addNode(ctx context.Context, name string) error {
	node := fixture.Node(name)
	node.Annotations = map[string]string{"kwok.x-k8s.io/node": "fake"}
	node.Status.Capacity = corev1.ResourceList{"cpu": resource.MustParse("8"), "memory": resource.MustParse("32Gi"), "pods": resource.MustParse("110")}
	_, err := d.core.Nodes().Create(ctx, node, metav1.CreateOptions{})
	return err
}

// firstPod makes a node and a pod for the scheduler, as soon as the server lets it.
func (d driver) firstPod(ctx context.Context) error {
	for _, step := range []func() bool{
		func() bool { return d.addNode(ctx, "first") == nil },
		func() bool {
			_, err := d.core.ServiceAccounts(metav1.NamespaceDefault).Get(ctx, "default", metav1.GetOptions{})
			return err == nil
		},
		func() bool {
			_, err := d.pods().Create(ctx, fixture.Pod("first"), metav1.CreateOptions{})
			return err == nil
		},
		func() bool {
			pod, err := d.pods().Get(ctx, "first", metav1.GetOptions{})
			return err == nil && ready(pod)
		},
	} {
		done := func(context.Context) (bool, error) { return step(), nil }
		if err := wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, 2*time.Minute, true, done); err != nil {
			return fmt.Errorf("waiting for the first pod: %w", err)
		}
	}
	return nil
}

func (d driver) manyPods(ctx context.Context, count int) ([]timing, error) {
	nodes := (count + podsPerNode - 1) / podsPerNode
	if err := each(nodes, func(i int) error { return d.addNode(ctx, fmt.Sprint("node-", i)) }); err != nil {
		return nil, err
	}
	create := func(i int) error {
		pod := fixture.Pod(fmt.Sprint("pod-", i))
		pod.Spec.NodeName = fmt.Sprint("node-", i%nodes)
		_, err := d.pods().Create(ctx, pod, metav1.CreateOptions{})
		return err
	}
	started, err := d.timeUntil(ctx, count, becameReady, func() error { return each(count, create) })
	if err != nil {
		return nil, err
	}
	remove := func(i int) error { return d.pods().Delete(ctx, fmt.Sprint("pod-", i), metav1.DeleteOptions{}) }
	gone, err := d.timeUntil(ctx, count, wasDeleted, func() error { return each(count, remove) })
	return []timing{{fmt.Sprint(count, " pods Ready"), started}, {fmt.Sprint(count, " pods gone"), gone}}, err
}

// deployment times a Deployment of so many pods, on a node for each 25.
func (d driver) deployment(ctx context.Context, count int) ([]timing, error) {
	apps, err := appsv1client.NewForConfig(d.config)
	if err != nil {
		return nil, err
	}
	if err := each((count+24)/25, func(i int) error { return d.addNode(ctx, fmt.Sprint("node-", i)) }); err != nil {
		return nil, err
	}
	deployments := apps.Deployments(metav1.NamespaceDefault)
	started, err := d.timeUntil(ctx, count, becameReady, func() error {
		_, err := deployments.Create(ctx, fixture.Deployment("app", int32(count)), metav1.CreateOptions{})
		return err
	})
	if err != nil {
		return nil, err
	}
	gone, err := d.timeUntil(ctx, count, wasDeleted, func() error { return deployments.Delete(ctx, "app", metav1.DeleteOptions{}) })
	return []timing{{fmt.Sprint("A Deployment of ", count, " Ready"), started}, {fmt.Sprint("A Deployment of ", count, " gone"), gone}}, err
}

func becameReady(event watch.Event) bool { return ready(event.Object.(*corev1.Pod)) }
func wasDeleted(event watch.Event) bool  { return event.Type == watch.Deleted }

// timeUntil acts, and returns when count pods have each had an event that is done.
func (d driver) timeUntil(ctx context.Context, count int, done func(watch.Event) bool, act func() error) (time.Duration, error) {
	list, err := d.pods().List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return 0, err
	}
	began, seen := time.Now(), sets.New[string]()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(act)
	group.Go(func() error {
		_, err := watchtools.Until(ctx, list.ResourceVersion, &cache.ListWatch{WatchFuncWithContext: d.pods().Watch}, func(event watch.Event) (bool, error) {
			if pod, ok := event.Object.(*corev1.Pod); ok && pod.Name != "first" && done(event) {
				seen.Insert(pod.Name)
			}
			return seen.Len() == count, nil
		})
		return err
	})
	err = group.Wait()
	return time.Since(began), err
}

func each(count int, do func(int) error) error {
	var group errgroup.Group
	group.SetLimit(clients)
	for i := range count {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

func ready(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}
