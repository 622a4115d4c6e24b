package fakenodepool

import (
	"cmp"
	"slices"
)

// plan is what to do about a pool's members now.
type plan struct {
	// add holds the zone of each new machine.
	add          []string
	keep, remove []member
	// outdated counts the members in keep that wait for their replacement.
	outdated int
}

// planChanges spreads the wanted machines evenly over the zones. A member that does
// not fit the shape or the spread goes only when its replacement is in service, and
// at most a quarter of the pool is being replaced at a time.
func planChanges(replicas int, shape shape, members []member) plan {
	var p plan
	slices.SortFunc(members, func(a, b member) int {
		return cmp.Or(trueFirst(a.inService, b.inService), trueFirst(!a.draining, !b.draining), cmp.Compare(a.number, b.number))
	})
	fitting, staying := map[string][]member{}, map[string]int{}
	var surplus []member
	for _, m := range members {
		switch {
		case m.lost:
			p.remove = append(p.remove, m)
		case m.shape == shape.id && slices.Contains(shape.zones, m.zone):
			fitting[m.zone] = append(fitting[m.zone], m)
			if !m.draining {
				staying[m.zone]++
			}
		default:
			surplus = append(surplus, m)
		}
	}

	// The remainder goes to the zones that have the most, so that as few as possible move.
	zones := slices.Clone(shape.zones)
	slices.SortStableFunc(zones, func(a, b string) int {
		return cmp.Or(cmp.Compare(staying[b], staying[a]), cmp.Compare(len(fitting[b]), len(fitting[a])))
	})
	var missing []string
	inService := 0
	for place := range replicas {
		zone := zones[place%len(zones)]
		if len(fitting[zone]) == 0 {
			missing = append(missing, zone)
			continue
		}
		if fitting[zone][0].inService {
			inService++
		}
		p.keep, fitting[zone] = append(p.keep, fitting[zone][0]), fitting[zone][1:]
	}
	for _, zone := range zones {
		surplus = append(surplus, fitting[zone]...)
	}

	room := replicas + max(replicas/4, 1) - len(p.keep) - len(p.remove)
	for _, m := range surplus {
		if m.inService && inService+p.outdated < replicas {
			p.keep = append(p.keep, m)
			p.outdated++
		} else {
			p.remove = append(p.remove, m)
		}
	}
	if p.outdated > 0 {
		missing = missing[:min(len(missing), max(room-len(surplus), 0))]
	}
	p.add = missing
	return p
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}
