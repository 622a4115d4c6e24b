package member

import (
	"math"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/admission"
)

func cpus(amount string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(amount)}
}

func threeCPUs(zone string, spec corev1.NodeSpec) nodeRoom {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"zone": zone}}, Spec: spec}
	return nodeRoom{node, admission.Amounts{corev1.ResourceCPU: 3000, corev1.ResourcePods: 10}}
}

func TestRoomIsCountedNodeByNode(t *testing.T) {
	tainted := func(key string, effect corev1.TaintEffect) corev1.NodeSpec {
		return corev1.NodeSpec{Taints: []corev1.Taint{{Key: key, Effect: effect}}}
	}
	inZoneB := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
		MatchExpressions: []corev1.NodeSelectorRequirement{{Key: "zone", Operator: corev1.NodeSelectorOpIn, Values: []string{"b"}}},
	}}}
	for name, c := range map[string]struct {
		replica Replica
		fits    int32
	}{
		"fragments do not add up": {Replica{Requests: cpus("2")}, 3},
		"pod slots bound it":      {Replica{Requests: cpus("0")}, 30},
		"a resource is missing":   {Replica{Requests: corev1.ResourceList{"example.com/gpu": resource.MustParse("1")}}, 0},
		"a vast request":          {Replica{Requests: cpus("1e30")}, 0},
		"a selector":              {Replica{Requests: cpus("1"), NodeSelector: map[string]string{"zone": "a"}}, 6},
		"an affinity":             {Replica{Requests: cpus("1"), NodeAffinity: inZoneB}, 3},
		"all is tolerated":        {Replica{Requests: cpus("1"), Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}}}, 15},
	} {
		t.Run(name, func(t *testing.T) {
			g, room := NewWithT(t), &Room{[]nodeRoom{
				threeCPUs("a", corev1.NodeSpec{}),
				threeCPUs("a", tainted(v1alpha1.TaintFake, corev1.TaintEffectNoSchedule)),
				threeCPUs("b", tainted("soft", corev1.TaintEffectPreferNoSchedule)),
				threeCPUs("b", tainted("hard", corev1.TaintEffectNoExecute)),
				threeCPUs("b", corev1.NodeSpec{Unschedulable: true}),
			}}
			g.Expect(room.Fits(c.replica)).To(Equal(c.fits))
			first := room.Take(c.replica, 2)
			g.Expect(first).To(Equal(min(c.fits, 2)))
			g.Expect(room.Take(c.replica, math.MaxInt32)).To(Equal(c.fits - first))
			g.Expect(room.Fits(c.replica)).To(BeZero())
		})
	}
}
