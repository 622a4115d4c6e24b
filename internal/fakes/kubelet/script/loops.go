package script

import (
	"time"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// trialPasses are walked before a loop that nothing can leave is cut short.
	trialPasses = 4
	// comparedPasses are searched for a state that repeats.
	comparedPasses = 256
)

// mark is a place in the output.
type mark struct {
	chunk int
	at    time.Duration
}

func (w *walk) mark() mark { return mark{len(w.output.chunks), w.now} }

// repeat ends the output with an endless repetition of what lies between two marks.
func (w *walk) repeat(from, to mark) {
	w.output = timeline{chunks: w.output.chunks[:to.chunk], repeatFrom: from.chunk, period: to.at - from.at}
}

func (sh *shell) forLoop(loop *syntax.ForClause) {
	list, ok := loop.Loop.(*syntax.WordIter)
	if !ok || loop.Select {
		sh.refuse()
		return
	}
	items := sh.args
	if list.InPos.IsValid() {
		items = sh.fields(list.Items)
	}
	if len(items) == 0 {
		sh.status = 0
	}
	sh.loops++
	defer func() { sh.loops-- }()
	for _, item := range items {
		sh.assign(list.Name.Value, item)
		if sh.statements(loop.Do); !sh.loopGoesOn() {
			return
		}
	}
}

// loopGoesOn consumes a break or continue, and says whether another pass follows.
func (sh *shell) loopGoesOn() bool {
	switch sh.jump {
	case jumpBreak:
		sh.jump = noJump
		return false
	case jumpContinue:
		sh.jump = noJump
	}
	return sh.going()
}

func (sh *shell) whileLoop(loop *syntax.WhileClause) {
	sh.loops++
	defer func() { sh.loops-- }()
	var (
		first, last = sh.mark(), sh.mark()
		earlier     snapshot
		sealed      bool
		status      int
	)
	for pass := 0; ; pass++ {
		last = sh.mark()
		if pass == trialPasses {
			sealed = sh.sealed(loop)
		}
		switch {
		case pass > 0 && pass <= comparedPasses && sh.repeats(earlier) && !sh.awaitSignal():
			sh.repeat(earlier.mark, last)
			sh.stop(forever)
			return
		case sealed && sh.now > sh.horizon && !sh.awaitSignal():
			sh.output.open, sh.output.end = true, sh.now
			sh.stop(forever)
			return
		case pass < comparedPasses && pass&(pass-1) == 0:
			// Snapshots at doubling distances find a cycle of any length.
			earlier = sh.snapshot()
		}
		if sh.succeeds(loop.Cond...) == loop.Until && sh.going() {
			sh.status = status
			return
		}
		sh.statements(loop.Do)
		if status = sh.status; !sh.loopGoesOn() {
			break
		}
	}
	switch {
	case sealed && (sh.verdict == exhausted || sh.verdict == refused && sh.horizon >= 0):
		sh.repeat(first, last)
		sh.verdict = forever
	case sh.verdict == exhausted && last.at > first.at && alwaysTrue(loop):
		// The verdict stays, so that an enclosing loop can claim the repetition.
		sh.repeat(first, last)
	}
}
