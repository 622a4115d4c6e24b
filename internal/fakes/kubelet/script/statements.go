package script

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (sh *shell) statements(stmts []*syntax.Stmt) {
	for _, stmt := range stmts {
		if !sh.going() {
			return
		}
		sh.statement(stmt)
	}
}

// succeeds runs statements whose failure does not trigger set -e.
func (sh *shell) succeeds(stmts ...*syntax.Stmt) bool {
	sh.tested++
	sh.statements(stmts)
	sh.tested--
	return sh.status == 0
}

func (sh *shell) statement(stmt *syntax.Stmt) {
	defer sh.ascend()
	if !sh.descend(statementWork) {
		return
	}
	switch {
	case stmt.Background:
		sh.startJob(stmt)
	case stmt.Negated:
		plain := *stmt
		plain.Negated = false
		if ok := sh.succeeds(&plain); sh.going() {
			sh.status = statusOf(!ok)
		}
	default:
		sh.redirected(stmt)
	}
	sh.handleSignal()
}

// settle records the status of a command to which set -e applies.
func (sh *shell) settle(status int) {
	sh.status = status
	if status != 0 && sh.errexit && sh.tested == 0 && sh.going() {
		sh.handleSignal()
		sh.jump = jumpExit
	}
}

func (sh *shell) redirected(stmt *syntax.Stmt) {
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		sh.settle(sh.simple(call, stmt.Redirs))
		return
	}
	saved := sh.streams
	sh.redirect(stmt.Redirs)
	sh.compound(stmt.Cmd)
	if len(stmt.Redirs) > 0 {
		sh.streams = saved
	}
}

func (sh *shell) compound(cmd syntax.Command) {
	switch cmd := cmd.(type) {
	case nil:
		sh.status = 0
	case *syntax.Block:
		sh.statements(cmd.Stmts)
	case *syntax.Subshell:
		sh.settle(sh.fork().finish(cmd.Stmts...))
	case *syntax.BinaryCmd:
		sh.binary(cmd)
	case *syntax.IfClause:
		sh.ifClause(cmd)
	case *syntax.CaseClause:
		sh.caseClause(cmd)
	case *syntax.WhileClause:
		sh.whileLoop(cmd)
	case *syntax.ForClause:
		sh.forLoop(cmd)
	case *syntax.DeclClause:
		sh.export(cmd)
	case *syntax.FuncDecl:
		sh.define(cmd)
	default:
		sh.refuse()
	}
}

func (sh *shell) binary(cmd *syntax.BinaryCmd) {
	switch cmd.Op {
	case syntax.AndStmt, syntax.OrStmt:
		if sh.succeeds(cmd.X) == (cmd.Op == syntax.AndStmt) && sh.going() {
			sh.statement(cmd.Y)
		}
	case syntax.Pipe:
		sh.settle(sh.pipe(cmd.X, cmd.Y))
	default:
		sh.refuse()
	}
}

// pipe runs one side after the other, which is right only if the writer takes no time.
func (sh *shell) pipe(from, to *syntax.Stmt) int {
	var buffer strings.Builder
	writer, start := sh.fork(), sh.now
	writer.stdout = sink{kind: toBuffer, buffer: &buffer}
	written := writer.finish(from)
	if sh.verdict == forever || sh.now != start {
		sh.verdict = refused
	}
	reader := sh.fork()
	reader.stdin = &input{data: []byte(buffer.String())}
	if status := reader.finish(to); status != 0 || !sh.pipefail {
		return status
	}
	return written
}

func (sh *shell) ifClause(clause *syntax.IfClause) {
	for ; clause != nil && sh.going(); clause = clause.Else {
		if len(clause.Cond) == 0 || sh.succeeds(clause.Cond...) {
			sh.statements(clause.Then)
			return
		}
	}
	if sh.going() {
		sh.status = 0
	}
}

func (sh *shell) caseClause(clause *syntax.CaseClause) {
	subject := sh.literal(clause.Word)
	for _, item := range clause.Items {
		if !slices.ContainsFunc(item.Patterns, func(p *syntax.Word) bool { return sh.matches(sh.pattern(p), subject) }) {
			continue
		}
		if item.Op != syntax.Break {
			sh.refuse()
		}
		if len(item.Stmts) == 0 {
			break
		}
		sh.statements(item.Stmts)
		return
	}
	sh.status = 0
}

func statusOf(ok bool) int {
	if ok {
		return 0
	}
	return 1
}
