package fakenodepool

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// From any members, following the plan ends in an even spread of the right shape,
// and never has fewer machines in service than both the start and the goal.
func TestPlansConvergeWithoutLosingCapacity(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		all := []string{"a", "b", "c", "d"}
		want := shape{id: "new", zones: all[:1+random.IntN(4)]}
		replicas := random.IntN(14)
		var members []member
		for number := range random.IntN(14) {
			members = append(members, member{number: number, zone: all[random.IntN(4)], shape: []string{"old", "new"}[random.IntN(2)], inService: true})
		}
		floor, ceiling := min(len(members), replicas), max(len(members), replicas+max(replicas/4, 1))

		for round := 0; ; round++ {
			p := planChanges(replicas, want, members)
			if len(p.keep)+len(p.remove) != len(members) || round > 200 {
				t.Fatalf("seed %d round %d: %+v from %+v", seed, round, p, members)
			}
			serving := len(slices.DeleteFunc(slices.Clone(p.keep), func(m member) bool { return !m.inService }))
			if serving < floor || len(p.keep)+len(p.add) > ceiling {
				t.Fatalf("seed %d round %d: %d in service and %d in all, outside %d to %d", seed, round, serving, len(p.keep)+len(p.add), floor, ceiling)
			}
			members = p.keep
			if len(p.add)+len(p.remove)+p.outdated == 0 && serving == len(members) {
				break
			}
			for i := range members {
				members[i].inService = members[i].inService || random.IntN(2) == 0
			}
			for i, zone := range p.add {
				members = append(members, member{number: 100*(round+1) + i, zone: zone, shape: want.id})
			}
		}

		perZone := map[string]int{}
		for _, zone := range want.zones {
			perZone[zone] = 0
		}
		for _, m := range members {
			perZone[m.zone]++
		}
		counts := slices.Collect(maps.Values(perZone))
		outdated := slices.ContainsFunc(members, func(m member) bool { return m.shape != want.id })
		if len(members) != replicas || outdated || len(perZone) != len(want.zones) || slices.Max(counts)-slices.Min(counts) > 1 {
			t.Fatalf("seed %d: %d replicas over %v ended as %+v", seed, replicas, want.zones, members)
		}
	}
}

// Under a quota that has no room to spare, a pool still ends with the right shape, and is never more than one machine short.
func TestPlansConvergeUnderAFullQuota(t *testing.T) {
	refused := &metav1.Condition{Reason: v1alpha1.ReasonQuotaExceeded}
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		all := []string{"a", "b", "c"}
		want, replicas := shape{id: "new", zones: all[:1+random.IntN(3)]}, 1+random.IntN(12)
		if random.IntN(2) == 0 {
			want.sizes = zoneSizes{"a": random.IntN(12)}.fitted(want.zones, replicas)
		}
		var members []member
		for number := range replicas {
			members = append(members, member{number: number, zone: all[random.IntN(3)], shape: []string{"old", "new"}[random.IntN(2)], inService: true})
		}
		for round := 0; ; round++ {
			p := planChanges(replicas, want, members)
			members = p.keep
			launched := len(slices.DeleteFunc(slices.Clone(members), func(m member) bool { return !m.inService }))
			if launched < replicas-1 || round > 100 {
				t.Fatalf("seed %d round %d: %d of %d in service under %+v", seed, round, launched, replicas, p)
			}
			if len(p.add)+len(p.remove)+p.outdated == 0 && launched == replicas {
				break
			}
			for i, zone := range p.add {
				members = append(members, member{number: 100*(round+1) + i, zone: zone, shape: want.id})
			}
			for i := range members {
				if m := &members[i]; !m.inService && launched < replicas {
					m.inService, m.refusal = true, nil
					launched++
				} else if !m.inService {
					m.refusal = refused
				}
			}
		}
		if slices.ContainsFunc(members, func(m member) bool { return m.shape != want.id }) {
			t.Fatalf("seed %d ended as %+v", seed, members)
		}
	}
}
