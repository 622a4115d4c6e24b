// Package chance makes choices that look random and repeat: the same names give the same result.
package chance

import (
	"hash/fnv"
	"math/rand/v2"
	"time"
)

// Fraction returns a number in [0, 1) that depends only on the names.
func Fraction(names ...string) float64 {
	hash := fnv.New64a()
	for _, name := range names {
		hash.Write(append([]byte(name), 0))
	}
	return rand.New(rand.NewPCG(hash.Sum64(), 0)).Float64()
}

// Part returns a duration from zero up to the given share of whole.
func Part(whole time.Duration, share float64, names ...string) time.Duration {
	return time.Duration(float64(whole) * share * Fraction(names...))
}
