package script

import (
	"maps"
	"slices"
	"strings"
)

// inherited returns the vars of a program that the shell starts.
func (sh *shell) inherited() map[string]variable {
	vars := map[string]variable{}
	// In order, because the World may fail and the first verdict stands.
	for _, name := range slices.Sorted(maps.Keys(sh.vars)) {
		sh.spend(statementWork + len(name))
		v := sh.vars[name]
		if !v.exported && !v.cleared {
			_, v.exported = sh.lookupInWorld(name)
		}
		if v.unset || !v.exported {
			v = variable{unset: true, cleared: true}
		}
		vars[name] = v
	}
	return vars
}

// environment returns what env prints.
func (sh *shell) environment() Vars {
	initial, err := sh.world.Env.All()
	if err != nil || !sh.spend(itemWork*len(initial)) {
		sh.refuse()
		return nil
	}
	changed := sh.inherited()
	all := slices.DeleteFunc(slices.Clone(initial), func(v Var) bool {
		_, ok := changed[v.Name]
		return ok
	})
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		if v := changed[name]; !v.unset {
			all = append(all, Var{name, v.value})
		}
	}
	return all
}

func (sh *shell) env(args []string) int {
	child := sh
	if !sh.replaced {
		child = sh.fork()
	}
	for ; len(args) > 0 && strings.Contains(args[0], "="); args = args[1:] {
		name, value, _ := strings.Cut(args[0], "=")
		child.assignExported(name, value)
	}
	if len(args) > 0 {
		return child.program(args)
	}
	return child.printenv(nil)
}

func (sh *shell) printenv(names []string) int {
	if len(names) == 0 {
		for _, v := range sh.environment() {
			if sh.going() {
				sh.print(v.Name + "=" + v.Value + "\n")
			}
		}
	}
	status, changed := 0, sh.inherited()
	for _, name := range sh.operands(names) {
		v, ok := changed[name]
		value, set := v.value, !v.unset
		if !ok {
			value, set = sh.lookupInWorld(name)
		}
		if set && sh.going() {
			sh.print(value + "\n")
		} else {
			status = 1
		}
	}
	return status
}
