package script

import (
	"bytes"
	"maps"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// snapshot is everything that decides what a shell does next.
type snapshot struct {
	mark       mark
	settings   settings
	vars       map[string]variable
	funcs      map[string]*syntax.Stmt
	written    map[string]Entry
	args       []string
	jobs       []job
	unread     int
	clockReads int
	signal     signalState
}

func (sh *shell) snapshot() snapshot {
	sh.spend(sh.stateSize())
	return snapshot{
		mark: sh.mark(), settings: sh.settings,
		vars: maps.Clone(sh.vars), funcs: maps.Clone(sh.funcs), written: maps.Clone(sh.written),
		args: sh.args, jobs: slices.Clone(sh.jobs),
		unread: len(sh.stdin.data), clockReads: sh.clockReads, signal: sh.signal,
	}
}

// repeats says whether the shell is bound to do again what it did since the snapshot.
func (sh *shell) repeats(s snapshot) bool {
	return s.settings == sh.settings && s.unread == len(sh.stdin.data) &&
		s.clockReads == sh.clockReads && s.signal == sh.signal &&
		sh.spend(sh.stateSize()) &&
		maps.Equal(s.vars, sh.vars) && maps.Equal(s.funcs, sh.funcs) && slices.Equal(s.args, sh.args) &&
		maps.EqualFunc(s.written, sh.written, func(a, b Entry) bool {
			return a.Kind == b.Kind && a.Opaque == b.Opaque && bytes.Equal(a.Data, b.Data)
		}) &&
		slices.EqualFunc(s.jobs, sh.jobs, func(a, b job) bool {
			return a.status == b.status && a.left(s.mark.at) == b.left(sh.now)
		})
}

// stateSize is the work of copying or comparing a snapshot.
func (sh *shell) stateSize() int {
	size := 0
	for _, v := range sh.vars {
		size += len(v.value)
	}
	for _, entry := range sh.written {
		size += len(entry.Data)
	}
	return size/itemWork + itemWork*(len(sh.vars)+len(sh.funcs)+len(sh.written)+len(sh.args)+len(sh.jobs))
}

// alwaysTrue says whether a loop's condition can never end it.
func alwaysTrue(loop *syntax.WhileClause) bool {
	if len(loop.Cond) != 1 || loop.Cond[0].Negated || loop.Cond[0].Background {
		return false
	}
	call, ok := loop.Cond[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return false
	}
	switch programName(call.Args[0].Lit()) {
	case "true", ":", "sleep":
		return !loop.Until
	case "false":
		return loop.Until
	case "[":
		return !loop.Until && len(call.Args) == 3 && call.Args[1].Lit() != ""
	}
	return false
}

// sealed says whether a loop's text shows that nothing can leave it. That
// spares Read from walking a counter up to the limit on work.
func (sh *shell) sealed(loop *syntax.WhileClause) bool {
	sealed := alwaysTrue(loop)
	syntax.Walk(loop, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			switch programName(call.Args[0].Lit()) {
			case "echo", "printf", "date", "sleep", "true", ":", "hostname", "pwd", "wait", "continue":
			case "[", "test", "false", "expr", "seq", "cat", "ls", "touch", "mkdir", "rm", "tee", "grep", "wc", "head", "tail", "printenv":
				sealed = sealed && !sh.errexit
			default:
				sealed = false
			}
		}
		return sealed && sh.spend(itemWork)
	})
	return sealed
}
