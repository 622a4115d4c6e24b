// Package timeline records what happens in a cluster while a scenario runs.
package timeline

// Timeline is what was recorded.
type Timeline struct{}
