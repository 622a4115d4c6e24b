package script

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

type variable struct {
	value string
	// exported is false for a variable that only the World's environment exports.
	exported bool
	// unset hides a variable of the World's environment; cleared remembers that
	// it was hidden once, which ends its export.
	unset, cleared bool
}

// shellOwned says whether a shell gives a name a meaning that is not modelled.
func shellOwned(name string) bool {
	switch name {
	case "IFS", "RANDOM", "SRANDOM", "SECONDS", "EPOCHSECONDS", "EPOCHREALTIME", "LINENO", "PPID", "UID", "EUID",
		"SHLVL", "OLDPWD", "OPTIND", "OSTYPE", "PIPESTATUS", "FUNCNAME", "PS4", "_":
		return true
	}
	return strings.HasPrefix(name, "BASH") || !syntax.ValidName(name)
}

func (sh *shell) lookup(name string) (string, bool) {
	if v, ok := sh.vars[name]; ok {
		return v.value, !v.unset
	}
	if name == "PWD" {
		return sh.dir, true
	}
	if shellOwned(name) {
		sh.refuse()
	}
	return sh.lookupInWorld(name)
}

func (w *walk) lookupInWorld(name string) (string, bool) {
	if !w.spend(itemWork + len(name)) {
		return "", false
	}
	value, set, err := w.world.Env.Lookup(name)
	if err != nil {
		w.refuse()
	}
	return value, set
}

func (sh *shell) assign(name, value string) {
	if shellOwned(name) {
		sh.refuse()
	}
	v := sh.vars[name]
	v.value, v.unset = value, false
	sh.vars[name] = v
}

func (sh *shell) assignExported(name, value string) {
	sh.assign(name, value)
	sh.vars[name] = variable{value: value, exported: true}
}

// assigned evaluates the right side of name=value.
func (sh *shell) assigned(a *syntax.Assign) (name, value string) {
	if a.Name == nil || a.Append || a.Index != nil || a.Array != nil {
		sh.refuse()
		return "", ""
	}
	return a.Name.Value, sh.literal(a.Value)
}

func (sh *shell) export(decl *syntax.DeclClause) {
	if decl.Variant.Value != "export" || len(decl.Args) == 0 {
		sh.refuse()
	}
	for _, arg := range decl.Args {
		name, value := sh.assigned(arg)
		set := true
		if arg.Naked {
			value, set = sh.lookup(name)
		}
		sh.assignExported(name, value)
		sh.vars[name] = variable{value: value, exported: true, unset: !set}
	}
	sh.status = 0
}

func (sh *shell) unset(names []string) int {
	for _, name := range names {
		if shellOwned(name) {
			return sh.refuse()
		}
		sh.vars[name] = variable{unset: true, cleared: true}
	}
	return 0
}
