package script

import (
	"iter"
	"sort"
	"time"
)

// Chunk is one write to a standard stream: part of a line, a line, or several.
type Chunk struct {
	// At is the time since the command started.
	At     time.Duration
	Stderr bool
	Text   string
}

// Output yields, in order, the chunks with from <= At <= to. It skips to from
// in bounded work, but an endless loop fills any window, so the caller decides
// how much to take.
//
// The output of a loop whose state repeats is exact for ever. That of a loop
// with a counter or a date is exact until a limit on work or output is reached,
// typically after several thousand passes; then the same passes start over,
// with their old counts and dates. A loop that never sleeps falls silent.
func (s *Script) Output(from, to time.Duration) iter.Seq[Chunk] {
	return func(yield func(Chunk) bool) {
		for chunk := range s.through(to).since(from) {
			if chunk.At > to || !yield(chunk) {
				return
			}
		}
	}
}

// NextOutput returns the time of the first chunk with At > after, if there is one.
func (s *Script) NextOutput(after time.Duration) (time.Duration, bool) {
	after = min(after, Never)
	for _, horizon := range []time.Duration{after, Never} {
		for chunk := range s.through(horizon).since(after + 1) {
			return chunk.At, true
		}
	}
	return 0, false
}

// through returns a timeline that is complete up to a time.
func (s *Script) through(at time.Duration) timeline {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.output.open && at >= s.output.end {
		// Doubling keeps the total cost of following a log linear.
		s.output = s.further(2 * min(at, Never))
	}
	return s.output
}

// timeline is a command's output: chunks, of which the last few may repeat.
type timeline struct {
	chunks []Chunk
	// If period is positive, chunks[repeatFrom:] come again in every period.
	repeatFrom int
	period     time.Duration
	// open says that the walk was cut short at end, and that more may follow.
	open bool
	end  time.Duration
}

func (t timeline) since(from time.Duration) iter.Seq[Chunk] {
	from = min(max(from, 0), Never)
	return func(yield func(Chunk) bool) {
		if !yieldShifted(t.chunks, 0, from, yield) || t.period <= 0 || t.repeatFrom == len(t.chunks) {
			return
		}
		cycle := t.chunks[t.repeatFrom:]
		skipped := (from - cycle[len(cycle)-1].At) / t.period
		shift := max(skipped, 1) * t.period
		for yieldShifted(cycle, shift, from, yield) {
			shift += t.period
		}
	}
}

// yieldShifted yields the chunks, delayed by shift, that fall at or after from.
// It returns whether more are wanted.
func yieldShifted(chunks []Chunk, shift, from time.Duration, yield func(Chunk) bool) bool {
	first := sort.Search(len(chunks), func(i int) bool { return chunks[i].At+shift >= from })
	for _, chunk := range chunks[first:] {
		if chunk.At += shift; chunk.At >= Never || !yield(chunk) {
			return false
		}
	}
	return true
}
