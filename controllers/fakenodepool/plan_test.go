package fakenodepool

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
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
