package quota

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
)

// Whatever is taken and released, counts are exact, none rises past its limit, and whoever would now fit has been woken.
func TestLimitsHoldAndNoWaiterIsForgotten(t *testing.T) {
	g := NewWithT(t)
	accounts := []Account{{Resource: "a"}, {Resource: "b"}, {Resource: "c"}}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		limit := map[Account]*int32{accounts[0]: new(random.Int32N(4)), accounts[1]: new(random.Int32N(6))}
		limits := func(account Account) *int32 { return limit[account] }
		var ledger Ledger
		held, asleep := map[Holder]Holding{}, map[Holder]Holding{}
		fits := func(wanted Holding) bool {
			counts := map[Account]int32{}
			after := maps.Clone(held)
			after[wanted.Holder] = wanted
			for _, holding := range after {
				for _, account := range holding.Accounts {
					counts[account]++
				}
			}
			return !slices.ContainsFunc(accounts, func(a Account) bool { return limit[a] != nil && counts[a] > *limit[a] })
		}
		for range 100 {
			wanted := Holding{Holder: Holder{Kind: fmt.Sprint(random.IntN(6))}, UID: types.UID(fmt.Sprint(random.IntN(2)))}
			delete(asleep, wanted.Holder)
			for range random.IntN(4) {
				wanted.Accounts = append(wanted.Accounts, accounts[random.IntN(3)])
			}
			if len(wanted.Accounts) == 0 || held[wanted.Holder].UID != wanted.UID {
				delete(held, wanted.Holder)
			}
			if len(wanted.Accounts) == 0 {
				ledger.Release(wanted.Holder)
			} else if expected := fits(wanted); ledger.Take(wanted, limits, func() { delete(asleep, wanted.Holder) }) == nil {
				g.Expect(expected).To(BeTrue(), "seed %d", seed)
				held[wanted.Holder] = wanted
			} else {
				g.Expect(expected).To(BeFalse(), "seed %d", seed)
				asleep[wanted.Holder] = wanted
			}
			g.Expect(ledger.Held(wanted.Holder)).To(Equal(held[wanted.Holder]), "seed %d", seed)
			for _, waiting := range asleep {
				g.Expect(fits(waiting)).To(BeFalse(), "seed %d: %v sleeps on", seed, waiting)
			}
		}
	}
}
