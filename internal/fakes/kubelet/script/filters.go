package script

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const maxGrepPattern = 256

// lines reads the input of a filter: one file, or a standard input that ends.
func (sh *shell) lines(files []string) []string {
	text, found := "", false
	switch {
	case len(sh.operands(files)) == 1:
		text, found = sh.readFile(files[0])
	case len(files) == 0 && !sh.stdin.open:
		text, found = sh.takeStdin(), true
	}
	if !found || !sh.spend(itemWork*strings.Count(text, "\n")) {
		sh.refuse()
		return nil
	}
	return slices.Collect(strings.Lines(text))
}

func (sh *shell) grep(args []string) int {
	flags, operands := sh.flags(args, "qvciEF")
	if len(operands) == 0 {
		return sh.refuse()
	}
	pattern := sh.grepPattern(operands[0], flags)
	invert, quiet, count := strings.Contains(flags, "v"), strings.Contains(flags, "q"), strings.Contains(flags, "c")
	matched := 0
	for _, line := range sh.lines(operands[1:]) {
		if !sh.spend(len(line) * len(operands[0])) {
			break
		}
		if line = strings.TrimSuffix(line, "\n"); pattern.MatchString(line) != invert {
			if matched++; !quiet && !count {
				sh.print(line + "\n")
			}
		}
	}
	if count && !quiet {
		sh.print(strconv.Itoa(matched) + "\n")
	}
	return statusOf(matched > 0)
}

var basicQuoter = strings.NewReplacer("+", `\+`, "?", `\?`, "|", `\|`, "(", `\(`, ")", `\)`)

// grepPattern compiles the patterns on which grep and Go agree, and refuses the others.
func (sh *shell) grepPattern(text, flags string) *regexp.Regexp {
	fixed := strings.Contains(flags, "F")
	if len(text) > maxGrepPattern || strings.Contains(text, "\n") || !fixed && strings.ContainsAny(text, `\{`) ||
		!sh.spend(statementWork*(8+len(text))) {
		sh.refuse()
		return nil
	}
	if fixed {
		text = regexp.QuoteMeta(text)
	} else if !strings.Contains(flags, "E") {
		text = basicQuoter.Replace(text)
	}
	if strings.Contains(flags, "i") {
		text = "(?i)" + text
	}
	pattern, err := regexp.Compile(text)
	if err != nil {
		sh.refuse()
	}
	return pattern
}

// wc reads standard input only, because implementations lay out file names differently.
func (sh *shell) wc(args []string) int {
	text := strings.Join(sh.lines(nil), "")
	switch strings.Join(args, " ") {
	case "-l":
		return sh.tell(strconv.Itoa(strings.Count(text, "\n")), nil)
	case "-c":
		return sh.tell(strconv.Itoa(len(text)), nil)
	}
	return sh.refuse()
}

func (sh *shell) head(args []string) int {
	lines, n := sh.limitedLines(args)
	sh.print(strings.Join(lines[:n], ""))
	return 0
}

func (sh *shell) tail(args []string) int {
	if followsNothing(args) {
		sh.pause(Never)
		return 0
	}
	lines, n := sh.limitedLines(args)
	sh.print(strings.Join(lines[len(lines)-n:], ""))
	return 0
}

// limitedLines returns the input of head or tail, and how many of its lines to print.
func (sh *shell) limitedLines(args []string) ([]string, int) {
	limit := "10"
	if len(args) > 1 && args[0] == "-n" {
		limit, args = args[1], args[2:]
	} else if len(args) > 0 && strings.HasPrefix(args[0], "-") {
		limit, args = strings.TrimPrefix(args[0][1:], "n"), args[1:]
	}
	n, err := strconv.ParseUint(limit, 10, 31)
	if err != nil {
		sh.refuse()
	}
	lines := sh.lines(args)
	return lines, min(int(n), len(lines))
}
