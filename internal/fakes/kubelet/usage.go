package kubelet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	nodeutil "k8s.io/component-helpers/node/util"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/behavior"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/server"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/server/metricsapi"
)

// meters turns rates of CPU use into counters that never fall, for a Node that someone scrapes.
type meters struct {
	sampledAt time.Time
	// byRun holds the counter of each running container. ended sums those of the others.
	byRun map[meterKey]time.Duration
	ended time.Duration
}

type meterKey struct {
	pod       types.UID
	container string
	started   int64
}

func (m *meters) sample(usage *server.NodeUsage) {
	next := map[meterKey]time.Duration{}
	for _, pod := range usage.Pods {
		for i := range pod.Containers {
			c := &pod.Containers[i]
			key, since := meterKey{pod.UID, c.Name, c.StartTime.Unix()}, m.sampledAt
			counted, known := m.byRun[key]
			if !known {
				since = c.StartTime
			}
			c.CPUTime = counted + time.Duration(max(usage.SampleTime.Sub(since).Seconds(), 0)*float64(c.NanoCores))
			next[key] = c.CPUTime
			delete(m.byRun, key)
		}
	}
	for _, counted := range m.byRun {
		m.ended += counted
	}
	m.byRun, m.sampledAt, usage.EndedCPUTime = next, usage.SampleTime, m.ended
}

// Usage implements server.Backend.
func (b backend) Usage(ctx context.Context, name string) (server.NodeUsage, error) {
	h, node, err := b.hostOf(ctx, name)
	if h == nil {
		return server.NodeUsage{}, cmp.Or(err, fmt.Errorf("node %s is not a fake node", name))
	}
	usage, err := b.nodeUsage(ctx, node)
	h.mu.Lock()
	defer h.mu.Unlock()
	usage.SampleTime = b.Clock.Now()
	h.meters.sample(&usage)
	return usage, err
}

func (b backend) nodeUsage(ctx context.Context, node *corev1.Node) (server.NodeUsage, error) {
	usage := server.NodeUsage{
		Name: node.Name, Labels: node.Labels, Capacity: node.Status.Capacity, StartTime: node.CreationTimestamp.Time, SampleTime: b.Clock.Now(),
	}
	if _, ready := nodeutil.GetNodeCondition(&node.Status, corev1.NodeReady); ready != nil {
		usage.StartTime = ready.LastTransitionTime.Time
	}
	pods, err := b.Pods(ctx, node.Name)
	if err == nil {
		usage.Pods, err = b.podUsage(ctx, pods)
	}
	return usage, err
}

func (b backend) podUsage(ctx context.Context, pods []*corev1.Pod) (usages []server.PodUsage, err error) {
	rankings := map[string]behavior.Ranking{}
	for _, pod := range pods {
		ranking, known := rankings[pod.Namespace]
		if !known {
			if ranking, err = behavior.InNamespace(ctx, b.Cache, pod.Namespace); err != nil {
				return nil, err
			}
			rankings[pod.Namespace] = ranking
		}
		declared := behavior.Pod{Pod: pod, Behavior: ranking.Governing(pod)}
		usage := server.PodUsage{Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID, Labels: pod.Labels}
		for run := range lifecycle.Running(pod) {
			used := declared.Usage(run)
			usage.Containers = append(usage.Containers, server.ContainerUsage{
				Name:      run.Container.Name,
				StartTime: lifecycle.StatusOf(&pod.Status, run.Container.Name).State.Running.StartedAt.Time,
				Usage:     server.Usage{NanoCores: uint64(used.MilliCPU) * 1e6, WorkingSetBytes: uint64(used.Memory)},
			})
		}
		if len(usage.Containers) > 0 && pod.Status.StartTime != nil {
			usage.StartTime = pod.Status.StartTime.Time
			usages = append(usages, usage)
		}
	}
	return usages, nil
}

// metricsSource answers the metrics API, for running fake Nodes and their pods.
type metricsSource struct{ backend }

func (m metricsSource) Nodes(ctx context.Context, query metricsapi.Query) (usages []server.NodeUsage, err error) {
	nodes, err := selected[corev1.Node](ctx, m.Cache, query, &corev1.NodeList{})
	for _, node := range nodes {
		if _, stopped := stoppedAt(node); stopped || !m.Boundary.OwnsNode(node) {
			continue
		}
		usage, err := m.nodeUsage(ctx, node)
		if err != nil {
			return nil, err
		}
		usages = append(usages, usage)
	}
	return usages, err
}

func (m metricsSource) Pods(ctx context.Context, query metricsapi.Query) ([]server.PodUsage, error) {
	pods, err := selected[corev1.Pod](ctx, m.Cache, query, &corev1.PodList{})
	if err != nil {
		return nil, err
	}
	return m.podUsage(ctx, slices.DeleteFunc(pods, func(pod *corev1.Pod) bool {
		node, _ := m.runningNode(ctx, pod.Spec.NodeName)
		return node == nil
	}))
}

func selected[T any, P index.Object[T]](ctx context.Context, cache client.Reader, query metricsapi.Query, list client.ObjectList) (objects []P, err error) {
	if query.Name != "" {
		object, err := index.Peek[T, P](ctx, cache, client.ObjectKey{Namespace: query.Namespace, Name: query.Name})
		if object == nil {
			return nil, err
		}
		return []P{object}, nil
	}
	return index.List[T, P](ctx, cache, list, client.InNamespace(query.Namespace), client.MatchingLabelsSelector{Selector: query.Labels})
}
