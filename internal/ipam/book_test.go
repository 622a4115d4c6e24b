package ipam_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backlot-testbed/backlot/internal/ipam"
)

func TestAddressesAreGivenInTurnAndReturnWhenFreed(t *testing.T) {
	for pool, want := range map[string][]string{
		"203.0.113.0/30":     {"203.0.113.1", "203.0.113.2"},
		"203.0.113.0/31":     {"203.0.113.0", "203.0.113.1"},
		"255.255.255.255/32": {"255.255.255.255"},
		"2001:db8::/126":     {"2001:db8::1", "2001:db8::2"},
	} {
		t.Run(pool, func(t *testing.T) {
			g := NewWithT(t)
			var book ipam.Book[int]
			pool := netip.MustParsePrefix(pool)
			for owner, addr := range want {
				g.Expect(book.Address(owner, pool)).To(Equal(netip.MustParseAddr(addr)))
				g.Expect(book.Address(owner, pool)).To(Equal(netip.MustParseAddr(addr)), "asked again")
			}
			g.Expect(book.Address(99, pool)).Error().To(MatchError(ipam.ErrExhausted))
			g.Expect(book.Release(0)).To(BeTrue())
			g.Expect(book.Address(99, pool)).To(Equal(netip.MustParseAddr(want[0])))
		})
	}
}

func TestAFreedAddressIsUsedLast(t *testing.T) {
	g := NewWithT(t)
	var book ipam.Book[string]
	first, err := book.Address("a", ipam.Nodes)
	g.Expect(err).NotTo(HaveOccurred())
	book.Release("a")
	g.Expect(book.Address("b", ipam.Nodes)).To(Equal(first.Next()))
}

// The model is a plain map, searched in full after every step.
func TestNothingIsGivenTwiceAndExhaustionIsTrue(t *testing.T) {
	pool := netip.MustParsePrefix("240.0.0.0/26")
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var book ipam.Book[int]
		model := map[int]netip.Prefix{}
		heldByOther := func(prefix netip.Prefix, except int) bool {
			for owner, held := range model {
				if owner != except && held.Overlaps(prefix) {
					return true
				}
			}
			return false
		}
		at := func(offset, bits int) netip.Prefix {
			return netip.MustParsePrefix(fmt.Sprintf("240.0.0.%d/%d", offset, bits)).Masked()
		}
		for step := range 200 {
			owner, bits := random.IntN(16), 28+random.IntN(5)
			switch random.IntN(3) {
			case 0:
				book.Release(owner)
				delete(model, owner)
			case 1:
				wanted := at(random.IntN(64), bits)
				err := book.Claim(owner, wanted)
				if (err != nil) != heldByOther(wanted, owner) {
					t.Fatalf("seed %d step %d: claim of %s gave %v beside %v", seed, step, wanted, err, model)
				}
				if err == nil {
					model[owner] = wanted
				}
			case 2:
				got, err := book.Range(owner, pool, bits)
				if errors.Is(err, ipam.ErrExhausted) {
					for offset := range 64 {
						if !heldByOther(at(offset, bits), -1) {
							t.Fatalf("seed %d step %d: exhausted while %s is free", seed, step, at(offset, bits))
						}
					}
					continue
				}
				if got.Bits() != bits || !pool.Contains(got.Addr()) || heldByOther(got, owner) {
					t.Fatalf("seed %d step %d: got %s beside %v", seed, step, got, model)
				}
				model[owner] = got
			}
		}
	}
}
