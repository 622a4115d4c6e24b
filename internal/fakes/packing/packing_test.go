package packing_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/internal/fakes/packing"
)

func cpus(count int) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: *resource.NewQuantity(int64(count), resource.DecimalSI), corev1.ResourcePods: resource.MustParse("110")}
}

func groups(zones int) (all []*packing.Group) {
	for zone := range zones {
		blank := &corev1.Node{Status: corev1.NodeStatus{Allocatable: cpus(8)}}
		blank.Labels = map[string]string{corev1.LabelTopologyZone: fmt.Sprint(zone)}
		all = append(all, &packing.Group{Blank: blank})
	}
	return all
}

func podOf(count int) *corev1.Pod {
	requests := cpus(count)
	delete(requests, corev1.ResourcePods)
	pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: requests}}}}}
	pod.Labels = map[string]string{"app": "web"}
	return pod
}

func sizes(all []*packing.Group) (each []int, total int) {
	for _, group := range all {
		each, total = append(each, group.Size), total+group.Size
	}
	return each, total
}

// The pool grows by enough and by less than twice that, evenly, and not again while those Nodes are on their way.
func TestAPoolGrowsOnceByWhatIsNeeded(t *testing.T) {
	g := NewWithT(t)
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		pool := packing.Pool{Groups: groups(1 + random.IntN(3)), Max: random.IntN(30)}
		daemon, wanted := random.IntN(3), 0
		room := 8 - daemon
		var waiting []packing.Demand
		for range random.IntN(30) {
			size := 1 + random.IntN(10)
			if waiting = append(waiting, packing.Demand{Pod: podOf(size)}); size <= room {
				wanted += size
			}
		}
		packing.NewCluster(nil, []*corev1.Pod{podOf(daemon)}).Pack(waiting, []packing.Pool{pool})
		each, total := sizes(pool.Groups)
		least := (wanted + room - 1) / room
		g.Expect(total).To(And(BeNumerically(">=", min(least, pool.Max)), BeNumerically("<=", min(2*least, pool.Max))), "seed %d", seed)
		g.Expect(slices.Max(each)-slices.Min(each)).To(BeNumerically("<=", 1), "seed %d", seed)

		again := packing.NewCluster(nil, []*corev1.Pod{podOf(daemon)})
		for _, group := range pool.Groups {
			for range group.Size {
				again.Expect(group)
			}
		}
		again.Pack(waiting, []packing.Pool{pool})
		after, _ := sizes(pool.Groups)
		g.Expect(after).To(Equal(each), "seed %d", seed)
	}
}

func TestRulesOnOtherPods(t *testing.T) {
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}}
	byZone := []corev1.PodAffinityTerm{{TopologyKey: corev1.LabelTopologyZone, LabelSelector: selector}}
	for name, test := range map[string]struct {
		cpus  int
		spec  corev1.PodSpec
		sizes []int
	}{
		"none":          {1, corev1.PodSpec{}, []int{1, 0, 0}},
		"anti-affinity": {1, corev1.PodSpec{Affinity: &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: byZone}}}, []int{1, 1, 1}},
		"affinity":      {8, corev1.PodSpec{Affinity: &corev1.Affinity{PodAffinity: &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: byZone}}}, []int{4, 0, 0}},
		"spread": {1, corev1.PodSpec{TopologySpreadConstraints: []corev1.TopologySpreadConstraint{{
			TopologyKey: corev1.LabelTopologyZone, LabelSelector: selector, MaxSkew: 2, MinDomains: new(int32(3)), WhenUnsatisfiable: corev1.DoNotSchedule,
		}}}, []int{1, 1, 0}},
	} {
		pod, pool := podOf(test.cpus), packing.Pool{Groups: groups(3), Max: 10}
		pod.Spec.Affinity, pod.Spec.TopologySpreadConstraints = test.spec.Affinity, test.spec.TopologySpreadConstraints
		packing.NewCluster(nil, nil).Pack(slices.Repeat([]packing.Demand{{Pod: pod}}, 4), []packing.Pool{pool})
		each, _ := sizes(pool.Groups)
		NewWithT(t).Expect(each).To(Equal(test.sizes), name)
	}
}
