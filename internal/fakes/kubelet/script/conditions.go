package script

import (
	"slices"
	"strconv"
	"strings"
)

func (sh *shell) bracket(args []string) int {
	if len(args) == 0 || args[len(args)-1] != "]" {
		return sh.refuse()
	}
	return sh.test(args[:len(args)-1])
}

func (sh *shell) test(args []string) int { return statusOf(sh.holds(args)) }

func (sh *shell) holds(args []string) bool {
	defer sh.ascend()
	switch {
	case !sh.descend(itemWork + len(args)), len(args) == 0:
		return false
	case len(args) == 1:
		return args[0] != ""
	case len(args) == 3 && (args[1] == "=" || args[1] == "==" && sh.dialect != "dash"):
		return args[0] == args[2]
	case len(args) == 3 && args[1] == "!=":
		return args[0] != args[2]
	case len(args) == 3 && slices.Contains([]string{"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}, args[1]):
		return sh.calculate(sh.integer(args[0]), args[1], sh.integer(args[2])) != 0
	}
	if i := slices.Index(args, "-o"); i > 0 && i < len(args)-1 {
		return sh.holds(args[:i]) || sh.holds(args[i+1:])
	}
	if i := slices.Index(args, "-a"); i > 0 && i < len(args)-1 {
		return sh.holds(args[:i]) && sh.holds(args[i+1:])
	}
	if args[0] == "!" {
		return !sh.holds(args[1:])
	}
	if len(args) != 2 {
		sh.refuse()
	}
	return sh.holdsOf(args[0], args[1])
}

func (sh *shell) holdsOf(op, operand string) bool {
	switch op {
	case "-n":
		return operand != ""
	case "-z":
		return operand == ""
	case "-e":
		return operand != "" && sh.known(operand).Kind != Missing
	case "-f":
		return operand != "" && sh.known(operand).Kind == File
	case "-d":
		return operand != "" && sh.known(operand).Kind == Directory
	case "-s":
		data, _ := sh.readFile(operand)
		return data != ""
	}
	sh.refuse()
	return false
}

// expr understands one operation on two integers.
func (sh *shell) expr(args []string) int {
	if len(args) != 3 || len(args[1]) > 1 && args[1][0] == '-' {
		return sh.refuse()
	}
	n := sh.calculate(sh.integer(args[0]), args[1], sh.integer(args[2]))
	sh.print(strconv.FormatInt(n, 10) + "\n")
	return statusOf(n != 0)
}

func (sh *shell) seq(args []string) int {
	if len(args) == 0 || len(args) > 3 {
		return sh.refuse()
	}
	first, step := int64(1), int64(1)
	if len(args) > 1 {
		first = sh.integer(args[0])
	}
	if len(args) > 2 {
		step = sh.integer(args[1])
	}
	if step == 0 {
		return sh.refuse()
	}
	if numbers := sh.count(first, step, sh.integer(args[len(args)-1])); len(numbers) > 0 {
		sh.print(strings.Join(numbers, "\n") + "\n")
	}
	return 0
}

func (sh *shell) count(first, step, last int64) []string {
	var numbers []string
	for n := first; (step > 0 && n <= last || step < 0 && n >= last) && sh.spend(statementWork); n += step {
		numbers = append(numbers, strconv.FormatInt(n, 10))
		if overflows := (n+step > n) != (step > 0); overflows {
			break
		}
	}
	return numbers
}
