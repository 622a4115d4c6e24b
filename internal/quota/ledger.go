// Package quota counts who holds how much of what, and never lets a count rise past its limit.
package quota

import (
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/types"
)

// Account is something that is counted, such as a cloud's disks.
type Account struct {
	Cloud, Resource string
	// Zone, Name and Number narrow it down, where the resource needs that.
	Zone, Name string
	Number     int32
}

// Holder names an object.
type Holder struct {
	Kind string
	types.NamespacedName
}

// Holding is all that one object holds: one of each account, or more if it lists it more often.
type Holding struct {
	Holder
	UID      types.UID
	Accounts []Account
}

// Limits returns an account's limit, or nil if it has none.
type Limits func(Account) *int32

// FullError says which account has no room.
type FullError struct {
	Account
	Limit int32
}

func (e *FullError) Error() string {
	return fmt.Sprintf("the limit of %d %s is reached", e.Limit, e.Resource)
}

// Ledger holds the counts. The zero value is empty.
type Ledger struct {
	mu      sync.Mutex
	used    map[Account]int32
	held    map[Holder]Holding
	waiting map[Holder]waiter
}

type waiter struct {
	account Account
	wake    func()
}

// Take gives a holder these accounts in place of what it held, or else leaves it as it was
// and calls wake once there may be room. A limit that has dropped takes nothing away.
func (l *Ledger) Take(wanted Holding, limits Limits, wake func()) *FullError {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held == nil || l.held[wanted.Holder].UID != wanted.UID {
		l.replace(Holding{Holder: wanted.Holder})
	}
	more := l.changes(wanted)
	for _, account := range wanted.Accounts {
		if limit := limits(account); limit != nil && more[account] > 0 && l.used[account]+more[account] > *limit {
			l.waiting[wanted.Holder] = waiter{account, wake}
			return &FullError{account, *limit}
		}
	}
	delete(l.waiting, wanted.Holder)
	l.replace(wanted)
	return nil
}

// Hold records what a holder has already, whatever the limits.
func (l *Ledger) Hold(holding Holding) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.replace(holding)
}

// Release frees all that a holder has, and ends its waiting.
func (l *Ledger) Release(holder Holder) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.waiting, holder)
	l.replace(Holding{Holder: holder})
}

// Held returns what a holder has.
func (l *Ledger) Held(holder Holder) Holding {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.held[holder]
}

// Used returns an account's count.
func (l *Ledger) Used(account Account) int32 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.used[account]
}

func (l *Ledger) changes(next Holding) map[Account]int32 {
	changes := map[Account]int32{}
	for _, account := range l.held[next.Holder].Accounts {
		changes[account]--
	}
	for _, account := range next.Accounts {
		changes[account]++
	}
	return changes
}

func (l *Ledger) replace(next Holding) {
	if l.used == nil {
		l.used, l.held, l.waiting = map[Account]int32{}, map[Holder]Holding{}, map[Holder]waiter{}
	}
	changes, freed := l.changes(next), false
	for account, change := range changes {
		if l.used[account] += change; l.used[account] == 0 {
			delete(l.used, account)
		}
		freed = freed || change < 0
	}
	if l.held[next.Holder] = next; len(next.Accounts) == 0 {
		delete(l.held, next.Holder)
	}
	if !freed {
		return
	}
	for holder, w := range l.waiting {
		if changes[w.account] < 0 {
			delete(l.waiting, holder)
			w.wake()
		}
	}
}
