package fakenodepool

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/storage/ephemeral"
	volumehelpers "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
	"github.com/backlot-testbed/backlot/internal/fakes/packing"
)

// pack grows the pools' zones for the pods that wait, and returns the Nodes that have work or are about to.
func (r *scaler) pack(ctx context.Context, pools []*scaledPool) (busy sets.Set[string], err error) {
	// One list of the pods, so that one that is being bound is counted once.
	pods, err := index.List[corev1.Pod](ctx, r.Client, &corev1.PodList{})
	if err != nil {
		return nil, err
	}
	busy = sets.New[string]()
	var waiting []packing.Demand
	for _, pod := range pods {
		switch node := cmp.Or(pod.Spec.NodeName, pod.Status.NominatedNodeName); {
		case !isWork(pod):
		case node != "":
			busy.Insert(node)
		// Only the scheduler knows which devices would meet a ResourceClaim.
		case index.Unschedulable(pod) && len(pod.Spec.ResourceClaims) == 0:
			waiting = append(waiting, packing.Demand{Pod: pod, Reaches: r.reachOf(ctx, pod), Disks: len(claimsOf(pod))})
		}
	}
	if len(waiting) == 0 {
		return busy, nil
	}
	slices.SortFunc(waiting, func(a, b packing.Demand) int {
		return cmp.Or(cmp.Compare(schedulinghelper.PodPriority(b.Pod), schedulinghelper.PodPriority(a.Pod)),
			b.Pod.Spec.Containers[0].Resources.Requests.Cpu().Cmp(*a.Pod.Spec.Containers[0].Resources.Requests.Cpu()), cmp.Compare(a.Pod.UID, b.Pod.UID))
	})

	waiting = r.withoutRivals(ctx, waiting, pods)

	nodes, nodesErr := index.List[corev1.Node](ctx, r.Client, &corev1.NodeList{})
	daemons, err := r.daemons(ctx)
	if err := errors.Join(nodesErr, err); err != nil {
		return nil, err
	}
	byName := map[string]*corev1.Node{}
	for _, node := range nodes {
		byName[node.Name] = node
	}
	cluster := packing.NewCluster(nodes, daemons)
	var bins []*packing.Bin
	var growable []packing.Pool
	for _, pool := range pools {
		limited := packing.Pool{Max: int(pool.Spec.Autoscaling.MaxReplicas)}
		for _, zone := range pool.zones {
			bins, limited.Groups = append(bins, zone.offer(cluster, byName, busy)...), append(limited.Groups, &zone.Group)
		}
		growable = append(growable, limited)
	}
	for _, pod := range pods {
		if node := byName[cmp.Or(pod.Spec.NodeName, pod.Status.NominatedNodeName)]; node != nil && !lifecycle.Terminal(pod.Status.Phase) {
			cluster.Place(packing.Demand{Pod: pod, Disks: len(claimsOf(pod))}, node)
		}
	}
	cluster.Pack(waiting, growable)
	for _, bin := range bins {
		if bin.Needed {
			busy.Insert(bin.Node.Name)
		}
	}
	return busy, nil
}

// offer opens a zone's Nodes to waiting pods, and those that are on their way, which count as busy. It returns the former.
func (z *scaledZone) offer(cluster *packing.Cluster, nodes map[string]*corev1.Node, busy sets.Set[string]) (bins []*packing.Bin) {
	coming := z.Size
	for _, m := range z.members {
		node := nodes[m.object().GetName()]
		switch {
		case m.inService && node != nil && lookup.NodeInService(node) && !node.Spec.Unschedulable:
			bins = append(bins, cluster.Open(node, z.MaxDisks))
		case m.starting():
			busy.Insert(m.object().GetName())
			continue
		}
		coming--
	}
	for range coming {
		cluster.Expect(&z.Group)
	}
	return bins
}

// starting reports whether a member will come into service with no one's help.
func (m member) starting() bool {
	if m.inService || m.refusal != nil || m.instance != nil && m.instance.Stopped() {
		return false
	}
	return m.node == nil || lookup.NodeHealthy(m.node)
}

// withoutRivals drops the pods that wait for a ReadWriteOncePod claim which another pod has, or will have.
func (r *scaler) withoutRivals(ctx context.Context, waiting []packing.Demand, pods []*corev1.Pod) []packing.Demand {
	used := sets.New[client.ObjectKey]()
	use := func(pod *corev1.Pod) (contested bool) {
		for _, name := range claimsOf(pod) {
			key := client.ObjectKey{Namespace: pod.Namespace, Name: name}
			if used.Has(key) {
				claim, _ := index.Peek[corev1.PersistentVolumeClaim](ctx, r.Client, key)
				contested = contested || claim != nil && slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteOncePod)
			}
			used.Insert(key)
		}
		return contested
	}
	for _, pod := range pods {
		if cmp.Or(pod.Spec.NodeName, pod.Status.NominatedNodeName) != "" && isWork(pod) {
			use(pod)
		}
	}
	return slices.DeleteFunc(waiting, func(demand packing.Demand) bool { return use(demand.Pod) })
}

// daemons returns a pod of each DaemonSet. They are read only while pods wait, which is not worth a watch.
func (r *scaler) daemons(ctx context.Context) (pods []*corev1.Pod, err error) {
	daemonSets, err := index.List[appsv1.DaemonSet](ctx, r.Kubelet.Live, &appsv1.DaemonSetList{})
	for _, set := range daemonSets {
		pod := &corev1.Pod{Spec: set.Spec.Template.Spec}
		for i := range pod.Spec.Containers {
			// The server fills in requests from limits only in a real pod.
			resources := &pod.Spec.Containers[i].Resources
			requests := corev1.ResourceList{}
			maps.Copy(requests, resources.Limits)
			maps.Copy(requests, resources.Requests)
			resources.Requests = requests
		}
		pods = append(pods, pod)
	}
	return pods, err
}

// reachOf returns the test of whether a Node could have all of a pod's volumes.
func (r *scaler) reachOf(ctx context.Context, pod *corev1.Pod) func(*corev1.Node) bool {
	var volumes []*corev1.PersistentVolume
	var classes []*storagev1.StorageClass
	for _, name := range claimsOf(pod) {
		claim, _ := index.Peek[corev1.PersistentVolumeClaim](ctx, r.Client, client.ObjectKey{Namespace: pod.Namespace, Name: name})
		if claim == nil {
			return func(*corev1.Node) bool { return false }
		}
		volume, _ := index.Peek[corev1.PersistentVolume](ctx, r.Client, client.ObjectKey{Name: claim.Spec.VolumeName})
		class, _ := index.Peek[storagev1.StorageClass](ctx, r.Client, client.ObjectKey{Name: volumehelpers.GetPersistentVolumeClaimClass(claim)})
		switch {
		case volume != nil:
			volumes = append(volumes, volume)
		case class != nil && ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer:
			classes = append(classes, class)
		default:
			return func(*corev1.Node) bool { return false }
		}
	}
	return func(node *corev1.Node) bool {
		return !slices.ContainsFunc(volumes, func(v *corev1.PersistentVolume) bool { return volumehelpers.CheckNodeAffinity(v, node.Labels) != nil }) &&
			!slices.ContainsFunc(classes, func(c *storagev1.StorageClass) bool { return !lookup.ClassAllows(c, node.Labels) })
	}
}

func claimsOf(pod *corev1.Pod) (names []string) {
	for i := range pod.Spec.Volumes {
		if volume := &pod.Spec.Volumes[i]; volume.PersistentVolumeClaim != nil {
			names = append(names, volume.PersistentVolumeClaim.ClaimName)
		} else if volume.Ephemeral != nil {
			names = append(names, ephemeral.VolumeClaimName(pod, volume))
		}
	}
	return names
}
