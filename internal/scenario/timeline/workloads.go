package timeline

import (
	"cmp"
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

type replicas struct {
	kind, namespace, name string
	ready, wanted         int32
}

func readDeployment(d *appsv1.Deployment) replicas {
	return replicas{"Deployment", d.Namespace, d.Name, d.Status.ReadyReplicas, *d.Spec.Replicas}
}

func readStatefulSet(s *appsv1.StatefulSet) replicas {
	return replicas{"StatefulSet", s.Namespace, s.Name, s.Status.ReadyReplicas, *s.Spec.Replicas}
}

func readDaemonSet(d *appsv1.DaemonSet) replicas {
	return replicas{"DaemonSet", d.Namespace, d.Name, d.Status.NumberReady, d.Status.DesiredNumberScheduled}
}

// readJob takes a Job to want as many pods as may run for the work that is left.
func readJob(job *batchv1.Job) replicas {
	wanted := *job.Spec.Parallelism
	if job.Spec.Completions != nil {
		wanted = max(0, min(wanted, *job.Spec.Completions-job.Status.Succeeded))
	}
	if job.Status.CompletionTime != nil || ptr.Deref(job.Spec.Suspend, false) {
		wanted = 0
	}
	return replicas{"Job", job.Namespace, job.Name, ptr.Deref(job.Status.Ready, 0), wanted}
}

func (r *Recorder) followWorkloads(ctx context.Context) error {
	workloads := ledger[Workload]{}
	record := func(c change[replicas]) {
		seen := *cmp.Or(c.after, c.before)
		if c.after == nil {
			seen.ready, seen.wanted = 0, 0
		}
		w := workloads.entry(&r.timeline.Workloads, seen.kind+"/"+seen.namespace+"/"+seen.name)
		*w = Workload{seen.kind, seen.namespace, seen.name, w.Ready.Set(c.at, int(seen.ready)), w.Wanted.Set(c.at, int(seen.wanted))}
	}
	return cmp.Or(
		follow(ctx, r, &appsv1.DeploymentList{}, readDeployment, record),
		follow(ctx, r, &appsv1.StatefulSetList{}, readStatefulSet, record),
		follow(ctx, r, &appsv1.DaemonSetList{}, readDaemonSet, record),
		follow(ctx, r, &batchv1.JobList{}, readJob, record),
	)
}

func readPod(pod *corev1.Pod) PodState {
	isReady := func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue }
	switch {
	case pod.DeletionTimestamp != nil:
		return PodTerminating
	case pod.Status.Phase == corev1.PodSucceeded:
		return ""
	case pod.Status.Phase == corev1.PodFailed:
		return PodFailed
	case pod.Status.Phase == corev1.PodPending:
		return PodPending
	case slices.ContainsFunc(pod.Status.Conditions, isReady):
		return PodReady
	}
	return PodUnready
}

func (r *Recorder) followPods(ctx context.Context) error {
	return follow(ctx, r, &corev1.PodList{}, readPod, func(c change[PodState]) {
		before, after, pods := ptr.Deref(c.before, ""), ptr.Deref(c.after, ""), r.timeline.Pods
		if before != after && before != "" {
			pods[before] = pods[before].Add(c.at, -1)
		}
		if before != after && after != "" {
			pods[after] = pods[after].Add(c.at, 1)
		}
	})
}
