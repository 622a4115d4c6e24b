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
	// outdated counts the members at the end of keep, which wait for their replacement.
	outdated int
}

// planChanges spreads the wanted machines over the zones. A member that does not fit
// the shape or the spread goes only when its replacement is in service, and at most
// a quarter of the pool is being replaced at a time.
func planChanges(replicas int, shape shape, members []member) plan {
	var p plan
	slices.SortFunc(members, byWorth)
	fitting := map[string][]member{}
	var surplus []member
	for _, m := range members {
		switch {
		case m.lost:
			p.remove = append(p.remove, m)
		case m.shape == shape.id && slices.Contains(shape.zones, m.zone):
			fitting[m.zone] = append(fitting[m.zone], m)
		default:
			surplus = append(surplus, m)
		}
	}

	var missing []string
	inService := 0
	for _, zone := range places(replicas, shape, fitting) {
		if len(fitting[zone]) == 0 {
			missing = append(missing, zone)
			continue
		}
		if fitting[zone][0].inService {
			inService++
		}
		p.keep, fitting[zone] = append(p.keep, fitting[zone][0]), fitting[zone][1:]
	}
	for _, zone := range shape.zones {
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

// places returns the zone of each wanted machine: as the autoscaler says, or else evenly.
func places(replicas int, shape shape, fitting map[string][]member) (zones []string) {
	if shape.sizes != nil {
		for _, zone := range shape.zones {
			zones = append(zones, slices.Repeat([]string{zone}, shape.sizes[zone])...)
		}
		return zones
	}
	// The remainder goes to the zones whose next member is worth the most, so that as few as possible move.
	next := func(zone string) worth {
		if each := replicas / len(shape.zones); each < len(fitting[zone]) {
			return fitting[zone][each].worth()
		}
		return worthNone - 1
	}
	order := slices.Clone(shape.zones)
	slices.SortStableFunc(order, func(a, b string) int { return cmp.Compare(next(b), next(a)) })
	for place := range replicas {
		zones = append(zones, order[place%len(order)])
	}
	return zones
}
