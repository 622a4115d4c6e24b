// Package ipam hands out addresses and ranges, never the same one twice.
package ipam

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"sync"
)

// ErrExhausted means that the pools have no room left.
var ErrExhausted = errors.New("no address is free")

// TakenError means that another owner holds some of what was asked for.
type TakenError[Owner comparable] struct {
	By Owner
}

func (e TakenError[Owner]) Error() string { return fmt.Sprintf("it is held by %v", e.By) }

// Book records which owner holds which range. An owner holds at most one, and a
// single address is a range of full length. The zero value is an empty book.
type Book[Owner comparable] struct {
	mu sync.Mutex
	// entries are disjoint and sorted by address.
	entries []entry[Owner]
	held    map[Owner]netip.Prefix
	// last is the end of the latest range given from each pool. Searching on from
	// there keeps a freed address unused for as long as possible.
	last map[netip.Prefix]netip.Addr
}

type entry[Owner comparable] struct {
	prefix netip.Prefix
	owner  Owner
}

// Single returns the range that holds only addr.
func Single(addr netip.Addr) netip.Prefix { return netip.PrefixFrom(addr, addr.BitLen()) }

// Claim gives prefix to owner, in place of what it held.
func (b *Book[Owner]) Claim(owner Owner, prefix netip.Prefix) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	prefix = prefix.Masked()
	if b.held[owner] == prefix {
		return nil
	}
	for _, e := range b.entries[b.firstReaching(prefix.Addr()):] {
		if !e.prefix.Overlaps(prefix) {
			break
		}
		if e.owner != owner {
			return TakenError[Owner]{By: e.owner}
		}
	}
	b.assign(owner, prefix)
	return nil
}

// Address returns the address that owner holds in one of the pools, or gives it a free one.
func (b *Book[Owner]) Address(owner Owner, pools ...netip.Prefix) (netip.Addr, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	held := b.held[owner]
	if slices.ContainsFunc(pools, held.Overlaps) {
		return held.Addr(), nil
	}
	for _, pool := range pools {
		first, last := hosts(pool)
		if prefix, ok := b.allocate(owner, pool, first, last, first.BitLen()); ok {
			return prefix.Addr(), nil
		}
	}
	return netip.Addr{}, ErrExhausted
}

// Range returns the range of the given length that owner holds in pool, or gives it a free one.
func (b *Book[Owner]) Range(owner Owner, pool netip.Prefix, bits int) (netip.Prefix, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if held := b.held[owner]; held.Bits() == bits && pool.Overlaps(held) {
		return held, nil
	}
	if bits >= pool.Bits() {
		if prefix, ok := b.allocate(owner, pool, pool.Addr(), lastOf(pool), bits); ok {
			return prefix, nil
		}
	}
	return netip.Prefix{}, ErrExhausted
}

// Skip makes the next search of pool start after addr, unless it already would.
func (b *Book[Owner]) Skip(pool netip.Prefix, addr netip.Addr) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if pool.Contains(addr) && b.last[pool].Less(addr) {
		b.setLast(pool, addr)
	}
}

// Release frees what owner holds, and reports whether it held anything.
func (b *Book[Owner]) Release(owner Owner) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.release(owner)
}

func (b *Book[Owner]) allocate(owner Owner, pool netip.Prefix, first, last netip.Addr, bits int) (netip.Prefix, bool) {
	starts := []netip.Addr{first}
	if next := b.last[pool].Next(); first.Less(next) {
		starts = []netip.Addr{next, first}
	}
	for _, start := range starts {
		if prefix, ok := b.firstFree(start, last, bits); ok {
			b.assign(owner, prefix)
			b.setLast(pool, lastOf(prefix))
			return prefix, true
		}
	}
	return netip.Prefix{}, false
}

func (b *Book[Owner]) firstFree(from, to netip.Addr, bits int) (netip.Prefix, bool) {
	for from.IsValid() && from.Compare(to) <= 0 {
		candidate := netip.PrefixFrom(from, bits).Masked()
		if candidate.Addr() != from {
			from = lastOf(candidate).Next()
			continue
		}
		i := b.firstReaching(from)
		if i == len(b.entries) || !b.entries[i].prefix.Overlaps(candidate) {
			return candidate, true
		}
		from = lastOf(b.entries[i].prefix).Next()
	}
	return netip.Prefix{}, false
}

// firstReaching returns the index of the first entry that ends at addr or after it.
func (b *Book[Owner]) firstReaching(addr netip.Addr) int {
	i, _ := slices.BinarySearchFunc(b.entries, addr, func(e entry[Owner], addr netip.Addr) int {
		if e.prefix.Contains(addr) {
			return 0
		}
		return e.prefix.Addr().Compare(addr)
	})
	return i
}

func (b *Book[Owner]) assign(owner Owner, prefix netip.Prefix) {
	b.release(owner)
	if b.held == nil {
		b.held = map[Owner]netip.Prefix{}
	}
	b.held[owner] = prefix
	b.entries = slices.Insert(b.entries, b.firstReaching(prefix.Addr()), entry[Owner]{prefix, owner})
}

func (b *Book[Owner]) release(owner Owner) bool {
	prefix, ok := b.held[owner]
	if ok {
		i := b.firstReaching(prefix.Addr())
		b.entries = slices.Delete(b.entries, i, i+1)
		delete(b.held, owner)
	}
	return ok
}

func (b *Book[Owner]) setLast(pool netip.Prefix, addr netip.Addr) {
	if b.last == nil {
		b.last = map[netip.Prefix]netip.Addr{}
	}
	b.last[pool] = addr
}

// hosts leaves out a network's first and last address, unless it has no others.
func hosts(pool netip.Prefix) (first, last netip.Addr) {
	first, last = pool.Addr(), lastOf(pool)
	if first.BitLen()-pool.Bits() < 2 {
		return first, last
	}
	return first.Next(), last.Prev()
}

func lastOf(prefix netip.Prefix) netip.Addr {
	bytes := prefix.Addr().AsSlice()
	for bit := prefix.Bits(); bit < len(bytes)*8; bit++ {
		bytes[bit/8] |= 0x80 >> (bit % 8)
	}
	addr, _ := netip.AddrFromSlice(bytes)
	return addr
}
