package kubelet

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	nodeutil "k8s.io/component-helpers/node/util"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/admission"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/behavior"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
)

const (
	evictionPeriod = 10 * time.Second
	// pressureLinger keeps a condition from flapping.
	pressureLinger = 5 * time.Minute
)

// signals pairs each resource that can run low with its condition, in the order in which they are relieved.
var signals = []struct {
	resource  corev1.ResourceName
	condition corev1.NodeConditionType
}{
	{corev1.ResourceMemory, corev1.NodeMemoryPressure},
	{corev1.ResourceEphemeralStorage, corev1.NodeDiskPressure},
}

// rememberPressure lets a condition from before a restart linger.
func (h *host) rememberPressure(node *corev1.Node, until time.Time) {
	for _, signal := range signals {
		// A fault's pressure ends with the fault.
		if _, c := nodeutil.GetNodeCondition(&node.Status, signal.condition); c != nil && c.Status == corev1.ConditionTrue && !strings.HasSuffix(c.Message, byFault) {
			h.pressureUntil[signal.condition] = until
		}
	}
}

func (h *host) pressures(now time.Time) (conditions []corev1.NodeConditionType) {
	for _, signal := range signals {
		if now.Before(h.pressureUntil[signal.condition]) {
			conditions = append(conditions, signal.condition)
		}
	}
	for _, forced := range h.forcedPressures {
		if !slices.Contains(conditions, forced) {
			conditions = append(conditions, forced)
		}
	}
	return conditions
}

func (h *host) setUsage(t *tenant, usage admission.Amounts) {
	for _, signal := range signals {
		h.usage[signal.resource] += usage[signal.resource] - t.usage[signal.resource]
	}
	t.usage = usage
}

// low reports whether the pods use more than is allocatable, which is where the hard thresholds lie.
func (h *host) low(resource corev1.ResourceName, node *corev1.Node) bool {
	return h.usage[resource] > admission.Amount(resource, node.Status.Allocatable[resource])
}

// relieve notes what the Node is low on, and evicts one pod in each round. h must be locked.
func (k *Kubelet) relieve(h *host, node *corev1.Node, now time.Time) {
	for _, signal := range signals {
		if !h.low(signal.resource, node) {
			continue
		}
		h.pressureUntil[signal.condition] = now.Add(k.Speed.Wall(pressureLinger))
		if now.Sub(h.lastEviction) < k.Speed.Wall(evictionPeriod) {
			continue
		}
		if victim, ending := admission.Evict(signal.resource, h.candidates()); ending != nil {
			h.lastEviction = now
			k.end(h, victim.Key, ending)
		}
	}
}

// weigh books what a pod's behaviour says that its running containers use. h must be locked.
func (k *Kubelet) weigh(h *host, node *corev1.Node, declared behavior.Pod, t *tenant) {
	if declared.Behavior == nil && t.usage == nil {
		return
	}
	total := admission.Amounts{}
	for run := range lifecycle.Running(declared.Pod) {
		usage := declared.Usage(run)
		if declared.Entry(run.Container, run.Role).Usage.Memory != nil {
			total[corev1.ResourceMemory] += usage.Memory
		}
		total[corev1.ResourceEphemeralStorage] += usage.EphemeralStorage
		if limit := run.Limits.StorageEphemeral(); !limit.IsZero() && usage.EphemeralStorage > limit.Value() && t.ending == nil && !t.claim.Critical {
			t.ending = admission.Eviction(fmt.Sprintf("Container %s exceeded its local ephemeral storage limit %q. ", run.Container.Name, limit))
		}
	}
	h.setUsage(t, total)
	for _, signal := range signals {
		if h.low(signal.resource, node) {
			k.wakeNode(h)
		}
	}
}
