package script

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// parameter expands $name and ${name...}.
func (sh *shell) parameter(p *syntax.ParamExp, quoted bool) []piece {
	if p.Param == nil || p.Excl || p.Index != nil || p.Slice != nil || p.Repl != nil || p.Names != 0 {
		sh.refuse()
		return nil
	}
	name := p.Param.Value
	if name == "@" || name == "*" {
		if p.Length || p.Exp != nil {
			sh.refuse()
		}
		return sh.allArguments(name == "*", quoted)
	}
	value, set := sh.parameterValue(name)
	if p.Exp == nil && !set && sh.nounset {
		// The image may set it.
		sh.refuse()
	}
	switch {
	case p.Length:
		sh.spend(len(value))
		value = strconv.Itoa(utf8.RuneCountInString(value))
	case p.Exp != nil:
		var useWord bool
		if value, useWord = sh.operate(name, value, set, p.Exp, quoted); useWord {
			pieces := append(sh.expand(p.Exp.Word, quoted), piece{quoted: quoted})
			for i := range pieces {
				pieces[i].splits = true
			}
			return pieces
		}
	}
	return []piece{{text: value, quoted: quoted, splits: true}}
}

// operate applies the operator in ${name op word}. It returns the result, or
// true if the word is the result.
func (sh *shell) operate(name, value string, set bool, exp *syntax.Expansion, quoted bool) (string, bool) {
	switch exp.Op {
	case syntax.DefaultUnset:
		return value, !set
	case syntax.DefaultUnsetOrNull:
		return value, value == ""
	case syntax.AlternateUnset:
		return "", set
	case syntax.AlternateUnsetOrNull:
		return "", value != ""
	case syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if !set || value == "" && exp.Op == syntax.AssignUnsetOrNull {
			value = sh.join(sh.expand(exp.Word, quoted))
			sh.assign(name, value)
		}
	case syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		value = sh.trim(value, sh.pattern(exp.Word), exp.Op)
	default:
		sh.refuse()
	}
	return value, false
}

func (sh *shell) trim(value, pattern string, op syntax.ParExpOperator) string {
	prefix := op == syntax.RemSmallPrefix || op == syntax.RemLargePrefix
	for i := 0; i <= len(value) && sh.going(); i++ {
		cut := i
		if op == syntax.RemLargePrefix || op == syntax.RemSmallSuffix {
			cut = len(value) - i
		}
		if prefix && sh.matches(pattern, value[:cut]) {
			return value[cut:]
		}
		if !prefix && sh.matches(pattern, value[cut:]) {
			return value[:cut]
		}
	}
	return value
}

func (sh *shell) allArguments(joined, quoted bool) []piece {
	if !sh.spend(statementWork * len(sh.args)) {
		return nil
	}
	pieces := make([]piece, len(sh.args))
	for i, arg := range sh.args {
		pieces[i] = piece{text: arg, quoted: quoted, splits: true, separate: i > 0}
	}
	if joined && quoted {
		return []piece{{text: sh.join(pieces), quoted: true}}
	}
	return pieces
}

func (sh *shell) parameterValue(name string) (string, bool) {
	switch name {
	case "?":
		return strconv.Itoa(sh.status), true
	case "#":
		return strconv.Itoa(len(sh.args)), true
	case "0":
		return sh.name, true
	case "!":
		if sh.lastJob == 0 {
			return "", false
		}
		return strconv.Itoa(sh.lastJob), true
	}
	if strings.Trim(name, "0123456789") != "" {
		return sh.lookup(name)
	}
	if n, err := strconv.Atoi(name); err == nil && n > 0 && n <= len(sh.args) {
		return sh.args[n-1], true
	}
	return "", false
}
