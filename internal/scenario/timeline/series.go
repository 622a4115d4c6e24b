package timeline

import (
	"slices"
	"time"
)

// A series that reaches maxPoints is thinned to this many parts of its time.
const (
	maxPoints = 4096
	thinParts = 1000
)

// Series is a count over time. It is zero before its first point.
type Series []Point

// Point is when a count took a value.
type Point struct {
	At    time.Time
	Value int
}

// At returns the value at a moment.
func (s Series) At(moment time.Time) int { return s.Until(moment).last().Value }

// Until returns the points that are no later than a moment.
func (s Series) Until(moment time.Time) Series {
	count, _ := slices.BinarySearchFunc(s, moment.Add(1), func(p Point, t time.Time) int { return p.At.Compare(t) })
	return s[:count]
}

func (s Series) last() Point {
	if len(s) == 0 {
		return Point{}
	}
	return s[len(s)-1]
}

// Set returns the series with a new value, from a moment that is no earlier than its last point.
func (s Series) Set(at time.Time, value int) Series {
	if len(s) > 0 && s.last().Value == value {
		return s
	}
	if len(s) >= maxPoints {
		s = s.Thin(at.Sub(s[0].At) / thinParts)
	}
	return append(s, Point{at, value})
}

// Add is Set with a difference.
func (s Series) Add(at time.Time, difference int) Series { return s.Set(at, s.last().Value+difference) }

// Thin returns the lowest, the highest and the last point of each stretch of a length, so that no dip or peak is lost.
func (s Series) Thin(stretch time.Duration) Series {
	var thin Series
	for len(s) > 0 {
		part, low, high := s.Until(s[0].At.Add(stretch)), 0, 0
		for i, point := range part {
			if point.Value < part[low].Value {
				low = i
			}
			if point.Value > part[high].Value {
				high = i
			}
		}
		for _, i := range slices.Compact([]int{min(low, high), max(low, high), len(part) - 1}) {
			thin = append(thin, part[i])
		}
		s = s[len(part):]
	}
	return thin
}
