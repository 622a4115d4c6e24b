package script

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// arithmetic evaluates the inside of $((...)).
func (sh *shell) arithmetic(expr syntax.ArithmExpr) int64 {
	defer sh.ascend()
	if !sh.descend(itemWork) {
		return 0
	}
	switch expr := expr.(type) {
	case *syntax.Word:
		return sh.operand(sh.literal(expr))
	case *syntax.ParenArithm:
		return sh.arithmetic(expr.X)
	case *syntax.UnaryArithm:
		return sh.unaryArithmetic(expr)
	case *syntax.BinaryArithm:
		return sh.binaryArithmetic(expr)
	}
	return int64(sh.refuse())
}

func (sh *shell) operand(text string) int64 {
	if syntax.ValidName(text) {
		value, set := sh.lookup(text)
		if value == "" && (set || !sh.nounset) {
			return 0
		}
		text = value
	}
	sh.spend(len(text))
	// Base 0 gives octal and hexadecimal, and also forms that only Go has.
	n, err := strconv.ParseInt(strings.TrimSpace(text), 0, 64)
	if err != nil || strings.ContainsAny(text, "_oObB") {
		sh.refuse()
	}
	return n
}

func (sh *shell) unaryArithmetic(expr *syntax.UnaryArithm) int64 {
	x := sh.arithmetic(expr.X)
	switch expr.Op {
	case syntax.Plus:
		return x
	case syntax.Minus:
		return -x
	case syntax.Not:
		return truth(x == 0)
	case syntax.Inc, syntax.Dec:
		next := sh.store(expr.X, sh.calculate(x, expr.Op.String()[:1], 1))
		if expr.Post {
			return x
		}
		return next
	}
	return int64(sh.refuse())
}

func (sh *shell) binaryArithmetic(expr *syntax.BinaryArithm) int64 {
	if expr.Op == syntax.Assgn {
		return sh.store(expr.X, sh.arithmetic(expr.Y))
	}
	x := sh.arithmetic(expr.X)
	switch expr.Op {
	case syntax.AndArit:
		return truth(x != 0 && sh.arithmetic(expr.Y) != 0)
	case syntax.OrArit:
		return truth(x != 0 || sh.arithmetic(expr.Y) != 0)
	case syntax.AddAssgn, syntax.SubAssgn, syntax.MulAssgn, syntax.QuoAssgn, syntax.RemAssgn:
		return sh.store(expr.X, sh.calculate(x, expr.Op.String()[:1], sh.arithmetic(expr.Y)))
	}
	return sh.calculate(x, expr.Op.String(), sh.arithmetic(expr.Y))
}

func (sh *shell) store(target syntax.ArithmExpr, n int64) int64 {
	word, ok := target.(*syntax.Word)
	if !ok {
		return int64(sh.refuse())
	}
	sh.assign(word.Lit(), strconv.FormatInt(n, 10))
	return n
}

// calculate applies an operator of $((...)), expr or test.
func (sh *shell) calculate(x int64, op string, y int64) int64 {
	switch op {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	case "/":
		if y != 0 {
			return x / y
		}
	case "%":
		if y != 0 {
			return x % y
		}
	case "==", "=", "-eq":
		return truth(x == y)
	case "!=", "-ne":
		return truth(x != y)
	case "<", "-lt":
		return truth(x < y)
	case "<=", "-le":
		return truth(x <= y)
	case ">", "-gt":
		return truth(x > y)
	case ">=", "-ge":
		return truth(x >= y)
	}
	return int64(sh.refuse())
}

func (sh *shell) integer(text string) int64 {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil {
		sh.refuse()
	}
	return n
}

func truth(b bool) int64 { return int64(statusOf(!b)) }
