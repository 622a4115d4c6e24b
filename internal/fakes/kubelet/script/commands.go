package script

import (
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// simple runs a command with its assignments and redirections.
func (sh *shell) simple(call *syntax.CallExpr, redirects []*syntax.Redirect) int {
	sh.substituted = 0
	argv := sh.fields(call.Args)
	if len(argv) > 0 && len(call.Assigns) > 0 {
		if programNamed(argv[0]) == nil {
			// Whether these assignments outlive a builtin depends on the shell.
			return sh.refuse()
		}
		outer := sh.vars
		sh.spend(itemWork * len(outer))
		sh.vars = maps.Clone(outer)
		defer func() { sh.vars = outer }()
	}
	var trace []string
	for _, a := range call.Assigns {
		name, value := sh.assigned(a)
		if len(argv) > 0 {
			sh.assignExported(name, value)
		} else {
			sh.assign(name, value)
		}
		if sh.xtrace {
			trace = append(trace, name+"="+value)
		}
	}
	if sh.xtrace {
		sh.write(sh.stderr, "+ "+strings.Join(append(trace, argv...), " ")+"\n")
	}
	if name, ok := sh.doomedWrite(argv, redirects); ok {
		return sh.complain(sh.name + ": can't create " + name + ": Read-only file system")
	}
	if len(redirects) > 0 && !slices.Equal(argv, []string{"exec"}) {
		defer func(saved streams) { sh.streams = saved }(sh.streams)
	}
	if sh.redirect(redirects); len(argv) == 0 {
		return sh.substituted
	}
	return sh.call(argv)
}

func (sh *shell) call(argv []string) int {
	if !sh.going() {
		return sh.status
	}
	if body := sh.funcs[argv[0]]; body != nil {
		return sh.callFunction(body, argv[1:])
	}
	if builtin := builtinNamed(argv[0]); builtin != nil {
		return builtin(sh, argv[1:])
	}
	return sh.program(argv)
}

func (sh *shell) program(argv []string) int {
	defer sh.ascend()
	if !sh.descend(itemWork) || len(argv) == 0 {
		return sh.refuse()
	}
	program := programNamed(argv[0])
	if program == nil {
		return sh.refuse()
	}
	return program(sh, argv[1:])
}

// flags separates the leading one-letter options, which must be among known, from the operands.
func (sh *shell) flags(args []string, known string) (given string, operands []string) {
	for ; len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-'; args = args[1:] {
		if strings.Trim(args[0][1:], known) != "" || len(given) > len(known) {
			sh.refuse()
			return "", nil
		}
		given += args[0][1:]
	}
	return given, sh.operands(args)
}

// operands refuses arguments that look like options.
func (sh *shell) operands(args []string) []string {
	if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") }) {
		sh.refuse()
		return nil
	}
	return args
}

// tell is a command that prints one fact and takes no arguments.
func (sh *shell) tell(fact string, args []string) int {
	if len(args) > 0 {
		return sh.refuse()
	}
	sh.print(fact + "\n")
	return 0
}

// doomedWrite picks out the one failing write whose sequel is sure: in BusyBox, a
// program whose only redirection goes to a read-only mount does not run, and fails.
func (sh *shell) doomedWrite(argv []string, redirects []*syntax.Redirect) (string, bool) {
	if len(argv) == 0 || builtinNamed(argv[0]) != nil || len(redirects) != 1 || sh.dialect == "bash" || sh.dialect == "dash" {
		return "", false
	}
	r := redirects[0]
	if r.Op != syntax.RdrOut && r.Op != syntax.AppOut || !path.IsAbs(r.Word.Lit()) || strings.HasPrefix(r.Word.Lit(), "/dev/") {
		return "", false
	}
	file := sh.resolve(r.Word.Lit())
	return r.Word.Lit(), sh.stat(file).ReadOnlyMount && sh.stat(path.Dir(file)).Kind == Directory
}
