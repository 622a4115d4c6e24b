package script

import (
	"maps"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// shell is one process.
type shell struct {
	*walk
	settings
	// vars holds what differs from the World's environment.
	vars  map[string]variable
	funcs map[string]*syntax.Stmt
	args  []string
	jobs  []job

	jump jump
	// replaced says that the command being called takes over the process.
	replaced bool
	// tested, loops and calls count the enclosing conditions, loops and functions.
	tested, loops, calls int
	// substituted is the status of the last $(...) in the current command.
	substituted int
}

// settings is the part of a shell's state that == compares.
type settings struct {
	streams
	dialect, name, dir                 string
	errexit, nounset, xtrace, pipefail bool
	status, lastJob                    int
	onTerm, onExit                     trap
}

// jump is a transfer of control that is under way.
type jump int

const (
	noJump jump = iota
	jumpContinue
	jumpBreak
	jumpReturn
	jumpExit
)

func (sh *shell) going() bool { return sh.verdict == walking && sh.jump == noJump }

// fork returns a subshell.
func (sh *shell) fork() *shell {
	sh.spend(statementWork + itemWork*(len(sh.vars)+len(sh.funcs)))
	child := &shell{walk: sh.walk, settings: sh.settings, vars: maps.Clone(sh.vars), funcs: maps.Clone(sh.funcs), args: sh.args, tested: sh.tested}
	child.onTerm, child.onExit = trap{}, trap{}
	return child
}

// finish runs the last statements of a process and returns its exit status.
func (sh *shell) finish(stmts ...*syntax.Stmt) int {
	sh.statements(stmts)
	if handler := sh.onExit; handler.set {
		sh.jump, sh.onExit = noJump, trap{}
		sh.handle(handler)
	}
	return sh.status
}

func (sh *shell) parse(source string) []*syntax.Stmt {
	if len(source) > maxSource || !sh.spend(4*statementWork+itemWork*len(source)) {
		sh.refuse()
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil {
		sh.refuse()
		return nil
	}
	return file.Stmts
}

// startShell is the program sh, under any of its names.
func (sh *shell) startShell(name string, args []string) int {
	child := &shell{walk: sh.walk, vars: sh.inherited(), settings: settings{
		streams: sh.streams, dialect: path.Base(name), name: name, dir: sh.dir,
	}}
	args, inline := child.options(args)
	var source string
	switch {
	case inline && len(args) == 0:
		return sh.refuse()
	case inline:
		if source = args[0]; len(args) > 1 {
			child.name, child.args = args[1], args[2:]
		}
	case len(args) > 0:
		data, found := sh.readFile(args[0])
		if !found {
			return sh.refuse()
		}
		source, child.name, child.args = data, args[0], args[1:]
	case sh.stdin.open && len(sh.stdin.data) > 0:
		return sh.refuse()
	default:
		source = sh.readStdin()
	}
	if sh.replaced && sh.root == sh {
		sh.root = child
	}
	return child.finish(child.parse(source)...)
}

// options applies the leading options of sh or set. It returns the other
// arguments, and whether -c was among the options.
func (sh *shell) options(args []string) (rest []string, inline bool) {
	for len(args) > 0 && len(args[0]) > 1 && strings.ContainsAny(args[0][:1], "-+") {
		letters, on := args[0][1:], args[0][0] == '-'
		if args = args[1:]; letters == "-" {
			break
		}
		for _, letter := range letters {
			option := string(letter)
			if letter == 'o' && len(args) > 0 {
				option, args = args[0], args[1:]
			}
			switch option {
			case "c":
				inline = true
			case "e", "errexit":
				sh.errexit = on
			case "u", "nounset":
				sh.nounset = on
			case "x", "xtrace":
				sh.xtrace = on
			case "pipefail":
				sh.pipefail = on
			default:
				sh.refuse()
			}
		}
	}
	return args, inline
}
