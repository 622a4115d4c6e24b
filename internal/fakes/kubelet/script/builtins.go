package script

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// builtinNamed returns a command that only a shell has, or nil.
func builtinNamed(name string) command {
	switch name {
	case ":":
		return programNamed("true")
	case "exit":
		return func(sh *shell, args []string) int { return sh.leave(jumpExit, true, args) }
	case "return":
		return func(sh *shell, args []string) int { return sh.leave(jumpReturn, sh.calls > 0, args) }
	case "break":
		return func(sh *shell, args []string) int { return sh.leavePass(jumpBreak, args) }
	case "continue":
		return func(sh *shell, args []string) int { return sh.leavePass(jumpContinue, args) }
	case "exec":
		return (*shell).exec
	case "set":
		return (*shell).set
	case "unset":
		return (*shell).unset
	case "shift":
		return (*shell).shift
	case "cd":
		return (*shell).cd
	case "trap":
		return (*shell).trap
	case "wait":
		return (*shell).wait
	case "kill":
		return (*shell).kill
	}
	return nil
}

func (sh *shell) leave(how jump, allowed bool, args []string) int {
	status := int64(sh.status)
	if len(args) > 0 {
		status = sh.integer(args[0])
	}
	if !allowed || len(args) > 1 || status < 0 {
		return sh.refuse()
	}
	sh.jump = how
	return int(status % 256)
}

func (sh *shell) leavePass(how jump, args []string) int {
	if sh.loops == 0 || len(args) > 0 {
		return sh.refuse()
	}
	sh.jump = how
	return 0
}

func (sh *shell) exec(args []string) int {
	if len(args) == 0 {
		return 0
	}
	sh.replaced, sh.onExit = true, trap{}
	if sh.onTerm.action != "" {
		// Only an ignored signal survives exec.
		sh.onTerm = trap{}
	}
	status := sh.program(args)
	sh.jump = jumpExit
	return status
}

func (sh *shell) set(args []string) int {
	rest, inline := sh.options(args)
	if inline || len(args) == 0 || slices.Contains(args, "-") {
		return sh.refuse()
	}
	if len(rest) > 0 || args[len(args)-1] == "--" {
		sh.args = rest
	}
	return 0
}

func (sh *shell) shift(args []string) int {
	n := int64(1)
	if len(args) > 0 {
		n = sh.integer(args[0])
	}
	if n < 0 || n > int64(len(sh.args)) {
		return sh.refuse()
	}
	sh.args = sh.args[n:]
	return 0
}

func (sh *shell) cd(args []string) int {
	if len(sh.operands(args)) != 1 {
		return sh.refuse()
	}
	dir := sh.resolve(args[0])
	if sh.stat(dir).Kind != Directory {
		return sh.refuse()
	}
	sh.dir = dir
	return 0
}

func (sh *shell) define(decl *syntax.FuncDecl) {
	// Loops are judged by the names in them, so those must keep their meaning.
	if decl.Name == nil || programNamed(decl.Name.Value) != nil || builtinNamed(decl.Name.Value) != nil {
		sh.refuse()
		return
	}
	if sh.funcs == nil {
		sh.funcs = map[string]*syntax.Stmt{}
	}
	sh.funcs[decl.Name.Value], sh.status = decl.Body, 0
}

func (sh *shell) callFunction(body *syntax.Stmt, args []string) int {
	outerArgs, outerLoops := sh.args, sh.loops
	sh.args, sh.loops = args, 0
	sh.calls++
	sh.statement(body)
	sh.calls--
	sh.args, sh.loops = outerArgs, outerLoops
	if sh.jump == jumpReturn {
		sh.jump = noJump
	}
	return sh.status
}
