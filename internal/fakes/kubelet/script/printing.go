package script

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

func (sh *shell) echo(args []string) int {
	escapes, end := sh.dialect == "dash", "\n"
	for ; len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-'; args = args[1:] {
		letters := args[0][1:]
		if strings.Trim(letters, "neE") != "" || sh.dialect == "dash" && letters != "n" {
			break
		}
		if strings.Contains(letters, "n") {
			end = ""
		}
		if i := strings.LastIndexAny(letters, "eE"); i >= 0 {
			escapes = letters[i] == 'e'
		}
	}
	text := strings.Join(args, " ")
	if escapes {
		text = sh.interpretEscapes(text, true)
	}
	sh.print(text + end)
	return 0
}

// interpretEscapes replaces \n and its kin. In echo, an octal escape has a
// leading zero that does not count among its three digits.
func (sh *shell) interpretEscapes(text string, asEcho bool) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		if out.WriteString(before); after == "" {
			if found {
				out.WriteByte('\\')
			}
			return out.String()
		}
		head := after[:min(len(after), 4)]
		digits := len(head) - len(strings.TrimLeft(head, "01234567"))
		switch i := strings.IndexByte(`abfnrtv\`, after[0]); {
		case i >= 0:
			out.WriteByte("\a\b\f\n\r\t\v\\"[i])
			text = after[1:]
		case digits > 0 && (!asEcho || after[0] == '0'):
			digits = min(digits, 3+int(truth(asEcho)))
			n, _ := strconv.ParseUint(after[:digits], 8, 16)
			out.WriteByte(byte(n))
			text = after[digits:]
		default:
			// Shells disagree about the rest.
			sh.refuse()
			return ""
		}
	}
}

// conversion matches what follows a % in a format. It bounds width and precision.
var conversion = regexp.MustCompile(`^[-+ 0]{0,3}(?:[1-9]\d{0,2})?(?:\.\d{1,3})?[sbdixXof%]`)

func (sh *shell) printf(args []string) int {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return sh.refuse()
	}
	var out strings.Builder
	// The format is used again for as long as it consumes arguments.
	for format, args := args[0], args[1:]; sh.going(); {
		rest := sh.format(&out, format, args)
		if len(rest) == 0 || len(rest) == len(args) {
			break
		}
		args = rest
	}
	sh.print(out.String())
	return 0
}

// format applies a format once and returns the arguments that are left.
func (sh *shell) format(out *strings.Builder, format string, args []string) []string {
	for sh.fits(out.Len()) {
		text, rest, found := strings.Cut(format, "%")
		sh.spend(itemWork + len(text))
		if out.WriteString(sh.interpretEscapes(text, false)); !found {
			break
		}
		spec := conversion.FindString(rest[:min(len(rest), 16)])
		if format = rest[len(spec):]; spec == "%" {
			out.WriteByte('%')
			continue
		}
		arg := ""
		if len(args) > 0 {
			arg, args = args[0], args[1:]
		}
		out.WriteString(sh.convert(spec, arg))
	}
	return args
}

func (sh *shell) convert(spec, arg string) string {
	if spec == "" {
		sh.refuse()
		return ""
	}
	layout, verb := "%"+spec[:len(spec)-1], spec[len(spec)-1:]
	if verb == "b" {
		verb, arg = "s", sh.interpretEscapes(arg, true)
	}
	if verb == "s" {
		return fmt.Sprintf(layout+verb, arg)
	}
	if arg == "" {
		arg = "0"
	}
	n, intErr := strconv.ParseInt(arg, 0, 64)
	f, floatErr := strconv.ParseFloat(arg, 64)
	switch {
	case strings.Trim(arg, "+-.0123456789") != "":
	case verb == "f" && floatErr == nil:
		return fmt.Sprintf(layout+verb, f)
	case (verb == "d" || verb == "i") && intErr == nil:
		return fmt.Sprintf(layout+"d", n)
	case strings.Contains("xXo", verb) && intErr == nil:
		return fmt.Sprintf(layout+verb, uint64(n))
	}
	sh.refuse()
	return ""
}
