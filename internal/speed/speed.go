// Package speed is how much faster than the clock a cluster's simulated time runs.
package speed

import (
	"fmt"
	"time"
)

// Max is the highest speed. At it the node controller looks at every Node 60 times a second.
const Max = 300

// Factor divides every simulated duration. The zero value is 1.
type Factor int

// Check returns an error for a speed that a user cannot ask for.
func (f Factor) Check() error {
	if f < 1 || f > Max {
		return fmt.Errorf("the speed is %d; it must be a whole number from 1 to %d", f, Max)
	}
	return nil
}

// Fast reports whether simulated time outruns the clock.
func (f Factor) Fast() bool { return f > 1 }

// Wall returns how long a simulated duration takes.
func (f Factor) Wall(simulated time.Duration) time.Duration {
	return simulated / time.Duration(max(f, 1))
}

// Simulated returns how much simulated time passes in a duration.
func (f Factor) Simulated(wall time.Duration) time.Duration { return wall * time.Duration(max(f, 1)) }
